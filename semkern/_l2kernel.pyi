from enum import IntEnum

import numpy as np

from .core._rows import Rows
from .l2._best import Best
from .l2._products import Products

PANEL_BYTES: int

class Contents(IntEnum):
    JUNK = 0
    FRESH_ZEROS = 1
    ADDENDS = 2

class Line:
    size: int
    reach: int
    def __init__(self, size: int, overlaps: np.ndarray, places: np.ndarray | None) -> None: ...

class Split:
    heads: int
    def __init__(
        self,
        line: Line,
        X: Rows,
        Y: Rows,
        share: float,
        most: int,
        products: float,
        for_any_rows: bool,
    ) -> None: ...

class Shard:
    def __init__(
        self,
        line: Line,
        split: Split,
        Y: Rows,
        start: int,
        stop: int,
        single: bool,
    ) -> None: ...

class Tiles:
    def __init__(
        self,
        line: Line,
        split: Split,
        shards: list[Shard],
        X: Rows,
        start: int,
        stop: int,
        single: bool,
        variant: int,
        products: Products | None,
    ) -> None: ...
    def write(self, out: np.ndarray, contents: Contents, ceiling: float, mirror: bool) -> None: ...
    def select(self, best: Best) -> None: ...

def fill_directly(
    line: Line, X: Rows, Y: Rows, start: int, stop: int, out: np.ndarray, paired: bool
) -> None: ...
def copy_across(K: np.ndarray, rows: np.ndarray, partners: np.ndarray) -> None: ...
