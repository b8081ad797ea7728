"""What `train` and `evaluate` share: the options that make a classifier, and its examples."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..io.documents import Document
from . import options as shared
from .inputs import documents_in, read_whole
from .options import SOURCE, Options

if TYPE_CHECKING:
    from ..estimators.svm import SemanticSVC

training_options = shared.group(
    shared.class_choice,
    click.option("--unlabeled", type=SOURCE, help="More texts of the same kind, without labels."),
    shared.kernel_choice,
    click.option("-C", "C", type=float, help="The SVM's penalty for errors.  [default: 2]"),
    click.option(
        "--balanced", is_flag=True, help="Give rare classes as much weight as common ones."
    ),
    shared.reading,
    shared.jobs,
)


def estimator_for(documents: list[Document], options: Options) -> SemanticSVC:
    from ..estimators.svm import SemanticSVC

    described = shared.class_descriptions(options["classes"], [d.labels for d in documents])
    return SemanticSVC(
        **shared.kernel_settings(options),
        **shared.pick(options, "C"),
        class_weight="balanced" if options["balanced"] else None,
        descriptions=described if options["classes"] else "labels",
    )


def unlabeled_documents(options: Options) -> list[Document]:
    if (path := options["unlabeled"]) is None:
        return []
    if Path(path).suffix.lower() == ".txt":  # a list of texts, which the table's options do not fit
        options = {"input_format": None} | shared.pick(options, "encoding")
    return read_whole(documents_in(path, options, plain="lines", label_column=""))[0]


def has_several_labels(documents: list[Document]) -> bool:
    """Whether a text can have any number of labels, and not always one."""
    return any(document.is_labelled and len(document.labels) != 1 for document in documents)
