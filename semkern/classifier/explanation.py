"""Why a classifier gave a text its score."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..core.arrays import as_csr
from ..core.ragged import Ragged
from ..core.sparse import unit_rows
from ..kernels.space import FeatureSpace
from ..text.vocabulary import Batch

TELLING_TERMS = 500  # for each class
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
    members = scipy.sparse.csr_array(
        (np.ones(len(rows)), (classes, rows)), (n_classes, training.tf.n)
    )
    weights = training.select(training.known, training.is_content, training.tf.columns)
    sums = members @ unit_rows(as_csr(weights), 2)
    cells = Ragged(sums.indptr, sums.data)
    best = [
        sums.indices[sums.indptr[i] + np.argsort(-cells[i])[:TELLING_TERMS]]
        for i in range(n_classes)
    ]
    return Ragged.from_sizes(np.array([len(row) for row in best]), np.concatenate(best))


@dataclass(frozen=True, eq=False)
class Explainer:
    """Splits a linear model's scores by term. The fields are as `Classifier` has them."""

    space: FeatureSpace
    classes: np.ndarray
    coef: np.ndarray
    intercept: np.ndarray
    telling_terms: Ragged

    def explain(self, text: str, label: Any = None) -> Explanation:
        """Every kernel is linear in the terms, so the score splits exactly by term and kernel."""
        if not isinstance(text, str):
            raise ValueError(f"explain takes one text, not {type(text).__name__}")
        blend, batch, classes = self.space.blend, self.space.batch([text]), self.classes.tolist()
        if label is not None and label not in classes:
            raise ValueError(f"no class is called {label!r}; the classes are {classes!r:.200}")
        scores = blend.scores(batch, self.coef.T)[0] + self.intercept
        scores = np.append(-scores, scores) if len(scores) == 1 else scores
        index = int(scores.argmax()) if label is None else classes.index(label)
        rival = int(np.where(np.arange(len(scores)) == index, -np.inf, scores).argmax())
        row, sign = (0, 2 * index - 1) if len(self.intercept) == 1 else (index, 1)
        weights, names = sign * self.coef[row], batch.terms.names.take()
        terms = batch.each_term(np.bincount(batch.tf.indices, batch.tf.data, len(names)) + 0.0)
        sides = [self.space.vocabulary.alone(self.telling_terms[i]) for i in (rival, index)]
        found = [Contribution(INTERCEPT, float(sign * self.intercept[row]), "")]
        for whole, piece, *candidates in zip(
            *map(blend.pieces, [batch, terms, *sides]), strict=True
        ):
            shares = piece.times(weights[:, None])[:, 0] * whole.scale[0]
            root = blend.weights[piece.kernel] ** 0.5
            features = blend.features_of(piece) / root
            through = [
                blend.kernels[piece.kernel].through(
                    features,
                    direction * weights[piece.columns],
                    blend.features_of(others) / root,
                    side.terms.names.take(),
                )
                for direction, others, side in zip((-1, 1), candidates, sides, strict=True)
            ]
            for name, share, *ways in zip(names, shares.tolist(), *through, strict=True):
                if share:
                    way = ways[share > 0]
                    found.append(
                        Contribution(name, share, piece.kernel, None if way == name else way)
                    )
        found.sort(key=lambda contribution: -abs(contribution.weight))
        return Explanation(classes[index], float(scores[index]), found)
