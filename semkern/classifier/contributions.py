"""What `explain` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

INTERCEPT = "(intercept)"
LEAST_REASON = 0.1  # of the strongest word's weight: a weaker word is noise, and no reason


class Contribution(NamedTuple):
    """What one term added to a score by way of one kernel.

    Attributes
    ----------
    term : str
        A word or phrase of the text, in its dictionary form, or "(intercept)".
    weight : float
        Its part of the score.
    kernel : str
        The kernel, or "description" for the likeness to the class's name or description.
    through : str or None
        The domain, the class's name or description, or the training word most like the term on
        the side that it favours. None where a term speaks for itself or has no close relative.
    """

    term: str
    weight: float
    kernel: str
    through: str | None = None

    def __str__(self) -> str:
        return reason(self.term, self.through)


def reason(term: str, through: str | None) -> str:
    return f"{term} (through {through})" if through else term


def is_phrase(term: str) -> bool:
    return " " in term or "-" in term


def without_echoes(terms: list[str], reasons: list[str]) -> list[str]:
    """Leave out the reason of a word that one of the phrases holds, as "top-up" holds "top"."""
    held = " ".join(filter(is_phrase, terms)).replace("-", " ").split()
    return [caption for term, caption in zip(terms, reasons, strict=True) if term not in held]


@dataclass(frozen=True)
class Explanation:
    """Why a text has its score for a label. Print it for a table that adds up.

    Attributes
    ----------
    label : object
        The class.
    score : float
        The text's score for it.
    contributions : list of Contribution
        Largest first. With the intercept, which is one of them, they add up to the score.
    """

    label: Any
    score: float
    contributions: list[Contribution]
    _totals: list[Contribution] = field(repr=False)

    def by_term(self) -> list[Contribution]:
        """Sum the contributions of each term, leaving out function words and the intercept.

        Returns
        -------
        list of Contribution
            Largest first, each with the `kernel` and `through` of its largest part.
        """
        return list(self._totals)

    def reasons(self, most: int = 5) -> list[str]:
        """List the words that speak most for the label.

        Parameters
        ----------
        most : int, default=5
            The longest that the list may be.

        Returns
        -------
        list of str
            Such as "automobile (through car)", strongest first. A word is left out if a phrase in
            the list holds it.
        """
        backing = [total for total in self._totals if total.weight > 0]
        strong = [t for t in backing[:most] if t.weight >= LEAST_REASON * backing[0].weight]
        return without_echoes([total.term for total in strong], list(map(str, strong)))

    def lines(self, most: int = 10) -> list[tuple[str, float]]:
        """Break the score into its largest terms, the other words and the baseline.

        Parameters
        ----------
        most : int, default=10
            The most terms that get a line of their own.

        Returns
        -------
        list of (str, float)
            Captions and weights, which add up to the score. The baseline, which is the score of an
            empty text, comes last.
        """
        lines = [(str(total), total.weight) for total in self._totals[:most]]
        shown = {total.term for total in self._totals[:most]} | {INTERCEPT}
        if others := [part.weight for part in self.contributions if part.term not in shown]:
            lines.append(("(other words)", sum(others)))
        return [*lines, ("(baseline for any text)", self.score - sum(w for _, w in lines))]

    def __str__(self) -> str:
        captions, weights = zip(*self.lines(), strict=True)
        # Rounding the running total, and not each line, keeps the printed figures adding up.
        running = np.round([0, *np.cumsum(weights[:-1]), self.score], 3)
        rows = [f"{w:+8.3f}  {text}" for w, text in zip(np.diff(running), captions, strict=True)]
        return "\n".join([f"{self.label}: {running[-1]:+.3f}", *rows])
