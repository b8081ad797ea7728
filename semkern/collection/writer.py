"""A collection's files: JSON Lines, or a folder for each class, and a settings file.

Checksums tell a later run whether anything was edited. The settings file has its own and that of
the listing, which is the JSON Lines file or a folder's index. The index has each document's.
"""

import json
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

# Files beside the class folders. Readers of such folders look only at what is inside the classes.
SETTINGS, INDEX = ".settings.json", ".index.jsonl"
JSONL_SUFFIXES = ("", ".jsonl", ".ndjson", ".json")
RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
MAX_NAME_BYTES = 120  # leaves room for the folders above, where a whole path is limited


class Kept(NamedTuple):
    """A document of a collection: its labels, and its record as a line of JSON."""

    labels: list[str]
    line: bytes


class Target(NamedTuple):
    """Where a collection goes, and in which format."""

    path: Path
    format: str

    @classmethod
    def of(cls, output: str | os.PathLike[str], format: str | None) -> "Target":
        path = Path(output).resolve()
        format = format or ("jsonl" if path.suffix else "folders")
        if format not in ("jsonl", "folders"):
            raise ValueError(f'format must be "jsonl" or "folders", not {format!r}')
        if format == "jsonl" and path.suffix.lower() not in JSONL_SUFFIXES:
            raise ValueError(
                f'name the output *.jsonl, or ask for the format "folders"; got {path.name}'
            )
        return cls(path, format)

    @property
    def is_folder(self) -> bool:
        return self.format == "folders"

    @property
    def listing(self) -> Path:
        return self.path / INDEX if self.is_folder else self.path

    @property
    def settings_file(self) -> Path:
        if self.is_folder:
            return self.path / SETTINGS
        return self.path.with_name(self.path.name + SETTINGS)


def json_line(record: dict[str, Any]) -> bytes:
    # Half a surrogate pair cannot be UTF-8, but its escape is valid inside a JSON string.
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def settings_bytes(summary: dict[str, Any]) -> bytes:
    """The content of a settings file, which ends with a checksum of the rest."""
    rest = {key: value for key, value in summary.items() if key != "own_crc32"}
    checked = rest | {"own_crc32": zlib.crc32(json.dumps(rest).encode())}
    return json.dumps(checked, indent=1).encode() + b"\n"


def safe_name(name: str) -> str:
    """A name that stays inside its folder, is not hidden, and is legal on every system."""
    legal = re.sub(r"[^\w +&,()'.-]+", "_", name)
    short = legal.encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(". ")
    is_reserved = RESERVED_ON_WINDOWS.fullmatch(short.partition(".")[0])
    return f"_{short}" if is_reserved or not short else short


def check_folder_names(labels: Iterable[str]) -> None:
    owners: dict[str, str] = {}
    for label in labels:
        if (other := owners.setdefault(safe_name(label).casefold(), label)) != label:
            raise ValueError(
                f"the classes {other!r} and {label!r} would share a folder: rename one"
            )


def write_documents(documents: Iterable[Kept], draft: Target) -> int:
    """Write all but the settings file, and give the listing's checksum."""
    if draft.is_folder:
        draft.path.mkdir()
    lines = write_texts(documents, draft.path) if draft.is_folder else (d.line for d in documents)
    checksum = 0
    with draft.listing.open("wb") as listing:
        for line in lines:
            listing.write(line)
            checksum = zlib.crc32(line, checksum)
        listing.flush()
        os.fsync(listing.fileno())
    return checksum


def write_texts(documents: Iterable[Kept], folder: Path) -> Iterator[bytes]:
    """Put each text in the folder of each of its classes, and yield its line of the index."""
    for number, document in enumerate(documents, 1):
        record = json.loads(document.line)
        text = record.pop("text").encode(errors="replace")
        name = f"{number:07d}-{safe_name(record['title'] or record['id'])}.txt"
        files = [f"{safe_name(label)}/{name}" for label in document.labels]
        for file in files:
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_bytes(text)
        yield json_line(record | {"files": files, "crc32": zlib.crc32(text)})


def move_into_place(draft: Target, target: Target) -> None:
    """What is there goes aside first, so that no kill leaves old documents with new settings."""
    if target.path.exists():
        if target.path.is_dir() == target.is_folder:
            shutil.copymode(target.path, draft.path)
        target.path.rename(draft.path.with_name("replaced"))
    if not target.is_folder:
        draft.settings_file.replace(target.settings_file)
    draft.path.rename(target.path)
