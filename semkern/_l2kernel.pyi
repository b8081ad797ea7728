import numpy as np

from .core._rows import Rows

PANEL: int
GROUP: int

class Line:
    def __init__(self, size: int, weights: np.ndarray, places: np.ndarray | None) -> None: ...

class Split:
    def __init__(self, line: Line, X: Rows, share: float, most: int) -> None: ...

class Band:
    def __init__(self, line: Line, split: Split, Y: Rows, start: int, stop: int) -> None: ...

def fill_directly(
    line: Line, X: Rows, Y: Rows, start: int, stop: int, out: np.ndarray, paired: bool
) -> None: ...
def fill_tiles(
    line: Line,
    split: Split,
    bands: list[Band],
    X: Rows,
    start: int,
    stop: int,
    out: np.ndarray,
    mirror: bool,
    variant: int,
) -> None: ...
