import re

import pytest

from semkern import DomainCategorizer, SemanticKernel, SemanticSVC
from semkern.core.state import flatten
from semkern.kernels import KERNELS

from ..conftest import ROOT


@pytest.mark.parametrize(
    "model",
    [
        SemanticSVC(weights=dict.fromkeys(KERNELS, 1), vectors={"car": [1, 0]}),
        SemanticKernel(weights={"l2": 1, "graph": 1, "distilled": 1}),
        DomainCategorizer(["billing", "food", "health", "motoring"]),
    ],
    ids=lambda model: type(model).__name__,
)
def test_the_manual_describes_every_entry(model, tickets):
    page = (ROOT / "docs/model-format.md").read_text(encoding="utf-8")
    described = {word for name in re.findall(r"`([\w/]+)`", page) for word in name.split("/")}
    entries = flatten(model.fit(*tickets).model_.state())
    assert {word for name in entries for word in name.split("/")} - described == set()
