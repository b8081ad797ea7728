import numpy as np

from ..core._strings import Strings

def halves_of(names: Strings, pairs: np.ndarray) -> np.ndarray: ...

class TermIndex:
    def __init__(self, entries: Strings, names: Strings) -> None: ...
