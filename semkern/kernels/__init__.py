"""The kernels. Each is a linear map from terms to features, so each is positive semi-definite.

This is the only file that knows their names. A new kernel is a `Kernel` class and a line here.
"""

from .base import Kernel
from .corpus import GVSM, LSI, UserVectors
from .distilled import Distilled
from .l2 import L2
from .terms import Linear, Pairs
from .wordnet import Domains, Graph, Hypernym, PathLength

KERNELS: dict[str, type[Kernel]] = {
    "linear": Linear,
    "pairs": Pairs,
    "l2": L2,
    "path": PathLength,
    "hypernym": Hypernym,
    "domains": Domains,
    "graph": Graph,
    "distilled": Distilled,
    "gvsm": GVSM,
    "lsi": LSI,
    "vectors": UserVectors,
}

# The default blend's weights, chosen on training rows: docs/accuracy.md has the ablation.
BLEND = {"linear": 0.4, "pairs": 0.13, "graph": 0.12, "distilled": 0.35}
# Much labelled text teaches its own words better than the tables can. The weights move to these as
# the texts' terms, counted once in each text, grow from the first number to the second.
BLEND_FOR_MUCH_TEXT = {"linear": 0.57, "pairs": 0.18, "graph": 0.08, "distilled": 0.17}
MUCH_TEXT = 100_000, 1_000_000
JOINS_WITH_OPTION = {"vectors": 0.5}  # when the option of the same name is given
PLOTTED_KERNEL = "l2"  # plot_documents draws its overlapping terms

# The categorizer compares a text with its classes by the first, and learns on the second. There,
# LSI finds the topics of the very texts that it is given, which WordNet cannot know.
RESEMBLANCE_KERNEL = "distilled"
ADAPTING_BLEND = {"linear": 0.3, "pairs": 0.1, "graph": 0.1, "lsi": 0.2, "distilled": 0.3}
