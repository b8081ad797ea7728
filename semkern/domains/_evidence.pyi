import numpy as np

from ..core._strings import Strings
from ..core.ragged import Ragged
from ..core.sparse import SparseTable
from ..text._scan import Scanner

def emphases(indptr: np.ndarray, counts: np.ndarray) -> np.ndarray: ...

class Weigher:
    def __init__(
        self, scanner: Scanner, cells: SparseTable, extra: Strings, lift: np.ndarray, classes: int
    ) -> None: ...
    def weigh_texts(
        self, texts: list[str], titles: list[str], title_weight: float
    ) -> np.ndarray: ...
    def weigh_mentions(self, rows: Ragged, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...
