"""Checks on arguments: numbers and lists of strings."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

MAX_CHARACTERS = 10**8  # in one text: a hundred long books


def check_count(name: str, value: Any, optional: bool = False) -> None:
    if not ((optional and value is None) or (isinstance(value, Integral) and int(value) > 0)):
        raise ValueError(f"{name} must be {'None or ' * optional}a positive integer, not {value!r}")


def check_amount(name: str, value: Any, optional: bool = False, zero: bool = True) -> None:
    if optional and value is None:
        return
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf and (zero or value != 0)):
        kind = f"{'None or ' * optional}a finite number, {'0 or more' if zero else 'above 0'}"
        raise ValueError(f"{name} must be {kind}, not {value!r}")


def as_strings(strings: Any, name: str = "texts") -> list[str]:
    """Any iterable of strings as a list, or an error that says what is wrong, and where."""
    if isinstance(strings, str | bytes):
        raise ValueError(f"{name} must be a list of strings, not one string: put it in brackets")
    if len(getattr(strings, "shape", ())) > 1:
        raise ValueError(
            f"{name} must be a list or one column of strings, not a table of shape {strings.shape}"
        )
    if isinstance(strings, Mapping) or not isinstance(strings, Iterable):
        raise ValueError(f"{name} must be a list of strings, not {type(strings).__name__}")
    items = strings.tolist() if hasattr(strings, "tolist") else list(strings)
    for row, item in enumerate(items):
        if isinstance(item, bytes):  # as sklearn.datasets.load_files gives them
            try:
                items[row] = item.decode()
            except UnicodeDecodeError as error:
                raise ValueError(f"row {row} of {name} is bytes, but not UTF-8") from error
        elif not isinstance(item, str):
            raise ValueError(f"{name} must be strings, but row {row} is {item!r:.50}")
        if len(item) > MAX_CHARACTERS:
            raise ValueError(
                f"row {row} of {name} has {len(item):,} characters; the limit is {MAX_CHARACTERS:,}"
            )
    return items
