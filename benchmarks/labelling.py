"""Time `semkern label` on a large CSV file, beside `train` and `predict` on the same file.

The goal is at most three times their sum. `train` then learns from the unlabelled rows too, as
`label` does; the last column is the ratio when it is given only the labelled ones. Each row joins
two of a corpus's short texts from one class, so that hardly any two rows are alike.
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
    start = time.perf_counter()
    arguments = [sys.executable, "-m", "semkern", *command.split()]
    subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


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
            write_sheet(Path(folder, "few.csv"), corpus, options.labelled, options.labelled)
            train_few = seconds("train few.csv -o model", folder)
            train = seconds("train all.csv -o model", folder)
            predict = seconds("predict model all.csv -o predicted.csv", folder)
            label = seconds("label all.csv -o labelled.csv", folder)
        ratios = label / (train + predict), label / (train_few + predict)
        results.append([corpus, train, predict, label, *ratios])
    title = f"Seconds for {options.rows:,} rows, {options.labelled:,} of them labelled"
    header = ["Corpus", "train", "predict", "label", "Ratio", "With no unlabelled rows in train"]
    print_table(title, header, results, digits=2)


if __name__ == "__main__":
    main()
