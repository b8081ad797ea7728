import numpy as np

from ..core._strings import Strings

NO_PART: int
COMMON_BITS: int

class Speller:
    names: Strings
    def __init__(self, names: Strings, rows: np.ndarray, bits: np.ndarray) -> None: ...
    def read_all(self, terms: Strings) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]: ...
