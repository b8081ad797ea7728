"""The commands as new processes: how soon `predict` answers, and the memory that `train` takes.

Linux only.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from .corpora import print_table, single_label

SEMKERN = ["-m", "semkern"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float


def cost_of(*arguments: object) -> Cost:
    """Run Python with these arguments. Its peak memory is at least what this process has now."""
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr is not None
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(messages.decode())
    seconds = time.perf_counter() - started
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)


def write_table(path: Path, rows: Iterable[tuple[str, str]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


def start_up(folder: Path, corpus: str, repeats: int) -> list[object]:
    texts, labels = single_label(corpus, "train")
    data, model = (
        write_table(folder / "data.csv", zip(texts, labels, strict=True)),
        folder / "model",
    )
    cost_of(*SEMKERN, "train", data, "-o", model)
    (text := folder / "text.txt").write_text(single_label(corpus, "test")[0][0], encoding="utf-8")
    runs = [
        (cost_of(*SEMKERN, "predict", model, text), cost_of("-c", "import sklearn.svm"))
        for _ in range(repeats)
    ]
    ours, theirs = (
        statistics.median(run.seconds for run in side) for side in zip(*runs, strict=True)
    )
    cpu_ratio = statistics.median(a.cpu_seconds / b.cpu_seconds for a, b in runs)
    return [corpus, ours, theirs, ours / theirs, cpu_ratio]


def many_rows(folder: Path, corpus: str, rows: int) -> list[object]:
    """Each row is two words from one of the corpus's texts, with that text's label."""
    texts, labels = single_label(corpus, "train")
    words, rng = [text.split() or [""] for text in texts], np.random.default_rng(0)
    drawn = zip(rng.integers(len(texts), size=rows), rng.random((rows, 2)).tolist(), strict=True)
    table = (
        (" ".join(words[row][int(place * len(words[row]))] for place in places), labels[row])
        for row, places in drawn
    )
    data = write_table(folder / "rows.csv", table)
    cost = cost_of(*SEMKERN, "train", data, "-o", folder / "model")
    return [corpus, len(set(labels)), f"{rows:,}", cost.seconds, cost.peak_gb]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start-up", nargs="*", default=["agnews", "banking77"], metavar="CORPUS")
    parser.add_argument("--repeats", type=int, default=7, help="of each start")
    parser.add_argument("--memory", nargs="*", default=["agnews"], metavar="CORPUS")
    parser.add_argument("--rows", type=int, default=1_000_000, help="to train on")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        print_table(
            "`semkern predict` on one text (target: a ratio under 0.7)",
            ["model", "seconds", "import sklearn.svm", "ratio", "ratio of CPU time"],
            [start_up(Path(scratch), name, arguments.repeats) for name in arguments.start_up],
            2,
        )
        print_table(
            "`semkern train` on two-word rows (target: a million in under 3 GB)",
            ["words from", "classes", "rows", "seconds", "peak, GB"],
            [many_rows(Path(scratch), name, arguments.rows) for name in arguments.memory],
            2,
        )
