import pytest

from semkern import SemanticVectorizer
from semkern.kernels import BLEND, BLEND_FOR_MUCH_TEXT, settings


def weights_for(texts, **parameters):
    return SemanticVectorizer(**parameters).fit(texts).model_.blend.weights


def test_much_text_moves_the_default_weights_and_no_others(tickets, monkeypatch):
    monkeypatch.setattr(settings, "MUCH_TEXT", (200, 3000))
    texts = tickets[0]
    assert weights_for(texts[:4]) == pytest.approx(BLEND)
    assert BLEND["linear"] < weights_for(texts)["linear"] < BLEND_FOR_MUCH_TEXT["linear"]
    assert weights_for(texts * 9) == pytest.approx(BLEND_FOR_MUCH_TEXT)
    assert weights_for(texts * 9, weights=BLEND) == pytest.approx(BLEND)
