"""Every public function, class and method has a docstring that numpydoc accepts."""

import inspect
import re
from importlib import import_module

import pytest

import semkern
from semkern import plots

from .conftest import need

OTHERS = [
    "semkern.classifier.contributions.Contribution",
    "semkern.classifier.contributions.Explanation",
]
OPTIONAL = {
    "GL01",  # a summary on the line after the quotes
    "ES01",  # an extended summary
    "SA01",  # See Also
    "EX01",  # Examples
}


def own_members(owner, home):
    for name, member in inspect.getmembers(owner):
        is_documentable = inspect.isfunction(member) or inspect.isclass(member)
        if is_documentable and not name.startswith("_") and member.__module__.startswith(home):
            yield name


def resolved(path):
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)


def public_names():
    for path in [*(f"semkern.{name}" for name in semkern.__all__), *OTHERS]:
        yield path
        if inspect.isclass(found := resolved(path)):
            yield from (f"{path}.{name}" for name in own_members(found, "semkern"))
    yield from (f"semkern.plots.{name}" for name in dir(plots) if re.match("plot_(?!file)", name))
    yield from ("semkern.cluster.predict", "semkern.cluster.gram")


@pytest.mark.parametrize("name", list(public_names()))
def test_docstring(name):
    try:
        from numpydoc.validate import validate
    except ImportError:
        need(False, "numpydoc")
    allowed = OPTIONAL | ({"PR01"} if name in OTHERS else set())  # results list Attributes instead
    assert [error for error in validate(name)["errors"] if error[0] not in allowed] == []
