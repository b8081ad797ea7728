"""The texts on which the table learns. None of them is from a benchmark corpus."""

from __future__ import annotations

import html
import re
from pathlib import Path
from random import Random

from nltk.corpus import masc_tagged, wordnet
from nltk.data import find

MIN_WORDS, MAX_WORDS = 2, 40


def shuffled(texts: list[str]) -> list[str]:
    """The distinct texts of a useful length, in a fixed random order."""
    usable = sorted({text for text in texts if MIN_WORDS <= len(text.split()) <= MAX_WORDS})
    Random(0).shuffle(usable)
    return usable


def detokenized(text: str) -> str:
    """Undo the spaces that a treebank puts before punctuation, and inside "do n't"."""
    return re.sub(r" (?=n't\b|'(s|re|ve|ll|d|m)\b|[.,;:!?])", "", text).strip()


def definitions() -> list[str]:
    return [
        f"{synset.lemma_names()[0].replace('_', ' ')}: {synset.definition()}"
        for synset in wordnet.all_synsets()
    ]


def examples() -> list[str]:
    return [example for synset in wordnet.all_synsets() for example in synset.examples()]


def framenet() -> list[str]:
    """FrameNet's example sentences. NLTK's reader would take minutes over their annotations."""
    files = sorted(Path(find("corpora/framenet_v17/lu")).glob("*.xml"))
    return [
        detokenized(html.unescape(sentence))
        for file in files
        for sentence in re.findall("<text>(.*?)</text>", file.read_text("utf-8"))
    ]


def masc() -> list[str]:
    """Letters, e-mails, blogs, talk and more. Tweets and newspapers are left to the benchmarks."""
    genres = sorted(set(masc_tagged.categories()) - {"twitter", "newspaper"})
    return [detokenized(" ".join(words)) for words in masc_tagged.sents(categories=genres)]


def software(packages: Path) -> list[str]:
    """The one-line descriptions in a Debian `Packages` index, less notes in brackets."""
    lines = re.findall("^Description: (.*)", packages.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r" \(.*\)$| -+ [^-]*(files|documentation)$", "", line) for line in lines]
