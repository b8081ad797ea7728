"""Adding fields to JSON records. Numbers keep their digits, and blank lines their place."""

import json
from collections.abc import Collection
from typing import Any

from .headers import NewColumns, Numeral
from .json_records import as_record, json_records_of, spread_values


def add_to_json(text: str, columns: NewColumns, text_names: Collection[str]) -> str:
    """Return the text of a file with fields added. `text_names` are `read_json`'s."""
    rows = zip(*columns.values(), strict=True)
    encode_scalar = json.JSONEncoder(ensure_ascii=text.isascii()).encode
    newline = "\r\n" if "\r\n" in text else "\n"

    def encode(value: Any) -> str:
        if isinstance(value, Numeral):
            return value
        if isinstance(value, dict):
            fields = (f"{encode_scalar(key)}: {encode(item)}" for key, item in value.items())
            return "{" + ", ".join(fields) + "}"
        if isinstance(value, list):
            around = newline if value is records and "\n" in text[start:end] else ""
            return f"[{around}" + f",{around or ' '}".join(map(encode, value)) + f"{around}]"
        return encode_scalar(value)

    pieces, done = [], 0
    for value, start, end in spread_values(text):
        records = json_records_of(value, text_names)
        is_one_record = bool(records) and records[0] is value
        records[:] = [as_record(r) | dict(zip(columns, next(rows), strict=True)) for r in records]
        pieces += [text[done:start], encode(records[0] if is_one_record else value)]
        done = end
    return "".join([*pieces, text[done:]])
