"""JSON Lines, and JSON files that hold a list of records."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

from ..streams import ReadError, whole_text
from .headers import Header, NumberedRows, Numeral, column_key

DECODER = json.JSONDecoder(
    parse_int=Numeral, parse_float=Numeral, parse_constant=float, strict=False
)
VALUE_START = re.compile(r"\S")
ADVICE = 'write one object a line, like {"text": "…"}, or give --input-format'


def read_json(lines: Iterator[str], text_names: Collection[str]) -> NumberedRows:
    """Read records, numbered from 1, with a new header wherever the keys change."""
    keys = None
    records = (
        record for value in _json_values(lines) for record in json_records_of(value, text_names)
    )
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict | str):
            raise ReadError(f"record {number}: not a JSON object; {ADVICE}")
        record = as_record(record)
        if keys != (keys := tuple(record)):
            yield number, Header(keys)
        yield number, tuple(record.values())


def as_record(record: dict[str, Any] | str) -> dict[str, Any]:
    """Take a bare string as a record that has only a text."""
    return {"text": record} if isinstance(record, str) else record


def json_records_of(value: Any, text_names: Collection[str]) -> list[Any]:
    """Return the records of a top-level value: a record, a list, or a wrapper around one list."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or isinstance(value.get("text"), str):
        return [value]
    texts = [item for key, item in value.items() if column_key(key) in text_names]
    lists = [item for item in value.values() if _is_list_of_objects(item)]
    if len(lists) == 1 and not any(isinstance(text, str | None) for text in texts):
        return lists[0]
    if texts and all(isinstance(item, dict | list) for item in value.values()):
        raise ReadError(
            'the JSON is laid out by columns; write it by rows, in pandas with orient="records"'
        )
    return [value]


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _json_values(lines: Iterator[str]) -> Iterator[Any]:
    """Yield the top-level values: streamed while each has its own line, and then all at once."""
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            value = DECODER.decode(line)
        except (ValueError, RecursionError):
            try:
                text = whole_text(chain([line], lines))
            except ReadError as error:
                raise ReadError(f"line {number}: not a whole record; {ADVICE}") from error
            yield from (value for value, _, _ in spread_values(text, number))
            return
        yield value


def spread_values(text: str, first_line: int = 1) -> Iterator[tuple[Any, int, int]]:
    """Yield the top-level values of a text, each with its start and end."""
    end = 0
    while found := VALUE_START.search(text, end):
        try:
            value, end = DECODER.raw_decode(text, found.start())
        except (json.JSONDecodeError, RecursionError) as error:
            line = first_line + text.count("\n", 0, found.start())
            cause = "nested too deeply"
            if isinstance(error, json.JSONDecodeError):
                cause = f"{error.msg}: line {first_line + error.lineno - 1}"
            raise ReadError(f"line {line}: not JSON ({cause}); {ADVICE}") from None
        yield value, found.start(), end
