"""The experiments of Wittek and Tan: Tables I and II, with controls, and the neighbour distances.

Every kernel is cosine-normalised and gets the same SVMs (LIBSVM, C = 10, one against the rest on
Reuters). Each is scaled to unit variance first, so that one C means the same for all. Nothing is
tuned, where the paper shows each kernel's best setting.
"""

import argparse
from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import SVC

from semkern import SemanticKernel, TermOrder, l2_kernel, order_terms
from semkern.core.blocks import run_blocks
from semkern.l2.distance import neighbour_distances
from semkern.lexicon import bundled_lexicon
from semkern.text.counts import TermCounter

from .corpora import print_table, split_of

# Micro- and macro-F1 on Reuters, then on 20 Newsgroups. The paper gives one polynomial, its best.
PAPER = {
    "linear": (0.900, 0.826, 0.801, 0.791),
    "linear semantic": (0.908, 0.826, 0.807, 0.794),
    **{f"polynomial {degree}": (0.903, 0.824, 0.796, 0.788) for degree in range(2, 6)},
    "L2, b=1": (0.900, 0.826, 0.801, 0.791),
    "L2, b=2": (0.910, 0.830, 0.805, 0.796),
    "L2, b=4": (0.911, 0.835, 0.813, 0.799),
    "L2, b=8": (0.902, 0.821, 0.802, 0.788),
}
PAPER_DISTANCES = 1.68, 0.56


def gram_matrices(
    corpus: str, train: np.ndarray, test: np.ndarray, only_spaced: bool
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    counts, terms = TermCounter(bundled_lexicon().words).count([*train, *test])
    seen = np.unique(counts[: len(train)].indices)
    names, counts = terms.names.take(seen), counts[:, seen]
    weights = TfidfTransformer(sublinear_tf=True).fit(counts[: len(train)]).transform(counts)
    X, X_test = weights[: len(train)], weights[len(train) :]
    order = order_terms(names)
    ours = [float(neighbour_distances(line).mean()) for line in (sorted(names), order.terms)]
    print_table(
        f"Mean distance between neighbours, {corpus}", ["", "alphabetical", "ordered"],
        [["ours", *ours], ["paper (Reuters)", *PAPER_DISTANCES]], 2,
    )  # fmt: skip

    def l2(order: TermOrder | None, width: int) -> tuple[np.ndarray, np.ndarray]:
        K, K_test = (l2_kernel(A, X, order=order, width=width, normalize=True) for A in (X, X_test))
        return K, K_test

    linear = (X @ X.T).toarray(), (X_test @ X.T).toarray()
    yield "linear", *linear
    yield "L2, b=4, spaced by similarity", *l2(order_terms(names, spacing="similarity"), 4)
    if only_spaced:
        return
    path = SemanticKernel("path")
    yield "linear semantic", path.fit_transform(train), path.transform(test)
    del path
    for degree in range(2, 6):
        yield f"polynomial {degree}", *(((K + 1) / 2) ** degree for K in linear)
    del linear
    for width in 1, 2, 4, 8:
        yield f"L2, b={width}", *l2(order, width)
    yield (
        "L2, b=4, random order",
        *l2(TermOrder(np.random.default_rng(0).permutation(names), columns=names), 4),
    )
    yield "L2, b=4, alphabetical", *l2(TermOrder(sorted(names), columns=names), 4)


def classify(K: np.ndarray, K_test: np.ndarray, Y: np.ndarray) -> np.ndarray:
    C = 10 / (K.diagonal().mean() - K.mean())

    def guesses(y: np.ndarray) -> np.ndarray:
        return SVC(kernel="precomputed", C=C).fit(K, y).predict(K_test)

    if (Y.sum(axis=1) == 1).all():
        return np.eye(Y.shape[1], dtype=int)[guesses(Y.argmax(axis=1))]
    return np.column_stack(list(run_blocks(guesses, Y.T, None)))


def paired_p_value(truth: np.ndarray, a: np.ndarray, b: np.ndarray, rounds: int = 5000) -> float:
    """Two-sided, for the difference in micro-F1, by swapping documents' answers at random."""
    A, B = (np.column_stack([2 * (g & truth).sum(axis=1), (g + truth).sum(axis=1)]) for g in (a, b))
    swaps = np.random.default_rng(0).random((rounds, len(truth))) < 0.5
    moved = np.vstack([[0, 0], swaps @ (B - A)])
    first, second = A.sum(axis=0) + moved, B.sum(axis=0) - moved
    differences = abs(first[:, 0] / first[:, 1] - second[:, 0] / second[:, 1])
    return float((differences >= differences[0] - 1e-12).mean())


def run(corpus: str, paper_columns: slice, only_spaced: bool) -> None:
    (train, labels), (test, answers) = split_of(corpus, "train"), split_of(corpus, "test")
    binarizer = MultiLabelBinarizer()
    Y, truth = binarizer.fit_transform(labels), binarizer.transform(answers)
    guesses = {
        name: classify(K, K_test, Y)
        for name, K, K_test in gram_matrices(corpus, train, test, only_spaced)
    }
    views = {"": slice(None)} | (
        {"top 10 ": np.argsort(-Y.sum(axis=0))[:10]} if corpus == "reuters" else {}
    )
    means = ("micro", "macro")
    print_table(
        corpus,
        [
            "kernel",
            *(view + mean for view in views for mean in means),
            "p against linear",
            "paper micro",
            "paper macro",
        ],
        [
            [
                name,
                *(
                    f1_score(truth[:, c], G[:, c], average=m, zero_division=0)
                    for c in views.values()
                    for m in means
                ),
                paired_p_value(truth, G, guesses["linear"]),
                *PAPER.get(name, ("",) * 4)[paper_columns],
            ]
            for name, G in guesses.items()
        ],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only-spaced", action="store_true", help="only the linear and similarity-spaced kernels"
    )
    only_spaced = parser.parse_args().only_spaced
    run("reuters", slice(2), only_spaced)
    run("20news", slice(2, 4), only_spaced)
