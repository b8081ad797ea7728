import numpy as np

from .linear_model import LinearModel
from .term_rows import TermRows

class Scorer:
    def __init__(self, model: LinearModel, declared: list[TermRows]) -> None: ...
    def fill(
        self,
        texts: list[str],
        scores: np.ndarray,
        probed: np.ndarray | None = None,
        recognised: np.ndarray | None = None,
    ) -> None: ...
    def fill_factors(self, texts: list[str], factors: np.ndarray) -> None: ...
    def fill_best(self, texts: list[str], best: np.ndarray) -> None: ...
