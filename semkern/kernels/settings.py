"""Which kernels to use, and how to count terms for them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from ..core.checks import as_strings, check_amount
from ..text.counts import Analyzer, TermCounter
from ..text.words import Words
from . import BLEND, BLEND_FOR_MUCH_TEXT, JOINS_WITH_OPTION, KERNELS, MUCH_TEXT

STOP_WEIGHT = 0.9  # of a function word in a blend: "not" and "why" tell short texts apart
STOP_TEXTS = 6  # training texts that halve it: their idf cannot yet show that a word is common
PAIRS = 32  # at the start of a text: they help with short texts, and long ones need not pay


@dataclass(frozen=True)
class KernelSettings:
    """The estimators' parameters of the same names, checked. `options` has the kernels' own."""

    kernel: str = "blend"
    weights: Mapping[str, float] | None = None
    analyzer: Analyzer | None = None
    stop_words: str | Iterable[str] | None = "auto"
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> KernelSettings:
        """From an estimator's `get_params()`."""
        return cls(**picked(parameters, cls), options=parameters)

    def __post_init__(self) -> None:
        if not isinstance(self.kernel, str):
            raise ValueError(f"kernel must be one name, not {self.kernel!r}; a blend takes weights")
        if not (self.analyzer is None or callable(self.analyzer)):
            raise ValueError(f"analyzer must be None or a function, not {self.analyzer!r}")
        if isinstance(self.stop_words, str) and self.stop_words not in ("auto", "english"):
            raise ValueError(
                f'stop_words must be "auto", "english", None or a list, not {self.stop_words!r}'
            )
        if self.kernel != "blend" and self.weights is not None:
            raise ValueError(f'weights are for kernel="blend", not {self.kernel!r}')
        if not isinstance(self.weights, Mapping | None):
            raise ValueError(
                f"weights must be a dict from kernel names to numbers, not {self.weights!r}"
            )
        self.check_weights(self.named_weights())
        for name in KERNELS:  # those not in use too: a mistake is a mistake
            self.options_of(name)

    def check_weights(self, weights: Mapping[str, float]) -> None:
        for name, weight in weights.items():
            if name not in KERNELS:
                raise ValueError(f"no kernel is called {name!r}; choose from {', '.join(KERNELS)}")
            check_amount(f"the weight of {name!r}", weight)
        if not any(weights.values()):
            raise ValueError("at least one kernel needs a weight above 0")
        for name in self.given():
            if not any(picked({name: True}, KERNELS[user].Options) for user in weights):
                raise ValueError(
                    f'{name} would go unused: give "{name}" a weight, or use it as the kernel'
                )

    def given(self) -> dict[str, float]:
        """The kernels that the user has brought data for, and their weights in the blend."""
        offered = JOINS_WITH_OPTION.items()
        return {name: weight for name, weight in offered if self.options.get(name) is not None}

    def named_weights(self, terms: int = 0) -> Mapping[str, float]:
        if self.kernel != "blend":
            return {self.kernel: 1.0}
        if self.weights is not None:
            return self.weights
        return default_blend(terms) | self.given()

    def shares(self, terms: int = 0) -> dict[str, float]:
        """The kernels in use, with weights that sum to 1, for training texts of so many terms."""
        weights = self.named_weights(terms)
        total = sum(weights.values())
        return {name: float(weight / total) for name, weight in weights.items() if weight}

    def options_of(self, name: str) -> Any:
        options = KERNELS[name].Options
        return options(**picked(self.options, options))

    def stop_weight(self, texts: int = 1) -> float:
        """The factor for function words. A list, or an analyzer, is the user's own choice."""
        if not isinstance(self.stop_words, str):
            return 1.0
        if self.stop_words == "english":
            return 0.0
        if self.kernel == "blend" or KERNELS[self.kernel].counts_stop_words:
            return STOP_WEIGHT * texts / (texts + STOP_TEXTS)
        return 0.0 if self.analyzer is None else 1.0

    def dropped_words(self, words: Words) -> list[str]:
        if self.analyzer is not None and self.stop_weight() == 0:
            return words.function_words()  # which the scanner would have left out by itself
        if isinstance(self.stop_words, str | None):
            return []
        return as_strings(self.stop_words, "stop_words")

    def counter(self, words: Words) -> TermCounter:
        return TermCounter(
            words,
            analyzer=self.analyzer,
            stop_words=self.stop_weight() > 0,
            parts=self.kernel == "blend" or KERNELS[self.kernel].counts_parts,
            pairs=PAIRS if any(KERNELS[name].counts_pairs for name in self.shares()) else 0,
        ).dropping(self.dropped_words(words))


def default_blend(terms: int) -> dict[str, float]:
    way = float(np.interp(np.log1p(terms), np.log1p(MUCH_TEXT), [0, 1]))
    return {name: (1 - way) * BLEND[name] + way * BLEND_FOR_MUCH_TEXT[name] for name in BLEND}


def picked(parameters: Mapping[str, Any], wanted: type) -> dict[str, Any]:
    """The parameters that are fields of the dataclass `wanted`."""
    return {f.name: parameters[f.name] for f in fields(wanted) if f.name in parameters}
