"""What a classifier is taught."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np

UNLABELLED = -1

Form = Literal["single", "lists", "matrix"]  # how the labels came, and so how predictions go out


class Examples(NamedTuple):
    """Checked texts of weight above 0, with their labels. `rows` are their places in the input.

    With one label a text, `codes` has each text's index in `classes`, or UNLABELLED. With several,
    it is a boolean matrix of texts by classes, whose unlabelled rows are all False.

    `class_weights` has a factor for the examples of each class. With several labels a text, that
    is the factor for a label's positive examples against its negative ones.
    """

    texts: list[str]
    classes: np.ndarray
    codes: np.ndarray
    is_labelled: np.ndarray
    form: Form
    weights: np.ndarray
    class_weights: np.ndarray
    rows: np.ndarray

    def members(self) -> np.ndarray:
        """Texts by classes: whether the text has that label."""
        if self.codes.ndim == 2:
            return self.codes
        return self.codes[:, None] == np.arange(len(self.classes))
