import numpy as np
import pytest

from semkern.core import arrays


@pytest.mark.parametrize("limits", [("4000", None), ("max", "4000\n"), (None, "4000")])
def test_a_containers_memory_limit_is_honoured_under_either_cgroup(limits, tmp_path, monkeypatch):
    paths = [tmp_path / "v2", tmp_path / "v1"]
    for path, limit in zip(paths, limits, strict=True):
        if limit:
            path.write_text(limit)
    monkeypatch.setattr(arrays, "CGROUP_LIMITS", paths)
    monkeypatch.setattr(arrays, "memory_size", arrays.memory_size.__wrapped__)
    assert arrays.empty_matrix((30, 30), "", np.float32).dtype == np.float32
    with pytest.raises(MemoryError, match="Ask for less"):
        arrays.empty_matrix((30, 30), "Ask for less.")
