"""Reading a command's texts, and saying on stderr what was read."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..io.documents import Document, Documents, read_documents
from ..io.spellings import read_together
from ..io.wording import counted
from .messages import say
from .options import READING, Options, pick


def documents_in(path: str, options: Options, **settings: Any) -> Documents:
    """Open a file as the reading options say. `settings` are more of `read_documents`'s."""
    given = pick(options, "keep_columns", *READING) | {"format": options["input_format"]}
    return read_documents(path, **(given | settings))


def reported(documents: Documents) -> Iterator[Document]:
    yield from documents
    say(documents.summary())


def read_whole(*streams: Documents) -> list[list[Document]]:
    """The documents of each stream, none empty, with one spelling for each class in all."""
    files = read_together(*streams)
    for stream, documents in zip(streams, files, strict=True):
        if not documents:
            raise ValueError(f"{stream.source.path or 'standard input'} holds no texts")
        say(stream.summary())
    return files


def texts_of(documents: Iterable[Document]) -> list[str]:
    from ..text.counts import with_title

    return [with_title(document.title, document.text) for document in documents]


class Inputs:
    """The texts to label in some files, folders and Wikipedia dumps, one after another.

    From several files, an id names its file. A Wikipedia page is its lead, and its id its title.
    """

    def __init__(self, paths: tuple[str, ...], options: Options) -> None:
        self.paths, self.options = paths or ("-",), options
        self.summaries: list[str] = []  # of the files that have been read to their end
        self.readers: list[Documents] = []

    @property
    def columns(self) -> list[str]:
        """The columns met so far."""
        return [column for table in self.readers for column in table.columns]

    def __iter__(self) -> Iterator[Document]:
        for path in self.paths:
            yield from self.pages(path) if self.is_wikipedia(path) else self.rows(path)

    def is_wikipedia(self, path: str) -> bool:
        from ..io.wikipedia import is_dump

        is_named_so = is_dump(path) or Path(path).suffix.lower() in (".wiki", ".wikitext")
        return is_named_so and not self.options["input_format"]

    def rows(self, path: str) -> Iterator[Document]:
        self.readers.append(table := documents_in(path, self.options))
        for document in table:
            yield document._replace(id=f"{path}:{document.id}") if self.paths[1:] else document
        self.summaries.append(table.summary())

    def pages(self, path: str) -> Iterator[Document]:
        from ..io.wikipedia import is_dump, read_dump, read_page

        count = 0
        for page in read_dump(path) if is_dump(path) else [read_page(path)]:
            count += 1
            yield Document(page.lead, title=page.title, id=page.title)
        self.summaries.append(f"Read {counted(count, 'page')} from {path}: their titles and leads")
