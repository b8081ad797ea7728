"""Time `semkern label` on a large CSV file, beside `train` and `predict` on the same file.

The goal is at most three times their sum. Each row joins two of a corpus's short texts from one
class, so that hardly any two rows are alike.
"""

import argparse
import csv
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from .corpora import print_table, single_label

ROUNDS = 2  # the quicker one counts


def write_sheet(path: Path, corpus: str, rows: int, labelled: int) -> None:
    (texts, labels), rng = single_label(corpus, "train"), np.random.default_rng(0)
    members = {label: texts[labels == label] for label in np.unique(labels)}
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "label"])
        for row, label in enumerate(rng.choice(labels, rows)):
            text = " ".join(rng.choice(members[label], 2))
            writer.writerow([row, text, label if row < labelled else ""])


def seconds(command: str, folder: str) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        arguments = [sys.executable, "-m", "semkern", *command.split()]
        subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", default=["tweets", "banking77"])
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--labelled", type=int, default=1000)
    options = parser.parse_args()
    results = []
    for corpus in options.corpora:
        with TemporaryDirectory() as folder:
            write_sheet(Path(folder, "all.csv"), corpus, options.rows, options.labelled)
            train = seconds("train all.csv -o model", folder)
            predict = seconds("predict model all.csv -o predicted.csv", folder)
            label = seconds("label all.csv -o labelled.csv", folder)
        results.append([corpus, train, predict, label, label / (train + predict)])
    title = f"Seconds for {options.rows:,} rows, {options.labelled:,} of them labelled"
    print_table(title, ["Corpus", "train", "predict", "label", "Ratio"], results, digits=2)


if __name__ == "__main__":
    main()
