"""Does semkern help on these texts? Its answers on held-out rows, beside those of plain tf-idf."""

import warnings
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from ..classifier.descriptions import description_texts
from ..core.blocks import progress_bar
from ..io.wording import listing
from ..learning.selection import label_support
from .baseline import TfidfBaseline
from .report import Guess
from .svm import SemanticSVC

Splits = list[tuple[np.ndarray, np.ndarray]]  # the training rows and the test rows of each fold


class Experiment(NamedTuple):
    """Labelled texts split into folds, and the unlabelled texts that every fold may learn from."""

    texts: list[str]
    labels: list[tuple[str, ...]]
    several: bool  # whether a text may have any number of labels
    unlabeled: list[str]
    splits: Splits

    def rows(self, rows: np.ndarray) -> tuple[list[str], list[tuple[str, ...]]]:
        return [self.texts[row] for row in rows], [self.labels[row] for row in rows]


def held_out(training: int, test: int) -> Splits:
    return [(np.arange(training), training + np.arange(test))]


def cross_validation(labels: list[tuple[str, ...]], folds: int) -> Splits:
    """Stratified where each text has one label, and some class has a text for every fold."""
    if len(labels) < folds:
        raise ValueError(f"{len(labels)} labelled texts are too few for {folds} folds")
    is_single = all(len(row) == 1 for row in labels)
    if not is_single or max(Counter(labels).values()) < folds:
        return list(KFold(folds, shuffle=True, random_state=0).split(np.arange(len(labels))))
    y = [label for (label,) in labels]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # the report has its size
        return list(StratifiedKFold(folds, shuffle=True, random_state=0).split(y, y))


def compare(model: SemanticSVC, experiment: Experiment) -> tuple[list[Guess], list[Guess]]:
    """The guesses of `model` and of tf-idf, for all the test rows of all the folds."""
    ours: list[Guess] = []
    theirs: list[Guess] = []
    for fold, (train, test) in enumerate(progress_bar(None, experiment.splits, unit=" folds"), 1):
        texts, labels = experiment.rows(train)
        y = [list(row) if experiment.several else row[0] for row in labels]
        try:
            model.fit(texts, y, unlabeled=experiment.unlabeled or None)
        except ValueError as error:
            missing = set().union(*experiment.labels).difference(*labels)
            if not missing or len(experiment.splits) == 1:
                raise
            cause = f"fold {fold} holds out all the texts of {listing(sorted(missing))}"
            raise ValueError(f"{cause}, so label more of them; {error}") from error
        ours += semkern_guesses(model, experiment, test, fold)

        classes = model.classes_.tolist()
        names = dict(zip(classes, description_texts(classes, model.descriptions), strict=True))
        peer = TfidfBaseline(experiment.several, model.C, model.class_weight)
        peer.fit(texts, labels, names, experiment.unlabeled)
        answers = zip(test.tolist(), *peer.answers(experiment.rows(test)[0]), strict=True)
        theirs += [
            Guess(row, fold, experiment.labels[row], predicted, margin)
            for row, predicted, margin in answers
        ]
    return ours, theirs


def semkern_guesses(
    model: SemanticSVC, experiment: Experiment, rows: np.ndarray, fold: int
) -> Iterator[Guess]:
    texts, labels = experiment.rows(rows)
    answers, classes = model.model_.answers(texts, model.n_jobs), model.classes_.tolist()
    is_member = np.array([[label in own for label in classes] for own in labels])
    is_known = is_member.sum(axis=1) == [len(own) for own in labels]  # a fold can lack a class
    support = np.full(len(rows), np.nan)
    support[is_known] = label_support(
        answers.probabilities[is_known], is_member[is_known], experiment.several
    )
    for i, row in enumerate(rows.tolist()):
        predicted = tuple(classes[column] for column in np.flatnonzero(answers.chosen[i]))
        yield Guess(
            row, fold, labels[i], predicted, float(answers.confidence[i]), float(support[i])
        )
