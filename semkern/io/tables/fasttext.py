"""fastText's training files: a text a line, with `__label__name` for each of its labels."""

import re
from collections.abc import Iterator

from .headers import Header, NumberedRows

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")


def read_fasttext(lines: Iterator[str]) -> NumberedRows:
    """Read the lines as a table of texts and labels."""
    yield 0, Header(("text", "label"))
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            labels = FASTTEXT_LABEL.findall(line)
            yield number, (FASTTEXT_LABEL.sub("", line).strip(), labels or None)
