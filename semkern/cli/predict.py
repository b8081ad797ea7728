"""semkern predict."""

from __future__ import annotations

from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import click

from ..io.documents import Document
from . import options as shared
from .answering import DIGITS, EXPLAINING_WORDS, Fields, answer_all, saved_model
from .destinations import hold_results
from .inputs import Inputs, texts_of
from .options import FILE, SOURCE

if TYPE_CHECKING:
    from ..classifier.model import Classifier


@click.command()
@click.argument("model", type=FILE)
@click.argument("data", type=SOURCE, nargs=-1)
@shared.results
@shared.keeping
@click.option("--explain", is_flag=True, help="Add the words that decided each label.")
@shared.plot("why the first text got its label")
@shared.reading
@shared.jobs
@shared.scheduler
def predict(model: str, data: tuple[str, ...], explain: bool, **options: Any) -> None:
    """Label texts or Wikipedia pages with a trained model: a row out for each row in."""
    inputs = Inputs(data, options)
    hold_results([model, *inputs.paths], options)
    classifier = saved_model(model, "classifier")
    documents = iter(inputs)
    first = list(islice(documents, 1 if options["plot"] else 0))
    names = ["labels", "scores"] if classifier.multilabel else ["label", "score"]
    names += ["because", "text"] if explain else ["text"]
    answer = partial(predictions, classifier, explain)
    answer_all(
        answer, [*names, "confidence", "runner_up"], chain(first, documents), inputs, options
    )
    for text in texts_of(first):
        from .. import plots

        plots.save(plots.plot_explanation(classifier.explainer.explain(text)), options["plot"])


def predictions(classifier: Classifier, explain: bool, documents: list[Document]) -> Fields:
    """A text with no evidence, such as an empty one, gets no label, runner-up or reasons."""
    import numpy as np

    texts, classes = texts_of(documents), classifier.classes.tolist()
    answers = classifier.answers(texts, n_jobs=1)
    names = np.array([*classes, None], object)  # so that -1 is None
    best = np.where(answers.has_evidence, answers.best, -1)
    fields: Fields = {
        "confidence": answers.confidence.round(DIGITS).tolist(),
        "runner_up": names[np.where(answers.has_evidence, answers.runner_up, -1)].tolist(),
    }
    if classifier.multilabel:
        chosen = answers.chosen & answers.has_evidence[:, None]
        fields["labels"] = [names[:-1][row].tolist() for row in chosen]
        fields["scores"] = [
            scores[row].tolist()
            for scores, row in zip(answers.scores.round(DIGITS), chosen, strict=True)
        ]
    else:
        fields["label"] = names[best].tolist()
        fields["score"] = answers.scores.max(axis=1).round(DIGITS).tolist()
    if explain:
        reasons = classifier.explainer.reasons(texts, answers.best, EXPLAINING_WORDS, n_jobs=1)
        fields["because"] = [
            words if has_evidence else []
            for words, has_evidence in zip(reasons, answers.has_evidence, strict=True)
        ]
    return fields
