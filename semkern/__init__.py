"""Semantic kernels and domain labels for text, from WordNet."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .distance import term_distances as term_distances
    from .domains.categorizer import DomainCategorizer as DomainCategorizer
    from .domains.collection import build_collection as build_collection
    from .domains.senses import disambiguate as disambiguate
    from .estimators.svm import SemanticSVC as SemanticSVC
    from .estimators.transformers import SemanticKernel as SemanticKernel
    from .estimators.transformers import SemanticVectorizer as SemanticVectorizer
    from .io.models import load as load
    from .ordering import TermOrder as TermOrder
    from .ordering import order_terms as order_terms
    from .pairwise import l2_features as l2_features
    from .pairwise import l2_kernel as l2_kernel
    from .pairwise import l2_kernel_blocks as l2_kernel_blocks
    from .pairwise import paired_l2_kernel as paired_l2_kernel

if find_spec("semkern._l2kernel") is None:
    raise ImportError(
        f"semkern's compiled core is missing from {__path__[0]}. In a checkout, build it with "
        "`pip install -e .`; to use an installed copy, run Python from another folder."
    )

__version__ = "0.1.0"

# Names are imported on first use, so that a command that needs no scikit-learn never waits for it.
_MODULES = {
    "term_distances": "distance",
    "order_terms": "ordering",
    "TermOrder": "ordering",
    "l2_kernel": "pairwise",
    "l2_kernel_blocks": "pairwise",
    "paired_l2_kernel": "pairwise",
    "l2_features": "pairwise",
    "SemanticKernel": "estimators.transformers",
    "SemanticVectorizer": "estimators.transformers",
    "SemanticSVC": "estimators.svm",
    "load": "io.models",
    "DomainCategorizer": "domains.categorizer",
    "disambiguate": "domains.senses",
    "build_collection": "domains.collection",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'semkern' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"semkern.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
