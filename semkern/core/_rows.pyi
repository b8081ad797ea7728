from typing import Any

import numpy as np

INSTRUCTION_SETS: tuple[str, ...]
INSTRUCTION_SET: str

def chosen_variant() -> int: ...
def check_compressed(indptr: np.ndarray, indices: np.ndarray, n: int, m: int) -> str | None: ...

class Rows:
    # Typed memoryviews, which NumPy takes as arrays.
    indptr: Any
    indices: Any
    data: Any
    scale: Any
    n: int
    columns: int
    def __init__(self, indptr: Any, indices: Any, data: Any, columns: int) -> None: ...
    def is_finite(self) -> bool: ...
    def select(
        self, targets: np.ndarray, factors: np.ndarray, columns: int
    ) -> tuple[Rows, np.ndarray, np.ndarray]: ...
    def sample(self, left: np.ndarray, right: np.ndarray) -> np.ndarray: ...
    def multiply_sparse(
        self, indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, width: int
    ) -> np.ndarray: ...
    def multiply(self, matrix: np.ndarray) -> np.ndarray: ...
