"""Syntactic analysis with Link Grammar (Addis et al., section 2.1).

A sentence has many linkages, each a set of labelled links between its words. They are merged into
one `Parse`, where a link, or a word's part of speech, weighs the share of linkages that have it.
"""

from __future__ import annotations

import ctypes.util
import json
import os
import re
import selectors
import subprocess
import sys
import threading
import weakref
from collections import Counter
from dataclasses import dataclass
from typing import Any

from . import linkgrammar
from .linkgrammar import Linkage


@dataclass(frozen=True)
class Word:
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

    words: list[Word]
    links: list[Link]


class LinkGrammar:
    """The system's Link Grammar library, in a child process that is replaced whenever it dies.

    Threads take turns at the child. A forked or unpickled copy starts its own, and its own count.

    Parameters
    ----------
    max_words
        Longer sentences are not parsed, as the cost is cubic. Punctuation marks count as words.
    seconds, memory
        The CPU time for each sentence, and the child's address space in bytes.

    Attributes
    ----------
    unparsed
        How often `parse` gave None, by reason: "empty", "too long", "no linkage", "timed out", or
        "crashed", which includes running out of memory.

    Raises
    ------
    ImportError
        If the library or its English dictionary is not installed.
    """

    def __init__(self, max_words: int = 60, seconds: float = 10.0, memory: int = 1 << 30) -> None:
        for name, limit in (("max_words", max_words), ("seconds", seconds), ("memory", memory)):
            if not 0 < limit < float("inf"):
                raise ValueError(f"{name} must be positive and finite, not {limit!r}")
        self.max_words, self.seconds, self.memory = max_words, seconds, memory
        self.unparsed: Counter[str] = Counter()
        self._lock = threading.Lock()
        self._child: _Child | None = _Child(seconds, memory)
        _PARSERS.add(self)

    def parse(self, sentence: str) -> Parse | None:
        """Parse one sentence, or count it in `unparsed` and return None."""
        text = _IGNORED.sub(" ", sentence[: _MAX_CHARACTERS + 1])
        with self._lock:
            if len(text) > _MAX_CHARACTERS or len(_WORD.findall(text)) > self.max_words:
                reason = "too long"
            elif not any(map(str.isalnum, text)):  # the library aborts on an empty sentence
                reason = "empty"
            else:
                try:
                    if linkages := self._linkages(text):
                        return _merge(linkages, text)
                    reason = "no linkage"
                except TimeoutError:
                    reason = "timed out"
                except (EOFError, BrokenPipeError):
                    reason = "crashed"
            self.unparsed[reason] += 1
        return None

    def _linkages(self, text: str) -> list[Linkage]:
        if self._child is None or self._child.process.poll() is not None:
            self._stop()
            self._child = _Child(self.seconds, self.memory)
        try:
            return self._child.ask(text)
        except BaseException:  # after Ctrl-C too, or the next sentence would get this one's answer
            self._stop()
            raise

    def _stop(self) -> None:
        if self._child is not None:
            self._child.stop()
            self._child = None

    def close(self) -> None:
        """End the child process. Parsing again starts another."""
        with self._lock:
            self._stop()

    def __enter__(self) -> LinkGrammar:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.max_words, self.seconds, self.memory)


def shared_parser() -> LinkGrammar:
    """This process's parser with the default limits, started on first use."""
    global _shared
    with _shared_lock:
        if _shared is None:
            _shared = LinkGrammar()
        return _shared


_MAX_CHARACTERS = 2000
_WORD = re.compile(r"\w+|\S")
# The grammar mostly skips quotation marks, and each skipped word multiplies the time. Control
# characters, surrogates and odd spaces go too. A space takes each one's place, to keep offsets.
_IGNORED = re.compile(r'[\s"“”„«»\x00-\x1f\x7f-\x9f\u200b-\u200f\ud800-\udfff\ufeff]')

_PARSERS: weakref.WeakSet[LinkGrammar] = weakref.WeakSet()
_shared: LinkGrammar | None = None
_shared_lock = threading.Lock()


def _start_anew_after_fork() -> None:
    """The children belong to the parent, and the locks may be held by threads that are gone."""
    global _shared_lock
    _shared_lock = threading.Lock()
    for parser in _PARSERS:
        parser._lock = threading.Lock()
        parser._stop()
        parser.unparsed.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_anew_after_fork)


# The child process


def _library_name() -> str:
    return ctypes.util.find_library("link-grammar") or "liblink-grammar.so.5"


class _Child:
    """One run of `linkgrammar.serve`, which ends at the latest when this object is collected."""

    def __init__(self, seconds: float, memory: int) -> None:
        arguments = [linkgrammar.__file__, _library_name(), str(seconds), str(int(memory))]
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-S", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,  # a buffer would be flushed a second time by a forked copy
            cwd=os.sep,  # the library prefers any folder named "en" here to its own dictionary
            start_new_session=True,  # Ctrl-C is for the caller
        )
        self.stop = weakref.finalize(self, _end, self.process, os.getpid())
        # The child times itself. This is for one that has stopped without using the CPU.
        self.patience = 30 + 10 * seconds
        try:
            problem = self._answer()
        except (EOFError, TimeoutError):
            problem = "it died while loading"
        if problem:
            self.stop()
            raise ImportError(
                f"cannot start Link Grammar: {problem}. On Debian or Ubuntu, install it with "
                "`apt-get install liblink-grammar5 link-grammar-dictionaries-en`."
            )

    def ask(self, text: str) -> list[Linkage]:
        assert self.process.stdin is not None
        self.process.stdin.write(json.dumps(text).encode() + b"\n")
        return self._answer()

    def _answer(self) -> Any:
        assert self.process.stdout is not None
        line = b""
        with selectors.DefaultSelector() as selector:
            selector.register(self.process.stdout, selectors.EVENT_READ)
            while not line.endswith(b"\n"):
                if not selector.select(self.patience):
                    raise TimeoutError
                if not (chunk := self.process.stdout.read(1 << 16)):
                    raise TimeoutError if linkgrammar.timed_out(self.process.wait()) else EOFError
                line += chunk
        return json.loads(line)


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        process.kill()
        process.wait()
    else:
        process.returncode = 0  # a forked copy must neither signal it nor wait for it
    for pipe in filter(None, (process.stdin, process.stdout)):
        pipe.close()


# From linkages to a parse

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


def _merge(linkages: list[Linkage], text: str) -> Parse:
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
        [Word(*span, _shares(readings[span])) for span in index],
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
