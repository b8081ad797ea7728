"""The child process that runs the Link Grammar library, which may abort or eat all memory.

It is run as a script and imports only the standard library, so that it starts quickly. It speaks
JSON, one value a line: first null, or the reason that it cannot start; then, for each sentence that
it reads, a list of linkages, best first. A linkage is a pair of lists: words as
[dictionary entry, start, end], and links as [left word, right word, label].
"""

from __future__ import annotations

import ctypes
import json
import os
import signal
import sys
from contextlib import suppress
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

Linkage = tuple[list[tuple[str, int, int]], list[tuple[int, int, str]]]

_SEARCHED = 1000  # linkages ranked by cost; where there are more, a repeatable sample of them
_KEPT = 20
_MAX_SKIPPED_WORDS = 3

_PROTOTYPES: dict[str, tuple[Any, ...]] = {  # the result, then the arguments
    "dictionary_create_lang": (c_void_p, c_char_p),
    "parse_options_create": (c_void_p,),
    "parse_options_set_verbosity": (None, c_void_p, c_int),
    "parse_options_set_linkage_limit": (None, c_void_p, c_int),
    "parse_options_set_max_null_count": (None, c_void_p, c_int),
    "parse_options_set_spell_guess": (None, c_void_p, c_int),
    "parse_options_set_display_morphology": (None, c_void_p, c_int),
    "parse_options_set_repeatable_rand": (None, c_void_p, c_bool),
    "sentence_create": (c_void_p, c_char_p, c_void_p),
    "sentence_parse": (c_int, c_void_p, c_void_p),
    "sentence_delete": (None, c_void_p),
    "linkage_create": (c_void_p, c_size_t, c_void_p, c_void_p),
    "linkage_delete": (None, c_void_p),
    "linkage_get_num_words": (c_size_t, c_void_p),
    "linkage_get_word": (c_char_p, c_void_p, c_size_t),
    "linkage_get_word_char_start": (c_int, c_void_p, c_size_t),
    "linkage_get_word_char_end": (c_int, c_void_p, c_size_t),
    "linkage_get_num_links": (c_size_t, c_void_p),
    "linkage_get_link_lword": (c_size_t, c_void_p, c_size_t),
    "linkage_get_link_rword": (c_size_t, c_void_p, c_size_t),
    "linkage_get_link_label": (c_char_p, c_void_p, c_size_t),
}


class Library:
    """The C library, with its English dictionary loaded."""

    def __init__(self, name: str) -> None:
        self.c = c = ctypes.CDLL(name)
        for function, (result, *arguments) in _PROTOTYPES.items():
            getattr(c, function).restype = result
            getattr(c, function).argtypes = arguments
        self.dictionary = c.dictionary_create_lang(b"en")
        if not self.dictionary:
            raise OSError("its English dictionary was not found")
        self.options = c.parse_options_create()
        c.parse_options_set_verbosity(self.options, 0)
        c.parse_options_set_linkage_limit(self.options, _SEARCHED)
        c.parse_options_set_max_null_count(self.options, _MAX_SKIPPED_WORDS)
        c.parse_options_set_spell_guess(self.options, 0)  # it depends on what else is installed
        c.parse_options_set_display_morphology(self.options, 0)
        c.parse_options_set_repeatable_rand(self.options, True)

    def linkages(self, text: str) -> list[Linkage]:
        sentence = self.c.sentence_create(text.encode(), self.dictionary)
        found = self.c.sentence_parse(sentence, self.options)
        linkages = [self._linkage(sentence, rank) for rank in range(min(found, _KEPT))]
        self.c.sentence_delete(sentence)
        return linkages

    def _linkage(self, sentence: int, rank: int) -> Linkage:
        c = self.c
        linkage = c.linkage_create(rank, sentence, self.options)
        words = [
            (
                c.linkage_get_word(linkage, i).decode(),
                c.linkage_get_word_char_start(linkage, i),
                c.linkage_get_word_char_end(linkage, i),
            )
            for i in range(c.linkage_get_num_words(linkage))
        ]
        links = [
            (
                c.linkage_get_link_lword(linkage, i),
                c.linkage_get_link_rword(linkage, i),
                c.linkage_get_link_label(linkage, i).decode(),
            )
            for i in range(c.linkage_get_num_links(linkage))
        ]
        c.linkage_delete(linkage)
        return words, links


def timed_out(exit_status: int) -> bool:
    """Whether a child that ended with this status was stopped by its own deadline."""
    return exit_status == -signal.SIGPROF


def limit_resources(memory: int) -> None:
    import resource  # Unix only, and the parent imports this module everywhere

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    inherited, ceiling = resource.getrlimit(resource.RLIMIT_AS)
    if inherited == resource.RLIM_INFINITY or memory < inherited:
        with suppress(ValueError, OSError):  # macOS refuses; the limit on time still holds there
            resource.setrlimit(resource.RLIMIT_AS, (memory, ceiling))


def serve(library_name: str, seconds: float, memory: int) -> None:
    """Answer sentences until the parent closes the pipe."""
    # The library prints to standard output, so the answers move to another descriptor.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    try:
        library = Library(library_name)
    except (OSError, AttributeError) as error:
        print(json.dumps(str(error)), file=answers, flush=True)
        return
    limit_resources(memory)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    print("null", file=answers, flush=True)
    for line in sys.stdin:
        # The signal ends the process. It counts CPU time, so a busy machine changes no result.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        linkages = library.linkages(json.loads(line))
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps(linkages), file=answers, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1], float(sys.argv[2]), int(sys.argv[3]))
