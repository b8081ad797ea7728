"""The English Wikipedia's templates that are part of a sentence, and the text that each shows.

All other templates are boxes, notes and maintenance marks, and show nothing.
"""

from collections.abc import Callable
from functools import lru_cache

Arguments = dict[str, str]  # those that are not empty; unnamed ones are "1", "2" and so on
Show = Callable[[Arguments], str]


def shown_text(template: str) -> str:
    """What a reader sees of a template, given what stands between its braces."""
    name, _, written = template.partition("|")
    if name[:10].lower() == "formatnum:":
        return name[10:].strip()
    show = _show_for(name) if len(name) < 100 else None  # a long name is not worth remembering
    return show(_arguments(written)) if show else ""


@lru_cache(4096)
def _show_for(written: str) -> Show | None:
    name = " ".join(written.replace("_", " ").lower().split()).removeprefix("template:")
    return _TEMPLATES.get(name) or (_TEMPLATES["lang-"] if name.startswith("lang-") else None)


def _arguments(written: str) -> Arguments:
    arguments, unnamed = {}, 0
    # On one line, so that no part of an argument is taken for a table row or a list item.
    for argument in written.replace("\n", " ").split("|"):
        key, equals, value = argument.partition("=")
        if not equals:
            unnamed += 1
            key, value = str(unnamed), argument
        if value := value.strip():
            arguments[key.strip()] = value
    return arguments


def _first(*keys: str, form: str = "{}") -> Show:
    """Shows the first of these arguments that is given, as any of them may be left empty."""
    return lambda arguments: next((form.format(arguments[k]) for k in keys if k in arguments), "")


def _joined_by(separator: str, most: int | None = None) -> Show:
    return lambda arguments: separator.join(_unnamed(arguments)[:most])


def _always(text: str) -> Show:
    return lambda _: text


def _unnamed(arguments: Arguments) -> list[str]:
    return [value for key, value in arguments.items() if key.isdecimal()]


def _measurement(arguments: Arguments) -> str:
    """The quantity as written, such as "5 to 7 km" or "6 ft 2 in", without its conversion."""
    words = _unnamed(arguments)
    shown = 2
    while shown + 2 <= len(words) and _is_number(words[shown]):
        shown += 2
    return " ".join(word.removesuffix("(-)") for word in words[:shown])


def _is_number(word: str) -> bool:
    return word.replace(",", "").replace(".", "").lstrip("-−").isdigit()


def _fraction(arguments: Arguments) -> str:
    numbers = _unnamed(arguments)
    *whole, numerator, denominator = numbers if len(numbers) > 1 else ["1", *(numbers or [""])]
    return " ".join([*whole, f"{numerator}/{denominator}"])


def _spaced(arguments: Arguments) -> str:
    """A space, or the words with spaces between. A lone argument only counts the spaces."""
    words = _unnamed(arguments)
    return f" {' '.join(words)} " if len(words) > 1 else " "


_SHOWN: dict[str, Show] = {
    "nowrap, nobr, small, smaller, big, larger, sup, sub, em, strong, var, mvar, math, code, sc, "
    "smallcaps, small caps, nobold, noitalic, abbr, tooltip, vanchor, visible anchor, flag, nts, "
    "keypress, nastaliq, nq, ipa link, uss, hms, nihongo2, gloss, birth date, death date, "
    "birth date and age, death date and age, start date": _first("1", "text"),
    # Names in other languages: the English if it is given, then Latin letters, then the script.
    "nihongo, nihongo foot, nihongo3, nihongo krt, hanyu": _first("1", "3", "2"),
    "zh, lang-zh": _first("p", "hp", "w", "j", "c", "s", "t", "1", "l"),
    "korean, ko-hhrm": _first("rr", "mr", "hangul", "1", "hanja", "2"),
    "lang-": _first("1", "text", "translit", "2", "lit", "3"),
    "langx": _first("2", "text", "translit", "3", "lit", "4"),
    "lang, rtl-lang, script, wikt-lang, transl, translit, transliteration, tlit": _first(
        "text", "3", "2"
    ),
    "ill, interlanguage link, interlanguage link multi": _first("lt", "1"),
    "resize": _first("2", "1"),
    "sic": _joined_by(""),
    "quote, blockquote, bquote, cquote, quotation": _first("text", "quote", "1", form="\n\n{}\n\n"),
    "chem, chem2, linktext": _joined_by(""),
    "val, railgauge, track gauge, oldstyledate": _joined_by(" ", most=2),
    "nuclide2, simplenuclide2, simplenuclide, nuclide": _joined_by("-", most=2),
    "convert, cvt": _measurement,
    "frac, sfrac, fraction": _fraction,
    "as of": _first("1", form="As of {}"),
    "angbr, angle bracket, vr": _first("1", form="⟨{}⟩"),
    "circa, c.": lambda arguments: f"c. {arguments.get('1', '')}",
    "e": _first("1", form="×10^{}"),
    "us$, usd": lambda arguments: f"US${arguments.get('1', '')}",
    "nbsp, spaces, thinsp": _spaced,
    "ndash, en dash": _always("–"),
    "snd, spnd, spaced ndash, ·, dot": _always(" – "),
    "mdash, mdashb, em dash": _always("—"),
    "'": _always("'"),
    "'s": _always("'s"),
    "=": _always("="),
}
_TEMPLATES = {name: show for names, show in _SHOWN.items() for name in names.split(", ")}
