"""From a sentence's many linkages to one parse (Addis et al., section 2.1).

A linkage is a set of labelled links between the words. In the `Parse`, a link, or a word's part of
speech, weighs the share of linkages that have it.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from .linkgrammar import Linkage


@dataclass(frozen=True)
class LinkedWord:
    """The word `sentence[start:end]`.

    `pos` maps "n", "v", "a" and "r" to the share of linkages that read it so. The shares sum to
    less than 1 if some read it as a function word, and `pos` is empty if all do.
    """

    start: int
    end: int
    pos: dict[str, float]


@dataclass(frozen=True)
class Link:
    """A link between `words[left]` and `words[right]`, found in the share `weight` of linkages.

    `label` is its type: "S" from a subject to its verb, and from a verb "O" to an object, "MV" to a
    preposition or adverb, "TO" to *to*, "TH" to *that*, "P" to a participle or adjective.
    `subscript` refines it as the best linkage that has the link does: the "v" of "Pv" is passive.
    """

    left: int
    right: int
    label: str
    weight: float
    subscript: str = ""


@dataclass(frozen=True)
class Parse:
    """Words and punctuation in order, less any that every linkage skips, and their links."""

    words: list[LinkedWord]
    links: list[Link]


_Span = tuple[int, int]
_SUBSCRIPT = re.compile(r".\.([a-z]+)(?:-\w+)*$")  # of "called.v-d" or "alkane[?].n"
_POS_OF_SUBSCRIPT = {
    **dict.fromkeys("nsmfblotu", "n"),  # nouns, names, places, organisations, titles and units
    **dict.fromkeys("vwqg", "v"),
    "a": "a",
    "e": "r",
    "ee": "r",
}
# Many entries have no telling subscript, such as "quickly" and "people.p". Their links tell.
_POS_OF_ROLE = {
    "a": re.compile(r"<A:|>P:a"),
    "r": re.compile(r"<E[AECF]?:|>EB:|>MV:a"),
    "n": re.compile(r"<(S|AN|YS|YP|SJ):|>(D|DG|DD|A|AN|O|J|SI|SJ):"),
}
_AUXILIARY_ROLE = re.compile(r"<(PP|I):|<P:[vg]")
_AUXILIARIES = frozenset(
    """am is are was were be been being 's 're 'm have has had having 've 'd do does did can could
    may might must shall should will would 'll""".split()  # noqa: SIM905
)
_FUNCTION_WORDS = frozenset(
    """a an the this that these those i me my mine myself you your yours yourself he him his himself
    she her hers herself it its itself we us our ours ourselves they them their theirs themselves
    who whom whose which what there some any all both each either neither none many much more most
    few several such other others another one someone somebody something anyone anybody anything
    everyone everybody everything nobody nothing no not n't 's and or but as than to of in on at by
    for with from through although though while because""".split()  # noqa: SIM905
)


def merge_linkages(linkages: list[Linkage], text: str) -> Parse:
    readings: dict[_Span, list[str | None]] = {}
    subscripts: dict[tuple[_Span, _Span, str], list[str]] = {}
    for entries, links in linkages:
        spans = [(start, end) for _, start, end in entries]
        roles: dict[int, str] = {}  # such as ">D:s <S:s ", for the right end of Ds and left of Ss
        for left, right, name in links:
            label, subscript = _split_label(name)
            subscripts.setdefault((spans[left], spans[right], label), []).append(subscript)
            roles[left] = f"{roles.get(left, '')}<{label}:{subscript} "
            roles[right] = f"{roles.get(right, '')}>{label}:{subscript} "
        for i, role in roles.items():
            entry, start, end = entries[i]
            readings.setdefault(spans[i], []).append(_part_of_speech(text[start:end], entry, role))

    # Linkages may split the text differently, so the best one decides. Its walls have no width.
    kept = [(start, end) for _, start, end in linkages[0][0] if start < end]
    index = {span: i for i, span in enumerate(span for span in kept if span in readings)}
    return Parse(
        [LinkedWord(*span, _shares(readings[span])) for span in index],
        [
            Link(index[left], index[right], label, len(found) / len(linkages), found[0])
            for (left, right, label), found in sorted(subscripts.items())
            if left in index and right in index
        ],
    )


def _shares(readings: list[str | None]) -> dict[str, float]:
    return {pos: count / len(readings) for pos, count in Counter(readings).most_common() if pos}


def _split_label(name: str) -> tuple[str, str]:
    subscript = name.lstrip("_ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    # The words of an idiom are joined by links with generated names.
    return "ID" if name.startswith(("_", "ID")) else name.removesuffix(subscript), subscript


def _part_of_speech(word: str, entry: str, role: str) -> str | None:
    lower = word.lower().replace("’", "'")
    if not any(map(str.isalpha, word)):
        return None
    if lower in _AUXILIARIES and _AUXILIARY_ROLE.search(role):
        return None
    subscript = _SUBSCRIPT.search(entry)
    pos = _POS_OF_SUBSCRIPT.get(subscript[1]) if subscript else None
    is_acronym = len(word) > 1 and entry.startswith(word) and word.isupper()
    if lower in _FUNCTION_WORDS and not is_acronym and pos not in ("n", "v"):
        return None
    if pos == "a" and "[" in entry and _POS_OF_ROLE["n"].search(role):
        return "n"  # the subscript is a guess from the word's ending, as for "algae"
    if pos:
        # A gerund that takes a determiner names a thing: "the building".
        return "n" if entry.endswith(".g") and ">D" in role else pos
    if entry[0].isupper():  # the library lowers a sentence's first word unless it reads a name
        return "n"
    if "<J:" in role:  # a preposition
        return None
    by_role = (pos for pos, pattern in _POS_OF_ROLE.items() if pattern.search(role))
    return next(by_role, "r" if lower.endswith("ly") else None)
