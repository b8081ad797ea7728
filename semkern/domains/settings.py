"""The categorizer's settings, and the part of them that defines its tables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import Any, NamedTuple

from ..core.checks import as_strings, check_amount, check_count
from .syntax import LinkGrammar

Listing = tuple[tuple[Any, tuple[str, ...]], ...]  # a dict of lists, frozen to be a cache's key


@dataclass(eq=False, repr=False)
class CategorizerSettings:
    """`DomainCategorizer` describes the fields."""

    classes: Mapping[Any, Iterable[str]] | Iterable[str] | None = None
    _: KW_ONLY
    seeds: Mapping[Any, Iterable[str]] | None = None
    method: str = "evidence"
    depth: int | None = None
    top_k: int | None = None
    threshold: float = 0.0
    multilabel: bool = False
    title_weight: float = 2.0
    table: Mapping[str, Iterable[str]] | str | PathLike[str] | None = None
    parser: str | LinkGrammar | None = None
    n_jobs: int | None = None


class Definition(NamedTuple):
    """The settings that, with the domain table, decide what the classes are and how they score."""

    method: str
    classes: Listing | None
    seeds: Listing | None
    depth: int | None
    is_parsed: bool

    @classmethod
    def of(cls, settings: CategorizerSettings) -> Definition:
        classes, seeds = freeze(settings.classes, "classes"), freeze(settings.seeds, "seeds")
        return cls(settings.method, classes, seeds, settings.depth, settings.parser is not None)


def check_settings(settings: CategorizerSettings) -> None:
    if settings.method not in ("evidence", "paper"):
        raise ValueError(f'method must be "evidence" or "paper", not {settings.method!r}')
    check_count("depth", settings.depth, optional=True)
    check_count("top_k", settings.top_k, optional=True)
    check_amount("threshold", settings.threshold)
    check_amount("title_weight", settings.title_weight)
    if settings.depth is not None and (settings.classes is not None or settings.seeds is not None):
        raise ValueError("depth rolls up the domains, so it cannot be combined with classes")


def freeze(listing: Any, name: str) -> Listing | None:
    """From a dict of strings or of lists of them, or from a list, whose items name themselves."""
    if listing is None:
        return None
    if not isinstance(listing, Mapping):
        listing = {item: item for item in as_strings(listing, name)}
    return tuple(
        (key, (items,) if isinstance(items, str) else tuple(as_strings(items, f"{name}[{key!r}]")))
        for key, items in listing.items()
    )


def thaw(listing: Listing | None) -> dict[Any, list[str]] | None:
    return None if listing is None else {key: list(items) for key, items in listing}
