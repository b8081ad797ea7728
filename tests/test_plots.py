import numpy as np
import pytest
from scipy.integrate import trapezoid

from semkern import SemanticKernel, SemanticSVC, TermOrder, l2_kernel, order_terms, plots


def labels(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def area_under_product(axes):
    (x, f), (_, g) = (line.get_data() for line in axes.lines)
    return trapezoid(f * g, x)


def test_the_area_under_the_product_is_the_kernel_of_a_given_order():
    order = TermOrder(["brand", "brand name", "trade name"])
    axes = plots.plot_documents("a brand, a brand", "a trade name", order=order, decay=1).axes[0]
    kernel = l2_kernel([1, 0, 0], [0, 0, 1], decay=1)
    assert area_under_product(axes) == pytest.approx(kernel, abs=0.005)
    assert axes.get_title().endswith(f"{kernel:.3f}")


@pytest.mark.parametrize("spacing", ["similarity", "even"])
@pytest.mark.parametrize("decay", [None, 0.5, 0])
@pytest.mark.parametrize("others", [0, 48])
def test_two_texts_show_the_estimators_kernel(spacing, decay, others, tickets):
    texts = ["the doctor drove his car, a new car", "a physician, an automobile and a car"]
    settings, others = {"spacing": spacing, "decay": decay}, tickets[0][:others]
    kernel = SemanticKernel("l2", **settings).fit_transform([*texts, *others])[0, 1]
    axes = plots.plot_documents(*texts, others=others, **settings).axes[0]
    assert axes.get_title().endswith(f"{kernel:.3f}")
    assert area_under_product(axes) == pytest.approx(kernel, abs=0.02)


def test_long_texts_show_the_terms_that_add_most():
    axes = plots.plot_documents("soup, a car, Rome", "a cello and a car", terms=1).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["car"]


def test_neighbours_are_nearer_after_ordering(lexicon_terms):
    legend = plots.plot_neighbour_distances(order_terms(lexicon_terms[::20])).axes[0].get_legend()
    before, after = (float(entry.get_text().split()[-1]) for entry in legend.get_texts())
    assert after < 0.7 * before


def test_an_explanations_bars_add_up_to_its_score(tickets):
    explanation = SemanticSVC().fit(*tickets).explain("my automobile needs new tyres and brakes")
    axes = plots.plot_explanation(explanation, top=2).axes[0]
    words, widths = explanation.by_term(), [bar.get_width() for bar in axes.patches]
    assert labels(axes) == [*map(str, words[:2]), "(other words)", "(baseline for any text)"]
    assert widths[:2] == [word.weight for word in words[:2]]
    (intercept,) = (part for part in explanation.contributions if part.term == "(intercept)")
    assert widths[-1] == pytest.approx(intercept.weight, abs=1e-4)
    assert sum(widths) == pytest.approx(explanation.score)


def test_reliability_is_drawn_by_bin_and_by_share_answered():
    left, right = plots.plot_reliability([0.25, 0.95, 0.25, 0.95], [0, 1, 1, 1]).axes
    assert left.lines[1].get_xydata().tolist() == [[0.25, 0.5], [0.95, 1]]
    assert right.lines[0].get_ydata().tolist() == [1, 1, 2 / 3, 3 / 4]


@pytest.mark.parametrize("arguments", [([], []), ([0.5], [1, 0]), ([2], [1]), ([0.5], ["a"])])
def test_reliability_refuses_what_is_no_confidence(arguments):
    with pytest.raises(ValueError, match="confidence"):
        plots.plot_reliability(*arguments)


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
