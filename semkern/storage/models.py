"""Model files: a zip of one JSON document and raw arrays. Loading runs no code from the file.

In `model.json`, a number, string, boolean or null stands for itself, and anything else is a pair of
a kind and its contents. An object's kind is a name from CLASSES and its contents are its fields, so
those names are part of the format: to change one, raise FORMAT and migrate the old files here.
"""

import dataclasses
import json
import math
import zipfile
import zlib
from collections.abc import Mapping, Set
from importlib import import_module
from os import PathLike
from typing import Any

import numpy as np
import scipy.sparse as sp

from .. import __version__
from ..core._strings import Strings
from ..core.arrays import as_rows, memory_size
from ..io.outputs import FileKind, begins_with, writing

FORMAT = 1
MAX_DOCUMENT = 2**28  # bytes of JSON
MODEL_FILE = FileKind("a semkern model", begins_with(rb"PK\x03\x04.{26}model\.json"))

ESTIMATORS = {
    "SemanticSVC": "estimators.svm",
    "SemanticKernel": "estimators.transformers",
    "SemanticVectorizer": "estimators.transformers",
    "DomainCategorizer": "estimators.categorizer",
}
CLASSES = {
    **ESTIMATORS,
    **dict.fromkeys(["Linear", "Pairs", "L2"], "kernels.terms"),
    **dict.fromkeys(["Graph", "Hypernym", "Domains", "PathLength"], "kernels.wordnet"),
    **dict.fromkeys(["GVSM", "LSI", "UserVectors"], "kernels.corpus"),
    **dict.fromkeys(["Blend", "Embedding"], "kernels.blend"),
    **dict.fromkeys(["TermCounter", "Terms"], "text.counts"),
    **dict.fromkeys(["DensityScorer", "EvidenceScorer"], "domains.scoring"),
    "Adaptation": "domains.adaptation",
    "Vocabulary": "text.vocabulary",
    "Layout": "l2.ordering",
    "Words": "text.words",
    "Ragged": "core.ragged",
    "Taxonomy": "lexicon.taxonomy",
}


def class_named(name: str) -> type:
    return getattr(import_module(f"semkern.{CLASSES[name]}"), name)


def encode(value: Any, arrays: list[np.ndarray]) -> Any:
    kind = type(value).__name__
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray) and value.dtype != object:
        arrays.append(value)
        return ["array", [len(arrays) - 1, value.dtype.str, value.shape]]
    if isinstance(value, np.ndarray | list | tuple | Set):
        items = [encode(item, arrays) for item in value]
        return ["objects" if isinstance(value, np.ndarray) else "list", items]
    if isinstance(value, Mapping):
        return ["dict", [[encode(k, arrays), encode(v, arrays)] for k, v in value.items()]]
    if isinstance(value, Strings):
        return ["strings", encode(value.packed(), arrays)]
    if isinstance(value, sp.csr_array):
        return ["csr", encode([value.data, value.indices, value.indptr, value.shape], arrays)]
    if kind in CLASSES and type(value) is class_named(kind):
        return [kind, {name: encode(item, arrays) for name, item in state_of(value).items()}]
    raise ValueError(f"a model file holds no code or foreign objects: pickle {value!r:.80} instead")


def state_of(instance: Any) -> dict[str, Any]:
    if type(instance).__name__ in ESTIMATORS:
        return instance.stored_state()
    return {f.name: getattr(instance, f.name) for f in dataclasses.fields(instance) if f.init}


def decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if not isinstance(value, list):
        return value
    kind, contents = value
    if kind == "array":
        number, dtype, shape = contents
        member = archive.getinfo(f"arrays/{number}")
        if np.dtype(dtype).kind not in "biufUSmM":
            raise ValueError(f"an array has the type {dtype}")
        if (
            member.file_size != math.prod(shape) * np.dtype(dtype).itemsize
            or max(shape, default=0) >> 31
        ):
            raise ValueError("an array does not have its stated size")
        return np.frombuffer(archive.read(member), dtype).reshape(shape)
    if kind in ("list", "objects"):
        items = [decode(item, archive) for item in contents]
        return items if kind == "list" else np.array(items, object)
    if kind == "dict":
        return {decode(key, archive): decode(item, archive) for key, item in contents}
    if kind == "strings":
        return Strings(decode(contents, archive))
    if kind == "csr":
        *parts, shape = decode(contents, archive)
        matrix = sp.csr_array(tuple(parts), tuple(shape))
        as_rows(matrix, "a table")
        return matrix
    state = {name: decode(item, archive) for name, item in contents.items()}
    fitted = {name: state.pop(name) for name in list(state) if name.endswith("_")}
    made = class_named(kind)(**state)
    if kind in ESTIMATORS:
        vars(made).update({name: item for name, item in fitted.items() if name[0] != "_"})
    return made


def save(model: Any, path: str | PathLike[str]) -> None:
    arrays: list[np.ndarray] = []
    document = {"format": FORMAT, "semkern": __version__, "model": encode(model, arrays)}
    with writing(path, MODEL_FILE) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(document), zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            # Fitted weights hardly shrink, and would take most of the time.
            method = zipfile.ZIP_STORED if array.dtype.kind == "f" else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(f"arrays/{number}"), array.tobytes(), method, 1)


def load(path: str | PathLike[str]) -> Any:
    """Read a model that `save` wrote. It predicts as it did then, whatever lexicon is installed.

    Raises ValueError for a file that is damaged, is no model, or needs a newer semkern.
    """
    with open(path, "rb") as file:  # noqa: PTH123
        try:
            archive = zipfile.ZipFile(file)
            size = sum(member.file_size for member in archive.infolist())
            if size > memory_size() / 2 or archive.getinfo("model.json").file_size > MAX_DOCUMENT:
                raise ValueError(f"it unpacks to {size / 1e9:,.1f} GB, too much for this machine")
            document = json.loads(archive.read("model.json"))
            if document["format"] <= FORMAT:
                if document["model"][0] not in ESTIMATORS:
                    raise ValueError("it holds no estimator")
                model = decode(document["model"], archive)
                model.try_out()
                return model
        except (
            zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ArithmeticError,
            LookupError, TypeError, ValueError, AttributeError, MemoryError,
        ) as error:  # fmt: skip
            raise ValueError(f"{path} is damaged, or is not a semkern model: {error}") from error
    raise ValueError(
        f"{path} has format {document['format']}, from semkern {document.get('semkern')}, and this "
        f"version reads up to format {FORMAT}: upgrade semkern"
    )
