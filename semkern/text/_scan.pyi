from collections.abc import Iterable

import numpy as np

from ..core._strings import Strings

STOP: int
CONTINUES: int
PAIR: int

def fold_words(texts: Iterable[str], fold: np.ndarray) -> list[str]: ...

class Scanner:
    entries: Strings
    fold: np.ndarray
    def __init__(
        self, entries: Strings, lemma: np.ndarray, flags: np.ndarray, fold: np.ndarray
    ) -> None: ...
    def count(
        self,
        texts: Iterable[str],
        stop_words: bool,
        parts: bool,
        pairs: int,
        dropped: Strings | None = None,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, Strings, np.ndarray]: ...
    def spans(self, string: str) -> np.ndarray: ...
