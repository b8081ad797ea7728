"""The scanner's fold table: what each character is, and how it is spelled in a term."""

import unicodedata

import numpy as np

from semkern.text import _scan

SPECIAL = {
    **dict.fromkeys("-‐‑–./_", _scan.JOINER),
    **dict.fromkeys("'’ʼ", _scan.APOSTROPHE),
    **dict.fromkeys("\u00ad\u200c\u200d\u2060\ufeff", _scan.IGNORE),
    "\n": _scan.NEWLINE,
}


def is_accent(character: str) -> bool:
    """Marks that only decorate a letter. Other marks, such as Indic vowel signs, are letters."""
    return "\u0300" <= character <= "\u036f" or "\ufe00" <= character <= "\ufe0f"


def is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" or character.isdecimal()


def code_of(character: str) -> int:
    if character in SPECIAL:
        return SPECIAL[character]
    if character.isspace():
        return _scan.SPACE
    if is_accent(character):
        return _scan.IGNORE
    if not is_letter(character):
        return _scan.BREAK
    if unicodedata.name(character, "").startswith("CJK UNIFIED"):
        return _scan.ALONE
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    folded = "".join(c for c in decomposed if is_letter(c) and not is_accent(c))
    if (folded == character and not character.isascii()) or not 0 < len(folded.encode()) <= 4:
        return _scan.KEEP
    return int.from_bytes(folded.encode(), "little")


def fold_table() -> np.ndarray:
    """Covers the first two planes; the scanner takes the next two as ideographs."""
    return np.array([code_of(chr(point)) for point in range(0x20000)], np.uint32)
