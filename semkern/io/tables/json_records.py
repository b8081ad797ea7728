"""JSON Lines, and JSON files that hold a list of records."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any

from ..streams import ReadError, whole_text
from .headers import Header, NumberedRows, Numeral, column_key

DECODER = json.JSONDecoder(
    parse_int=Numeral, parse_float=Numeral, parse_constant=float, strict=False
)
SPACE = re.compile(r"\s*")
ADVICE = 'write one object a line, like {"text": "…"}, or give --input-format'


def read_json(lines: Iterator[str], text_names: Collection[str]) -> NumberedRows:
    """Read records, numbered from 1, with a new header wherever the keys change."""
    keys = None
    records = (record for value in values_in(lines) for record in records_in(value, text_names))
    for number, record in enumerate(records, 1):
        if isinstance(record, str):
            record = {"text": record}
        if not isinstance(record, dict):
            raise ReadError(f"record {number}: not a JSON object; {ADVICE}")
        if keys != (keys := tuple(record)):
            yield number, Header(keys)
        yield number, tuple(record.values())


def records_in(value: Any, text_names: Collection[str]) -> list[Any]:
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


def values_in(lines: Iterator[str]) -> Iterator[Any]:
    """Yield the top-level values: streamed while each has its own line, and then all at once."""
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            value = DECODER.decode(line)
        except (ValueError, RecursionError):
            yield from _spread_values(line, lines, number)
            return
        yield value


def _spread_values(line: str, lines: Iterator[str], number: int) -> Iterable[Any]:
    """Decode values that are spread over lines, from line `number` on."""
    try:
        text = whole_text(chain([line], lines))
    except ReadError:
        raise ReadError(f"line {number}: not a whole record, in a large file; {ADVICE}") from None
    position = 0
    while (position := SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, position = DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            start = number + text.count("\n", 0, position)
            raise ReadError(
                f"line {start}: not JSON ({error.msg}: line {number + error.lineno - 1}); {ADVICE}"
            ) from None
        except RecursionError:
            raise ReadError(f"line {number}: not JSON (nested too deeply); {ADVICE}") from None
        yield value
