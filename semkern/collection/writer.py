"""Writing a labelled collection: JSON Lines, or a folder for each class."""

import json
import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# Files beside the class folders. Readers of such folders look only at what is inside the classes.
SETTINGS, INDEX = ".settings.json", ".index.jsonl"
RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # by Windows


def encode_record(record: Record) -> bytes:
    # Half a surrogate pair cannot be UTF-8, but its escape is valid inside a JSON string.
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def safe_name(name: str) -> str:
    """A name that stays inside its folder, is not hidden, and is legal on every system."""
    cleaned = (
        re.sub(r"[^\w +&,()'.-]+", "_", name).encode()[:120].decode(errors="ignore").strip(". ")
    )
    return cleaned if cleaned and not RESERVED.fullmatch(cleaned.split(".")[0]) else f"_{cleaned}"


def folder_names(labels: Iterable[str]) -> dict[str, str]:
    owners: dict[str, str] = {}
    for label in labels:
        if (other := owners.setdefault(safe_name(label).casefold(), label)) != label:
            raise ValueError(
                f"the classes {other!r} and {label!r} would share a folder: rename one"
            )
    return {label: safe_name(label) for label in owners.values()}


def settings_path(output: Path, format: str) -> Path:
    return output / SETTINGS if format == "folders" else output.with_name(output.name + SETTINGS)


def is_complete(output: Path, format: str) -> bool:
    path = settings_path(output, format)
    return (
        output.exists() and path.exists() and json.loads(path.read_bytes())["settings"]["complete"]
    )


def check_output(output: Path, format: str) -> None:
    """Only an earlier collection may be replaced, and a folder only if nothing was added to it."""
    if format not in ("jsonl", "folders"):
        raise ValueError(f'format must be "jsonl" or "folders", not {format!r}')
    if format == "jsonl" and output.suffix.lower() not in ("", ".jsonl", ".ndjson", ".json"):
        raise ValueError(
            f'name the output *.jsonl, or ask for the format "folders"; got {output.name}'
        )
    if not output.exists():
        return
    if format == "jsonl":
        ours = output.is_file() and (
            settings_path(output, format).exists() or not output.stat().st_size
        )
    elif ours := output.is_dir():
        files = sum(not path.is_dir() for path in output.rglob("*"))
        ours = not files or files == 2 + sum(
            (output / name).exists() for name in indexed_files(output)
        )
    if not ours:
        raise FileExistsError(
            f"{output} exists and is not just a collection: choose another output"
        )


def indexed_files(output: Path) -> Iterable[str]:
    if not (output / INDEX).exists():
        raise FileExistsError(f"{output} is not empty: choose another output")
    with (output / INDEX).open("rb") as lines:
        for line in lines:
            yield from json.loads(line)["files"]


def write_collection(
    records: Iterable[Record], output: Path, format: str, work: Path, summary: Callable[[], Record]
) -> None:
    """Build the collection in `work` and then move it into place. `summary` is called last."""
    built, old = work / "output", work / "replaced"
    if format == "jsonl":
        with built.open("wb") as file:
            file.writelines(map(encode_record, records))
    else:
        for leftover in (built, old):
            shutil.rmtree(leftover, ignore_errors=True)
        built.mkdir()
        write_folders(records, built)
    (work / SETTINGS).write_text(json.dumps(summary(), indent=1) + "\n")
    (work / SETTINGS).replace(settings_path(built if format == "folders" else output, format))
    if output.is_dir():
        output.rename(old)
    built.replace(output)


def write_folders(records: Iterable[Record], folder: Path) -> None:
    with (folder / INDEX).open("wb") as index:
        for number, record in enumerate(records, 1):
            name = f"{number:07d}-{safe_name(record['title'] or record['id'])}.txt"
            record["files"] = [f"{safe_name(label)}/{name}" for label in record["labels"]]
            text = record.pop("text").encode(errors="replace")
            for path in (folder / file for file in record["files"]):
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(text)
            index.write(encode_record(record))
