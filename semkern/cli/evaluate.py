"""semkern evaluate."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..io.documents import Document
from ..io.wording import counted, listing
from . import options as shared
from .destinations import hold_results
from .inputs import documents_in, read_whole, texts_of
from .messages import say
from .options import SOURCE, TARGET, Options
from .sections import SECTIONS, show_report
from .training import estimator_for, has_several_labels, training_options, unlabeled_documents

if TYPE_CHECKING:
    from ..estimators.report import Guess


@click.command()
@click.argument("data", type=SOURCE)
@click.option(
    "--test", type=SOURCE, help="Held-out labelled texts. Without them: cross-validation."
)
@click.option("--folds", type=click.IntRange(2), default=5, show_default=True)
@shared.results
@click.option(
    "--section", type=click.Choice(list(SECTIONS)), help="Give just this table, with every row."
)
@shared.plot("semkern's confusion matrix")
@click.option(
    "--reliability-plot", type=TARGET, help="Draw accuracy against confidence (.png, .svg, .pdf)."
)
@training_options
def evaluate(data: str, test: str | None, folds: int, **options: Any) -> None:
    """Measure semkern on your texts, beside plain tf-idf.

    The report has results for each class and fold, accuracy against the share of texts answered,
    the commonest confusions, and the labels that may be wrong.
    """
    hold_results([data, test, options["unlabeled"]], options)
    streams = [documents_in(data, options, labelled=None if test and options["classes"] else True)]
    if test:
        streams.append(documents_in(test, options, labelled=True))
    files = read_whole(*streams)
    pool = [d for d in files[0] if not d.is_labelled] + unlabeled_documents(options)
    training = [d for d in files[0] if d.is_labelled]
    tested = [d for d in files[1] if d.is_labelled] if test else []
    documents = training + tested
    several = has_several_labels(documents)
    if options["plot"] and several:
        raise ValueError(
            "a confusion matrix needs one label a text, and some of these have several or none"
        )

    from ..estimators.evaluation import Experiment, compare, cross_validation, held_out

    model, labels = estimator_for(documents, options), [d.labels for d in documents]
    if test:
        check_test_labels(test, tested, training, model.descriptions)
    splits = held_out(len(training), len(tested)) if test else cross_validation(labels, folds)
    experiment = Experiment(texts_of(documents), labels, several, texts_of(pool), splits)
    ours, theirs = compare(model, experiment)
    show_report(ours, theirs, documents, several, options)
    draw_plots(ours, options)


def check_test_labels(
    path: str, tested: list[Document], training: list[Document], descriptions: Any
) -> None:
    """Name the test labels that no model could give."""
    if not tested:
        raise ValueError(f"{path} has no labelled text to test on")
    known = {label for document in training for label in document.labels}
    known.update(descriptions if isinstance(descriptions, dict) else ())
    given = {label for document in tested for label in document.labels}
    if not (unseen := given - known) or not known:  # then training fails, and says why
        return
    problem = f"{path} has labels that never occur in training: {listing(sorted(unseen))}"
    if unseen == given:
        raise ValueError(f"{problem}. The classes in training are {listing(sorted(known))}")
    lost = sum(not unseen.isdisjoint(document.labels) for document in tested)
    say(f"Warning: {problem}. This makes {counted(lost, 'text')} wrong for any model")


def draw_plots(guesses: list[Guess], options: Options) -> None:
    confusion: Path | None = options["plot"]
    reliability: Path | None = options["reliability_plot"]
    if not (confusion or reliability):
        return
    from .. import plots
    from ..estimators.report import confidence_and_rightness

    if confusion:
        truth, predicted = [g.truth[0] for g in guesses], [g.predicted[0] for g in guesses]
        plots.save(plots.plot_confusion(truth, predicted), confusion)
    if reliability:
        plots.save(plots.plot_reliability(*confidence_and_rightness(guesses)), reliability)
