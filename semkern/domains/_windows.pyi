import numpy as np

class Window:
    def __init__(self, table: np.ndarray, words: np.ndarray, reach: int) -> None: ...
    def sums(self, centres: np.ndarray) -> np.ndarray: ...

def weighted_cosines(
    first: Window,
    first_weight: float,
    second: Window,
    second_weight: float,
    centres: np.ndarray,
    rows: np.ndarray,
    meanings: np.ndarray,
) -> np.ndarray: ...
