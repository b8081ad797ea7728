"""The README's and the manual's examples run, in a folder that has only `examples`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from .conftest import ROOT, need

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    f"{page.stem}-{language}": (language, "\n".join(blocks))
    for page in PAGES
    for language in ("python", "sh")
    if (blocks := re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8")))
}


@pytest.mark.parametrize(("language", "code"), EXAMPLES.values(), ids=EXAMPLES)
def test_examples_run(language, code, tmp_path):
    need("svm-train" not in code or shutil.which("svm-train"), "LIBSVM's svm-train")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "example").write_text(code, encoding="utf-8")
    command = [sys.executable] if language == "python" else ["sh", "-e"]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        [*command, "example"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(
        r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            assert f"# {heading.replace('-', ' ')}\n" in target.read_text(encoding="utf-8").lower()


def test_a_checkout_that_is_not_built_says_how_to_build_it(tmp_path):
    (tmp_path / "semkern").mkdir()
    shutil.copy(ROOT / "semkern/__init__.py", tmp_path / "semkern")
    done = subprocess.run(
        [sys.executable, "-S", "-c", "import semkern"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "pip install -e ." in done.stderr
