"""The kernels. Each is a linear map from terms to features, so each is positive semi-definite."""

from .base import Smoothing
from .corpus import GVSM, LSI, UserVectors
from .terms import L2, Linear, Pairs
from .wordnet import Domains, Graph, Hypernym, PathLength

SMOOTHINGS: dict[str, type[Smoothing]] = {
    "linear": Linear,
    "pairs": Pairs,
    "l2": L2,
    "path": PathLength,
    "hypernym": Hypernym,
    "domains": Domains,
    "graph": Graph,
    "gvsm": GVSM,
    "lsi": LSI,
    "vectors": UserVectors,
}
