"""The experiment of Addis et al.: does a kNN learn as well from automatic labels as from people's?

Half of wiki5 is the test set, with the people's labels. For each class a distance-weighted kNN is
trained on as many positives as negatives from the other half, once by the people's labels and once
by those of `build_collection`. As in the paper, F1 is taken at the best acceptance threshold.
Figures are means over ten random halvings.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier

from semkern import build_collection

from .corpora import domain_classes, print_table, rows_of

# Tables 3 and 4: precision, recall and F1 by people's labels, then by automatic ones.
PAPER = {
    "animals": (0.898, 0.941, 0.919, 0.829, 0.920, 0.872),
    "chemistry": (0.864, 0.886, 0.875, 0.813, 0.920, 0.863),
    "geography": (0.974, 0.917, 0.945, 0.926, 0.955, 0.940),
    "medicine": (0.915, 0.934, 0.924, 0.877, 0.962, 0.917),
    "plants": (0.802, 0.980, 0.882, 0.836, 0.925, 0.878),
    "micro": (0.886, 0.933, 0.909, 0.857, 0.937, 0.895),
    "macro": (0.891, 0.932, 0.909, 0.856, 0.936, 0.894),
}
CLASSES = list(PAPER)[:5]
THRESHOLDS = np.linspace(0, 1, 21)


def automatic_labels(rows: list[dict], threshold: float | None) -> np.ndarray:
    """A page that passes no threshold gets "", and is not trained on."""
    with TemporaryDirectory() as folder:
        path = build_collection(
            iter(rows),
            Path(folder, "wiki5.jsonl"),
            classes=domain_classes("wiki5"),
            threshold=threshold,
        ).path
        labels = {
            record["id"]: record["labels"][0]
            for record in map(json.loads, path.read_bytes().splitlines())
        }
    return np.array([labels.get(row["id"], "") for row in rows])


def tallies(
    X: np.ndarray, y: np.ndarray, X_test: np.ndarray, truth: np.ndarray, seed: int
) -> np.ndarray:
    """Classes by thresholds by (hits, accepted, relevant)."""
    rng, found = np.random.default_rng(seed), []
    for name in CLASSES:
        sides = np.flatnonzero(y == name), np.flatnonzero((y != name) & (y != ""))
        rows = np.concatenate([rng.permutation(side)[: min(map(len, sides))] for side in sides])
        knn = KNeighborsClassifier(7, weights="distance", metric="cosine").fit(
            X[rows], y[rows] == name
        )
        accepted = knn.predict_proba(X_test)[:, 1] >= THRESHOLDS[:, None] - 1e-9
        relevant = np.broadcast_to(truth == name, accepted.shape)
        found.append(
            np.column_stack([a.sum(axis=1) for a in (accepted & relevant, accepted, relevant)])
        )
    return np.array(found)


def scores(counts: np.ndarray) -> np.ndarray:
    hits, accepted, relevant = np.moveaxis(counts, -1, 0)
    return np.stack(
        [hits / np.maximum(accepted, 1), hits / relevant, 2 * hits / (accepted + relevant)], -1
    )


def at_best_thresholds(counts: np.ndarray) -> np.ndarray:
    best = counts[range(len(CLASSES)), scores(counts)[..., 2].argmax(axis=1)]
    return np.vstack([scores(best), scores(best.sum(axis=0)), scores(best).mean(axis=0)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threshold", type=float, help="of build_collection; 0 labels every page")
    arguments = parser.parse_args()
    pages = rows_of("wiki5")
    texts = np.array([page["text"] for page in pages], object)
    people = np.array([page["labels"][0] for page in pages])
    labellings, runs = (people, automatic_labels(pages, arguments.threshold)), []
    halves = StratifiedShuffleSplit(10, test_size=0.5, random_state=0).split(texts, people)
    for seed, (train, test) in enumerate(halves):
        vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
        X, X_test = vectorizer.fit_transform(texts[train]), vectorizer.transform(texts[test])
        runs.append([tallies(X, y[train], X_test, people[test], seed) for y in labellings])
    ours = np.mean(
        [np.hstack([at_best_thresholds(counts) for counts in run]) for run in runs], axis=0
    )
    print_table(
        "kNN by training labels; the paper's figure is in brackets",
        [
            "",
            *(
                f"{measure}, {source}"
                for source in ("people", "automatic")
                for measure in ("P", "R", "F1")
            ),
        ],
        [
            [name, *(f"{a:.3f} ({b:.3f})" for a, b in zip(row, PAPER[name], strict=True))]
            for name, row in zip(PAPER, ours, strict=True)
        ],
    )
    curves = scores(np.sum(runs, axis=(0, 2)))[..., 2]
    print_table(
        "Micro-F1 over one acceptance threshold for all classes",
        ["", *(f"{threshold:.1f}" for threshold in THRESHOLDS[2::2])],
        [[name, *curve[2::2]] for name, curve in zip(("people", "automatic"), curves, strict=True)],
    )
