"""What emoji, emoticons and the newest words mean, in words that the teachers know."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from semkern.lexicon.distilled import text_counter
from semkern.text.words import Words

GLOSSARY = Path(__file__).with_name("glossary.txt")
CURRENCY_SIGNS = set("$£€")  # the teachers read these, and the texts show how little they say
# These say how an emoji is drawn, and would make 😍 and 😡 alike.
DRAWING_WORDS = {"face", "eye", "eyes", "mouth", "with", "flag:", "flag", "button", "symbol"}


def emoji_glosses(cldr: Path) -> dict[str, str]:
    """Each emoji's name and keywords, from CLDR's folder `common`."""
    described: dict[str, list[str]] = defaultdict(list)
    for folder in ("annotations", "annotationsDerived"):
        for annotation in ElementTree.parse(cldr / folder / "en.xml").iter("annotation"):
            described[annotation.attrib["cp"]] += (annotation.text or "").replace("|", " ").split()
    return {
        emoji: " ".join(word for word in dict.fromkeys(words) if word not in DRAWING_WORDS)
        for emoji, words in described.items()
    }


def read_glosses(words: Words, cldr: Path) -> dict[str, str]:
    """The meaning of each of these symbols and words that the scanner counts as it stands."""
    lines = GLOSSARY.read_text("utf-8").splitlines()
    written = dict(line.split("\t") for line in lines if not line.startswith("#"))
    glosses = emoji_glosses(cldr) | written
    terms = set(text_counter(words).count_all(list(glosses), n_jobs=1).terms.names.take())
    terms -= CURRENCY_SIGNS
    return {term: gloss for term, gloss in glosses.items() if gloss and term in terms}
