from collections.abc import Iterable

import numpy as np

KEEP: int
BREAK: int
SPACE: int
NEWLINE: int
JOINER: int
APOSTROPHE: int
IGNORE: int
ALONE: int
SIGN: int
SYMBOL: int
FLAG_HALF: int
MARK: int
VOICED: int
HALF_VOICED: int
UNSPACED: int

class Texts:
    def __init__(self, texts: Iterable[str]) -> None: ...

class Splitter:
    def __init__(self, fold: np.ndarray) -> None: ...
