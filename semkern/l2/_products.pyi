from collections.abc import Sequence

import numpy as np

from ..core.rounded import RoundedRows

def dot_products(queries: np.ndarray, members: np.ndarray, variant: int) -> np.ndarray: ...

class Products:
    def __init__(
        self,
        pairs: Sequence[tuple[RoundedRows, RoundedRows]],
        shape: tuple[int, int],
        variant: int,
    ) -> None: ...
