from collections.abc import Callable

import numpy as np

from ..lexicon._taxonomy import Postings

class Search:
    def path(self, seed: int) -> tuple[np.ndarray, np.ndarray]: ...

class LabelSearch(Search):
    def __init__(
        self, indptr: np.ndarray, nodes: np.ndarray, offsets: np.ndarray, postings: Postings
    ) -> None: ...

class RowSearch(Search):
    def __init__(
        self,
        size: int,
        row: Callable[[int], np.ndarray],
        near: np.ndarray | None = None,
        near_distances: np.ndarray | None = None,
    ) -> None: ...

class Strands:
    def __init__(self, size: int) -> None: ...
    def tie(self, pairs: np.ndarray) -> None: ...
    def loose_ends(self) -> np.ndarray: ...
    def path(self) -> np.ndarray: ...
