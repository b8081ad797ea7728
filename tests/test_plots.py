import numpy as np
import pytest
from scipy.integrate import trapezoid

from semkern import SemanticSVC, TermOrder, l2_kernel, order_terms, plots


def labels(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def test_the_area_under_the_product_is_the_kernel():
    order = TermOrder(["brand", "brand name", "trade name"])
    axes = plots.plot_documents("a brand", "a trade name", order=order, decay=1).axes[0]
    (x, f), (_, g) = (line.get_data() for line in axes.lines)
    kernel = l2_kernel([1, 0, 0], [0, 0, 1], decay=1)
    assert trapezoid(f * g, x) / trapezoid(f * f, x) == pytest.approx(kernel, rel=0.02)
    assert f"{kernel:.3g}" in axes.get_title()


def test_neighbours_are_nearer_after_ordering(lexicon_terms):
    legend = plots.plot_neighbour_distances(order_terms(lexicon_terms[::20])).axes[0].get_legend()
    before, after = (float(entry.get_text().split()[-1]) for entry in legend.get_texts())
    assert after < 0.7 * before


def test_an_explanation_has_a_bar_for_each_word(tickets):
    explanation = SemanticSVC().fit(*tickets).explain("automobile")
    axes = plots.plot_explanation(explanation).axes[0]
    assert labels(axes) == ["automobile (through car)"]
    assert axes.patches[0].get_width() == explanation.by_term()[0].weight


def test_a_confusion_matrix_keeps_the_most_confused_classes():
    axes = plots.plot_confusion(list("aabbc"), list("abbbc"), top=2).axes[0]
    assert labels(axes) == ["a", "b"]
    assert np.asarray(axes.images[0].get_array()).tolist() == [[0.5, 0.5], [0, 1]]


@pytest.mark.parametrize("ranking", [[], [(r"$\broken{$ <b>", 0.5)]])
def test_labels_stay_text(ranking, tmp_path):
    plots.save(plots.plot_domains(ranking), tmp_path / "plot.svg")
    assert "<b>" not in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf", "jpg", "eps"])
def test_a_plot_replaces_a_plot_but_not_another_picture(suffix, tmp_path):
    path, figure = tmp_path / f"plot.{suffix}", plots.plot_domains([])
    plots.save(figure, path)
    plots.save(figure, path)
    path.write_bytes(edited := path.read_bytes().replace(b"matplotlib.org", b"an-editor.test"))
    with pytest.raises(FileExistsError):
        plots.save(figure, path)
    assert path.read_bytes() == edited
