"""What semkern knows of English: named tables, built by scripts/lexicon.

A public function gets the `Lexicon` from `bundled_lexicon`, and passes it down. Fitting copies out
the tables that a model needs, so a fitted model never reads the installed ones.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, wraps
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..core.ragged import Ragged
from ..text.words import Words

DATA = Path(__file__).with_name("data")

Derived = TypeVar("Derived")


class ArrayFolder(Mapping[str, np.ndarray]):
    """The .npy files of a folder, by name. Each look-up reads the file."""

    def __init__(self, folder: Path) -> None:
        self.paths = {path.stem: path for path in folder.glob("*.npy")}

    def __getitem__(self, name: str) -> np.ndarray:
        return np.load(self.paths[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


class Lexicon:
    """Tables by name, from a folder or a model's arrays. Each is read once, on first use."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = arrays
        self.kept: dict[Any, Any] = {}

    def once(self, key: Any, make: Callable[[], Derived]) -> Derived:
        if key not in self.kept:
            self.kept[key] = make()
        return self.kept[key]

    def table(self, name: str) -> np.ndarray:
        array = self.once(name, lambda: self.arrays[name].view())
        array.flags.writeable = False
        return array

    def ragged(self, name: str) -> Ragged:
        """The table `name`, cut into rows by the table `name_sizes`."""
        return self.once(
            (name, Ragged), lambda: Ragged.from_sizes(self.table(f"{name}_sizes"), self.table(name))
        )

    @cached_property
    def words(self) -> Words:
        return Words(*map(self.table, ("entries", "lemma", "flags", "fold")))

    @property
    def term_count(self) -> int:
        """The number of terms, which are the first entries of `words`."""
        return len(self.table("term_frequency"))


def derived(function: Callable[[Lexicon], Derived]) -> Callable[[Lexicon], Derived]:
    """Mark a table that is worked out from a lexicon's own, so that the lexicon keeps it."""

    @wraps(function)
    def kept(lexicon: Lexicon) -> Derived:
        return lexicon.once(function, lambda: function(lexicon))

    return kept


@cache
def bundled_lexicon() -> Lexicon:
    return Lexicon(ArrayFolder(DATA))
