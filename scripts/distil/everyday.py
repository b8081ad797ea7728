"""Requests, complaints, questions, headlines and opinions, from the patterns in everyday.txt."""

from __future__ import annotations

import re
from pathlib import Path
from random import Random

PATTERNS = Path(__file__).with_suffix(".txt")
INNERMOST_CHOICE = re.compile(r"\(([^()]*)\)")
SLOT = re.compile(r"\{(.*?)\}")


def read_lists(source: str) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {}
    for line in source.splitlines():
        if line.startswith("["):
            items = lists[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            items.extend(item.strip() for item in line.split(";"))
    return lists


def expand(pattern: str, lists: dict[str, list[str]], random: Random) -> str:
    while "(" in pattern:
        pattern = INNERMOST_CHOICE.sub(lambda match: random.choice(match[1].split("|")), pattern)
    return SLOT.sub(lambda match: expand(random.choice(lists[match[1]]), lists, random), pattern)


def everyday(n: int) -> list[str]:
    """n texts, not all distinct."""
    lists, random = read_lists(PATTERNS.read_text("utf-8")), Random(0)
    return [" ".join(expand("{text}", lists, random).split()) for _ in range(n)]
