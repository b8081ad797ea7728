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
LONGEST_COMPARED = 7  # letters: a longer adjective takes "more" and "most", not "-er" and "-est"


class Sense(NamedTuple):
    synset: int
    tags: int
    inflected: bool
    lemma: Any  # NLTK's


class Inflector:
    """The forms of a lemma, by rule and by WordNet's exception lists."""

    def __init__(self, wordnet: Any) -> None:
        self.irregular: dict[tuple[str, str], list[str]] = defaultdict(list)  # by base and pos
        # As in WordNet's morphy, a listed form has only the listed bases: "anus" is not of "Anu".
        self.listed: set[tuple[str, str]] = set()
        for pos, name in zip("nvar", ("noun", "verb", "adj", "adv"), strict=True):
            with wordnet.open(f"{name}.exc") as file:
                lines = [[word.replace("_", " ") for word in line.split()] for line in file]
            lemmas = {lemma.replace("_", " ") for lemma in wordnet.all_lemma_names(pos)}
            # Of two lines for one form, such as "offer off" and "offer offer", the last stands.
            for form, bases in {form: bases for form, *bases in lines}.items():
                # Some bases, such as "coopt" for "co-opted", are no words: there the rules stand.
                if form in bases or lemmas.intersection(bases):
                    self.listed.add((form, pos))
                for base in bases:
                    self.irregular[base, pos].append(form)
        self.irregular["be", "v"].append("being")
        self.irregular["have", "v"].append("having")

    def of_word(self, word: str, pos: str) -> list[str]:
        regular = []
        if word == "do":
            regular = ["does", "doing"]
        elif len(word) > 1 and word[-1].isalpha() and word not in FUNCTION_WORDS:
            regular = list(regular_forms(word, pos))
        unlisted = [form for form in regular if (form, pos) not in self.listed]
        return self.irregular.get((word, pos), []) + unlisted

    def of_lemma(self, lemma: str, pos: str) -> set[str]:
        """A verb inflects its first word ("gave up"), and a noun its last ("trade names")."""
        words = lemma.split(" ")
        forms = set(self.irregular.get((lemma, pos), []))
        if pos == "v":
            forms.update(" ".join([form, *words[1:]]) for form in self.of_word(words[0], pos))
        elif pos == "n" or len(words) == 1:
            forms.update(" ".join([*words[:-1], form]) for form in self.of_word(words[-1], pos))
        if lemma not in FUNCTION_WORDS:
            forms -= FUNCTION_WORDS  # "was" and "does" are no plurals of the nouns "wa" and "doe"
        return forms - {lemma}


def regular_forms(word: str, pos: str) -> Iterator[str]:
    if pos in "nv":
        if re.search("[^aeiou]y$", word):
            yield word[:-1] + "ies"
        elif re.search("(s|x|z|ch|sh)$", word):
            yield word + "es"
        if not re.search("(s|x|z|sh|[^aeiou]y)$", word):
            yield word + "s"
    stem = word.removesuffix("e")
    syllables = len(re.findall("[aeiouy]+", stem))
    if pos == "n" and word.endswith("man"):
        yield word[:-2] + "en"
    elif pos == "v":
        yield from (stem + "ed", stem + "ing")
        if word.endswith("e"):
            yield word + "ing"
        elif word.endswith("o"):
            yield word + "es"
    elif pos == "a" and syllables <= 2 and len(word) <= LONGEST_COMPARED:
        yield from (stem + "er", stem + "est")


def own_senses(wordnet: Any, number: dict[Any, int]) -> dict[str, dict[str, list[Sense]]]:
    """Each lemma's senses by part of speech, in WordNet's order."""
    senses: dict[str, dict[str, list[Sense]]] = defaultdict(dict)
    for pos in "nvar":
        synsets = [synset for synset in number if synset.pos().replace("s", "a") == pos]
        for name in sorted({name.lower() for synset in synsets for name in synset.lemma_names()}):
            found: dict[int, Sense] = {}
            for lemma in wordnet.lemmas(name, pos):
                if (synset := number.get(lemma.synset())) is not None:
                    found.setdefault(synset, Sense(synset, lemma.count(), False, lemma))
            senses[name.replace("_", " ")][pos] = list(found.values())
    return dict(senses)


def inflected(
    own: dict[str, dict[str, list[Sense]]], inflector: Inflector
) -> tuple[dict[str, list[Sense]], dict[str, str]]:
    """For each lemma and inflection: its senses, and the lemma that it counts as."""

    def popularity(senses: list[Sense]) -> float:
        return sum(sense.tags for sense in senses) + 0.5  # so that an untagged word has some

    senses = {name: [s for row in by_pos.values() for s in row] for name, by_pos in own.items()}
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for name, row in senses.items():
        votes[name][name] = popularity(row) / OWN_SHARE
    for name, by_pos in own.items():
        for pos, row in by_pos.items():
            for form in sorted(inflector.of_lemma(name, pos)):
                known = {sense.synset for sense in senses.setdefault(form, [])}
                senses[form] += [s._replace(inflected=True) for s in row if s.synset not in known]
                votes[form][name] += popularity(row)
    return senses, {form: max(bases, key=bases.__getitem__) for form, bases in votes.items()}


def borrowed_nouns(senses: list[Sense], number: dict[Any, int]) -> list[int]:
    """The nouns that a word with only adjective or adverb senses derives from or pertains to."""
    lemmas = [sense.lemma for sense in senses]
    if any(lemma.synset().pos() in "nv" for lemma in lemmas):
        return []
    adverbs = [lemma for lemma in lemmas if lemma.synset().pos() == "r"]
    lemmas += [adjective for adverb in adverbs for adjective in adverb.pertainyms()]
    related = {
        other.synset()
        for lemma in lemmas
        for other in lemma.pertainyms() + lemma.derivationally_related_forms()
    }
    return sorted(number[synset] for synset in related if synset.pos() == "n" and synset in number)


def is_matched(key: str, name: str, lemmas: dict[str, Any]) -> bool:
    """Whether texts are searched for a phrase. "a level" or "in use" is mostly an accident."""
    first, *rest = key.split(" ")
    if not rest or first not in FUNCTION_WORDS:
        return True
    if first in ("a", "i") and "." in name:
        return len(rest) > 1
    return any(word not in lemmas and word not in STOP_WORDS for word in rest)


def add_spellings(counts_as: dict[str, str], lemmas: dict[str, Any], fold: np.ndarray) -> set[str]:
    """Add each form as the scanner spells it: "e-mail" as "e mail". Returns the phrases' starts,
    through which the scanner finds a phrase word by word."""
    starts: set[str] = set()
    names = sorted(counts_as)
    for name, key in zip(names, _scan.fold_words(names, fold), strict=True):
        if key and is_matched(key, name, lemmas):
            counts_as.setdefault(key, counts_as[name])
            words = key.split(" ")
            counts_as.setdefault(words[0], words[0])
            starts.update(" ".join(words[:n]) for n in range(1, len(words)))
    return starts


def word_tables(
    wordnet: Any, number: dict[Any, int], fold: np.ndarray, more_words: set[str]
) -> tuple[Tables, int]:
    """The tables for the synsets in `number`, and the number of terms."""
    own = own_senses(wordnet, number)
    senses, counts_as = inflected(own, Inflector(wordnet))
    for word in STOP_WORDS | more_words:
        counts_as.setdefault(word, word)
    counts_as.update({word: word for word in STOP_WORDS if counts_as[word] not in STOP_WORDS})
    starts = add_spellings(counts_as, own, fold)

    terms = sorted({*own, *counts_as.values()})
    names = terms + sorted({*counts_as, *starts} - set(terms))
    entry = {name: i for i, name in enumerate(names)}
    # A phrase that texts are not searched for could still be met as the start of another.
    matched = {name: term for name, term in counts_as.items() if is_matched(name, name, own)}

    def synsets_of(name: str) -> list[int]:
        return [sense.synset for sense in senses.get(name, [])]

    def is_like_its_term(name: str) -> bool:
        is_term = entry[name] < len(terms)
        return not is_term and name in matched and synsets_of(name) == synsets_of(matched[name])

    rows = [[] if is_like_its_term(name) else senses.get(name, []) for name in names]
    entries = Strings()
    entries.add(names)
    flags = [_scan.STOP * (n in STOP_WORDS) | _scan.CONTINUES * (n in starts) for n in names]
    return {
        "entries": entries.packed(),
        "lemma": np.array([entry[matched[n]] if n in matched else -1 for n in names], np.int32),
        "flags": np.array(flags, np.uint8),
        "fold": fold,
        **ragged("senses", ([sense.synset for sense in row] for row in rows)),
        "sense_tags": np.array([sense.tags for row in rows for sense in row], np.uint16),
        "sense_inflected": np.array([sense.inflected for row in rows for sense in row]),
        **ragged("borrowed", (borrowed_nouns(row, number) for row in rows)),
    }, len(terms)
