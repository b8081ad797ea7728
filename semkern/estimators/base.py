"""The settings and the fitting that the text estimators share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from inspect import cleandoc
from os import PathLike
from typing import Any, TypeVar

from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from ..core.blocks import Result
from ..core.checks import as_strings, check_amount
from ..kernels import SMOOTHINGS
from ..kernels.blend import Blend
from ..lexicon import bundled_lexicon
from ..storage.models import save
from ..text.counts import Analyzer, TermCounter
from ..text.vocabulary import Batch, Vocabulary

# Chosen on training rows: docs/accuracy.md has the ablation.
BLEND = {"linear": 0.62, "pairs": 0.15, "graph": 0.2, "domains": 0.03}
LSI_WEIGHT = 0.12  # joins the blend when there are unlabelled texts
VECTORS_WEIGHT = 0.5  # joins it when the user brings vectors
STOP_WEIGHT = 0.6
PAIRS = 32  # they help with short texts, and long ones need not pay for them

Estimator = TypeVar("Estimator", bound=type)


class TextEstimator(BaseEstimator):
    """An estimator whose input is a list of strings."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model, with the lexicon tables that it uses, for `semkern.load` to read."""
        save(self, path)

    def stored_state(self) -> dict[str, Any]:
        """What `save` writes: the parameters, and the fitted attributes."""
        fitted = {name: value for name, value in vars(self).items() if name[-1] == "_" != name[0]}
        return self.get_params(deep=False) | fitted

    def try_out(self) -> None:
        """Use every table once, so that a loaded file whose parts do not fit fails at once."""
        use = getattr(self, "predict", None) or getattr(self, "transform")  # noqa: B009
        use(["The quick brown fox jumps over the lazy dog"])


@dataclass(eq=False, repr=False)
class KernelEstimator(TextEstimator):
    """Parameters
    ----------
    kernel : "blend", or one of "l2", "linear", "pairs", "path", "hypernym", "domains", "graph",
        "gvsm", "lsi" and "vectors". docs/classifying.md describes each.
    weights : the blend's own, such as {"l2": 2, "graph": 1}. They are scaled to sum to 1.
    vectors : your term vectors, as a dict or gensim's KeyedVectors. They join the default blend.
    width, decay : of the "l2" kernel, as in `l2_kernel`.
    measure, ic, max_gap : of its order, as in `order_terms`.
    analyzer : a function from a text to its terms, in place of the built-in scanner.
    stop_words : "english" drops function words, None keeps them, and a list drops those words.
        "auto" keeps them at a lower weight in a blend, and drops them from a single kernel.
    n_jobs : threads. None uses the cores available.
    """

    kernel: str = "blend"
    _: KW_ONLY
    weights: Mapping[str, float] | None = None
    vectors: Any = None
    width: float = 4
    decay: float | None = None
    measure: str = "jcn"
    ic: Mapping[str, Any] | None = None
    max_gap: float | None = None
    analyzer: Analyzer | None = None
    stop_words: str | Iterable[str] | None = "auto"
    n_jobs: int | None = None

    def shares(self, unlabeled: bool = False) -> dict[str, float]:
        """The kernels in use, with weights that sum to 1."""
        if self.kernel != "blend" and self.weights is not None:
            raise ValueError(f'weights are for kernel="blend", not {self.kernel!r}')
        weights = {self.kernel: 1.0} if self.kernel != "blend" else self.weights
        if weights is None:
            extra = {
                "lsi": LSI_WEIGHT * unlabeled,
                "vectors": VECTORS_WEIGHT * (self.vectors is not None),
            }
            weights = BLEND | extra
        if not isinstance(weights, Mapping):
            raise ValueError(
                f"weights must be a dict from kernel names to numbers, not {weights!r}"
            )
        for name, weight in weights.items():
            if name not in SMOOTHINGS:
                raise ValueError(
                    f"no kernel is called {name!r}; choose from {', '.join(SMOOTHINGS)}"
                )
            check_amount(f"the weight of {name!r}", weight)
        if not (total := sum(weights.values())):
            raise ValueError("at least one kernel needs a weight above 0")
        if self.vectors is not None and "vectors" not in weights:
            raise ValueError(
                'vectors would go unused: give "vectors" a weight, or use it as the kernel'
            )
        return {name: weight / total for name, weight in weights.items() if weight}

    def stop_weight(self) -> float:
        if not isinstance(self.stop_words, str):
            return 1
        if self.stop_words not in ("auto", "english"):
            raise ValueError(
                f'stop_words must be "auto", "english", None or a list, not {self.stop_words!r}'
            )
        if self.stop_words == "auto" and self.kernel in ("blend", "pairs"):
            return STOP_WEIGHT
        return int(self.stop_words == "auto" and self.analyzer is not None)

    def counter(self) -> TermCounter:
        if not (self.analyzer is None or callable(self.analyzer)):
            raise ValueError(f"analyzer must be None or a function, not {self.analyzer!r}")
        return TermCounter(
            bundled_lexicon().words,
            analyzer=self.analyzer,
            stop_words=self.stop_weight() > 0,
            parts=self.kernel in ("blend", "graph", "vectors"),
            pairs=PAIRS * ("pairs" in self.shares()),
        )

    def _fit_kernels(self, texts: list[str], unlabeled: Sequence[str] = ()) -> Batch:
        shares, counter = self.shares(len(unlabeled) > 0), self.counter()
        counts = counter.count_all([*texts, *unlabeled], self.n_jobs)
        listed = (
            () if self.stop_words is None or isinstance(self.stop_words, str) else self.stop_words
        )
        vocabulary = Vocabulary.fit(counter, counts, len(texts), self.stop_weight(), listed)
        batch = vocabulary.weigh(counts)
        kernels = {name: SMOOTHINGS[name].fit(batch, self) for name in shares}
        self.vocabulary_, self.blend_ = vocabulary, Blend(kernels, shares)
        return batch

    def stored_state(self) -> dict[str, Any]:
        self._check_fitted()
        # The fitted kernel holds the user's vectors as plain arrays, and serves as the parameter.
        return super().stored_state() | {"vectors": self.blend_.kernels.get("vectors")}

    def _check_fitted(self) -> None:
        if not hasattr(self, "blend_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")

    def _map_batches(
        self, function: Callable[[Batch], Result], texts: Iterable[str]
    ) -> list[Result]:
        self._check_fitted()
        vocabulary = self.vocabulary_
        return list(
            vocabulary.counter.map_blocks(
                lambda counts: function(vocabulary.weigh(counts)), as_strings(texts), self.n_jobs
            )
        )


def with_kernel_parameters(cls: Estimator) -> Estimator:
    """Fill in the shared parameters where the class's docstring says {parameters}."""
    shared = cleandoc("\n    " + (KernelEstimator.__doc__ or ""))
    cls.__doc__ = cleandoc(cls.__doc__ or "").replace("{parameters}", shared)
    return cls
