"""Whether an earlier collection may be replaced: only if it is just as it was written."""

import json
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from ..io.outputs import FileKind
from .writer import INDEX, SETTINGS, Target, json_line, settings_bytes

# A file manager leaves these in any folder that it shows.
LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")
READ_BYTES = 1 << 20


def collection_kind(target: Target) -> FileKind:
    return FileKind("a collection", lambda _: is_untouched(target))


def is_untouched(target: Target) -> bool:
    """False for what is no collection. For one that was edited, an error names the file."""
    if target.path.is_dir() != target.is_folder:
        return False
    present = files_in(target.path) if target.is_folder else {target.path}
    if not present:
        return True
    if not target.settings_file.is_file():
        return False
    summary = read_summary(target.settings_file)
    documents = present - {target.path / SETTINGS, target.path / INDEX}
    if not documents:  # they were all deleted, as by `rm -r folder/*`
        return True
    if not target.listing.is_file():
        refuse(target.listing, "was removed")
    if "crc32" not in summary:
        check_without_checksums(target, summary, present)
    elif checksum_of(target.listing) != summary["crc32"]:
        refuse(target.listing, "was edited")
    if target.is_folder:
        check_texts(target, documents)
    return True


def is_complete(target: Target) -> bool:
    """Whether there is a collection, and one whose sources were read to their end."""
    if not (target.listing.is_file() and target.settings_file.is_file()):
        return False
    return read_summary(target.settings_file)["settings"]["complete"]


def read_summary(settings_file: Path) -> dict[str, Any]:
    content = settings_file.read_bytes()
    try:
        summary = json.loads(content)
        is_from_first_release = list(summary) == ["counts", "skipped", "settings"]
        if "complete" in summary["settings"] and (
            is_from_first_release or settings_bytes(summary) == content
        ):
            return summary
    except (ValueError, TypeError, KeyError):
        pass
    refuse(settings_file, "was edited, or is not semkern's")


def check_texts(target: Target, present: set[Path]) -> None:
    """Compare the files in the class folders with the index."""
    listed = {
        target.path / file: record.get("crc32")
        for record in records_in(target.listing)
        for file in record["files"]
    }
    if added := present - listed.keys():
        refuse(min(added), "was added or moved")
    if removed := listed.keys() - present:
        refuse(min(removed), "was removed")
    for path, checksum in listed.items():
        if checksum is not None and checksum_of(path) != checksum:
            refuse(path, "was edited")


def check_without_checksums(target: Target, summary: dict[str, Any], present: set[Path]) -> None:
    """Version 0.1.0 kept none. It wrote the settings last, and counted each label in them."""
    written_at = target.settings_file.stat().st_mtime_ns
    for path in sorted(present):
        if path.stat().st_mtime_ns > written_at:
            refuse(path, "is newer than its collection's settings, so it may have been edited")
    counts = Counter(label for record in records_in(target.listing) for label in record["labels"])
    if counts != summary["counts"]:
        refuse(target.listing, "was edited")


def records_in(listing: Path) -> Iterator[dict[str, Any]]:
    with listing.open("rb") as lines:
        for line in lines:
            try:
                record = json.loads(line)
            except ValueError:
                refuse(listing, "was edited")
            if not isinstance(record, dict) or "labels" not in record or json_line(record) != line:
                refuse(listing, "was edited")
            yield record


def files_in(folder: Path) -> set[Path]:
    """All that is in it but plain folders. A link counts as a file."""
    found = set()
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            found |= files_in(Path(entry))
        elif entry.name not in LITTER:
            found.add(Path(entry))
    return found


def checksum_of(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(READ_BYTES):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def refuse(path: Path, what: str) -> NoReturn:
    raise FileExistsError(
        f"{path} {what}, and collecting again would undo that: choose another output, or delete "
        "the collection first"
    )
