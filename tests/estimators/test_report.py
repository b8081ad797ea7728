import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.preprocessing import MultiLabelBinarizer

from semkern.estimators import report
from semkern.estimators.report import Guess


def random_guesses(seed, several):
    rng = np.random.default_rng(seed)

    def labels():
        return tuple(rng.choice(list("abcd"), rng.integers(3) if several else 1, replace=False))

    return [Guess(row, row % 3, labels(), labels(), rng.random()) for row in range(60)]


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_figures_are_scikit_learns(seed, several):
    guesses = random_guesses(seed, several)
    indicate = MultiLabelBinarizer(classes=list("abcd")).fit_transform
    pair = indicate([g.truth for g in guesses]), indicate([g.predicted for g in guesses])
    assert report.totals(guesses) == pytest.approx(
        {
            "texts": 60,
            "accuracy": metrics.accuracy_score(*pair),
            "micro_f1": metrics.f1_score(*pair, average="micro"),
            "macro_f1": metrics.f1_score(*pair, average="macro"),
        }
    )
    table = sorted(report.by_class(guesses), key=lambda row: row["label"])
    assert_allclose(
        [[row[name] for row in table] for name in ("precision", "recall", "f1", "texts")],
        metrics.precision_recall_fscore_support(*pair),
    )
    folds = [metrics.accuracy_score(pair[0][fold::3], pair[1][fold::3]) for fold in range(3)]
    assert report.fold_spread(guesses) == pytest.approx(np.std(folds, ddof=1))


def test_reliability_is_scikit_learns_calibration_curve():
    confidence, is_right = report.confidence_and_rightness(random_guesses(0, False))
    confidence[:2] = 0, 1
    found = report.reliability(confidence, is_right)
    expected = calibration_curve(is_right, confidence, n_bins=10)
    assert_allclose([found.accuracy, found.confidence], expected)
    assert report.reliability(np.array([0.95, 0.95, 0.2]), np.array([1, 0, 0])).error == (
        pytest.approx((2 * 0.45 + 0.2) / 3)
    )


def test_answering_fewer_texts_keeps_the_surest():
    guesses = [Guess(n, 0, ("a",), ("a" if n >= 4 else "b",), n / 10) for n in range(10)]
    table = {row["answered"]: row for row in report.by_share_answered(guesses)}
    assert (table[1]["accuracy"], table[0.8]["accuracy"], table[0.6]["accuracy"]) == (0.6, 0.75, 1)
    assert table[0.6]["least_confidence"] == 0.4


def test_confusions_pair_what_was_missed_with_what_was_given():
    pairs = [("ab", "ac"), ("b", "c"), ("b", "b"), ("a", ""), ("b", "b")]
    guesses = [Guess(0, 0, tuple(truth), tuple(predicted), 1) for truth, predicted in pairs]
    assert [tuple(row.values()) for row in report.confusions(guesses)] == [
        ("b", "c", 2, 0.5),
        ("a", None, 1, 0.5),
    ]


def test_a_label_that_the_model_agrees_with_or_never_met_is_not_suspect():
    cases = [("b", 0.2), ("a", 0.05), ("b", np.nan), ("b", 0.1)]
    guesses = [Guess(row, 0, ("a",), (other,), 1, own) for row, (other, own) in enumerate(cases)]
    assert [guess.row for guess in report.disputed(guesses)] == [3, 0]
