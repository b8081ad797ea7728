"""An order by term vectors: the most alike pairs are tied together first.

The paper's path grows from its two ends, so it takes a middling neighbour from a term that has a
better one. Here no term loses its best neighbour to a worse pair, and the time is near-linear.
"""

import numpy as np

from ._order import Strands
from .nearest import NearestVectors
from .term_vectors import LEAST_SIMILARITY, LENGTH

NEAREST_TRIED = 8  # nearest neighbours of each loose end, itself among them
TYING_PASSES = 4  # each leaves about a third of the loose ends


def strung_together(vectors: np.ndarray) -> np.ndarray:
    """The numbers of these `rounded` vectors along a path. Ties go to the lower numbers."""
    strands, ends = Strands(len(vectors)), np.arange(len(vectors))
    for _ in range(TYING_PASSES):
        loose = vectors[ends]
        products, found = NearestVectors(loose).search(loose, NEAREST_TRIED)
        alike = np.flatnonzero(products >= LEAST_SIMILARITY * LENGTH**2)
        alike = alike[np.argsort(-products.flat[alike], kind="stable")]
        strands.tie(np.column_stack([ends[alike // NEAREST_TRIED], ends[found.flat[alike]]]))
        ends = strands.loose_ends()
    return strands.path()
