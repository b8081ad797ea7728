"""Checks on numeric parameters."""

import math
from numbers import Integral, Real
from typing import Any


def check_count(name: str, value: Any, optional: bool = False) -> None:
    if not ((optional and value is None) or (isinstance(value, Integral) and int(value) > 0)):
        raise ValueError(f"{name} must be {'None or ' * optional}a positive integer, not {value!r}")


def check_amount(name: str, value: Any, optional: bool = False, zero: bool = True) -> None:
    if optional and value is None:
        return
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf and (zero or value != 0)):
        kind = f"{'None or ' * optional}a finite number, {'0 or more' if zero else 'above 0'}"
        raise ValueError(f"{name} must be {kind}, not {value!r}")
