"""How the builders hand over their results."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

Tables = dict[str, np.ndarray]


def ragged(name: str, rows: Iterable[Iterable[int]], dtype: type = np.int32) -> Tables:
    """Rows of different lengths, as `name` (all values) and `name_sizes` (a length a row)."""
    lists = [list(row) for row in rows]
    sizes = np.array([len(row) for row in lists])
    return {
        name: np.fromiter(chain.from_iterable(lists), dtype),
        f"{name}_sizes": sizes.astype(np.min_scalar_type(sizes.max())),
    }
