"""Accuracy with no labels or few, beside peers that get the same names and unlabelled texts."""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from semkern import SemanticSVC
from semkern.kernels import BLEND

from .corpora import print_table
from .peers import HAS_NEURAL, PEERS
from .protocol import CORPORA, task


class Setting(NamedTuple):
    size: int | None  # labels a class; None is all of them
    is_named: bool = True
    has_pool: bool = False  # the other training texts, unlabelled

    def __str__(self) -> str:
        size = "All" if self.size is None else self.size
        names = "named" if self.is_named else "numbered"
        return f"{size} labels a class, {names}" + ", with unlabelled texts" * self.has_pool


SETTINGS = [
    Setting(0),
    Setting(0, has_pool=True),
    Setting(2),
    Setting(10, is_named=False),
    Setting(10),
    Setting(10, has_pool=True),
]
CURVE_SIZES = [0, 1, 2, 5, 10, 50]


@dataclass
class Semkern:
    """`SemanticSVC`, called as the peers are."""

    parameters: dict[str, Any] = field(default_factory=dict)

    def fit(self, texts: Any, labels: Any, classes: Any, unlabeled: Any = ()) -> SemanticSVC:
        names = {label: label for label in classes.tolist() if isinstance(label, str)}
        model = SemanticSVC(descriptions=names or None, **self.parameters)
        return model.fit(texts, labels, unlabeled=unlabeled)


def plain_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


MODELS: dict[str, Callable[[], Any]] = {
    **PEERS,
    # No lemmas, multiword terms or `graph`. The distilled table did learn from WordNet's glosses.
    "semkern, no WordNet": partial(
        Semkern, {"weights": BLEND | {"graph": 0}, "analyzer": plain_words}
    ),
    "semkern": Semkern,
}
USUAL = [name for name in MODELS if name != "SetFit" and (HAS_NEURAL or name != "MiniLM")]


def accuracy(
    make: Callable[[], Any], corpus: str, setting: Setting, draws: int, tuning: bool
) -> float:
    rows = task(corpus, tuning) if setting.is_named else task(corpus, tuning).numbered()
    scores = []
    for seed in range(draws if setting.size else 1):
        drawn = rows.draw(setting.size, seed)
        unlabeled = np.delete(rows.texts, drawn) if setting.has_pool else ()
        model = make().fit(rows.texts[drawn], rows.labels[drawn], np.unique(rows.labels), unlabeled)
        scores.append(np.mean(model.predict(rows.test_texts) == rows.test_labels))
    return 100 * float(np.mean(scores))


def measure(models: dict[str, Any], setting: Setting, options: Any) -> dict[str, list[float]]:
    results = {
        name: [accuracy(make, c, setting, options.draws, options.tuning) for c in options.corpora]
        for name, make in models.items()
        if not (name == "fastText" and setting.has_pool)
    }
    rows = [[name, *scores, float(np.mean(scores))] for name, scores in results.items()]
    print_table(str(setting), ["", *options.corpora, "mean"], rows, 1)
    return results


def draw_curves(models: dict[str, Any], options: Any) -> None:
    from matplotlib.figure import Figure

    results = [measure(models, Setting(size), options) for size in CURVE_SIZES]
    figure = Figure((10, 5.6), layout="constrained")
    for i, axes in enumerate(figure.subplots(2, len(options.corpora) // 2).flat):
        for name in models:
            style = {"color": "#123560", "linewidth": 2.2} if name == "semkern" else {"ls": "--"}
            axes.plot([r[name][i] for r in results], marker="o", markersize=3, label=name, **style)
        axes.set_xticks(range(len(CURVE_SIZES)), CURVE_SIZES)
        axes.set_title(options.corpora[i])
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("labelled texts a class, beside the class names")
    figure.supylabel("accuracy, %")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False
    )
    figure.savefig(options.curves, dpi=100)


def ablations() -> dict[str, Any]:
    blends = {
        "The default": BLEND,
        **{f"Without `{name}`": BLEND | {name: 0} for name in BLEND},
        **{f"`{name}` alone": {name: 1} for name in ("linear", "distilled")},
        "`l2` in place of `linear`": BLEND | {"linear": 0, "l2": BLEND["linear"]},
        **{f"With `{name}` at 0.05": BLEND | {name: 0.05} for name in ("domains", "hypernym")},
    }
    return {name: partial(Semkern, {"weights": weights}) for name, weights in blends.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=USUAL)
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    parser.add_argument("--settings", nargs="+", type=int, help="which of the six tables, from 1")
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--tuning", action="store_true", help="test on training rows")
    parser.add_argument("--curves", metavar="FILE", help="draw the learning curves")
    parser.add_argument("--ablate", action="store_true", help="the blend's parts")
    options = parser.parse_args()
    chosen = {name: MODELS[name] for name in options.models}
    if options.ablate:
        measure(ablations(), Setting(10, is_named=False), options)
    elif options.curves:
        draw_curves(chosen, options)
    else:
        for number in options.settings or range(1, len(SETTINGS) + 1):
            measure(chosen, SETTINGS[number - 1], options)
