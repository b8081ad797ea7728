"""Fitting the rows, so that the sum of a text's rows points at a teacher's embedding of it."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from semkern.lexicon.distilled import text_counter
from semkern.text.words import Words

from .entries import Entries

HALF_WEIGHT_BITS = 10  # a word that is one in 2**10 of running English starts at half length
RIDGE = 0.15  # the pull toward a row's start; a row moves half way once about 3 texts hold it
STEPS = 8  # more change no accuracy


def text_weights(words: Words, entries: Entries, texts: list[str]) -> sp.csr_array:
    """Each text's weight on each row, as semkern works it out."""
    counts, terms = text_counter(words).count(texts, n_jobs=1)
    counts.data = 1 + np.log(counts.data)
    indptr, rows, weights, _ = entries.speller.read_all(terms.names)
    readings = sp.csr_array((weights, rows, indptr), (len(terms.names), entries.size))
    return (counts @ readings).astype(np.float32)


def centred(embeddings: np.ndarray) -> np.ndarray:
    """What all of a teacher's embeddings share says nothing about any text."""
    return normalize(embeddings - embeddings.mean(axis=0))


def main_axes(vectors: np.ndarray, n: int) -> np.ndarray:
    """The n directions that hold most of the vectors' squared length, as columns."""
    return np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :n].copy()


def regression(inputs: np.ndarray, outputs: np.ndarray, ridge: float) -> np.ndarray:
    """The matrix that takes `inputs` nearest to `outputs`."""
    gram = inputs.T @ inputs + ridge * np.eye(inputs.shape[1], dtype=np.float32)
    return np.linalg.solve(gram, inputs.T @ outputs)


def starting_rows(entries: Entries, word_vectors: np.ndarray) -> np.ndarray:
    """A word starts as the teacher has it, and a fragment as its words' mean. Phrases are 0."""
    bits = entries.bits[: len(entries.words), None].astype(np.float32)
    words = word_vectors / (1 + 2 ** (HALF_WEIGHT_BITS - bits))
    phrases = np.zeros((len(entries.phrases), words.shape[1]), np.float32)
    return np.vstack(
        [words, phrases, *(words[rows].mean(0) for rows in entries.fragments.values())]
    )


def solve_ridge(A: sp.csr_array, targets: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The W with the least |A W - targets|^2 + RIDGE |W - start|^2, by conjugate gradients.

    The diagonal preconditioner evens out rows that are in one text and rows that are in thousands.
    """
    diagonal = (A * A).sum(axis=0)[:, None] + np.float32(RIDGE)
    table, residual = start.copy(), A.T @ (targets - A @ start)
    direction = residual / diagonal
    energy = np.vdot(residual, direction)
    for _ in range(STEPS):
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
    scaled = sp.diags_array(1 / np.maximum(lengths, 0.5)) @ weights
    return solve_ridge(sp.csr_array(scaled), targets, start)
