"""LIBSVM's format for precomputed kernels, as `svm-train -t 4` reads it."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from os import PathLike

import numpy as np

from .outputs import replacing


def label_numbers(labels: Iterable[str]) -> dict[str, int]:
    """LIBSVM's labels are integers. Labels that are distinct integers stay; others count from 1."""
    names = sorted(set(labels))
    numbers = {name: int(name) for name in names if re.fullmatch(r"[+-]?[0-9]{1,9}", name)}
    if len(set(numbers.values())) == len(names):
        return numbers
    return {name: number for number, name in enumerate(names, 1)}


def write_libsvm(
    blocks: Iterable[np.ndarray], labels: Sequence[int], path: str | PathLike[str]
) -> None:
    """Write a Gram matrix, given as blocks of rows. Column 0 numbers the rows from 1."""
    with replacing(path, sync=False) as temporary, temporary.open("wb") as file:
        template = b""
        for number, (label, row) in enumerate(
            zip(labels, chain.from_iterable(blocks), strict=True), 1
        ):
            # Nine digits are exact for the single precision in which LIBSVM keeps a kernel.
            template = template or b"".join(b" %d:%%.9g" % (j + 1) for j in range(len(row))) + b"\n"
            file.write(b"%d 0:%d" % (label, number) + template % tuple(row.tolist()))
