from dataclasses import dataclass

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal

from semkern.core._strings import Strings
from semkern.core.ragged import Ragged
from semkern.core.state import State, fields_of, flatten


@dataclass
class Part:
    weights: np.ndarray
    width: float | None

    def state(self):
        return fields_of(self)


@pytest.fixture
def entries():
    names = Strings()
    names.add(["car", "pear"])
    return flatten(
        {
            "names": names,
            "rows": Ragged.from_sizes(np.array([2, 0]), np.array([5, 1], np.int32)),
            "matrix": sp.csr_array([[0, 2.0], [3, 0]]),
            "part": Part(np.ones((2, 3)), None),
        }
    )


def test_what_is_flattened_is_read_back(entries):
    state = State(entries)
    assert state.strings("names").take() == ["car", "pear"]
    assert state.ragged("rows")[0].tolist() == [5, 1]
    assert_array_equal(state.sparse("matrix").matrix().toarray(), [[0, 2], [3, 0]])
    assert state.part("part").array("weights", np.floating, (2, None)).sum() == 6
    assert ["part" in state, "par" in state, "width" in state.part("part")] == [True, False, False]


@pytest.mark.parametrize(
    ("change", "read", "message"),
    [
        ({}, lambda s: s.part("part").value("height"), "part/height is missing"),
        ({}, lambda s: s.part("part").value("width", float), "part/width has the wrong type"),
        ({}, lambda s: s.array("names", np.int32), "names has the wrong type, uint8"),
        ({}, lambda s: s.array("part/weights", shape=(3, None)), "wrong shape"),
        ({}, lambda s: s.ragged("rows", below=5), "rows/values holds an index"),
        ({"rows/values": np.array([-9, 1])}, lambda s: s.ragged("rows"), "out of range"),
        (
            {"names": np.array([2**24], np.uint32).view("U1")},
            lambda s: s.array("names"),
            "not text",
        ),
        ({"matrix/columns": 1}, lambda s: s.sparse("matrix"), "out of range"),
        ({"matrix/data": np.array([1, np.nan])}, lambda s: s.sparse("matrix"), "NaN"),
    ],
)
def test_an_entry_that_does_not_fit_is_named(entries, change, read, message):
    with pytest.raises(ValueError, match=message):
        read(State(entries | change))
