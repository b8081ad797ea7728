"""What all tables share: finding the header, and telling rows from blank space."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..streams import ReadError

HEAD_ROWS = 30  # how far down a header is looked for
LONGEST_HEADER = 1000  # a longer cell is a text, and not worth comparing with column names

NumberedRows = Iterator[tuple[int, Sequence[Any]]]
NewColumns = Mapping[str, Sequence[Any]]  # by name, a value for each row that the reader yields


class Header(tuple[str, ...]):
    """The column names of the rows that follow."""


class Numeral(str):
    """A number as it was typed or is shown, so that the labels 1.1 and 1.10 stay apart."""


class HeaderMatch(NamedTuple):
    """The row most like a header. Of two matches, the greater is the better."""

    known_names: int
    filled_cells: int
    row: int


def column_key(name: str) -> str:
    """Reduce a column name to what is left when letter case and spacing don't count."""
    return re.sub(r"[\s_\u200b\ufeff-]+", "", name).casefold()


def column_positions(header: Sequence[str], names: Collection[str], first_free: int) -> list[int]:
    """Place each name on the header's column of that name, or else on the next free one."""
    positions = {name.strip(): position for position, name in enumerate(header)}
    new_names = [name for name in names if name not in positions]
    positions |= {name: position for position, name in enumerate(new_names, first_free)}
    return [positions[name] for name in names]


def count_filled(cells: Sequence[str]) -> int:
    """Count the cells that hold more than spaces."""
    return sum(1 for cell in cells if cell.strip())


def find_header(rows: Sequence[Sequence[str]], names: Collection[str]) -> HeaderMatch:
    """Find the header among the top rows of a table."""
    widths = [count_filled(row) for row in rows]
    if not any(widths):
        return HeaderMatch(0, 0, 0)
    # What is above the header gets skipped, so it has to look like a title: a "# " comment,
    # narrower than the header, or set off by a blank row. A label such as "review" can pass for a
    # column name, so a lone name counts only below single cells.
    known = []
    for i, row in enumerate(rows):
        keys = {column_key(cell) for cell in row if len(cell) < LONGEST_HEADER}
        count = len(keys.intersection(names))
        above = zip(rows[:i], widths, strict=False)
        widest_above = max((n for cells, n in above if n and cells[0][:2] != "# "), default=0)
        is_set_off = widths[i] > widest_above or not widths[i - 1]
        known.append(count if is_set_off and (count > 1 or widest_above <= 1) else 0)
    if any(known):
        start = known.index(max(known))
    else:
        usual_width = max(filter(None, widths), key=widths.count)
        start = next(i for i, width in enumerate(widths) if width >= usual_width)
    return HeaderMatch(known[start], widths[start], start)


def without_blanks(rows: NumberedRows) -> NumberedRows:
    """Leave out blank rows, except inside a single column, where they are empty texts.

    After a single column's last text, only a cell that was written as an empty string is a row.
    """
    number, header = next(rows)
    yield number, header
    is_single, names, held_back = count_filled(header) == 1, list(header), 0
    for number, cells in rows:
        if not any(map(str.strip, cells)) and not (is_single and cells == [""]):
            held_back += is_single
            continue
        if held_back:
            yield from ((blank, [""] * len(header)) for blank in range(number - held_back, number))
            held_back = 0
        if cells == names and not is_single:
            raise ReadError(f"row {number}: the header again, as in joined files; delete that row")
        if len(cells) < len(names):
            cells = [*cells, *[""] * (len(names) - len(cells))]
        yield number, cells
