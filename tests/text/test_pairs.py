import numpy as np
import pytest

from semkern.core._strings import Strings
from semkern.text._names import halves_of


def test_a_pair_leads_back_to_the_terms_that_are_present():
    names = Strings()
    names.add(["café", "brand name", "^ + café", "café + brand name", "café + gone", "c++", ""])
    first, second = halves_of(names, np.arange(2, 7))
    assert first.tolist() == [-1, 0, 0, -1, -1]
    assert second.tolist() == [0, 1, -1, -1, -1]
    with pytest.raises(IndexError):
        halves_of(names, np.array([7]))
