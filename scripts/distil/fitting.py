"""Fitting the rows, so that the sum of a text's rows points at a teacher's embedding of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from semkern.lexicon.distilled import text_counter
from semkern.text.words import Words

from .inventory import Inventory

HALF_WEIGHT_BITS = 10  # a word that is one in 2**10 of running English starts at half length
INFLECTION_BITS = 20  # rarer inflections would hardly move their word's mean
RIDGE = 0.6  # the pull toward a row's start; a row moves half way once about ten texts hold it
SHORTEST_SUM = 0.5  # a text of only function words must not be magnified without limit
ITERATIONS = 12  # of conjugate gradients; more change no accuracy

Teacher = Callable[[list[str]], np.ndarray]  # from texts to their embeddings


class Course(NamedTuple):
    """A teacher, and the texts that it is to embed."""

    teacher: Teacher
    texts: list[str]


def text_weights(words: Words, inventory: Inventory, texts: list[str]) -> sp.csr_array:
    """Each text's weight on each row, as semkern works it out."""
    counts, terms = text_counter(words).count(texts, n_jobs=1)
    counts.data = 1 + np.log(counts.data)
    indptr, rows, weights, _ = inventory.speller.read_all(terms.names)
    readings = sp.csr_array((weights, rows, indptr), (len(terms.names), inventory.size))
    return (counts @ readings).astype(np.float32)


def centred(embeddings: np.ndarray) -> np.ndarray:
    """What all of a teacher's embeddings share says nothing about any text."""
    return normalize(embeddings - embeddings.mean(axis=0))


def regression(inputs: np.ndarray, outputs: np.ndarray, ridge: float) -> np.ndarray:
    """The matrix that takes `inputs` nearest to `outputs`."""
    gram = inputs.T @ inputs + ridge * np.eye(inputs.shape[1], dtype=np.float32)
    return np.linalg.solve(gram, inputs.T @ outputs)


def starting_rows(words: Words, inventory: Inventory, teacher: Teacher) -> np.ndarray:
    """Each row from the teacher's embedding of its term alone. A pair starts at zero.

    A word is the mean of its spellings by frequency, since "datum" nearly always stands for "data".
    A multiword term is what its words lack, and a fragment is the mean of the words that hold it.
    """
    n_words = len(inventory.words)
    is_lemma = np.arange(len(inventory.rows)) < n_words
    is_common = (inventory.rows < n_words) & (inventory.bits <= INFLECTION_BITS)
    spellings = np.flatnonzero(is_lemma | is_common)
    multiword = [phrase for phrase in inventory.phrases if " + " not in phrase]
    vectors = centred(teacher(inventory.names.take(spellings) + multiword))

    shares = 0.5 ** inventory.bits[spellings].astype(np.float32)
    means = sp.csr_array((shares, (inventory.rows[spellings], np.arange(len(spellings)))))
    lengths = 1 / (1 + 2 ** (HALF_WEIGHT_BITS - inventory.word_bits[:, None]))
    rows = np.zeros((inventory.size, vectors.shape[1]), np.float32)
    rows[:n_words] = lengths * normalize(normalize(means, "l1") @ vectors[: len(spellings)])

    parts = text_weights(words, inventory, multiword) @ rows
    wholes = vectors[len(spellings) :] * np.linalg.norm(parts, axis=1, keepdims=True)
    rows[inventory.names.find(multiword)] = wholes - parts
    for row, holders in enumerate(inventory.fragments.values(), n_words + len(inventory.phrases)):
        rows[row] = rows[holders].mean(axis=0)
    return rows


def solve_ridge(A: sp.csr_array, targets: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The W with the least |A W - targets|^2 + RIDGE |W - start|^2, by conjugate gradients.

    The diagonal preconditioner evens out rows that are in one text and rows that are in thousands.
    """
    diagonal = (A * A).sum(axis=0)[:, None] + np.float32(RIDGE)
    table, residual = start.copy(), A.T @ (targets - A @ start)
    direction = residual / diagonal
    energy = np.vdot(residual, direction)
    for _ in range(ITERATIONS):
        change = A.T @ (A @ direction) + RIDGE * direction
        step = energy / np.vdot(direction, change)
        table += step * direction
        residual -= step * change
        evened = residual / diagonal
        energy, previous = np.vdot(residual, evened), energy
        direction = evened + energy / previous * direction
    return table


def fitted_rows(weights: sp.csr_array, targets: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Only a sum's direction matters, so each text is scaled to make its sum about unit length."""
    lengths = np.linalg.norm(weights @ start, axis=1)
    scaled = sp.diags_array(1 / np.maximum(lengths, SHORTEST_SUM)) @ weights
    return solve_ridge(sp.csr_array(scaled), targets, start)


def taught_rows(words: Words, inventory: Inventory, first: Course, *others: Course) -> np.ndarray:
    """The rows that each teacher gives, side by side.

    The other teachers are slower, and read only some of the first one's texts. So their rows start
    with what the first one learnt from its texts, carried into their spaces by a linear map.
    """
    start = starting_rows(words, inventory, first.teacher)
    weights = text_weights(words, inventory, first.texts)
    tables = [fitted_rows(weights, centred(first.teacher(first.texts)), start)]
    learnt = tables[0] - start
    for teacher, texts in others:
        targets = centred(teacher(texts))
        carry = regression(centred(first.teacher(texts)), targets, ridge=1)
        start = starting_rows(words, inventory, teacher) + learnt @ carry
        tables.append(fitted_rows(text_weights(words, inventory, texts), targets, start))
    return np.hstack(tables) / np.float32(len(tables) ** 0.5)
