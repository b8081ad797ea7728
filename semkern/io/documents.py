"""Users' files to documents, and one line that says what was read."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from .cells import cell_labels, cell_text, plain_value
from .columns import ChosenColumns
from .sources import Source
from .streams import ReadError
from .tables.headers import Header, column_key
from .wording import counted, listing

REMEMBERED = 1024  # headers and label cells repeat, so this many of each are worked out only once
ROW_UNITS = {"xlsx": "row", "parquet": "row", "json": "record", "jsonl": "record"}  # else "line"


class Document(NamedTuple):
    """A text, and the `id` that leads back to its row or file."""

    text: str
    labels: tuple[str, ...] = ()
    title: str = ""
    id: str = ""
    no_label_applies: bool = False  # an answer, unlike a label that was left blank
    cells: dict[str, Any] | None = None  # the whole row, if it was asked for

    @property
    def is_labelled(self) -> bool:
        """Whether somebody has said which labels apply."""
        return bool(self.labels) or self.no_label_applies


class Documents(Iterator[Document]):
    """The stream that `read_documents` returns, which remembers what it has read.

    Attributes
    ----------
    source : Source
        The file and its format.
    columns : list of str
        The names of the columns met so far, which are the keys of `Document.cells`.
    columns_read : dict of str to list of str
        For "text", "label", "title" and "id", the columns that played that role.
    lists_labels : bool
        Whether the format itself has listed a row's labels, so that no separator is in question.
    remarks : list of str
        What the summary says after the rows and columns.
    """

    def __init__(
        self, source: Source, labelled: bool | None, separator: str | None, to_fill: bool
    ) -> None:
        self.source, self.separator = source, separator
        self.columns: list[str] = []
        self.columns_read: dict[str, list[str]] = {role: [] for role in ChosenColumns._fields}
        self.lists_labels = False
        self.remarks: list[str] = []
        self._labelled, self._to_fill = labelled, to_fill
        self._count = 0
        self._stream = self._read()

    def __iter__(self) -> Iterator[Document]:
        return self._stream

    def __next__(self) -> Document:
        return next(self._stream)

    def refuse_beyond(self, count: int, message: str) -> None:
        """Make it an error to read more than `count` documents."""

        def limited(documents: Iterator[Document]) -> Iterator[Document]:
            for document in documents:
                if self._count > count:
                    raise ValueError(message)
                yield document

        self._stream = limited(self._stream)

    def summary(self) -> str:
        """Say in one line what has been read: how many rows, which columns, which labels."""
        format, read = self.source.found_format, self.columns_read
        unit = {"folder": "file", "text": "text", "lines": "line"}.get(str(format), "row")
        line = f"Read {counted(self._count, unit)} from {self.source.path or 'standard input'}"
        roles = []
        if unit == "row" and format != "fasttext" and read["text"]:
            joined = [listing(read[role]) for role in ("title", "text") if read[role]]
            roles.append(f"text from {' + '.join(joined)}")
            if read["label"] and self._labelled is not False:
                roles.append(f"labels from {listing(read['label'])}")
            if read["id"]:
                roles.append(f"ids from {listing(read['id'])}")
        details = "; ".join(filter(None, [", ".join(roles), *self.remarks]))
        return f"{line}: {details}" if details else line

    def _read(self) -> Iterator[Document]:
        try:
            yield from self._documents()
        except ReadError as error:
            name = self.source.file or "standard input"
            raise ValueError(f"{name}: {error}") from error.__cause__

    def _documents(self) -> Iterator[Document]:
        find_roles = lru_cache(REMEMBERED)(self._find_roles)
        known_labels = lru_cache(REMEMBERED)(self._labels)
        header, keep = None, self.source.all_columns
        for number, cells in self.source.rows():
            try:
                if isinstance(cells, Header):
                    header = cells
                    names, (text, label, title, id) = find_roles(header)
                    continue
                self._count += 1
                value = None if label is None else cells[label]
                labels = known_labels(value) if isinstance(value, str) else self._labels(value)
                document = Document(
                    cell_text(cells[text], "text"),
                    labels or (),
                    "" if title is None else cell_text(cells[title], "title"),
                    (id is not None and cell_text(cells[id], "id").strip()) or str(self._count),
                    labels == () and not self._to_fill,
                    dict(zip(names, map(plain_value, cells), strict=False)) if keep else None,
                )
            except ReadError as error:
                unit = ROW_UNITS.get(str(self.source.found_format), "line")
                raise ReadError(f"{unit} {number}: {error}" if number else str(error)) from None
            yield document
        if header is not None:
            self._check_label_columns(header)
        if self.source.found_format == "text" and (lines := document.text.strip().count("\n")):
            self.remarks.append(
                f"{lines + 1:,} lines are one text; --input-format lines reads one a line"
            )

    def _find_roles(self, header: Header) -> tuple[list[str], list[Any]]:
        """Return the columns' names made distinct, and the index or None for each role."""
        chosen, indices = self.source.chosen, []
        for role in chosen._fields:
            found = chosen.candidates(header, role)
            is_needed = role == "text" or (role != "label" and getattr(chosen, role))
            must_be_clear = role == "title" or (role == "label" and self._labelled is not False)
            if (is_needed and len(found) != 1) or (must_be_clear and len(found) > 1):
                raise chosen.unclear(header, role)
            indices.append(found[0] if len(found) == 1 else None)
            if len(found) == 1 and header[found[0]] not in self.columns_read[role]:
                self.columns_read[role].append(header[found[0]])
        names = _distinct_names(header)
        self.columns = list(dict.fromkeys([*self.columns, *names]))
        return names, indices

    def _labels(self, value: object) -> tuple[str, ...] | None:
        self.lists_labels |= isinstance(value, list)
        try:
            return None if value is None else cell_labels(value, self.separator)
        except ReadError:
            if self._labelled is not False:
                raise
            return None  # labels that nobody asked for must not stop a prediction

    def _check_label_columns(self, header: Header) -> None:
        """Wait until the end to do this, as JSON records may leave out a label that they lack."""
        chosen, read = self.source.chosen, self.columns_read["label"]
        if not read and (self._labelled or chosen.label):
            if self.source.found_format in ("text", "lines"):
                raise ReadError(
                    "plain text has no labels; if this is a table, give it a header such as "
                    "text,label, or give --input-format"
                )
            raise chosen.unclear(self.columns if self._count else header, "label")
        kinds = {column_key(name).removesuffix("s") for name in read}
        if len(kinds) > 1 and self._labelled is not False:
            raise ReadError(
                f"the label could be in any of {listing(read)}; choose one with --label-column"
            )


def _distinct_names(header: Header) -> list[str]:
    names: dict[str, None] = {}
    for number, column in enumerate(header, 1):
        name = str(column) or f"column {number}"
        while name in names:
            name = f"{name} {number}"
        names[name] = None
    return list(names)


def read_documents(
    path: str | os.PathLike[str],
    *,
    labelled: bool | None = False,
    text_column: str | None = None,
    label_column: str | None = None,
    title_column: str | None = None,
    id_column: str | None = None,
    keep_columns: bool = False,
    label_separator: str | None = None,
    to_fill: bool = False,
    format: str | None = None,
    plain: str = "text",
    encoding: str = "utf-8-sig",
    delimiter: str | None = None,
    sheet: str | None = None,
) -> Documents:
    """Stream the documents of a file, of a folder, or of stdin.

    Every row gives a document, even if its text is empty. Wholly blank rows of a table are no
    rows, except in a single column. A document's id is the value in the id column, its file name
    within the folder, or else its number, counted from 1. Labels come as typed: to learn from
    them, pass the result to `read_together`.

    Parameters
    ----------
    path : str or path
        A file, "-" for stdin, or a folder. That holds a table in parts, or else a text in each
        file, labelled by the top-level subfolder that the file is in.
    labelled : bool or None, default=False
        True: there must be a column of labels, though it may have blanks. None: there need not
        be one. False: labels are not wanted, so unclear ones are no error.
    text_column, label_column, title_column, id_column : str, optional
        Column names, in any letter case; by default the usual ones. "" turns any but the text off.
    keep_columns : bool, default=False
        Give each document its whole row as `cells`.
    label_separator : str, optional
        What stands between several labels in one cell. With it, an empty cell says that no label
        applies. "" keeps every cell whole.
    to_fill : bool, default=False
        Rows without labels are there to be filled, so none of them says that no label applies.
    format : str, optional
        One of `FORMATS`; by default the suffix and the content say.
    plain : {"text", "lines"}, default="text"
        Whether a .txt file that is no table is one document, or one a line as stdin is.
    encoding : str, default="utf-8-sig"
        Of the text formats, which may also be gzipped.
    delimiter : str, optional
        Of CSV; by default the comma, semicolon, tab or bar that the header uses.
    sheet : str, optional
        Of a workbook; by default the only one that has such columns.

    Returns
    -------
    Documents
        An iterator of `Document`.

    Raises
    ------
    ValueError
        While iterating, with one line that names the file, the place and the fix. The limit for
        a cell, a line or a text file is 100 million characters.
    """
    file = None if path == "-" else Path(path)
    chosen = ChosenColumns(text_column or None, label_column, title_column, id_column)
    source = Source(file, chosen, format, plain, encoding, delimiter, sheet, keep_columns)
    return Documents(source, labelled, label_separator, to_fill)
