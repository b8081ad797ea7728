"""The one place that checks `X`, `y` and their weights, for every estimator.

scikit-learn's own checks of `y` refuse missing labels and lists of labels, and turn 1 and "1" into
one class, so only the weights go through them.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from itertools import chain, compress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.utils import check_array

from ..classifier.examples import UNLABELLED, Examples, Form
from ..core.checks import as_list, as_texts, check_amount

SEVERAL = list | tuple | Set | np.ndarray  # a row of y that holds several labels


class Targets(NamedTuple):
    """A `y`, read. `form` is how it came, and so how predictions should go out.

    With one label a text, `codes` has each text's index in `classes`, or UNLABELLED. With several,
    it is a boolean matrix of texts by classes, whose unlabelled rows are all False.
    """

    classes: np.ndarray
    codes: np.ndarray
    is_labelled: np.ndarray
    form: Form


def check_examples(
    X: Any,
    y: Any = None,
    sample_weight: Any = None,
    class_weight: Any = None,
    more_classes: Iterable[Any] = (),
) -> Examples:
    """`more_classes` need no labelled text. There may be no texts, labels or classes at all."""
    texts, more = as_texts(X), list(more_classes)
    classes, codes, is_labelled, form = check_targets([None] * len(texts) if y is None else y, more)
    if len(codes) != len(texts):
        raise ValueError(f"there are {len(texts)} texts but {len(codes)} labels")
    weights = check_sample_weight(sample_weight, len(texts))
    check_class_weight(class_weight, classes)

    rows = np.flatnonzero(weights)
    if len(rows) < len(texts):
        texts = list(compress(texts, weights.tolist()))
        codes, is_labelled, weights = codes[rows], is_labelled[rows], weights[rows]
        if form != "matrix":
            classes, codes = without_empty_classes(classes, codes, more)
    by_class = class_weights(class_weight, classes, codes[is_labelled], weights[is_labelled])
    return Examples(texts, classes, codes, is_labelled, form, weights, by_class, rows)


def check_targets(y: Any, more_classes: Iterable[Any] = ()) -> Targets:
    more = list(more_classes)
    if isinstance(y, str | bytes | Mapping | Set):
        raise ValueError(
            f"y must hold a label for each text, in order, not be a {type(y).__name__}"
        )
    y = y.toarray() if sp.issparse(y) else y
    y = y if isinstance(y, Iterable) or not hasattr(y, "__array__") else np.asarray(y)
    if is_table(y):
        return matrix_targets(np.asarray(y), more)
    labels = as_list(y, "y", "labels")
    if not any(issubclass(kind, SEVERAL) for kind in set(map(type, labels))):
        return single_targets(labels, getattr(y, "dtype", None), more)

    for row, item in enumerate(labels):
        if not (isinstance(item, SEVERAL) or is_missing(item)):
            raise ValueError(
                f"y mixes lists of labels with single ones, such as {item!r} in row {row}"
            )
    lists = [item if isinstance(item, SEVERAL) else None for item in labels]
    width = matrix_width([item for item in lists if item is not None])
    if width is None:
        return list_targets(lists, more)
    cells = [[None] * width if item is None else list(item) for item in lists]
    return check_targets(np.array(cells, object), more)


def is_table(y: Any) -> bool:
    shape = getattr(y, "shape", ())
    return len(shape) > 1 and shape[1:] != (1,)


def is_missing(label: Any) -> bool:
    """None, "", or a NaN, NaT or NA, none of which is equal to itself."""
    if label is None or isinstance(label, str):
        return not label
    is_same = label == label
    return not (isinstance(is_same, bool | np.bool_) and is_same)


def matrix_width(rows: list[Any]) -> int | None:
    """Their length, if these rows are those of an indicator matrix or of a column of numbers."""
    widths = set(map(len, rows))
    cells = (cell for cell in chain.from_iterable(rows) if not is_missing(cell))
    if widths == {0} or any(isinstance(row, Set) for row in rows):
        return None
    if widths == {1}:
        return 1 if all(family(cell) == "number" for cell in cells) else None
    if not all(family(cell) == "number" and cell in (0, 1) for cell in cells):
        return None
    if len(widths) > 1 and max(widths) > 2:  # too long to be lists of the labels 0 and 1
        raise ValueError("y looks like an indicator matrix, but its rows differ in length")
    return widths.pop() if len(widths) == 1 else None


def single_targets(labels: list[Any], dtype: Any, more: list[Any]) -> Targets:
    classes, codes = classes_and_codes(labels, dtype, more)
    return Targets(classes, codes, codes != UNLABELLED, "single")


def list_targets(lists: list[Any], more: list[Any]) -> Targets:
    """An empty list says that no label applies, and None that the text is unlabelled."""
    given = [() if item is None else item for item in lists]
    classes, columns = classes_and_codes(list(chain.from_iterable(given)), None, more)
    rows = np.repeat(np.arange(len(given)), list(map(len, given)))
    matrix = np.zeros((len(given), len(classes)), bool)
    matrix[rows[columns != UNLABELLED], columns[columns != UNLABELLED]] = True
    return Targets(classes, matrix, np.array([item is not None for item in lists]), "lists")


def matrix_targets(matrix: np.ndarray, more: list[Any]) -> Targets:
    """The classes are the columns' numbers. A row that is all missing is an unlabelled text."""
    missing = (
        np.vectorize(is_missing, [bool])(matrix) if matrix.dtype == object else matrix != matrix
    )
    cells = np.where(missing, False, matrix) if missing.any() else matrix
    if matrix.ndim != 2 or matrix.dtype.kind not in "biufO" or ((cells != 0) & (cells != 1)).any():
        raise ValueError(
            "for several labels a text, y must hold a list of labels for each text, or be a matrix "
            "of 0 and 1"
        )
    is_labelled = ~missing.all(axis=1)
    if (partial := missing.any(axis=1) & is_labelled).any():
        raise ValueError(
            f"row {partial.argmax()} of y is partly missing: fill in all or none of it"
        )
    if odd := [label for label in more if label not in range(matrix.shape[1])]:
        raise ValueError(
            f"the classes of an indicator matrix are its columns' numbers, not {odd[0]!r}"
        )
    return Targets(np.arange(matrix.shape[1]), cells.astype(bool), is_labelled, "matrix")


def family(label: Any) -> str:
    """Labels of one family can be sorted, and told apart by equality."""
    if isinstance(label, Real | np.bool_):
        return "number"
    return "str" if isinstance(label, str) else type(label).__name__


def classes_and_codes(
    labels: list[Any], dtype: Any, more: list[Any]
) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each label's index among them. `dtype` is that of y, or None."""
    try:
        distinct = dict.fromkeys(chain(labels, more))
        check_named_alike(distinct, more)
        classes = classes_among([label for label in distinct if not is_missing(label)], dtype)
    except TypeError as error:
        raise ValueError(f"labels must be values that can be hashed and sorted: {error}") from None
    code_of = dict.fromkeys(distinct, UNLABELLED) | {label: i for i, label in enumerate(classes)}
    codes = np.fromiter(map(code_of.__getitem__, labels), np.int64, len(labels))
    return class_array(classes, None if more else dtype), codes


def check_named_alike(labels: Iterable[Any], described: list[Any]) -> None:
    """Some of scikit-learn's tools number the labels unseen, and the names then fit no class."""
    names = [label for label in described if isinstance(label, str)]
    numbers = (x for x in labels if family(x) == "number" and not is_missing(x) and x != -1)
    if names and (number := next(numbers, None)) is not None:
        raise ValueError(
            f"the labels are of mixed types: {names[0]!r} is described, but y has {number}. "
            "VotingClassifier and cross_val_predict's probabilities number the labels, so for them "
            "give the descriptions under each class's number in sorted order"
        )


def classes_among(labels: list[Any], dtype: Any) -> list[Any]:
    """Sorted, and without the -1 that marks an unlabelled text among strings."""
    words = [label for label in labels if isinstance(label, str)]
    if words:
        labels = [label for label in labels if not (family(label) == "number" and label == -1)]
    # An array of NumPy's strings turns the mark into "-1", which among words is no class either.
    if getattr(dtype, "kind", "") == "U" and [w for w in words if w.lstrip("+-").isdigit()] == [
        "-1"
    ]:
        labels = [label for label in labels if label != "-1"]
    if len(by_family := {family(label): label for label in labels}) > 1:
        first, second, *_ = by_family.values()
        raise ValueError(f"the labels are of mixed types, such as {first!r} and {second!r}")
    if "number" in by_family and (odd := [x for x in labels if not float(x).is_integer()]):
        raise ValueError(
            f"y holds continuous values such as {odd[0]}: fractions are no class labels"
        )
    return sorted(labels)


def class_array(classes: list[Any], dtype: Any) -> np.ndarray:
    """In y's own type where it has one, so that predictions compare with it."""
    is_text = bool(classes) and isinstance(classes[0], str)
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return np.array(classes, dtype)
    if classes and (family(classes[0]) == "number" or (is_text and dtype is None)):
        typed = np.array(classes)
        if typed.tolist() == classes:  # NumPy would garble an enum's strings, or a huge integer
            return typed
    return np.fromiter(classes, object, len(classes))


def without_empty_classes(
    classes: np.ndarray, codes: np.ndarray, more: list[Any]
) -> tuple[np.ndarray, np.ndarray]:
    used = codes.any(axis=0) if codes.ndim == 2 else np.isin(np.arange(len(classes)), codes)
    used |= np.array([label in more for label in classes.tolist()], bool)
    if codes.ndim == 2:
        return classes[used], codes[:, used]
    return classes[used], np.append(np.cumsum(used) - 1, UNLABELLED)[codes]


def check_sample_weight(sample_weight: Any, n: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n)
    weights = check_array(
        np.full(n, sample_weight) if isinstance(sample_weight, Real) else sample_weight,
        dtype=np.float64,
        ensure_2d=False,
        ensure_min_samples=0,
        input_name="sample_weight",
    )
    if weights.shape != (n,):
        raise ValueError(f"there are {n} texts, but sample_weight has the shape {weights.shape}")
    if (weights < 0).any() or (n and not weights.any()):
        raise ValueError("sample weights must not be negative, nor all zero")
    return weights.copy()


def check_class_weight(class_weight: Any, classes: np.ndarray) -> None:
    if isinstance(class_weight, Mapping):
        known = set(classes.tolist())
        for label, weight in class_weight.items():
            check_amount(f"the class_weight of {label!r}", weight)
            if label not in known:
                raise ValueError(
                    f"class_weight names {label!r}, but the classes are {classes.tolist()!r:.200}"
                )
    elif class_weight is not None and not (
        isinstance(class_weight, str) and class_weight == "balanced"
    ):
        raise ValueError(f'class_weight must be None, "balanced" or a dict, not {class_weight!r}')


def class_weights(
    class_weight: Any, classes: np.ndarray, codes: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """From the labelled rows. "balanced" evens out the classes' total sample weights."""
    if class_weight != "balanced":
        return np.array([(class_weight or {}).get(label, 1) for label in classes.tolist()], float)
    if codes.ndim == 2:
        own, wanted = weights @ codes, weights @ ~codes
    else:
        own = np.bincount(codes, weights, len(classes))
        wanted = np.full(len(classes), weights.sum() / max(np.count_nonzero(own), 1))
    return np.divide(wanted, own, out=np.ones(len(classes)), where=(own > 0) & (wanted > 0))
