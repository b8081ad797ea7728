import numpy as np

from ..core._strings import Strings
from ..core.sparse import SparseTable
from ..text._scan import Scanner
from .mentions import Mentions

def emphases(indptr: np.ndarray, counts: np.ndarray) -> np.ndarray: ...

class Weigher:
    def __init__(
        self, scanner: Scanner, cells: SparseTable, extra: Strings, lift: np.ndarray, classes: int
    ) -> None: ...
    def weigh_mentions(self, mentions: Mentions) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
