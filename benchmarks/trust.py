"""Can the confidence be trusted, and do the suggested texts and the review marks help?"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import cross_val_predict

from semkern import SemanticSVC
from semkern.classifier.triage import OFF_TOPIC, triage
from semkern.estimators.report import reliability
from semkern.learning.selection import label_support

from .corpora import print_table
from .peers import HAS_NEURAL, PEERS, encode, with_names
from .protocol import CORPORA, foreign_texts, pool, task

INTENTS = {"banking77": "hwu64", "hwu64": "banking77"}  # and the other corpus for each
Figures = dict[str, float]


def calibration(corpus: str, seed: int, options: Any) -> Figures:
    """Calibration error, in points"""
    rows, found = task(corpus, options.tuning), {}
    classes = np.unique(rows.labels)
    for size, has_pool in (10, False), (2, False), (0, False), (10, True), (2, True), (0, True):
        drawn = rows.draw(size, seed)
        texts, labels = rows.texts[drawn], rows.labels[drawn]
        rest = np.delete(rows.texts, drawn), np.delete(rows.labels, drawn)
        model = SemanticSVC(descriptions=dict(zip(classes, classes, strict=True)))
        model.fit(texts, labels, unlabeled=pool("good", corpus, *rest, seed) if has_pool else ())
        is_right = model.predict(rows.test_texts) == rows.test_labels
        setting = f"{size} labels" + " and a pool" * has_pool
        found[f"`confidence`, {setting}"] = reliability(model.confidence(rows.test_texts), is_right)
        largest = model.predict_proba(rows.test_texts).max(axis=1)
        found[f"`predict_proba`, {setting}"] = reliability(largest, is_right)
        if options.peers and size and not has_pool:
            known, y = with_names(texts, labels, classes)
            head, test = LogisticRegression().fit(encode(known), y), encode(rows.test_texts)
            found[f"MiniLM + logistic regression, {setting}"] = reliability(
                head.predict_proba(test).max(axis=1), head.predict(test) == rows.test_labels
            )
    return {name: 100 * bins.error for name, bins in sorted(found.items())}


def off_topic(corpus: str, seed: int, options: Any) -> Figures:
    """AUC in % for telling known intents from others, with 10 labels a class"""
    rows = task(corpus, options.tuning)
    classes = np.random.default_rng(seed).permutation(np.unique(rows.labels))
    known = np.sort(classes[len(classes) // 4 :])
    drawn = rows.draw(10, seed)
    drawn = drawn[np.isin(rows.labels[drawn], known)]
    texts, labels = rows.texts[drawn], rows.labels[drawn]
    scorers = {"`confidence`": SemanticSVC().fit(texts, labels).confidence}
    if options.peers:
        peer = PEERS["MiniLM"]().fit(texts, labels, known)
        scorers["MiniLM's top score"] = lambda new: peer.decision_function(new).max(axis=1)
    is_known = np.isin(rows.test_labels, known)
    others = {
        "held-out intents": rows.test_texts[~is_known],
        "another corpus": task(INTENTS[corpus], options.tuning).test_texts,
    }
    return {
        f"{name}, {kind}": 100
        * roc_auc_score(
            np.repeat([1, 0], [is_known.sum(), len(outside)]),
            score([*rows.test_texts[is_known], *outside]),
        )
        for kind, outside in others.items()
        for name, score in scorers.items()
    }


def suggestions(corpus: str, seed: int, options: Any) -> Figures:
    """Accuracy in % from 2 labels a class, after five rounds of 2 more a class (20 at least)"""
    rows = task(corpus, options.tuning)
    start = rows.draw(2, seed)
    step = max(len(start), 20)
    shuffled = np.random.default_rng(seed).permutation(np.delete(np.arange(len(rows.texts)), start))

    def fit(chosen: np.ndarray) -> SemanticSVC:
        return SemanticSVC().fit(rows.texts[chosen], rows.labels[chosen])

    suggested = start
    for _ in range(5):
        rest = shuffled[~np.isin(shuffled, suggested)]
        suggested = np.append(suggested, rest[fit(suggested).suggest(rows.texts[rest], step)])
    choices = {
        "Random": np.append(start, shuffled[: 5 * step]),
        "Random, half as many labels again": np.append(
            start, shuffled[: len(suggested) * 3 // 2 - len(start)]
        ),
        "`suggest`": suggested,
    }
    return {
        name: 100 * fit(chosen).score(rows.test_texts, rows.test_labels)
        for name, chosen in choices.items()
    }


def marks(corpus: str, seed: int, options: Any) -> Figures:
    """At `--accuracy 0.9`, in %: uneven classes, 5 labels a class (100 at least), 20% foreign"""
    rows, rng = task(corpus, options.tuning), np.random.default_rng(seed)
    classes = rng.permutation(np.unique(rows.labels))

    def uneven(labels: np.ndarray, n: int) -> np.ndarray:
        """Class i has a share of 1 / i, as far as it has the rows."""
        shares = 1 / np.arange(1, len(classes) + 1)
        sizes = np.ceil(n * shares / shares.sum()).astype(int)
        by_class = (rng.permutation(np.flatnonzero(labels == label)) for label in classes)
        return np.concatenate([own[:size] for own, size in zip(by_class, sizes, strict=True)])

    given, blank = uneven(rows.labels, max(5 * len(classes), 100)), uneven(rows.test_labels, 1000)
    foreign = foreign_texts(corpus, len(blank) // 4, seed)
    result = triage(
        [*rows.test_texts[blank], *foreign, *rows.texts[given]],
        [()] * (len(blank) + len(foreign)) + [(label,) for label in rows.labels[given].tolist()],
        {},
        0.9,
    )
    truth = [(label,) for label in rows.test_labels[blank]] + [None] * len(foreign)
    is_right = np.array([a == b for a, b in zip(result.predicted, truth, strict=False)])
    review = np.array(result.review[: len(truth)])
    unmarked = review == ""
    return {
        "Unmarked rows that are right": 100 * is_right[unmarked].mean()
        if unmarked.any()
        else np.nan,
        "Their share of the blank rows": 100 * unmarked.mean(),
        "Foreign rows marked off-topic": 100 * np.mean(review[len(blank) :] == OFF_TOPIC),
        "Other rows marked off-topic": 100 * np.mean(review[: len(blank)] == OFF_TOPIC),
    }


def flipped(corpus: str, seed: int, options: Any) -> Figures:
    """Average precision in % at finding 10% of flipped labels, among 20 a class"""
    from cleanlab.rank import get_label_quality_scores

    rows, rng = task(corpus, options.tuning), np.random.default_rng(seed)
    drawn = rng.permutation(rows.draw(20, seed))
    classes, codes = np.unique(rows.labels[drawn], return_inverse=True)
    is_flipped = np.arange(len(drawn)) < len(drawn) // 10
    codes = (codes + is_flipped * rng.integers(1, len(classes), len(codes))) % len(classes)
    texts = rows.texts[drawn]

    ours = cross_val_predict(SemanticSVC(), texts, codes, method="predict_proba")
    words = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    theirs = cross_val_predict(LogisticRegression(C=10), words, codes, method="predict_proba")
    support = {
        "cleanlab on tf-idf": get_label_quality_scores(codes, theirs),
        "semkern": label_support(ours, codes[:, None] == np.arange(len(classes)), False),
    }
    return {name: 100 * average_precision_score(is_flipped, -s) for name, s in support.items()}


def report(measure: Callable[[str, int, Any], Figures], options: Any) -> None:
    corpora = list(INTENTS) if measure is off_topic else CORPORA
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for corpus in corpora:
        for seed in range(options.draws):
            for name, figure in measure(corpus, seed, options).items():
                found[name][corpus].append(figure)
    rows = []
    for name, by_corpus in found.items():
        means = [float(np.nanmean(figures)) for figures in by_corpus.values()]
        rows.append([name, *means, float(np.nanmean(means))])
    print_table(measure.__doc__ or "", ["", *corpora, "mean"], rows, 1)


if __name__ == "__main__":
    measures = {f.__name__: f for f in (calibration, off_topic, suggestions, marks, flipped)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=measures, default=list(measures))
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--tuning", action="store_true", help="test on training rows")
    parser.add_argument("--no-peers", dest="peers", action="store_false", default=HAS_NEURAL)
    options = parser.parse_args()
    for name in options.only:
        report(measures[name], options)
