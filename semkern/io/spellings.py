"""The one rule for labels that come from files: which spellings mean the same class."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from .cells import INVISIBLE, distinct_labels
from .documents import Document, Documents
from .wording import counted, listing

WHOLE_FLOAT = re.compile(r"(-?(?:0|[1-9]\d*))\.00?")  # 1.0 is 1, but 1.10, 1.000 and 007 are names
# The apostrophe that keeps a CSV cell from running as a formula, and a full stop after a word.
STRAY_MARKS = re.compile(r"^'(?=[=+@-])|(?<=[^\W\d])\.$")
SURE_SEPARATOR = "|"  # semkern's own
LIKELY_SEPARATORS = ";,\n"
MERGES_SAID = 20  # more would bury the rest of the line


def label_key(label: str) -> str:
    """Reduce a label to what a reader sees, whatever its letter case, spacing or Unicode form."""
    visible = " ".join(INVISIBLE.sub("", STRAY_MARKS.sub("", label)).split())
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", visible).casefold())
    whole = WHOLE_FLOAT.fullmatch(folded)
    return whole[1] if whole else folded.replace("’", "'")


class Spellings:
    """The commonest spelling of each class among some labels.

    Parameters
    ----------
    labels : iterable of str
        Every occurrence of a label.
    """

    def __init__(self, labels: Iterable[str]) -> None:
        counts = Counter(labels)
        self._variants: dict[str, list[str]] = defaultdict(list)
        # Of two that are as common, the shorter has no invisible characters and no ".0".
        for label in sorted(counts, key=lambda label: (-counts[label], len(label))):
            self._variants[label_key(label)].append(label)

    def usual(self, label: str) -> str:
        """Return the usual spelling of a label. That of a new class is the label itself."""
        return self._variants.get(label_key(label), [label])[0]

    def describe_merges(self, labels: Iterable[str]) -> list[str]:
        """Say, for each class, which of these labels are spelled another way."""
        merged = defaultdict(list)
        for label in dict.fromkeys(labels):
            if (usual := self.usual(label)) != label:
                merged[usual].append(label)
        return [f"{listing(others)} into {listing([usual])}" for usual, others in merged.items()]


def read_together(*streams: Documents) -> list[list[Document]]:
    """Read streams whole, with one spelling for each class in all of them.

    Parameters
    ----------
    *streams : Documents
        Such as a training and a test file. Their summaries then say what became of the labels.

    Returns
    -------
    list of list of Document
        The documents of each stream.
    """
    files = [list(stream) for stream in streams]
    # Few cells differ, so the work is done once for each.
    cells = Counter(document.labels for documents in files for document in documents)
    separator = None
    if any(stream.separator is None and not stream.lists_labels for stream in streams):
        separator = _find_separator(label for cell in cells for label in cell)
    typed = {cell: _split_labels(cell, separator) for cell in cells}
    spellings = Spellings(label for cell in cells.elements() for label in typed[cell])
    usual = {cell: distinct_labels([spellings.usual(t) for t in typed[cell]]) for cell in cells}
    for stream, documents in zip(streams, files, strict=True):
        own_cells = dict.fromkeys(document.labels for document in documents)
        for row, document in enumerate(documents):
            if usual[document.labels] != document.labels:
                documents[row] = document._replace(labels=usual[document.labels])
        stream.remarks += _describe_labels(documents)
        if any(typed[cell] != cell for cell in own_cells):
            stream.remarks.append(
                f'split labels at {separator!r} (--label-separator "" keeps them whole)'
            )
        if merges := spellings.describe_merges(t for cell in own_cells for t in typed[cell]):
            more = f" and {len(merges) - MERGES_SAID} more" * (len(merges) > MERGES_SAID)
            stream.remarks.append("merged " + " and ".join(merges[:MERGES_SAID]) + more)
    return files


def _find_separator(labels: Iterable[str]) -> str | None:
    """Find what stands between several labels in a cell, if anything does.

    A comma or semicolon may be part of a name. It counts only if some cell is made of labels that
    also occur alone.
    """
    keys = {label_key(label): label for label in set(labels)}
    if any(len(distinct_labels(label.split(SURE_SEPARATOR))) > 1 for label in keys.values()):
        return SURE_SEPARATOR
    for separator in LIKELY_SEPARATORS:
        for label in keys.values():
            parts = distinct_labels(label.split(separator))
            if len(parts) > 1 and all(label_key(part) in keys for part in parts):
                return separator
    return None


def _split_labels(labels: Iterable[str], separator: str | None) -> tuple[str, ...]:
    if separator is None:
        return tuple(labels)
    return distinct_labels([part for label in labels for part in label.split(separator)])


def _describe_labels(documents: Sequence[Document]) -> list[str]:
    classes = {label for document in documents for label in document.labels}
    counts = {
        f"in {counted(len(classes), 'class', 'classes')}": sum(bool(d.labels) for d in documents),
        "in no class": sum(document.no_label_applies for document in documents),
        "unlabelled": sum(not document.is_labelled for document in documents),
    }
    said = [f"{count:,} {what}" for what, count in counts.items() if count]
    return [", ".join(said)] if classes else []
