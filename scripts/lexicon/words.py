"""The entries: every lemma, inflection and start of a phrase, with its senses.

Terms (what the scanner reports) come first, in alphabetical order. Each later entry counts as one
of them, and lists senses only if they differ from that term's.
"""

import re
import string
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from semkern.core._strings import Strings
from semkern.text import _scan

from .tables import Tables, ragged

FUNCTION_WORDS = frozenset(
    """
    a an the this that these those each every either neither some any no all both such other another
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his
    himself she her hers herself it its itself they them their theirs themselves
    who whom whose which what whatever whichever whoever when whenever where wherever why how
    am is are was were be been being have has had having do does did doing done
    can cannot could may might must shall should will would ought
    about above across after against along among amongst around as at before behind below beside
    besides between beyond by despite down during except for from in into of off on onto out over
    per since than through throughout to toward towards under until unto up upon via with within
    without and or but nor so yet if because although though unless whereas whether while
    not also again already even ever here there then thus hence however therefore just only quite
    rather too very more most much many few less own same still now
    i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he'd he'll she'd she'll
    it'd it'll they're they've they'd they'll isn't aren't wasn't weren't haven't hasn't hadn't
    don't doesn't didn't can't couldn't mustn't shouldn't won't wouldn't ain't
    """.split()  # noqa: SIM905
)
STOP_WORDS = FUNCTION_WORDS | set(string.ascii_lowercase + string.digits)

# A form that is a lemma too ("building", "arms") stays itself if it is tagged at least this often
# for each tag of the word that it could be an inflection of.
OWN_SHARE = 0.1


class Sense(NamedTuple):
    synset: int
    tags: int
    inflected: bool
    lemma: Any


def regular_forms(word: str, pos: str) -> Iterator[str]:
    consonant_y = re.search("[^aeiou]y$", word) is not None
    if pos in "nv":
        if consonant_y:
            yield word[:-1] + "ies"
        elif re.search("(s|x|z|ch|sh)$", word):
            yield word + "es"
        if not re.search("(s|x|z|sh|[^aeiou]y)$", word):
            yield word + "s"
    stem = word.removesuffix("e")
    if pos == "n" and word.endswith("man"):
        yield word[:-2] + "en"
    elif pos == "v":
        yield from (stem + "ed", stem + "ing")
        if word.endswith("e"):
            yield word + "ing"
        elif word.endswith("o"):
            yield word + "es"
    elif pos == "a" and len(re.findall("[aeiouy]+", stem)) <= 2 and len(word) <= 7:
        yield from (stem + "er", stem + "est")


def inflections(lemma: str, pos: str, irregular: dict[tuple[str, str], list[str]]) -> set[str]:
    """A verb inflects its first word ("gave up"), a noun its last ("trade names")."""
    words = lemma.split(" ")
    at = 0 if pos == "v" else len(words) - 1
    forms = list(irregular.get((words[at], pos), []))
    if len(words[at]) > 1 and words[at][-1].isalpha() and words[at] not in FUNCTION_WORDS:
        forms += regular_forms(words[at], pos)
    elif words[at] == "do":
        forms += ["does", "doing"]
    if pos in "ar" and len(words) > 1:
        forms = []
    whole = {" ".join([*words[:at], form, *words[at + 1 :]]) for form in forms}
    whole.update(irregular.get((lemma, pos), []))
    # "was" and "does" are no plurals of the nouns "wa" and "doe".
    return {f for f in whole - {lemma} if f not in FUNCTION_WORDS or lemma in FUNCTION_WORDS}


def own_senses(wordnet: Any, number: dict[Any, int]) -> dict[str, dict[str, list[Sense]]]:
    """Each lemma's senses by part of speech, in WordNet's order."""
    senses: dict[str, dict[str, list[Sense]]] = defaultdict(dict)
    for pos in "nvar":
        for name in sorted(wordnet.all_lemma_names(pos)):
            found: dict[int, Sense] = {}
            for lemma in wordnet.lemmas(name, pos):
                synset = number[lemma.synset()]
                found.setdefault(synset, Sense(synset, lemma.count(), False, lemma))
            senses[name.replace("_", " ")][pos] = list(found.values())
    return dict(senses)


def irregular_forms(wordnet: Any) -> dict[tuple[str, str], list[str]]:
    forms = defaultdict(list)
    for pos, name in zip("nvar", ("noun", "verb", "adj", "adv"), strict=True):
        with wordnet.open(f"{name}.exc") as lines:
            for line in lines:
                form, *bases = (word.replace("_", " ") for word in line.split())
                for base in bases:
                    forms[base, pos].append(form)
    forms["be", "v"].append("being")
    forms["have", "v"].append("having")
    return forms


def borrowed_nouns(senses: list[Sense], number: dict[Any, int]) -> list[int]:
    """The nouns that a word with only adjective or adverb senses derives from or pertains to."""
    lemmas = [sense.lemma for sense in senses]
    if any(lemma.synset().pos() in "nv" for lemma in lemmas):
        return []
    lemmas += [adjective for lemma in lemmas if lemma.synset().pos() == "r"
               for adjective in lemma.pertainyms()]  # fmt: skip
    related = [
        o for lemma in lemmas for o in lemma.pertainyms() + lemma.derivationally_related_forms()
    ]
    return sorted({number[o.synset()] for o in related if o.synset().pos() == "n"})


def is_matched(key: str, name: str, lemmas: dict[str, Any]) -> bool:
    """Whether texts are searched for a phrase. "a level" or "in use" is mostly an accident."""
    first, *rest = key.split(" ")
    if not rest or first not in FUNCTION_WORDS:
        return True
    if first in ("a", "i") and "." in name:
        return len(rest) > 1
    return any(word not in lemmas and word not in STOP_WORDS for word in rest)


def word_tables(
    wordnet: Any, number: dict[Any, int], fold: np.ndarray, more_words: set[str]
) -> tuple[Tables, int]:
    """The tables, and the number of terms."""
    own = own_senses(wordnet, number)
    irregular = irregular_forms(wordnet)
    senses = {name: [s for row in by_pos.values() for s in row] for name, by_pos in own.items()}
    tags: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for name, row in senses.items():
        tags[name][name] = (sum(sense.tags for sense in row) + 0.5) / OWN_SHARE
    for name, by_pos in own.items():
        for pos, row in by_pos.items():
            for form in sorted(inflections(name, pos, irregular)):
                known = {sense.synset for sense in senses.setdefault(form, [])}
                senses[form] += [s._replace(inflected=True) for s in row if s.synset not in known]
                tags[form][name] += sum(sense.tags for sense in row) + 0.5
    counts_as = {form: max(bases, key=bases.__getitem__) for form, bases in tags.items()}
    counts_as.update({word: counts_as.get(word, word) for word in STOP_WORDS | more_words})
    counts_as.update({word: word for word in STOP_WORDS if counts_as[word] not in STOP_WORDS})

    # The scanner spells "e-mail" as "e mail", and finds a phrase through each of its starts.
    starts: set[str] = set()
    spelled = sorted(counts_as)
    for name, key in zip(spelled, _scan.fold_words(spelled, fold), strict=True):
        if key and is_matched(key, name, own):
            counts_as.setdefault(key, counts_as[name])
            words = key.split(" ")
            counts_as.setdefault(words[0], words[0])
            starts.update(" ".join(words[:n]) for n in range(1, len(words)))
    # A lemma that is left out above can still be reached through another phrase's start.
    hidden = {name for name in counts_as if " " in name and not is_matched(name, name, own)}

    terms = sorted({*own, *counts_as.values()})
    names = terms + sorted({*counts_as, *starts} - set(terms))
    entry = {name: i for i, name in enumerate(names)}
    lemma = [entry[counts_as[n]] if n in counts_as and n not in hidden else -1 for n in names]

    def listed(i: int) -> list[Sense]:
        row = senses.get(names[i], [])
        if i >= len(terms) and lemma[i] >= 0:
            same = [s.synset for s in row] == [s.synset for s in senses.get(names[lemma[i]], [])]
            return [] if same else row
        return row

    rows = [listed(i) for i in range(len(names))]
    table = Strings()
    table.add(names)
    flags = [_scan.STOP * (n in STOP_WORDS) | _scan.CONTINUES * (n in starts) for n in names]
    return {
        "entries": table.packed(),
        "lemma": np.array(lemma, np.int32),
        "flags": np.array(flags, np.uint8),
        "fold": fold,
        **ragged("senses", ([sense.synset for sense in row] for row in rows)),
        "sense_tags": np.array([sense.tags for row in rows for sense in row], np.uint16),
        "sense_inflected": np.array([sense.inflected for row in rows for sense in row]),
        **ragged("borrowed", (borrowed_nouns(row, number) for row in rows)),
    }, len(terms)
