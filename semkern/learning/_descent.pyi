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
    costs: np.ndarray
    duals: np.ndarray
    squares: np.ndarray
    def __init__(
        self,
        features: Features,
        rows: np.ndarray,
        costs: np.ndarray,
        duals: Any,
        baselines: np.ndarray,
        bias: float,
        tolerance: float,
    ) -> None: ...
    @property
    def intercepts(self) -> np.ndarray: ...
    def advance(self, sweeps: int) -> bool: ...
    def scores(self, rows: np.ndarray) -> np.ndarray: ...
