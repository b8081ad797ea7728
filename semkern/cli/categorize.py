"""semkern categorize."""

from __future__ import annotations

import sys
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..io.documents import Document
from ..io.results import Row
from . import options as shared
from .answering import DIGITS, EXPLAINING_WORDS, Fields, answer_all
from .categorizing import categorizer_for, categorizer_options, named_files
from .destinations import hold_results, show
from .inputs import Inputs
from .options import SOURCE, TARGET

if TYPE_CHECKING:
    from ..domains.categorizer import Categorizer

TOP_K = 5  # labels for a text, if neither -k nor a saved model says: they fit on a line


@click.command()
@click.argument("data", type=SOURCE, nargs=-1)
@categorizer_options
@click.option(
    "-k", "--top-k", type=int, help=f"Labels for each text.  [default: the model's, or {TOP_K}]"
)
@click.option(
    "--fit", is_flag=True, help="Adapt to the texts first. This holds them all in memory."
)
@click.option("--save", type=TARGET, metavar="MODEL", help="Keep the categorizer, for --model.")
@click.option("--explain", is_flag=True, help="Add the words behind each label.")
@click.option("--list-domains", is_flag=True, help="List WordNet Domains' labels, and stop.")
@shared.results
@shared.keeping
@shared.plot("the first text's weights")
@shared.reading
@shared.jobs
@shared.scheduler
def categorize(
    data: tuple[str, ...], fit: bool, save: Path | None, explain: bool, **options: Any
) -> None:
    """Label texts or Wikipedia pages with WordNet Domains, or your classes, with no training."""
    from ..storage.models import MODEL_FILE, write_model

    inputs = Inputs(data, options)
    hold_results([*inputs.paths, *named_files(options)], options, (save, MODEL_FILE))
    if options["list_domains"]:
        show(domain_tree(), (), options)
        return
    categorizer, documents = categorizer_for(options), iter(inputs)
    if save and not (data or fit) and sys.stdin.isatty():  # there is nothing to label
        documents = iter([])
    first = list(islice(documents, None if fit else 1 if options["plot"] else 0))
    if fit:
        categorizer = categorizer.fit([d.text for d in first], titles=[d.title for d in first])

    shown = categorizer.with_settings(top_k=categorizer.settings.top_k or TOP_K, n_jobs=1)
    names = ["labels", "weights", *(["because"] if explain else [])]
    names += ["text", "confidence", "runner_up"]
    answer_all(partial(rankings, shown, explain), names, chain(first, documents), inputs, options)
    if save:
        write_model(save, categorizer.with_settings(n_jobs=None))
    if options["plot"] and first:
        from .. import plots

        ranking = shown.categorize(first[0].text, first[0].title)
        plots.save(plots.plot_domains(ranking), options["plot"])


def rankings(categorizer: Categorizer, explain: bool, documents: list[Document]) -> Fields:
    """A label whose weight would be shown as 0 is left out."""
    answers = categorizer.answers([d.text for d in documents], [d.title for d in documents])
    ranked = categorizer.rank(answers.weights, DIGITS)
    kept = [{label: weight for label, weight in ranking if weight} for ranking in ranked]
    classes = [*categorizer.classes_, None]  # so that -1 is None
    fields: Fields = {
        "labels": [list(ranking) for ranking in kept],
        "weights": [list(ranking.values()) for ranking in kept],
        "confidence": answers.confidence.astype(float).round(DIGITS).tolist(),
        "runner_up": [classes[column] for column in answers.runner_up.tolist()],
    }
    if explain:
        fields["because"] = list(map(partial(reasons, categorizer), documents, fields["labels"]))
    return fields


def reasons(categorizer: Categorizer, document: Document, labels: list[Any]) -> list[str]:
    behind = categorizer.explain(document.text, document.title, EXPLAINING_WORDS)
    return [" ".join([f"{label}:", *(word for word, _ in behind[label])]) for label in labels]


def domain_tree() -> list[Row]:
    """Each domain, followed by those under it."""
    from ..lexicon import bundled_lexicon

    names = bundled_lexicon().table("domain_names").tolist()
    parents = bundled_lexicon().table("domain_parents").tolist()

    def lineage(domain: int) -> list[str]:
        return [] if domain < 0 else [*lineage(parents[domain]), names[domain]]

    return [
        {"domain": line[-1], "parent": line[-2] if line[1:] else None, "level": len(line)}
        for line in sorted(map(lineage, range(len(names))))
    ]
