from typing import Any

import numpy as np

from .features import Features

LANES: int
FEW_LANES: int
WIDTH_STEP: int
DENSE_ONE: int

class Descent:
    sparse_weights: np.ndarray
    dense_weights: np.ndarray
    sides: np.ndarray
    duals: np.ndarray
    squares: np.ndarray
    def __init__(
        self,
        features: Features,
        rows: np.ndarray,
        sides: np.ndarray,
        duals: Any,
        bias: float,
    ) -> None: ...
    def charge(
        self, weights: np.ndarray, member_costs: np.ndarray, other_costs: np.ndarray
    ) -> None: ...
    def aim(self, tolerance: float, waiting: np.ndarray) -> None: ...
    @property
    def intercepts(self) -> np.ndarray: ...
    def advance(self, sweeps: int) -> bool: ...
    def scores(self, rows: np.ndarray) -> np.ndarray: ...
