import runpy
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "benchmarks"
PROGRAMS = sorted(path.stem for path in FOLDER.glob("*.py") if b"__main__" in path.read_bytes())


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")  # one benchmark may import another
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_benchmark_answers_help_without_starting(name, monkeypatch, capsys):
    monkeypatch.syspath_prepend(FOLDER.parent)
    monkeypatch.setattr(sys, "argv", [name, "--help"])
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_module(f"benchmarks.{name}", run_name="__main__")
    assert capsys.readouterr().out.startswith("usage:")
