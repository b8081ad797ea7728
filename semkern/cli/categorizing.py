"""What `categorize` and `collect` share: the options that make a categorizer."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from . import options as shared
from .answering import saved_model
from .options import FILE, Options

if TYPE_CHECKING:
    from ..domains.categorizer import Categorizer

SCORING_OPTIONS = ("method", "depth", "table", "parser")

categorizer_options = shared.group(
    click.option(
        "--class",
        "named",
        metavar="NAME[=WORDS,...]",
        multiple=True,
        help="A class, told by its name or by domains, words and phrases. Repeat it.",
    ),
    click.option("--classes", type=FILE, help='A JSON file such as {"money": ["economy"]}.'),
    click.option("--model", type=FILE, help="A categorizer that was saved."),
    click.option("--method", type=click.Choice(["evidence", "paper"]), help="[default: evidence]"),
    click.option("--depth", type=int, help="Roll the domains up to this level."),
    click.option("--table", type=FILE, help="Your own synset-to-domain table."),
    click.option(
        "--parser", type=click.Choice(["link-grammar"]), help="Parse each sentence: slow."
    ),
    click.option("--threshold", type=float, help="The least weight for a label."),
)


def named_files(options: Options) -> list[str]:
    """The files that these options name, which no output may replace."""
    return list(shared.pick(options, "classes", "model", "table").values())


def categorizer_for(options: Options) -> Categorizer:
    from ..domains.categorizer import Categorizer

    classes, settings = classes_in(options), shared.pick(options, *SCORING_OPTIONS)
    if options["model"] is None:
        categorizer = Categorizer.build(classes, **settings)
    elif classes or settings:
        raise click.UsageError("a saved --model has its own classes and method")
    else:
        categorizer = saved_model(options["model"], "categorizer")
    return categorizer.with_settings(**shared.pick(options, "threshold", "top_k", "n_jobs"))


def classes_in(options: Options) -> dict[str, list[str]] | None:
    if not (options["classes"] or options["named"]):
        return None
    classes = read_classes(options["classes"]) if options["classes"] else {}
    for name, descriptions in shared.parsed_classes(options["named"]).items():
        items = [item.strip() for text in descriptions or [name] for item in text.split(",")]
        classes.setdefault(name, []).extend(filter(None, items))
    return classes


def read_classes(path: str) -> dict[str, list[str]]:
    from ..domains.settings import freeze, thaw

    try:
        classes = json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from error
    if not isinstance(classes, dict):
        raise ValueError(f'{path} must hold an object such as {{"money": ["economy"]}}')
    return thaw(freeze(classes, path)) or {}
