"""What the estimators share: their parameters, saving and loading.

An estimator is a thin face. All that it learns is one plain object, `model_`, which `fit` sets as
its last step, so a `fit` that fails changes nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from importlib import import_module
from inspect import cleandoc
from typing import Any, TypeVar

from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from ..core.arrays import empty_matrix
from ..core.state import flatten
from ..io.outputs import FilePath
from ..kernels import KERNELS
from ..kernels.settings import KernelSettings
from ..kernels.space import FeatureSpace
from ..lexicon import bundled_lexicon
from ..storage import format1
from ..storage.models import FORMAT, kind_of, read_model, restore, write_model
from ..text.counts import Analyzer
from ..text.vocabulary import Batch

ESTIMATORS = {
    "classifier": "SemanticSVC",
    "categorizer": "DomainCategorizer",
    "kernel": "SemanticKernel",
    "vectorizer": "SemanticVectorizer",
}

Estimator = TypeVar("Estimator", bound=type)


class TextEstimator(BaseEstimator):
    """An estimator whose input is a list of strings."""

    model_: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def save(self, path: FilePath) -> None:
        """Write the model, with the lexicon tables that it uses, for `semkern.load` to read.

        Parameters
        ----------
        path : str or path-like
            The file to write. If it exists, it must be a semkern model.
        """
        write_model(path, self._fitted(), self._saved_parameters())

    def _fitted(self) -> Any:
        """The plain model."""
        if "model_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")
        return self.model_

    def _saved_parameters(self) -> dict[str, Any]:
        return self.get_params(deep=False)

    @classmethod
    def _around(cls, model: Any, parameters: dict[str, Any]) -> TextEstimator:
        """The estimator for a plain model and its `_saved_parameters`."""
        estimator = cls(**parameters)
        estimator.model_ = model
        return estimator

    def _as_configured(self, features: Any, X: Any) -> Any:
        """Sparse features as `set_output` wants them, which scikit-learn does only for arrays."""
        own = getattr(self, "_sklearn_output_config", {})
        container = own.get("transform", get_config()["transform_output"])
        if container == "default":
            return features
        if container == "pandas":  # its columns can be sparse, but would have NaN in place of 0
            index = X.index if hasattr(X, "iloc") else None
            return import_module("pandas").DataFrame.sparse.from_spmatrix(features, index).fillna(0)
        return features.toarray(out=empty_matrix(features.shape, "Use the default output."))

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the entries of a model file, beside the user's own objects."""
        attributes = dict(vars(self))
        model = attributes.pop("model_", None)
        fitted = (
            {} if model is None else {"kind": kind_of(model), "entries": flatten(model.state())}
        )
        return {"format": FORMAT, "attributes": attributes, **fitted}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "format" not in state:  # from 0.1.0, by way of load_pickle
            kind, given, entries = format1.migrate(format1.Old(self._public_name(), **state))
            state = {"format": FORMAT, "attributes": given, "kind": kind, "entries": entries}
        if state["format"] > FORMAT:
            raise ValueError(f"this pickle has model format {state['format']}: upgrade semkern")
        if state.get("entries"):
            self.model_ = restore(state["kind"], state["entries"])
        self.__dict__.update(state["attributes"])

    def _public_name(self) -> str:
        """Which of semkern's estimators this is, also for a subclass."""
        return next(c.__name__ for c in type(self).mro() if c.__name__ in ESTIMATORS.values())


def load(path: FilePath) -> Any:
    """Read a model that `save` wrote. It predicts as it did then, whatever lexicon is installed.

    Parameters
    ----------
    path : str or path-like
        A model file of this or any earlier version of semkern. Loading runs no code from it.

    Returns
    -------
    estimator
        A fitted SemanticSVC, SemanticKernel, SemanticVectorizer or DomainCategorizer.

    Raises
    ------
    ValueError
        If the file is damaged, is no model, or needs a newer semkern.
    """
    kind, model, parameters = read_model(path)
    estimator = getattr(import_module("semkern"), ESTIMATORS[kind])
    if unknown := parameters.keys() - estimator().get_params().keys():
        raise ValueError(f"{path} is damaged, or needs a newer semkern: it sets {min(unknown)!r}")
    return estimator._around(model, parameters)


KERNEL_PARAMETERS = f"""\
kernel : str, default="blend"
    "blend", or one of the kernels that docs/classifying.md describes:
    {", ".join(KERNELS)}.
weights : dict of str to float, optional
    The blend's own weights, by kernel. They are scaled to sum to 1.
vectors : dict or gensim.models.KeyedVectors, optional
    Your own term vectors. They join the default blend.
spacing : {{"similarity", "even"}}, default="similarity"
    Of the L2 kernel's terms, as in `order_terms`. "even" gives the paper's kernel.
width : float, default=4
    Of the L2 kernel, as in `l2_kernel`.
decay : float, optional
    Of the L2 kernel, as in `l2_kernel`.
measure : str, optional
    Order the L2 kernel's terms by this WordNet measure, as in `order_terms`. It is "jcn" with
    even spacing, `ic` or `max_gap`; otherwise the order is by term vectors.
ic : dict, optional
    Of the L2 kernel's order, as in `order_terms`.
max_gap : float, optional
    The WordNet distance past which the L2 kernel's neighbours are not smoothed into each other.
analyzer : callable, optional
    A function from a text to its terms, in place of the built-in scanner.
stop_words : "auto", "english", list of str or None, default="auto"
    "english" drops function words, None keeps them, and a list drops those words.
    "auto" keeps them at a lower weight in a blend, and drops them from a single kernel.
n_jobs : int, optional
    The number of threads. None uses the cores available."""


def with_kernel_parameters(cls: Estimator) -> Estimator:
    """Fill in the shared parameters where the class's docstring says {parameters}."""
    cls.__doc__ = cleandoc(cls.__doc__ or "").replace("{parameters}", KERNEL_PARAMETERS) + "\n"
    return cls


@dataclass(eq=False, repr=False)
class KernelEstimator(TextEstimator):
    """An estimator on a `FeatureSpace`. KERNEL_PARAMETERS describes the fields."""

    kernel: str = "blend"
    _: KW_ONLY
    weights: Mapping[str, float] | None = None
    vectors: Any = None
    spacing: str = "similarity"
    width: float = 4
    decay: float | None = None
    measure: str | None = None
    ic: Mapping[str, Any] | None = None
    max_gap: float | None = None
    analyzer: Analyzer | None = None
    stop_words: str | Iterable[str] | None = "auto"
    n_jobs: int | None = None

    def _settings(self) -> KernelSettings:
        return KernelSettings.of(self.get_params(deep=False))

    def _fit_space(
        self, texts: Sequence[str], unlabeled: Sequence[str] = ()
    ) -> tuple[FeatureSpace, Batch]:
        return FeatureSpace.fit(bundled_lexicon(), self._settings(), texts, unlabeled, self.n_jobs)

    def _saved_parameters(self) -> dict[str, Any]:
        held = space_of(self._fitted()).held_options()
        return {k: value for k, value in super()._saved_parameters().items() if k not in held}

    @classmethod
    def _around(cls, model: Any, parameters: dict[str, Any]) -> TextEstimator:
        return super()._around(model, parameters | space_of(model).held_options())


def space_of(model: Any) -> FeatureSpace:
    return model if isinstance(model, FeatureSpace) else model.space
