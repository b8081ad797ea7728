"""Semantic kernels and domain labels for text, from WordNet."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .collection.build import build_collection as build_collection
    from .domains.senses import disambiguate as disambiguate
    from .estimators.base import load as load
    from .estimators.categorizer import DomainCategorizer as DomainCategorizer
    from .estimators.svm import SemanticSVC as SemanticSVC
    from .estimators.transformers import SemanticKernel as SemanticKernel
    from .estimators.transformers import SemanticVectorizer as SemanticVectorizer
    from .l2.distance import term_distances as term_distances
    from .l2.features import l2_features as l2_features
    from .l2.neighbours import l2_neighbors as l2_neighbors
    from .l2.ordering import order_terms as order_terms
    from .l2.pairwise import l2_kernel as l2_kernel
    from .l2.pairwise import l2_kernel_blocks as l2_kernel_blocks
    from .l2.pairwise import paired_l2_kernel as paired_l2_kernel
    from .l2.term_order import TermOrder as TermOrder
    from .storage.pickles import load_pickle as load_pickle

if find_spec("semkern._l2kernel") is None:
    raise ImportError(
        f"semkern's compiled core is missing from {__path__[0]}. In a checkout, build it with "
        "`pip install -e .`; to use an installed copy, run Python from another folder."
    )

__version__ = "0.2.0"

# Names are imported on first use, so that a command that needs no scikit-learn never waits for it.
_MODULES = {
    "term_distances": "l2.distance",
    "order_terms": "l2.ordering",
    "TermOrder": "l2.term_order",
    "l2_kernel": "l2.pairwise",
    "l2_kernel_blocks": "l2.pairwise",
    "paired_l2_kernel": "l2.pairwise",
    "l2_features": "l2.features",
    "l2_neighbors": "l2.neighbours",
    "SemanticKernel": "estimators.transformers",
    "SemanticVectorizer": "estimators.transformers",
    "SemanticSVC": "estimators.svm",
    "load": "estimators.base",
    "load_pickle": "storage.pickles",
    "DomainCategorizer": "estimators.categorizer",
    "disambiguate": "domains.senses",
    "build_collection": "collection.build",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'semkern' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"semkern.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
