import numpy as np
import scipy.sparse as sp

from semkern.learning.features import Features
from semkern.learning.svm import TrainingRows


def clusters(labels, seed=0, sparse=60, dense=21, noise=1.0):
    """Unit rows around a centre for each label, as `Features` and as one plain matrix."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(labels.max() + 1, sparse + dense))
    matrix = centres[labels] + noise * rng.normal(size=(len(labels), sparse + dense))
    matrix[:, :sparse] *= rng.random((len(labels), sparse)) < 0.3
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    halves = np.array_split(matrix, 2)
    blocks = [(sp.csr_array(half[:, :sparse]), half[:, sparse:].copy()) for half in halves]
    return Features.from_blocks(blocks, len(labels)), matrix


def examples_of(labels, classes, weights=None):
    sides = np.where(labels[:, None] == np.arange(classes), 1, -1).astype(np.int8)
    return TrainingRows(
        np.arange(len(labels)), sides, np.ones(len(labels)) if weights is None else weights
    )
