"""Syntactic analysis with Link Grammar, whose library runs in child processes."""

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
from typing import Any

from . import linkgrammar
from .linkages import Link, LinkedWord, Parse, merge_linkages
from .linkgrammar import Linkage

__all__ = ["Link", "LinkGrammar", "LinkedWord", "Parse", "as_parser", "shared_parser"]


class LinkGrammar:
    """The system's Link Grammar library, in a child process that is replaced whenever it dies.

    Threads that parse at once get a child each. A forked or unpickled copy starts its own
    children, and its own count.

    Parameters
    ----------
    max_words : int, default=60
        Longer sentences are not parsed, as the cost is cubic. Punctuation marks count as words.
    seconds : float, default=10.0
        The CPU time for each sentence.
    memory : int, default=2**30
        A child's address space in bytes, where the system can limit it. macOS cannot.

    Attributes
    ----------
    unparsed : Counter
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
        self._lock = threading.Lock()  # for `unparsed` and `_idle`
        self._idle = [_Child(seconds, memory)]
        _PARSERS.add(self)

    def parse(self, sentence: str) -> Parse | None:
        """Parse one sentence.

        Parameters
        ----------
        sentence : str
            An English sentence.

        Returns
        -------
        Parse or None
            Its `words` and `links`. None is counted in `unparsed`.
        """
        text = _IGNORED.sub(" ", sentence[: _MAX_SENTENCE_LENGTH + 1])
        if len(text) > _MAX_SENTENCE_LENGTH or len(_TOKEN.findall(text)) > self.max_words:
            reason = "too long"
        elif not any(map(str.isalnum, text)):  # the library aborts on an empty sentence
            reason = "empty"
        else:
            try:
                if linkages := self._linkages(text):
                    return merge_linkages(linkages, text)
                reason = "no linkage"
            except TimeoutError:
                reason = "timed out"
            except (EOFError, BrokenPipeError):
                reason = "crashed"
        with self._lock:
            self.unparsed[reason] += 1
        return None

    def _linkages(self, text: str) -> list[Linkage]:
        with self._lock:
            child = self._idle.pop() if self._idle else None
        if child is None or child.process.poll() is not None:
            child = _Child(self.seconds, self.memory)
        try:
            linkages = child.ask(text)
        except BaseException:  # after Ctrl-C too, or the next sentence would get this one's answer
            child.stop()
            raise
        with self._lock:
            self._idle.append(child)
        return linkages

    def close(self) -> None:
        """End the idle child processes. Parsing again starts another."""
        with self._lock:
            while self._idle:
                self._idle.pop().stop()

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


def as_parser(parser: str | LinkGrammar | None) -> LinkGrammar | None:
    """The parser that the setting `parser` stands for."""
    if parser is None or isinstance(parser, LinkGrammar):
        return parser
    if parser != "link-grammar":
        raise ValueError(f'parser must be None, "link-grammar" or a LinkGrammar, not {parser!r}')
    return shared_parser()


_MAX_SENTENCE_LENGTH = 2000  # in a sentence: far more than 60 real words take
_TOKEN = re.compile(r"\w+|\S")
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
        parser.close()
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
