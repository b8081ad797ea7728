"""The benchmark corpora, from the folder in SEMKERN_DATA. docs/data.md gives its layout."""

import bz2
import gzip
import json
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

DATA = Path(os.environ.get("SEMKERN_DATA", "data"))

Row = dict[str, Any]


def data_file(name: str) -> Path:
    if not (DATA / name).exists():
        raise FileNotFoundError(f"{name} is not in {DATA}; set SEMKERN_DATA to its folder")
    return DATA / name


def download_reuters() -> list[Row]:
    import nltk

    nltk.download("reuters", quiet=True, raise_on_error=True)
    reuters = nltk.corpus.reuters
    return [
        {
            "split": "test" if name.startswith("test") else "train",
            "text": reuters.raw(name),
            "labels": reuters.categories(name),
        }
        for name in reuters.fileids()
    ]


def download_newsgroups() -> list[Row]:
    from sklearn.datasets import fetch_20newsgroups

    parts = {split: fetch_20newsgroups(subset=split) for split in ("train", "test")}
    return [
        {"split": split, "text": text, "labels": [part.target_names[label]]}
        for split, part in parts.items()
        for text, label in zip(part.data, part.target, strict=True)
    ]


@cache
def rows_of(corpus: str) -> list[Row]:
    downloads = {"reuters": download_reuters, "20news": download_newsgroups}
    if corpus in downloads and not (DATA / f"{corpus}.jsonl.gz").exists():
        return downloads[corpus]()
    with gzip.open(data_file(f"{corpus}.jsonl.gz")) as lines:
        return [json.loads(line) for line in lines]


def split_of(corpus: str, split: str) -> tuple[np.ndarray, list[list[str]]]:
    rows = [row for row in rows_of(corpus) if row["split"] == split]
    return np.array([row["text"] for row in rows], object), [row["labels"] for row in rows]


def single_label(corpus: str, split: str) -> tuple[np.ndarray, np.ndarray]:
    texts, labels = split_of(corpus, split)
    return texts[[len(row) == 1 for row in labels]], np.array(
        [row[0] for row in labels if len(row) == 1]
    )


def repeated_dump(copies: int) -> bytes:
    """The XML of the sample dump, with its pages so many times over."""
    xml = bz2.decompress(data_file("wikidump/enwiki-206-pages.xml.bz2").read_bytes())
    head, pages, tail = re.split(rb"(?s)(<page>.*</page>)", xml)
    return head + pages * copies + tail


def domain_classes(corpus: str) -> dict[str, list[str]]:
    return json.loads(data_file("domain-classes.json").read_bytes())[corpus]


def print_table(title: str, header: list[str], rows: list[list[Any]], digits: int = 3) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
