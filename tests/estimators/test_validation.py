from datetime import date
from enum import Enum

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils.class_weight import compute_class_weight

from semkern.estimators.validation import check_examples

TEXTS = ["a car", "a pear", "a bus", "a plum"]


@pytest.mark.parametrize(
    "X",
    [
        tuple(TEXTS),
        np.array(TEXTS)[:, None],
        pd.Series(TEXTS, index=[3, 1, 2, 0], dtype="string"),
        pd.DataFrame({"text": TEXTS}),
        pa.array(TEXTS),
        pa.chunked_array([TEXTS[:1], TEXTS[1:]]),
        pa.table({"text": TEXTS}),
    ],
    ids=lambda X: type(X).__name__,
)
def test_texts_come_in_any_column(X):
    assert check_examples(X).texts == TEXTS


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        *((["b", mark, "a", "b"], ["a", "b"]) for mark in (None, np.nan, pd.NA, pd.NaT, "", -1)),
        (np.array(["b", -1, "a", "b"]), ["a", "b"]),
        (pd.Series(["b", None, "a", "b"], dtype="category"), ["a", "b"]),
        (pd.DataFrame({"label": ["b", None, "a", "b"]}), ["a", "b"]),
        (pa.array(["b", None, "a", "b"]), ["a", "b"]),
        (pd.Series([5, None, -1, 5], dtype="Int64"), [-1, 5]),
        (np.array([5, np.nan, -1, 5]), [-1, 5]),
        ([[5], None, [2], [5]], [2, 5]),
        (np.array(["1", "", "-1", "1"]), ["-1", "1"]),
        (pd.Series([True, None, False, True], dtype="boolean"), [False, True]),
        ([date(2, 1, 1), None, date(1, 1, 1), date(2, 1, 1)], [date(1, 1, 1), date(2, 1, 1)]),
    ],
)
def test_a_missing_label_marks_an_unlabelled_text(y, classes):
    found = check_examples(TEXTS, y)
    assert (found.form, found.classes.tolist()) == ("single", classes)
    assert found.codes.tolist() == [1, -1, 0, 1]
    assert found.is_labelled.tolist() == [True, False, True, True]


@pytest.mark.parametrize("dtype", ["U3", "S3", np.int8, np.float32, "M8[ns]", "M8[D]"])
def test_classes_keep_the_type_of_y(dtype):
    y = np.array([2, 1, 2, 1]).astype(dtype)
    found = check_examples(TEXTS, y)
    assert found.classes.dtype == y.dtype
    assert_array_equal(found.classes[found.codes], y)


def test_labels_that_numpy_would_change_stay_as_they_are():
    for y in (
        list(Enum("Topic", {"A": "car", "B": "pear"}, type=str)),
        ["a", "a\0"],
        [1.0, 2**60 + 1],
    ):
        assert check_examples(TEXTS[:2], y).classes.tolist() == y


def test_there_may_be_no_labels_and_no_texts():
    assert check_examples(TEXTS).codes.tolist() == [-1] * 4
    nothing = check_examples([], [], more_classes=["b", "a"])
    assert (nothing.texts, nothing.classes.tolist()) == ([], ["a", "b"])
    assert check_examples(TEXTS, [-1] * 4, more_classes=["a"]).codes.tolist() == [-1] * 4
    longer = check_examples(TEXTS, np.array(["b"] * 4), more_classes=["apple"])
    assert (longer.classes.tolist(), longer.codes.tolist()) == (["apple", "b"], [1] * 4)


@pytest.mark.parametrize(
    "wrap",
    [
        list,
        pa.array,
        lambda y: pd.Series(y, index=[9, 2, 1, 0]),
        lambda y: pd.DataFrame({"labels": y}),
        lambda y: [row if row is None else set(row) for row in y],
        lambda y: pa.array(y).to_pandas(),
    ],
)
@pytest.mark.parametrize("names", ["ab", (3, 7)])
def test_lists_of_labels_become_an_indicator_matrix(wrap, names):
    a, b = names
    found = check_examples(TEXTS, wrap([[b], [b, a], [], None]))
    assert (found.form, found.classes.tolist()) == ("lists", [a, b])
    assert_array_equal(found.codes, MultiLabelBinarizer().fit_transform([[b], [b, a], [], []]))
    assert found.is_labelled.tolist() == [True, True, True, False]


def test_lists_stay_lists_when_they_happen_to_be_equally_long():
    assert check_examples(TEXTS, [["a"], ["b"]] * 2).form == "lists"
    assert check_examples(TEXTS, [["a", "b"], ["b", "c"]] * 2).form == "lists"


MATRIX = [[1, 0], [1, 1], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    "y",
    [
        MATRIX,
        pd.Series(MATRIX, index=[3, 2, 1, 0]),
        np.array(MATRIX, float),
        sp.csr_array(MATRIX),
        pd.DataFrame(MATRIX, dtype="Int64"),
        pd.DataFrame(MATRIX).astype({0: bool}),
        pa.Table.from_pandas(pd.DataFrame(MATRIX)),
    ],
    ids=lambda y: type(y).__name__,
)
def test_an_indicator_matrix_comes_in_any_table(y):
    found = check_examples(TEXTS, y)
    assert (found.form, found.codes.dtype, found.is_labelled.all()) == ("matrix", bool, True)
    assert_array_equal(found.codes, MATRIX)


@pytest.mark.parametrize("wrap", [list, np.array, lambda y: pd.DataFrame(y, dtype="Int64")])
def test_a_missing_row_of_a_matrix_is_an_unlabelled_text(wrap):
    found = check_examples(TEXTS, wrap([*MATRIX[:3], [np.nan, np.nan]]))
    assert found.is_labelled.tolist() == [True, True, True, False]
    assert not found.codes[3].any()


def test_a_text_of_weight_0_is_left_out_with_its_class():
    found = check_examples(TEXTS, ["c", "a", None, "b"], [2, 0, 1, 1], {"a": 9, "c": 3})
    assert (found.texts, found.rows.tolist()) == (["a car", "a bus", "a plum"], [0, 2, 3])
    assert (found.classes.tolist(), found.codes.tolist()) == (["b", "c"], [1, -1, 0])
    assert (found.weights.tolist(), found.class_weights.tolist()) == ([2, 1, 1], [1, 3])


def test_balanced_counts_a_weight_as_that_many_copies():
    rng = np.random.default_rng(0)
    y, copies = rng.integers(4, size=40), rng.integers(1, 5, 40)
    expected = compute_class_weight("balanced", classes=np.arange(4), y=y.repeat(copies))
    found = check_examples(["a"] * 41, [*y, None], [*copies, 7], "balanced")
    assert_allclose(found.class_weights, expected)
    assert_allclose(
        check_examples(TEXTS, MATRIX, [1, 1, 4, 2], "balanced").class_weights, [3, 5 / 3]
    )


def test_class_weight_takes_labels_as_they_are():
    assert check_examples(TEXTS, list("0101"), None, {"0": 5}).class_weights.tolist() == [5, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": set(TEXTS)}, "no order"),
        ({"y": dict(enumerate("abab"))}, "not be a dict"),
        ({"y": set("abcd")}, "not be a set"),
        ({"y": "abab"}, "not be a str"),
        ({"y": [1, "1", "b", "b"]}, "mixed types"),
        ({"y": [1, 2, 1, 2], "more_classes": ["a"]}, "mixed types"),
        ({"y": [0.5, 1, 1, 2]}, "fractions"),
        ({"y": [np.inf, 1, 1, 2]}, "continuous"),
        ({"y": [{}, {}, {}, {}]}, "hashed"),
        ({"y": [[["a"]], [["b"]]] * 2}, "hashed"),
        ({"y": ["a", ["a", "b"]] * 2}, "'a' in row 0"),
        ({"y": list("aba")}, "4 texts but 3 labels"),
        ({"y": 2 * np.array(MATRIX)}, "0 and 1"),
        ({"y": np.array([["a", "b"]] * 4)}, "0 and 1"),
        ({"y": [[0, 1, 0], [0, 1]] * 2}, "differ in length"),
        ({"y": [*MATRIX[:3], [1, None]]}, "row 3 of y is partly missing"),
        ({"y": MATRIX, "more_classes": ["a"]}, "columns' numbers"),
        ({"sample_weight": [1, 1, 1]}, "shape"),
        ({"sample_weight": [1, 1, 1, -1]}, "negative"),
        ({"sample_weight": [0] * 4}, "all zero"),
        ({"sample_weight": [1, 1, 1, np.nan]}, "NaN"),
        ({"class_weight": {"c": 1}}, "names 'c'"),
        ({"class_weight": {"a": -1}}, "0 or more"),
        ({"class_weight": np.ones(2)}, "or a dict"),
    ],
)
def test_bad_input_says_what_is_wrong(arguments, message):
    with pytest.raises(ValueError, match=message):
        check_examples(**{"X": TEXTS, "y": list("abab")} | arguments)
