"""Which column of a table holds the text, the label, the title and the id."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from .streams import ReadError
from .tables.headers import column_key
from .wording import listing

# For each role, the names that settle it and then those that do if only one of them is there.
USUAL_NAMES = {
    "text": (
        "text texts",
        "body content contents document message sentence review comment description abstract "
        "article tweet utterance question query feedback fulltext reviewtext commenttext",
    ),
    "label": ("label labels", "class classes category categories topic topics target tag tags "
              "intent sentiment"),
    "title": ("title", "headline heading subject"),
    "id": ("id", "docid documentid"),
}  # fmt: skip

ADDED_COLUMNS = ("predicted", "confidence", "runner_up", "because", "review")  # by `semkern label`
ADDED_PREFIX = "semkern_"  # for one whose plain name the table already uses
FEWEST_ADDED = 4  # fewer of those names may well be the user's own


class ChosenColumns(NamedTuple):
    """The user's choice for each role: a column's name, "" for none, or None for the usual."""

    text: str | None = None
    label: str | None = None
    title: str | None = None
    id: str | None = None

    def keys_for(self, role: str) -> list[set[str]]:
        """Return the column keys that can play a role, in tiers, the surest first."""
        if (name := getattr(self, role)) is not None:
            return [{column_key(name)}] if name else []
        # The id may well be the title too, but a column chosen as the label must not be a text.
        others = [] if role == "id" else [self.text, self.label, self.title]
        taken = {column_key(name) for name in others if name}
        return [set(tier.split()) - taken for tier in USUAL_NAMES[role]]

    def all_keys(self, *roles: str) -> set[str]:
        """Return the keys of the columns that could play these roles, or any."""
        return {key for role in roles or self._fields for t in self.keys_for(role) for key in t}

    def candidates(self, header: Sequence[str], role: str) -> list[int]:
        """Return the indices of the columns that have the best claim to a role."""
        name = getattr(self, role)
        keys = dict(enumerate(map(column_key, header)))
        if not name and (added := earlier_added_columns(header)):  # their `review` is no text
            first = min(added.values())
            keys = {i: key for i, key in keys.items() if i < first or key not in ADDED_COLUMNS}
        tiers = ([i for i, key in keys.items() if key in tier] for tier in self.keys_for(role))
        found: list[int] = next(filter(None, tiers), [])
        return [i for i in found if header[i] == name] or found

    def unclear(self, header: Sequence[str], role: str) -> ReadError:
        """Make the error for a role that no column, or more than one, could play."""
        name, found = getattr(self, role), [header[i] for i in self.candidates(header, role)]
        fix = f"choose one with --{role}-column"
        if found:
            cause = f"the {role} could be in any of {listing(found)}"
            if len(set(found)) == 1:
                fix = f"rename one, or {fix}"
        else:
            cause = f"no column {name!r}" if name else f"no {role} column found"
            if role == "text" and len(header) == 1:
                fix += ", or give --delimiter, or --input-format lines if there is no header"
            elif role == "text":
                fix += ", or add a header if these are data"
        return ReadError(f"{cause}; the columns are {listing(header) or 'none'}; {fix}")


def earlier_added_columns(header: Sequence[str]) -> dict[str, int]:
    """Find the columns that an earlier `semkern label` added: an index for each plain name.

    They were put after all the user's columns, so a `review` to the left of `predicted` is the
    user's, as is one beside a `semkern_review`.
    """
    names = [column.strip() for column in header]
    starts = [name for name in ("predicted", ADDED_PREFIX + "predicted") if name in names]
    first = names.index(starts[0]) if starts else 0
    found = {}
    for i in sorted(range(len(names)), key=lambda i: len(names[i])):  # so that a prefix wins
        plain = names[i].replace(ADDED_PREFIX, "")
        if plain in ADDED_COLUMNS and (i >= first or plain != names[i]):
            found[plain] = i
    return found if len(found) >= FEWEST_ADDED and "runner_up" in found else {}


def names_for_added(header: Sequence[str], in_use: Collection[str]) -> dict[str, str]:
    """Choose the column for each of `ADDED_COLUMNS`: an earlier run's, or else a new one.

    A column that is `in_use` by the user is kept, whoever added it.
    """
    earlier = {name: header[i] for name, i in earlier_added_columns(header).items()}
    taken = {column_key(column) for column in header}
    names = {}
    for name in ADDED_COLUMNS:
        if name in earlier and earlier[name] not in in_use:
            names[name] = earlier[name].strip()
            continue
        names[name] = name
        while column_key(names[name]) in taken:
            names[name] = ADDED_PREFIX + names[name]
    return names
