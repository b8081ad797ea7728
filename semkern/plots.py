"""Pictures. Each function returns a matplotlib Figure, which needs no display."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .core.checks import as_strings, check_count
from .estimators.pair import TextPair
from .estimators.report import accuracy_curve, reliability
from .io.outputs import FileKind, FilePath, begins_with, writing
from .io.wording import counted
from .l2.distance import neighbour_distances
from .l2.term_order import TermOrder

try:
    from matplotlib.backend_bases import FigureCanvasBase
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter
except ImportError as error:
    raise ImportError("plots need matplotlib: pip install 'semkern[plot]'") from error

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .classifier.explanation import Explanation

BLUE, ORANGE, GREY, LIGHT_GREY = "#2a6fbb", "#d9730d", "#444444", "#bbbbbb"

# Matplotlib signs these formats, and an editor that saves one puts its own name there.
SIGNED_FORMATS = ("png", "pdf", "ps", "eps")
# How SVG, gzipped SVG, JPEG, TIFF, WebP, GIF, AVIF and PGF begin.
OTHER_PICTURES = rb"<\?xml|\x1f\x8b|\xff\xd8|II\*|RIFF|GIF8|....ftyp|%% Creator"


def plot_file(path: FilePath) -> FileKind:
    """The kind of file that a plot makes under this name, or an error if it can make none."""
    suffix = Path(path).suffix[1:].lower()
    if suffix not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(f"cannot draw into {path}: name it *.png, *.svg or *.pdf")
    if suffix in SIGNED_FORMATS:
        return FileKind("a plot", lambda file: b"matplotlib.org" in file.read_bytes())
    return FileKind("a plot", begins_with(OTHER_PICTURES), editable=True)


def save(figure: Figure, path: FilePath) -> None:
    """Write a figure, whole or not at all. An existing file is replaced only if it is a plot.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        What one of the `plot_` functions gave.
    path : str or path-like
        Its suffix gives the format, such as .png, .svg or .pdf.
    """
    with writing(path, plot_file(path)) as part:
        figure.savefig(part, dpi=130)


def new_axes(width: float, height: float) -> tuple[Figure, Any]:
    figure = Figure((width, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def plain(label: object) -> str:
    """Users' words as short, plain text: between dollar signs, matplotlib would read a formula."""
    text = " ".join(str(label).split())
    return (text if len(text) <= 40 else text[:39] + "…").replace("$", r"\$")


def plot_documents(
    first: str,
    second: str,
    *,
    others: Iterable[str] = (),
    order: TermOrder | None = None,
    spacing: str = "similarity",
    width: float = 4,
    decay: float | None = None,
    terms: int = 24,
) -> Figure:
    """Draw two texts as functions over the terms, and their product (the paper's Figures 1, 2).

    The title has the kernel that `SemanticKernel("l2")` gives for them, when it is fitted to these
    two and `others`. That is the area under the product, if all their terms are shown.

    Parameters
    ----------
    first, second : str
        The texts.
    others : iterable of str, default=()
        More training texts, which change the terms' order and weights.
    order : TermOrder, optional
        Your own order, in place of a fitted one. The terms are then weighted by their counts.
    spacing : {"similarity", "even"}, default="similarity"
        As in `SemanticKernel`. Evenly spaced terms are the paper's overlapping bumps. Spaced by
        similarity, they are drawn apart, and each lends some of its weight to those like it.
    width : float, default=4
        As in `SemanticKernel`.
    decay : float, optional
        As in `SemanticKernel`.
    terms : int, default=24
        With more terms than this, those that add most to the kernel are shown.

    Returns
    -------
    matplotlib.figure.Figure
        The two functions, and their product shaded.
    """
    check_count("terms", terms)
    texts = as_strings([first, second], "first and second")
    if order is None:
        training = [*texts, *as_strings(others, "others")]
        pair = TextPair.fitted(training, spacing, width, decay)
    else:
        pair = TextPair.counted(texts, order, width, decay)
    shown = pair.main_columns(terms)
    ticks, x, (f, g) = pair.functions(shown)

    figure, axes = new_axes(max(7, 2 + 0.36 * len(shown)), 3.8)
    axes.plot(x, f, ":", color=BLUE, linewidth=2, label="first text")
    axes.plot(x, g, "--", color=ORANGE, label="second text")
    axes.fill_between(x, f * g, facecolor=LIGHT_GREY, edgecolor=GREY, label="product")
    axes.set_xticks(ticks, [plain(pair.names[i]) for i in shown], rotation=45, ha="right")
    axes.set(ylabel="weight", title=f"Two texts as functions: L2 kernel = {pair.kernel():.3f}")
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def plot_neighbour_distances(
    order: TermOrder, *, measure: str = "jcn", ic: Mapping[str, Any] | None = None
) -> Figure:
    """Draw distances between neighbours, alphabetically and in `order` (the paper's Figures 3, 4).

    Parameters
    ----------
    order : TermOrder
        From `order_terms`.
    measure : str, default="jcn"
        The distance, as in `order_terms`.
    ic : mapping, optional
        The information content, as in `order_terms`.

    Returns
    -------
    matplotlib.figure.Figure
        Two histograms.
    """
    figure, axes = new_axes(7, 3.8)
    for name, terms, colour in (
        ("alphabetical", sorted(order.terms), ORANGE),
        ("semantic", order.terms, BLUE),
    ):
        gaps = neighbour_distances(terms, measure=measure, ic=ic)
        if not len(gaps):
            raise ValueError("the plot needs two terms that WordNet has")
        axes.hist(
            gaps,
            np.linspace(0, 2, 41),
            color=colour,
            alpha=0.65,
            label=f"{name} order: mean {gaps.mean():.2f}",
        )
    axes.set(xlabel=f"{measure} distance to the next term (2 is unrelated)", ylabel="terms")
    axes.set_title("Neighbours before and after ordering")
    axes.legend(frameon=False)
    return figure


def bars(names: Sequence[object], values: Sequence[float], colours: Any, title: str) -> Figure:
    figure, axes = new_axes(7, 1.3 + 0.3 * max(len(names), 2))
    drawn = axes.barh(range(len(names)), values, color=colours)
    axes.bar_label(drawn, fmt="%.3f", padding=3, color=GREY)
    axes.set_yticks(range(len(names)), [plain(name) for name in names])
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.use_sticky_edges = min(values, default=0) >= 0  # or a label left of 0 has no room
    axes.margins(x=0.15)
    axes.invert_yaxis()
    axes.set_title(title)
    return figure


def plot_domains(ranking: Sequence[tuple[Any, float]], top: int = 12) -> Figure:
    """Draw a text's domain weights.

    Parameters
    ----------
    ranking : sequence of (label, float)
        From `DomainCategorizer.categorize`.
    top : int, default=12
        The most bars to draw.

    Returns
    -------
    matplotlib.figure.Figure
        A bar for each label whose weight is above 0.
    """
    shown = {label: weight for label, weight in ranking[:top] if weight > 0}
    title = "Domains" if shown else "No evidence for any domain"
    figure = bars(list(shown), list(shown.values()), BLUE, title)
    figure.axes[0].set(xlabel="weight", xlim=(0, None))
    return figure


def plot_explanation(explanation: Explanation, top: int = 12) -> Figure:
    """Draw the words that moved a score most. With the grey bars, they add up to the score.

    Parameters
    ----------
    explanation : Explanation
        From `SemanticSVC.explain`.
    top : int, default=12
        The most words that get a bar of their own.

    Returns
    -------
    matplotlib.figure.Figure
        A bar for each of those words, one for all the others, and one for the baseline.
    """
    names, weights = map(list, zip(*explanation.lines(top), strict=True))
    colours = [BLUE if word.weight > 0 else ORANGE for word in explanation.by_term()[:top]]
    colours += [LIGHT_GREY] * (len(names) - len(colours))
    title = f"Why {plain(explanation.label)}: score {explanation.score:+.3f}"
    figure = bars(names, weights, colours, title)
    figure.axes[0].set_xlabel("against  ←  contribution  →  for")
    return figure


def plot_reliability(confidence: ArrayLike, is_right: ArrayLike) -> Figure:
    """Draw how far a model's confidence can be trusted, on texts that it was not trained on.

    Parameters
    ----------
    confidence : array-like of shape (n_texts,)
        From `SemanticSVC.confidence`, each from 0 to 1.
    is_right : array-like of bool, of shape (n_texts,)
        Whether each text's predicted label is its true one.

    Returns
    -------
    matplotlib.figure.Figure
        Accuracy against confidence in ten bins, and against the share of texts answered.
    """
    sure, right = np.asarray(confidence, float), np.asarray(is_right)
    if sure.ndim != 1 or sure.shape != right.shape or not len(sure):
        raise ValueError("confidence and is_right need one value for each text, and some texts")
    if not ((sure >= 0) & (sure <= 1)).all() or not np.isin(right, (0, 1)).all():
        raise ValueError("confidence must be from 0 to 1, and is_right True or False")
    right = right.astype(bool)
    figure = Figure((9, 4.2), layout="constrained")
    calibration, answering = figure.subplots(1, 2)

    bins = reliability(sure, right)
    calibration.plot([0, 1], [0, 1], "--", color=LIGHT_GREY, label="as right as it is sure")
    calibration.plot(bins.confidence, bins.accuracy, "o-", color=BLUE, label="model (texts in bin)")
    for count, *point in zip(*bins, strict=True):
        calibration.annotate(
            f"{count:,}", point, (0, 7), textcoords="offset points", ha="center", size=8, color=GREY
        )
    calibration.set(xlabel="confidence", title=f"Calibration error {100 * bins.error:.1f} points")
    calibration.legend(loc="lower right", frameon=False)

    _, accuracy = accuracy_curve(sure, right)
    answering.plot(np.arange(1, len(sure) + 1) / len(sure), accuracy, color=BLUE)
    answering.set(
        xlabel="share of texts answered, the surest first",
        title=f"Accuracy {accuracy[-1]:.1%} on all {counted(len(sure), 'text')}",
    )
    for axes in calibration, answering:
        axes.set(ylabel="accuracy", xlim=(-0.03, 1.03), ylim=(-0.03, 1.08))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#eeeeee")
    return figure


def plot_confusion(truth: Collection[Any], guesses: Collection[Any], top: int = 30) -> Figure:
    """Draw true against predicted labels.

    Parameters
    ----------
    truth, guesses : collection of labels
        Each text's true label, and its predicted one.
    top : int, default=30
        With more classes than this, the most confused ones are drawn.

    Returns
    -------
    matplotlib.figure.Figure
        The confusion matrix, shaded by each true class's shares.
    """
    if len(truth) != len(guesses) or not len(truth):
        raise ValueError("truth and guesses need one label for each text, and some texts")
    names, codes = np.unique([*map(str, truth), *map(str, guesses)], return_inverse=True)
    counts = np.zeros((len(names), len(names)), int)
    np.add.at(counts, (codes[: len(truth)], codes[len(truth) :]), 1)
    errors = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    shown = np.sort(np.argsort(-errors, kind="stable")[:top])
    shares = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))[np.ix_(shown, shown)]
    figure, axes = new_axes(4 + 0.33 * len(shown), 3.2 + 0.33 * len(shown))
    figure.colorbar(
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1),
        label="share of the true class",
        shrink=0.7,
    )
    for i, j in np.argwhere(shares):
        colour = "white" if shares[i, j] > 0.55 else "black"
        axes.text(j, i, counts[shown[i], shown[j]], ha="center", va="center", color=colour, size=8)
    labels = [plain(name) for name in names[shown]]
    axes.set_xticks(range(len(shown)), labels, rotation=45, ha="right")
    axes.set_yticks(range(len(shown)), labels)
    part = f", the {top} most confused of {len(names)} classes" if len(names) > top else ""
    axes.set(
        xlabel="predicted",
        ylabel="true",
        title=f"Accuracy {counts.trace() / counts.sum():.1%}{part}",
    )
    return figure
