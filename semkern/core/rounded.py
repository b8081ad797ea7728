"""Dense rows in 16 bits, whose dot products are quick and exact."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .state import State, fields_of


@dataclass(frozen=True, eq=False)
class RoundedRows:
    """Row i is `scales[i] * values[i]`. The values are int16, in rows about 32,767 long or empty,
    so that a dot product fits 32 bits."""

    values: np.ndarray
    scales: np.ndarray

    def __post_init__(self) -> None:
        if self.scales.shape != self.values.shape[:1]:
            raise ValueError("each row needs a scale")

    def __len__(self) -> int:
        return len(self.values)

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State, shape: tuple[int, int]) -> RoundedRows:
        values = state.array("values", np.int16, shape)
        return cls(values, state.array("scales", np.float64, shape[:1]))

    @classmethod
    def stack(cls, blocks: Sequence[RoundedRows]) -> RoundedRows:
        values = np.vstack([block.values for block in blocks])
        return cls(values, np.concatenate([block.scales for block in blocks]))
