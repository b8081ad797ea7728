"""Plain values, such as labels and parameters, as JSON. Reading one runs no code from the file.

None, a boolean, an integer, a finite float or a string stands for itself. Anything else is a pair
of its type's name here and its contents.
"""

import math
from collections.abc import Callable, Mapping, Set
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any
from uuid import UUID

import numpy as np

# name: (type, to text, from text). A datetime is also a date, so it comes first.
SPELLED: dict[str, tuple[type, Callable[[Any], str], Callable[[str], Any]]] = {
    "float": (float, float.__repr__, float),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "decimal": (Decimal, str, Decimal),
    "uuid": (UUID, str, UUID),
}
CONTAINERS: dict[str, type] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
VARIABLE_STRINGS = getattr(np.dtypes, "StringDType", lambda: object)()  # new in NumPy 2


def is_plain_array(value: Any) -> bool:
    """Whether a .npy file can hold it without pickle."""
    return isinstance(value, np.ndarray) and not value.dtype.hasobject


def encode(value: Any) -> Any:
    if isinstance(value, np.generic) and value.dtype.kind in "biufSU":
        value = float(value) if isinstance(value, np.floating) else value.item()
    if isinstance(value, int | str | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    for name, (kind, spell, _) in SPELLED.items():
        if isinstance(value, kind):
            return [name, spell(value)]
    for name, kind in CONTAINERS.items():
        if isinstance(value, kind):
            return [name, [encode(item) for item in value]]  # type: ignore[attr-defined]
    if isinstance(value, Mapping):
        return ["dict", [[encode(key), encode(item)] for key, item in value.items()]]
    if isinstance(value, timedelta):
        return ["timedelta", [value.days, value.seconds, value.microseconds]]
    if isinstance(value, Fraction):
        return ["fraction", [value.numerator, value.denominator]]
    if isinstance(value, np.datetime64 | np.timedelta64):
        return ["ticks", [value.dtype.str, int(value.astype(np.int64))]]
    if isinstance(value, np.ndarray) and value.ndim:
        dtype = value.dtype.kind if value.dtype.kind in "OT" else value.dtype.str
        return ["array", [dtype, [encode(item) for item in value]]]
    if isinstance(value, Set | range) or hasattr(value, "iloc"):  # a dict's keys; a pandas column
        return encode(list(value))
    raise ValueError(
        f"a model file holds no code or foreign objects, such as {value!r:.80}: "
        "use pickle or joblib for this model"
    )


def decode(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    name, contents = value
    if name in SPELLED:
        return SPELLED[name][2](contents)
    if name in CONTAINERS:
        return CONTAINERS[name](map(decode, contents))
    match name, contents:
        case "dict", pairs:
            return {decode(key): decode(item) for key, item in pairs}
        case "timedelta", parts:
            return timedelta(*parts)
        case "fraction", [numerator, denominator]:
            return Fraction(numerator, denominator)
        case "ticks", [dtype, ticks]:
            return np.int64(ticks).view(dtype)
        case "array", ["O", items]:
            return np.fromiter(map(decode, items), object)
        case "array", ["T", items]:
            return np.array(items, VARIABLE_STRINGS)
        case "array", [dtype, items]:
            return np.array(list(map(decode, items)), dtype)
    raise ValueError(f"a value has the unknown type {name!r:.40}")
