import numpy as np
import pytest
from sklearn.svm import LinearSVC

from semkern.learning import svm
from semkern.learning.folds import Folds
from semkern.learning.linear import weighted_sums
from semkern.learning.svm import Solver

from .conftest import clusters, examples_of


@pytest.mark.parametrize(("classes", "sparse", "dense"), [(3, 60, 21), (19, 0, 70), (35, 90, 0)])
def test_the_solution_is_liblinears(classes, sparse, dense, instruction_set):
    rng = np.random.default_rng(classes)
    labels = rng.permutation(np.arange(140) % classes)
    weights, by_class = rng.uniform(0.2, 2, 140), rng.uniform(0.5, 3, classes)
    features, matrix = clusters(labels, classes, sparse, dense, noise=2)
    solver = Solver(features, 2 * by_class, np.full(classes, 2.0), tolerance=1e-4)
    solution = solver.solve(examples_of(labels, classes, weights))
    assert solution.scores(np.arange(140)) == pytest.approx(
        matrix @ solution.coef() + solution.intercepts(), abs=1e-3
    )

    # LIBLINEAR draws the intercept toward 0, so give it the targets' distance from our centre:
    # a row with the margin m and the cost C is the row divided by m, with the cost C m².
    constant = np.full((140, 1), (svm.BIAS_ROWS / weights.sum()) ** 0.5)
    for label in range(classes):
        sides = np.where(labels == label, 1, -1)
        costs = weights * np.where(sides > 0, by_class[label], 1)
        centre = np.average(sides, weights=costs)
        margins = 1 - sides * centre
        oracle = LinearSVC(C=2, fit_intercept=False, tol=1e-8, dual=False).fit(
            np.hstack([matrix, constant]) / margins[:, None], sides, costs * margins**2
        )
        assert solution.coef()[:, label] == pytest.approx(oracle.coef_[0, :-1], abs=5e-3)
        intercept = centre + oracle.coef_[0, -1] * constant[0, 0]
        assert solution.intercepts()[label] == pytest.approx(intercept, abs=5e-3)


def test_threads_do_not_change_a_bit(monkeypatch):
    monkeypatch.setattr("semkern.learning.linear.THREAD_WORK", 0)
    labels = np.arange(400) % 37
    features, _ = clusters(labels)
    models = [
        Solver(features, np.ones(37), np.ones(37), n_jobs).solve(examples_of(labels, 37)).coef()
        for n_jobs in (1, 2, 5)
    ]
    assert np.array_equal(models[0], models[1]) and np.array_equal(models[0], models[2])


def test_a_warm_start_and_an_unknown_side_reach_the_solution_without_those_rows():
    labels = np.arange(90) % 3
    features, _ = clusters(labels, noise=3)
    solver = Solver(features, np.ones(3), np.ones(3), tolerance=1e-4)
    examples, kept = examples_of(labels, 3), np.arange(90) >= 30
    cold = solver.solve(examples.take(kept)).coef()
    assert not np.allclose(solver.solve(examples).coef(), cold, atol=0.05)
    warm = solver.solve(examples.take(kept), solver.solve(examples))
    assert warm.coef() == pytest.approx(cold, abs=1e-3)
    masked = examples._replace(sides=examples.sides * kept[:, None])
    assert solver.solve(masked).coef() == pytest.approx(cold, abs=1e-3)


@pytest.mark.parametrize("classes", [3, 7])
def test_a_held_out_row_is_scored_by_the_model_of_the_other_rows(classes, monkeypatch):
    monkeypatch.setattr("semkern.learning.folds.FOLD_TOLERANCE", 1e-4)
    labels = np.arange(10 * classes + 2) % classes  # so that the folds' shares differ
    features, _ = clusters(labels, noise=3)
    solver = Solver(features, np.ones(classes), np.ones(classes), tolerance=1e-4)
    examples = examples_of(labels, classes)
    folds, cold = Folds.split(examples.sides), solver.solve(examples)
    for start in None, cold:
        whole, held_out = folds.solve(solver, examples, start)
        assert whole.coef() == pytest.approx(cold.coef(), abs=1e-3)
        for fold in range(5):
            is_held = folds.of_row == fold
            expected = solver.solve(examples.take(~is_held)).scores(examples.rows[is_held])
            assert held_out[is_held] == pytest.approx(expected, abs=1e-3)


def test_a_row_or_a_side_that_costs_nothing_is_left_out():
    labels = np.arange(60) % 6
    features, _ = clusters(labels, noise=3)
    examples = examples_of(labels, 6, 1.0 * (np.arange(60) >= 12))
    solver = Solver(features, np.array([0.0, 1, 1, 1, 1, 1]), np.ones(6), tolerance=1e-4)
    kept = examples.take(slice(12, None))
    kept.sides[kept.sides[:, 0] > 0, 0] = 0
    expected = Solver(features, np.ones(6), np.ones(6), tolerance=1e-4).solve(kept).coef()
    for least in 0, 1e-42:
        weighted = examples_of(labels, 6, examples.weights + least)
        assert solver.solve(weighted).coef() == pytest.approx(expected, abs=1e-3)


def test_weighted_sums_are_matrix_products(instruction_set):
    features, matrix = clusters(np.arange(50) % 5)
    rows, amounts = np.arange(5, 45), np.random.default_rng(0).normal(size=(40, 20))
    amounts[:9], amounts[9:20, :16] = 0, 0
    sums = weighted_sums(features, rows, amounts)
    assert sums.squares == pytest.approx((matrix[rows] ** 2).sum(axis=1), abs=1e-3)
    assert sums.scores(np.arange(50)) == pytest.approx(matrix @ matrix[rows].T @ amounts, abs=1e-3)
    with pytest.raises(IndexError):
        sums.scores(np.array([50]))
