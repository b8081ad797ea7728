"""The layout that docs/architecture.md describes."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

from semkern.kernels import KERNELS

PACKAGE = Path(__file__).parents[1] / "semkern"
SOURCES = sorted(path for end in ("py", "pyx", "pxd") for path in PACKAGE.rglob(f"*.{end}"))

# From the bottom. Names in one layer do not import each other.
LAYERS = [
    "core",
    "text",
    "lexicon io",
    "l2",
    "kernels",
    "learning",
    "classifier",
    "domains",
    "storage",
    "estimators",
    "plots cluster",
    "collection",
    "cli",
    "__main__ __init__",
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer.split()}
FROM_IMPORT = re.compile(
    r"^\s*from (\.[\w.]*|semkern[\w.]*) c?import \(?\s*([\w, ]+)", re.MULTILINE
)


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].partition(".")[0].replace("_l2kernel", "l2")


def imported_layers(source, package):
    """Also those imported inside functions, or only for type annotations."""
    for module, names in FROM_IMPORT.findall(source):
        parts = resolve_name(module, package).replace("_l2kernel", "l2").split(".")
        yield from parts[1:2] or (name for name in re.findall(r"\w+", names) if name in HEIGHT)


def test_imports_are_found_however_they_are_spelled():
    source = (
        "from .. import plots, __version__\ndef f():\n    from ..io.a cimport b\nfrom . import c"
    )
    assert list(imported_layers(source, "semkern.core")) == ["plots", "io", "core"]


def test_imports_point_downward():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {other}"
        for path in SOURCES
        for other in imported_layers(
            path.read_text(encoding="utf-8"), ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
        )
        if other != layer_of(path) and HEIGHT[other] >= HEIGHT[layer_of(path)]
    ]
    assert upward == []


def syntax_trees(wanted):
    for path in SOURCES:
        if path.suffix == ".py" and wanted(path):
            yield path.relative_to(PACKAGE), ast.parse(path.read_bytes())


def test_nothing_below_the_estimators_imports_scikit_learn_when_it_is_imported():
    eager = [
        path
        for path, tree in syntax_trees(lambda path: HEIGHT[layer_of(path)] < HEIGHT["estimators"])
        for node in tree.body
        if isinstance(node, ast.Import | ast.ImportFrom) and "sklearn" in ast.unparse(node)
    ]
    assert eager == []


@pytest.mark.parametrize("layer", ["kernels", "learning", "classifier", "estimators", "cli"])
def test_no_code_but_the_table_asks_for_a_kernel_by_name(layer):
    spelled = [
        f"{path}: {ast.unparse(node)}"
        for path, tree in syntax_trees(lambda path: layer_of(path) == layer)
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare)
        and {leaf.value for leaf in ast.walk(node) if isinstance(leaf, ast.Constant)} & set(KERNELS)
    ]
    assert spelled == []
