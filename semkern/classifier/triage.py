"""Filling in a half-labelled table, and marking the rows that a person should look at."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..kernels.settings import KernelSettings
from ..learning.selection import label_support, surest_at
from ..learning.strays import belonging_among
from ..learning.supervised import Goal
from ..learning.svm import TrainingRows
from .descriptions import description_texts
from .examples import UNLABELLED, Examples
from .model import Answers, Classifier
from .suggestions import suggest
from .training import features_of, train

UNSURE, OFF_TOPIC, LABEL_NEXT, CHECK_LABEL = "unsure", "off-topic", "label next", "check label"
MARKS = (LABEL_NEXT, CHECK_LABEL, UNSURE, OFF_TOPIC)

SUGGESTIONS, ROWS_A_SUGGESTION = 20, 20  # a few minutes' work, and less in a short table
SURELY_ON_TOPIC = 0.9  # a row that fits no class cannot be labelled, and would be suggested again
SUSPECT_SUPPORT = 0.1  # a label is suspect when another is nine times as likely
FEW_ROWS = 4  # others in its class, with which a label needs twice that
REASONS = 3


class Triage(NamedTuple):
    """A row for each text. `expected_accuracy` is that of the filled rows with no mark."""

    predicted: list[tuple[str, ...]]
    confidence: list[float]
    runner_up: list[str]
    because: list[list[str]]
    review: list[str]
    expected_accuracy: float
    classifier: Classifier


def triage(
    texts: list[str],
    labels: Sequence[tuple[str, ...]],
    descriptions: Mapping[str, list[str]],
    accuracy: float,
    n_jobs: int | None = None,
) -> Triage:
    """Learn from all the texts. Those with no labels are filled in, or marked for review."""
    examples = examples_of(texts, labels, list(descriptions))
    described = description_texts(examples.classes.tolist(), descriptions)
    goal = Goal(multilabel=examples.form != "single", hold_out_all=True)
    trained = train(examples, described, [], KernelSettings(), goal, n_jobs)
    classifier = trained.classifier
    answers = trained.answers_as_new(texts, n_jobs)

    labelled, blank = np.flatnonzero(examples.is_labelled), np.flatnonzero(~examples.is_labelled)
    filled = blank[answers.has_evidence[blank]]
    belonging, confidence = answers.belonging.copy(), answers.confidence.copy()
    belonging[filled] = belonging_among(
        features_of(classifier.space, classifier.space.batch(texts, n_jobs), n_jobs),
        TrainingRows.of(labelled, examples.codes[labelled], len(examples.classes)),
        filled,
        answers.best[filled],
        answers.standing[filled],
    )
    confidence[filled] *= belonging[filled] / np.maximum(answers.belonging[filled], 1e-12)
    on_topic = blank[belonging[blank] > 0.5]
    trusted = on_topic[surest_at(confidence[on_topic], accuracy, len(labelled))]

    review = np.full(len(texts), "", object)
    review[blank] = [OFF_TOPIC if texts[row].strip() else UNSURE for row in blank.tolist()]
    review[on_topic] = UNSURE
    review[trusted] = ""
    wanted = min(SUGGESTIONS, len(on_topic) // ROWS_A_SUGGESTION + 1)
    candidates = blank[belonging[blank] > SURELY_ON_TOPIC]
    suggested = suggest(classifier, texts, answers, wanted, candidates)
    review[suggested] = LABEL_NEXT
    trusted = np.setdiff1d(trusted, suggested)
    review[suspects(answers, examples)] = CHECK_LABEL

    classes, shown = examples.classes, answers.has_evidence
    because = classifier.explainer.reasons(texts, answers.best, REASONS, n_jobs)
    return Triage(
        [tuple(classes[row]) for row in answers.chosen & shown[:, None]],
        confidence.tolist(),
        np.where(shown & ~answers.chosen.all(axis=1), classes[answers.runner_up], "").tolist(),
        [reasons if is_shown else [] for reasons, is_shown in zip(because, shown, strict=True)],
        review.tolist(),
        float(confidence[trusted].mean()) if len(trusted) else 0.0,
        classifier,
    )


def examples_of(texts: list[str], labels: Sequence[tuple[str, ...]], more: list[str]) -> Examples:
    classes = sorted({label for row in labels for label in row}.union(more))
    code_of, n = {label: i for i, label in enumerate(classes)}, len(texts)
    has_several = any(len(row) > 1 for row in labels)
    if has_several:
        codes = np.zeros((n, len(classes)), bool)
        for i, row in enumerate(labels):
            codes[i, [code_of[label] for label in row]] = True
    else:
        codes = np.array([code_of[row[0]] if row else UNLABELLED for row in labels], np.int64)
    return Examples(
        texts,
        np.array(classes, object),
        codes,
        np.array([bool(row) for row in labels], bool),
        "lists" if has_several else "single",
        np.ones(n),
        np.ones(len(classes)),
        np.arange(n),
    )


def suspects(answers: Answers, examples: Examples) -> np.ndarray:
    """Labelled rows that a model without them would surely have labelled otherwise.

    That model knew little of a class with very few rows, so those need stronger evidence.
    """
    rows = np.flatnonzero(examples.is_labelled & answers.has_evidence)
    members = examples.members()[rows]
    support = label_support(answers.probabilities[rows], members, examples.form != "single")
    others = np.where(members, members.sum(axis=0) - 1, np.inf).min(axis=1)
    return rows[support < SUSPECT_SUPPORT * others / (others + FEW_ROWS)]
