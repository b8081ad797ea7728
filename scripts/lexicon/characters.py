"""The scanner's fold table: what each character is, and how it is spelled in a term."""

import unicodedata

import numpy as np
import regex

from semkern.text import _split

SPECIAL = {
    **dict.fromkeys("-‐‑–./_", _split.JOINER),
    **dict.fromkeys("'’ʼ", _split.APOSTROPHE),
    **dict.fromkeys("\u00ad\u200c\u200d\u2060\ufeff\u20e3", _split.IGNORE),
    **dict.fromkeys(":;=<>^", _split.SIGN),
    **dict.fromkeys("©®™¤", _split.BREAK),  # Unicode counts the first three as emoji
    **dict.fromkeys("\u3099\uff9e", _split.VOICED),
    **dict.fromkeys("\u309a\uff9f", _split.HALF_VOICED),
    "\n": _split.NEWLINE,
}
# Emoji, those still to be assigned, the two blocks of older pictures, and currency signs.
SYMBOL = regex.compile(r"[\p{Extended_Pictographic}\u2600-\u2767\p{Sc}]")
UNSPACED = regex.compile(r"[\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def is_accent(character: str) -> bool:
    """Marks that only decorate a letter. Other marks, such as Indic vowel signs, are letters."""
    return "\u0300" <= character <= "\u036f" or "\ufe00" <= character <= "\ufe0f"


def is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" or character.isdecimal()


def unspaced_code(character: str) -> int:
    if unicodedata.category(character).startswith("M"):
        return _split.MARK
    usual = unicodedata.normalize("NFKC", character)  # half-width kana
    return _split.UNSPACED | ord(usual if len(usual) == 1 else character) << 8


def code_of(character: str) -> int:
    if character in SPECIAL:
        return SPECIAL[character]
    if character.isspace():
        return _split.SPACE
    if is_accent(character) or regex.match(r"\p{Emoji_Modifier}", character):
        return _split.IGNORE
    if regex.match(r"\p{Regional_Indicator}", character):
        return _split.FLAG_HALF
    if SYMBOL.match(character):
        return _split.SYMBOL
    if not is_letter(character):
        return _split.BREAK
    if unicodedata.name(character, "").startswith("CJK UNIFIED"):
        return _split.ALONE
    if UNSPACED.match(character) and character <= "\uffff":
        return unspaced_code(character)
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    folded = "".join(c for c in decomposed if is_letter(c) and not is_accent(c))
    if (folded == character and not character.isascii()) or not 0 < len(folded.encode()) <= 4:
        return _split.KEEP
    return int.from_bytes(folded.encode(), "little")


def fold_table() -> np.ndarray:
    """Covers the first two planes; the scanner takes the next two as ideographs."""
    return np.array([code_of(chr(point)) for point in range(0x20000)], np.uint32)
