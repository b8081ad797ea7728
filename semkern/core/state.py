"""Fitted state as named arrays and plain values, which is how models are saved and pickled.

An object lists what it holds in `state`, and rebuilds itself in `from_state` from a `State`, which
checks each entry as it is read. The names are the model format: see docs/model-format.md.
"""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ._rows import check_compressed
from ._strings import Strings
from .ragged import Ragged
from .sparse import SparseTable

Shape = tuple[int | None, ...]  # None allows any length


@runtime_checkable
class Stateful(Protocol):
    def state(self) -> dict[str, Any]:
        """By name: arrays, `Strings`, `Ragged`, CSR matrices, plain values or `Stateful` parts."""


def fields_of(instance: Any) -> dict[str, Any]:
    """The `state` of a dataclass whose fields are named as in the model format."""
    fields = dataclasses.fields(instance)
    return {field.name: getattr(instance, field.name) for field in fields if field.init}


def flatten(state: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Only arrays and plain values, under names such as "vocabulary/idf"."""
    entries: dict[str, Any] = {}
    for name, value in state.items():
        if getattr(value, "format", None) == "csr":
            value = SparseTable.of(value)
        if isinstance(value, Ragged | SparseTable):
            entries |= flatten(fields_of(value), f"{prefix}{name}/")
        elif isinstance(value, Stateful) and not callable(value):  # an analyzer stays whole
            entries |= flatten(value.state(), f"{prefix}{name}/")
        else:
            entries[prefix + name] = value.packed() if isinstance(value, Strings) else value
    return entries


@dataclasses.dataclass(frozen=True)
class State:
    """The entries of a flattened state under one prefix. A misfit is a ValueError that names it."""

    entries: Mapping[str, Any]
    prefix: str = ""

    def __contains__(self, name: str) -> bool:
        """Whether there is a value other than None, or a part, of this name."""
        path = self.prefix + name
        is_part = any(entry.startswith(path + "/") for entry in self.entries)
        return is_part or self.entries.get(path) is not None

    def part(self, name: str) -> State:
        return State(self.entries, f"{self.prefix}{name}/")

    def require(self, holds: Any, name: str, fault: str) -> None:
        if not holds:
            raise ValueError(f"{self.prefix}{name} {fault}")

    def value(self, name: str, kind: Any = object) -> Any:
        """A plain value of this type, or union of types."""
        self.require(self.prefix + name in self.entries, name, "is missing")
        value = self.entries[self.prefix + name]
        self.require(isinstance(value, kind), name, f"has the wrong type, {type(value).__name__}")
        return value

    def array(self, name: str, dtype: Any = np.generic, shape: Shape = (None,)) -> np.ndarray:
        """`dtype` is one type, such as np.int32, or a family, such as np.floating."""
        array = self.value(name, np.ndarray)
        fits = dtype is np.generic or np.issubdtype(array.dtype, dtype)
        self.require(fits, name, f"has the wrong type, {array.dtype}")
        fits = array.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        self.require(fits, name, f"has the wrong shape, {array.shape}")
        if array.dtype.kind == "U":
            points = np.frombuffer(array.tobytes(), np.uint32)
            self.require(points.max(initial=0) <= sys.maxunicode, name, "is not text")
        if array.dtype.kind == "f":
            self.require(np.isfinite(array).all(), name, "holds NaN or infinity")
        return array

    def indices(self, name: str, below: int, length: int | None = None) -> np.ndarray:
        """Indices under `below`, as int32. -1 means "none", and so does -2."""
        array = self.array(name, np.signedinteger, (length,)).astype(np.int32, copy=False)
        fits = array.min(initial=0) >= -2 and array.max(initial=-1) < below
        self.require(fits, name, "holds an index that is out of range")
        return array

    def strings(self, name: str) -> Strings:
        return Strings(self.array(name, np.uint8))

    def ragged(self, name: str, below: int = 2**31) -> Ragged:
        part = self.part(name)
        return Ragged(part.array("indptr", np.int64), part.indices("values", below))

    def sparse(self, name: str, dtype: Any = np.floating) -> SparseTable:
        """Its `matrix()` is SciPy's."""
        part = self.part(name)
        indptr, indices = part.array("indptr", np.signedinteger), part.array("indices", np.int32)
        data, columns = part.array("data", dtype, indices.shape), part.value("columns", int)
        self.require(len(indptr) and 0 <= columns < 2**31, name, "has no valid shape")
        fault = check_compressed(indptr.astype(np.int64), indices, len(indptr) - 1, columns)
        self.require(not fault, name, f"is no valid sparse matrix: {fault}")
        return SparseTable(indptr, indices, data, columns)
