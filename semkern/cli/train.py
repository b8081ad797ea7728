"""semkern train."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from ..io.documents import Document
from . import options as shared
from .destinations import hold, show
from .inputs import documents_in, read_whole, texts_of
from .options import SOURCE, TARGET
from .training import estimator_for, has_several_labels, training_options, unlabeled_documents

TOP_TERMS = 5  # for each class: they fit on a line


@click.command()
@click.argument("data", type=SOURCE, required=False)
@click.option("-o", "--output", type=TARGET, required=True, help="The model file to write.")
@training_options
@shared.formatting
def train(data: str | None, output: Path, **options: Any) -> None:
    """Train a classifier, and list its classes with the terms that speak most for each.

    Rows with a blank label are used as unlabelled texts. With --class, no row needs a label,
    and DATA may be left out.
    """
    from ..storage.models import MODEL_FILE

    if not (data or options["classes"]):
        raise click.UsageError("give DATA, a file of labelled texts, or classes with --class")
    hold([data, options["unlabeled"]], (output, MODEL_FILE))
    documents: list[Document] = []
    if data:
        labelled = None if options["classes"] else True
        (documents,) = read_whole(documents_in(data, options, labelled=labelled, plain="lines"))
    documents += unlabeled_documents(options)
    model = estimator_for(documents, options)
    counts = Counter(label for document in documents for label in document.labels)
    texts, y = texts_of(documents), labels_of(documents)
    del documents  # their ids would hold memory through the fit
    model.fit(texts, y).set_params(n_jobs=None).save(output)
    rows = (
        {
            "label": label,
            "texts": counts[label],
            "top_terms": [term for term, _ in model.top_terms(label, TOP_TERMS)],
        }
        for label in model.classes_.tolist()
    )
    show(rows, (), options)


def labels_of(documents: list[Document]) -> list[Any]:
    if has_several_labels(documents):
        return [list(d.labels) if d.is_labelled else None for d in documents]
    return [d.labels[0] if d.is_labelled else None for d in documents]
