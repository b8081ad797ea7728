"""semkern order."""

from typing import Any

import click

from . import options as shared
from .destinations import hold_results, show
from .inputs import documents_in, reported, texts_of
from .options import SOURCE


@click.command()
@click.argument("data", type=SOURCE, default="-")
@click.option("--terms", is_flag=True, help="DATA lists terms, one a line, and not texts.")
@click.option(
    "--measure",
    type=click.Choice(["jcn", "res", "lin", "path", "lch", "wup"]),
    help="A WordNet distance.  [default: jcn; with --spacing similarity, term vectors]",
)
@click.option(
    "--spacing", type=click.Choice(["even", "similarity"]), default="even", show_default=True
)
@shared.results
@shared.plot("neighbours' distances before and after")
@shared.reading
def order(data: str, terms: bool, measure: str | None, spacing: str, **options: Any) -> None:
    """Put the terms of some texts in semantic order, each with its gap from the one before."""
    from ..l2.ordering import order_terms

    hold_results([data], options)
    format = options["input_format"] or ("lines" if terms else None)
    texts = texts_of(reported(documents_in(data, options, format=format)))
    vocabulary = (
        list(dict.fromkeys(filter(None, map(str.strip, texts)))) if terms else terms_of(texts)
    )
    ordered = order_terms(vocabulary, measure=measure, spacing=spacing)
    gaps = [None, *(gap if gap < float("inf") else None for gap in ordered.gaps.round(4).tolist())]
    rows = ({"term": term, "gap": gap} for term, gap in zip(ordered.terms, gaps, strict=False))
    show(rows, ["term", "gap"], options)
    if options["plot"]:
        from .. import plots

        figure = plots.plot_neighbour_distances(ordered, measure=measure or "jcn")
        plots.save(figure, options["plot"])


def terms_of(texts: list[str]) -> list[str]:
    from ..lexicon import bundled_lexicon
    from ..text.counts import TermCounter

    _, terms = TermCounter(bundled_lexicon().words).count(texts)
    return terms.names.take()
