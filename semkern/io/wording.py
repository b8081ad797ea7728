"""Names and counts, put into words for one-line messages."""

from collections.abc import Iterable

LISTED = 40  # a message lists this many names, each cut to this many characters


def listing(names: Iterable[str]) -> str:
    """List names for a one-line message, even if they turn out to be whole texts."""
    cut = [name if len(name) <= LISTED else name[: LISTED - 1] + "…" for name in names if name]
    return ", ".join(repr(str(name)) for name in cut[:LISTED]) + (", …" * (len(cut) > LISTED))


def counted(count: int, noun: str, plural: str = "") -> str:
    """Put a count before its noun: "1 row", "2,000 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
