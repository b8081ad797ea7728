"""Model files: a zip of model.json, NOTICE and .npy arrays, as docs/model-format.md describes.

Reading one gives plain objects, runs no code from the file, and imports no scikit-learn.
"""

import json
import zipfile
import zlib
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np

from .. import __version__
from ..core.arrays import memory_size
from ..core.state import State, Stateful, flatten
from ..io.outputs import FileKind, FilePath, begins_with, writing
from ..lexicon import DATA
from . import values

FORMAT = 2
MAX_DOCUMENT = 2**28  # bytes of JSON
MODEL_FILE = FileKind("a semkern model", begins_with(rb"PK\x03\x04.{26}model\.json"))

# Each kind of model, and the plain class that holds it. Only the one in use is imported.
KINDS = {
    "classifier": ("semkern.classifier.model", "Classifier"),
    "categorizer": ("semkern.domains.categorizer", "Categorizer"),
    "kernel": ("semkern.kernels.gram", "TrainingTexts"),
    "vectorizer": ("semkern.kernels.space", "FeatureSpace"),
}

# What a file that is not as the format says can raise on its way through the readers.
DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ArithmeticError, LookupError,
    TypeError, ValueError, AttributeError, MemoryError, SyntaxError, TokenError,
)  # fmt: skip


class Saved(NamedTuple):
    """A model of one of KINDS, and the parameters of the estimator that it came from."""

    kind: str
    model: Any
    parameters: dict[str, Any]


def kind_of(model: Stateful) -> str:
    kinds = {place: kind for kind, place in KINDS.items()}
    return kinds[type(model).__module__, type(model).__name__]


def restore(kind: str, entries: Mapping[str, Any]) -> Any:
    """The plain model that these entries describe, once they have passed its checks."""
    if kind not in KINDS:
        raise ValueError(f"it holds an unknown kind of model, {kind!r:.40}")
    module, name = KINDS[kind]
    return getattr(import_module(module), name).from_state(State(entries))


def write_model(
    path: FilePath, model: Stateful, parameters: Mapping[str, Any] | None = None
) -> None:
    """Write a plain model, whole or not at all. Parameters left out load as their defaults."""
    entries = flatten(model.state())
    arrays = {name: entry for name, entry in entries.items() if values.is_plain_array(entry)}
    member_of: dict[int, str] = {}  # an array that has several names is written once
    members = {name: member_of.setdefault(id(arrays[name]), f"{name}.npy") for name in arrays}
    document = {
        "format": FORMAT,
        "semkern": __version__,
        "kind": kind_of(model),
        "parameters": {name: values.encode(value) for name, value in (parameters or {}).items()},
        "values": {name: values.encode(entries[name]) for name in entries if name not in arrays},
        "arrays": members,
    }
    text = json.dumps(document)
    if len(text) > MAX_DOCUMENT:
        raise ValueError("the parameters are too large for a model file: use pickle or joblib")
    restore(kind_of(model), entries | values_in(json.loads(text)["values"]))  # what saves must load
    with writing(path, MODEL_FILE) as part, zipfile.ZipFile(part, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model.json"), text, zipfile.ZIP_DEFLATED)
        archive.writestr(zipfile.ZipInfo("NOTICE"), (DATA / "NOTICE").read_bytes())
        for member in member_of.values():  # not compressed: inflating would triple the time to load
            with archive.open(zipfile.ZipInfo(member), "w", force_zip64=True) as file:
                np.lib.format.write_array(file, arrays[member.removesuffix(".npy")])


def read_model(path: FilePath) -> Saved:
    """Read a file of any format so far. One that is damaged or too new is a ValueError."""
    with Path(path).open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            document = read_document(archive)
            if document["format"] <= FORMAT:
                kind, parameters, entries = read_entries(document, archive)
                return Saved(kind, restore(kind, entries), parameters)
        except DAMAGE as error:
            hint = "" if zipfile.is_zipfile(file) else ". For a pickle, see semkern.load_pickle"
            raise ValueError(
                f"{path} is damaged, or is not a semkern model: {error}{hint}"
            ) from error
    raise ValueError(
        f"{path} has format {document['format']}, from semkern {document.get('semkern')}, and this "
        f"version reads up to format {FORMAT}: upgrade semkern"
    )


def read_document(archive: zipfile.ZipFile) -> dict[str, Any]:
    size = sum(member.file_size for member in archive.infolist())
    if size > memory_size() / 2 or archive.getinfo("model.json").file_size > MAX_DOCUMENT:
        raise ValueError(f"it unpacks to {size / 1e9:,.1f} GB, too much for this machine")
    return json.loads(archive.read("model.json"))


def read_entries(
    document: dict[str, Any], archive: zipfile.ZipFile
) -> tuple[str, dict[str, Any], dict[str, Any]]:
    """The kind of model, its parameters, and its entries as the current format names them."""
    if document["format"] == 1:
        from . import format1

        return format1.migrate(format1.read_tree(document["model"], archive))
    if document["format"] != FORMAT:
        raise ValueError(f"there is no format {document['format']}")
    arrays = {member: read_array(archive, member) for member in set(document["arrays"].values())}
    entries = {name: arrays[member] for name, member in document["arrays"].items()}
    return (
        document["kind"],
        values_in(document["parameters"]),
        entries | values_in(document["values"]),
    )


def read_array(archive: zipfile.ZipFile, member: str) -> np.ndarray:
    with archive.open(member) as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
        if file.read(1):  # zipfile compares the checksum only at the end
            raise ValueError(f"{member} is longer than its header says")
    return array


def values_in(encoded: Mapping[str, Any]) -> dict[str, Any]:
    return {name: values.decode(value) for name, value in encoded.items()}
