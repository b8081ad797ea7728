"""What a cell's value means as a text, as labels, or as a value to pass on."""

import ast
import json
import re
from collections.abc import Sequence
from typing import Any

from .streams import ReadError
from .tables.headers import Numeral

# Zero-width spaces and joiners, the soft hyphen, marks of direction, and variation selectors.
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
SPREADSHEET_ERROR = re.compile(
    r"#(N/A|NV|DIV/0!|NAME\?|(REF|VALUE|NUM|NULL|SPILL|CALC|FIELD|ERROR|BEZUG|WERT)!)|Err:\d{3}"
)
# A list, tuple, set or array of strings or numbers, as Python, NumPy and JSON print them.
ITEM = r"""'(?:[^'\\\n]|\\['"\\nt])*'|"(?:[^"\\\n]|\\['"\\nt]|\\u[0-9a-f]{4})*"|-?\d+(?:\.\d+)?\b"""
PRINTED_LIST = re.compile(rf"[\[({{]\s*(?:(?:{ITEM})(?:\s*,\s*|\s+|(?=[\])}}])))*[\])}}]")


def cell_text(value: object, role: str) -> str:
    """Return a value as a string. `role` names the column in an error."""
    if isinstance(value, str):
        return str(value)
    if value is None or value != value:  # NaN is how data frames write a missing value
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):  # one missing value turns a data frame's integers into floats
        return str(value).removesuffix(".0")
    if role != "id" and isinstance(value, list | tuple | dict | bytes):
        raise ReadError(
            f"the {role} is of type {type(value).__name__}; make it a string, or choose another "
            f"column with --{role}-column"
        )
    return str(value)


def cell_labels(value: object, separator: str | None) -> tuple[str, ...] | None:
    """Return a cell's labels. () says that none applies, and None that nobody has said.

    A `separator` of "" keeps the cell whole, even if it looks like a list.
    """
    if isinstance(value, list):
        return distinct_labels([cell_text(item, "label") for item in value])
    text = cell_text(value, "label").strip()
    if SPREADSHEET_ERROR.fullmatch(text):
        return None
    if separator != "" and _is_printed_list(text):
        items = re.findall(ITEM, text)
        return distinct_labels([ast.literal_eval(i) if i[0] in "'\"" else i for i in items])
    if separator:
        return distinct_labels(text.split(separator))
    return distinct_labels([text]) or None


def _is_printed_list(text: str) -> bool:
    is_numbering = text.startswith("(") and "," not in text  # (1) is a name, and (1,) a tuple
    return bool(PRINTED_LIST.fullmatch(text)) and (text == "()" or not is_numbering)


def distinct_labels(parts: Sequence[str]) -> tuple[str, ...]:
    """Return the parts that show something, less surrounding spaces, each once."""
    return tuple(dict.fromkeys(part.strip() for part in parts if INVISIBLE.sub("", part).strip()))


def plain_value(value: Any) -> Any:
    """Return a value in JSON's types. A number that would lose digits, like 007, stays a string."""
    if type(value) is str:  # by far the commonest case
        return value
    if isinstance(value, Numeral):
        try:
            return json.loads(value)
        except ValueError:
            return str(value)
    if isinstance(value, list | tuple):
        return [plain_value(item) for item in value]
    if isinstance(value, dict):
        return {key: plain_value(item) for key, item in value.items()}
    return value if isinstance(value, str | int | float | None) else str(value)
