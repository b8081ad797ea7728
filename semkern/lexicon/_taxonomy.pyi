from enum import IntEnum

import numpy as np

class Formula(IntEnum):
    SUM = 0
    RATIO = 1
    HEIGHT = 2

def label_rows(
    indptr: np.ndarray,
    senses: np.ndarray,
    parent_ptr: np.ndarray,
    parents: np.ndarray,
    ic: np.ndarray | None,
    first_verb: int,
    last_verb: int,
    shortcuts: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...

class Postings:
    def __init__(
        self, indptr: np.ndarray, nodes: np.ndarray, offsets: np.ndarray, n_nodes: int
    ) -> None: ...
    def fill(
        self,
        indptr: np.ndarray,
        nodes: np.ndarray,
        offsets: np.ndarray,
        formula: Formula,
        heights: np.ndarray,
        out: np.ndarray,
    ) -> None: ...
    def nearest(
        self, indptr: np.ndarray, nodes: np.ndarray, offsets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]: ...
    def fill_ranked(
        self,
        senses: np.ndarray,
        indptr: np.ndarray,
        nodes: np.ndarray,
        offsets: np.ndarray,
        heights: np.ndarray,
        ranks: np.ndarray,
        owners: np.ndarray,
        out: np.ndarray,
    ) -> None: ...
