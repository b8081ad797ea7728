"""train, predict and evaluate."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

from ..io.documents import Document
from ..io.results import Row
from . import options as shared
from .answering import stream
from .destinations import hold, hold_results, show
from .inputs import Inputs, documents_in, read_whole, texts_of
from .options import FILE, SOURCE, TARGET, Options

training = shared.group(
    click.option("--unlabeled", type=SOURCE, help="More texts of the same kind, without labels."),
    shared.kernel_choice,
    click.option("-C", "C", type=float, help="The SVM's penalty for errors.  [default: 2]"),
    click.option(
        "--balanced", is_flag=True, help="Give rare classes as much weight as common ones."
    ),
    shared.reading,
    shared.jobs,
)


def classifier(options: Options) -> Any:
    from ..estimators.svm import SemanticSVC

    weight = "balanced" if options["balanced"] else None
    return SemanticSVC(
        **shared.kernel_settings(options), **shared.pick(options, "C"), class_weight=weight
    )


def unlabeled_texts(documents: list[Document], options: Options) -> list[str] | None:
    """The texts with a blank label, and those of --unlabeled."""
    pool = [document for document in documents if not document.is_labelled]
    if path := options["unlabeled"]:
        # A .txt file is a list: as one long text it would teach nothing.
        if Path(path).suffix.lower() == ".txt":
            options = {"input_format": None} | shared.pick(options, "encoding")
        pool += read_whole(documents_in(path, options, plain="lines", label_column=""))[0]
    return texts_of(pool) or None


def targets_of(documents: list[Document]) -> tuple[Any, Any]:
    """(labels, None), or (an indicator matrix, its columns' names) if some row has not just one."""
    import numpy as np
    from sklearn.preprocessing import MultiLabelBinarizer

    if all(len(document.labels) == 1 for document in documents):
        return np.array([document.labels[0] for document in documents], object), None
    binarizer = MultiLabelBinarizer()
    return binarizer.fit_transform([document.labels for document in documents]), binarizer.classes_


@click.command()
@click.argument("data", type=SOURCE)
@click.option("-o", "--output", type=TARGET, required=True, help="The model file to write.")
@training
@shared.formatting
def train(data: str, output: Path, **options: Any) -> None:
    """Train a classifier on labelled texts, and list its classes."""
    from ..storage.models import MODEL_FILE

    hold([data, options["unlabeled"]], (output, MODEL_FILE))
    (rows,) = read_whole(documents_in(data, options, labelled=True))
    documents = [document for document in rows if document.is_labelled]
    y, names = targets_of(documents)
    model = classifier(options).fit(
        texts_of(documents), y, unlabeled=unlabeled_texts(rows, options)
    )
    if names is not None:
        model.model_ = replace(model.model_, classes=names)
    model.set_params(n_jobs=None).save(output)
    counts = Counter(label for document in documents for label in document.labels)
    show(({"label": label, "texts": counts[label]} for label in sorted(counts)), (), options)


def predictions(model: Any, explain: bool, documents: list[Document]) -> list[Row]:
    texts = texts_of(documents)
    answers = model.model_.answers(texts)
    scores = answers.scores
    guesses = answers.chosen if model.model_.multilabel else model.classes_[answers.best]
    if model.model_.multilabel:
        columns = {
            "labels": [model.classes_[row > 0].tolist() for row in guesses],
            "scores": [
                row[chosen > 0].round(4).tolist()
                for row, chosen in zip(scores, guesses, strict=True)
            ],
        }
    else:
        columns = {"label": guesses.tolist(), "score": scores.max(axis=1).round(4).tolist()}
    if explain:
        columns["because"] = [model.explain(text).reasons() for text in texts]
    columns = {"id": [d.id for d in documents], **columns, "text": [d.text for d in documents]}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@click.command()
@click.argument("model", type=FILE)
@click.argument("data", type=SOURCE, default="-")
@shared.results
@click.option("--explain", is_flag=True, help="Add the words that decided each label.")
@shared.plot("why the first text got its label")
@shared.reading
@shared.jobs
@shared.scheduler
def predict(model: str, data: str, **options: Any) -> None:
    """Label texts with a trained model: a row out for each row in."""
    from ..estimators.base import load
    from ..estimators.svm import SemanticSVC

    hold_results([model, data], options)
    if not isinstance(loaded := load(model), SemanticSVC):
        raise ValueError(
            f"{model} holds a {type(loaded).__name__}, not a classifier from `semkern train`"
        )
    documents = iter(Inputs((data,), options))
    first = list(islice(documents, 1 if options["plot"] else 0))
    rows_for = partial(predictions, loaded, options["explain"])
    show(
        stream(rows_for, chain(first, documents), data == "-", options),
        (),
        options,
    )
    for text in texts_of(first):
        from .. import plots

        plots.save(plots.plot_explanation(loaded.explain(text)), options["plot"])


@click.command()
@click.argument("data", type=SOURCE)
@click.option(
    "--test", type=SOURCE, help="Held-out labelled texts. Without them: cross-validation."
)
@click.option("--folds", type=click.IntRange(2), default=5, show_default=True)
@shared.results
@shared.plot("semkern's confusion matrix")
@training
def evaluate(data: str, test: str | None, folds: int, **options: Any) -> None:
    """Measure semkern on your texts, beside plain tf-idf."""
    from ..estimators.evaluation import compare, cross_validation, held_out

    hold_results([data, test, options["unlabeled"]], options)
    files = read_whole(
        *(documents_in(path, options, labelled=True) for path in (data, test) if path)
    )
    rows = files[0]
    documents = [document for document in rows if document.is_labelled]
    tested = [document for document in files[-1] if document.is_labelled] if test else []
    y, names = targets_of(documents + tested)
    if options["plot"] and names is not None:
        raise ValueError(
            "a confusion matrix needs one label a text, and some of these have several or none"
        )
    splits = held_out(len(documents), len(tested)) if test else cross_validation(y, folds)
    results = compare(
        classifier(options), texts_of(documents + tested), y, splits, unlabeled_texts(rows, options)
    )
    show(
        ({"model": name, **result.scores()} for name, result in results.items()),
        (),
        options,
    )
    if options["plot"]:
        from .. import plots

        plots.save(plots.plot_confusion(*results["semkern"]), options["plot"])
