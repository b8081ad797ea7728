"""Checks on arguments: numbers and lists of strings."""

import math
from collections.abc import Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from ._lists import are_fit_strings
from .limits import MAX_CHARACTERS


def check_count(name: str, value: Any, optional: bool = False) -> None:
    if not ((optional and value is None) or (isinstance(value, Integral) and int(value) > 0)):
        kind = "None or a positive integer" if optional else "a positive integer"
        raise ValueError(f"{name} must be {kind}, not {value!r}")


def check_amount(name: str, value: Any, optional: bool = False, zero: bool = True) -> None:
    if optional and value is None:
        return
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf and (zero or value != 0)):
        kind = "None or a finite number" if optional else "a finite number"
        bound = "0 or more" if zero else "above 0"
        raise ValueError(f"{name} must be {kind}, {bound}, not {value!r}")


def as_texts(texts: Any, name: str = "texts") -> list[str]:
    """`as_strings` for rows that are matched to results by position. A good list is not copied."""
    if type(texts) is list and are_fit_strings(texts, MAX_CHARACTERS):
        return texts
    if isinstance(texts, Set):
        raise ValueError(f"{name} must be a list of strings, not a set, which has no order")
    return as_strings(texts, name)


def as_strings(strings: Any, name: str = "texts") -> list[str]:
    """Any column or iterable of strings as a new list, or an error that names the row at fault."""
    items = strings.copy() if type(strings) is list else as_list(strings, name, "strings")
    if are_fit_strings(items, MAX_CHARACTERS):
        return items
    return [as_string(item, row, name) for row, item in enumerate(items)]


def as_list(column: Any, name: str, what: str) -> list[Any]:
    """An iterable, or one column of a NumPy, pandas, Polars or Arrow table, as Python's values."""
    if isinstance(column, str | bytes):
        raise ValueError(f"{name} must be a list of {what}, not one string: put it in brackets")
    if hasattr(column, "__array__") and not isinstance(column, Iterable):
        column = np.asarray(column)
    if len(shape := getattr(column, "shape", ())) > 1:
        if shape[1:] != (1,) or hasattr(column, "tocsr"):
            raise ValueError(
                f"{name} must be a list or one column of {what}, not a table of shape {shape}"
            )
        column = np.asarray(column)[:, 0]
    if isinstance(column, Mapping) or not np.iterable(column):
        raise ValueError(f"{name} must be a list of {what}, not {type(column).__name__}")
    if hasattr(column, "to_pylist"):
        return column.to_pylist()
    return column.tolist() if hasattr(column, "tolist") else list(column)


def as_string(item: Any, row: int, name: str) -> str:
    if not isinstance(item, str | bytes):  # bytes are what sklearn.datasets.load_files gives
        raise ValueError(f"{name} must be strings, but row {row} is {item!r:.50}")
    if len(item) > MAX_CHARACTERS:
        raise ValueError(
            f"row {row} of {name} has {len(item):,} characters; the limit is {MAX_CHARACTERS:,}"
        )
    try:
        return item.decode() if isinstance(item, bytes) else item
    except UnicodeDecodeError as error:
        raise ValueError(f"row {row} of {name} is bytes, but not UTF-8") from error
