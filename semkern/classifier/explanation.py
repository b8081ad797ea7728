"""Why a classifier gave a text its score."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from ..core.arrays import as_csr
from ..core.ragged import Ragged
from ..core.sparse import unit_rows
from ..kernels.blend import Blend, split_weights
from ..text.vocabulary import Batch

TELLING_TERMS = 500  # for each class
LEAST_LIKENESS = 0.1
INTERCEPT = "(intercept)"


class Contribution(NamedTuple):
    """What `term` added to the score by way of `kernel`.

    `through` is the domain, or the training word most like it from the side that it favours; it
    is None where a term speaks for itself or has no such relative.
    """

    term: str
    weight: float
    kernel: str
    through: str | None = None

    def __str__(self) -> str:
        return f"{self.term} (through {self.through})" if self.through else self.term


@dataclass(frozen=True)
class Explanation:
    """The contributions, largest first and with the intercept, add up to the score."""

    label: Any
    score: float
    contributions: list[Contribution]

    def by_term(self) -> list[Contribution]:
        """Each term's total, largest first, named for its largest part. No intercept."""
        totals: dict[str, Contribution] = {}
        for part in self.contributions:
            first = totals.setdefault(part.term, part._replace(weight=0))
            totals[part.term] = first._replace(weight=first.weight + part.weight)
        del totals[INTERCEPT]
        return sorted(totals.values(), key=lambda total: -abs(total.weight))

    def reasons(self, most: int = 5) -> list[str]:
        """The words that speak most for the label."""
        return [str(total) for total in self.by_term() if total.weight > 0][:most]

    def __str__(self) -> str:
        lines = [f"{total.weight:+8.3f}  {total}" for total in self.by_term()[:10]]
        return "\n".join([f"{self.label}: {self.score:+.3f}", *lines])


def telling_terms(training: Batch, y: np.ndarray, n_classes: int) -> Ragged:
    """For each class, the terms with most weight in its texts, which come first in `training`."""
    rows, classes = np.nonzero(y) if y.ndim == 2 else (np.arange(len(y)), y)
    members = sp.csr_array((np.ones(len(rows)), (classes, rows)), (n_classes, training.tf.n))
    weights = training.select(training.known, training.is_content, training.tf.columns)
    sums = members @ unit_rows(as_csr(weights), 2)
    cells = Ragged(sums.indptr, sums.data)
    best = [
        sums.indices[sums.indptr[i] + np.argsort(-cells[i])[:TELLING_TERMS]]
        for i in range(n_classes)
    ]
    return Ragged.from_sizes(np.array([len(row) for row in best]), np.concatenate(best))


def relatives(blend: Blend, kernel: str, terms: Batch, candidates: Batch) -> list[str | None]:
    """For each of `terms`, the candidate most like it under one kernel of the blend."""
    alone = Blend({kernel: blend.kernels[kernel]}, {kernel: 1.0})
    likeness = alone.gram(alone.embed(terms), alone.embed(candidates), 1)
    names = [None, *candidates.terms.names.take()]
    least = 0 if kernel == "l2" else LEAST_LIKENESS
    return [names[i] for i in np.insert(likeness, 0, least, axis=1).argmax(axis=1)]


def explain(
    text: Batch,
    blend: Blend,
    weights: np.ndarray,
    intercept: float,
    backing: Batch,
    opposing: Batch,
) -> list[Contribution]:
    """Every kernel is linear in the terms, so the score splits exactly by term and kernel."""
    names = text.terms.names.take()
    terms = text.each_term(np.bincount(text.tf.indices, text.tf.data, len(names)).astype(float))
    pieces = blend.pieces(terms)
    found = [Contribution(INTERCEPT, float(intercept), "")]
    for whole, piece, part in zip(
        blend.pieces(text), pieces, split_weights(pieces, weights), strict=True
    ):
        shares = piece.times(part)[:, 0] * whole.scale[0]
        through: list[str | None]
        if piece.kernel in ("linear", "pairs"):
            through = [None] * len(names)
        elif piece.kernel == "domains":
            domains = blend.kernels["domains"].feature_names([]) or []
            through = [
                domains[i] for i in (piece.features * part.T * shares[:, None]).argmax(axis=1)
            ]
        else:
            sides = [relatives(blend, piece.kernel, terms, side) for side in (opposing, backing)]
            through = [sides[share > 0][i] for i, share in enumerate(shares.tolist())]
        found += [
            Contribution(
                name,
                share,
                piece.kernel,
                None if other == name and piece.kernel != "domains" else other,
            )
            for name, share, other in zip(names, shares.tolist(), through, strict=True)
            if share
        ]
    return sorted(found, key=lambda contribution: -abs(contribution.weight))
