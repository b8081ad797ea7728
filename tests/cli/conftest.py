import shutil

import pytest

from ..conftest import ROOT
from .running import semkern


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    for name in "tickets.csv", "new.csv", "pages.xml":
        shutil.copy(ROOT / "tests/data" / name, folder)
    assert semkern("train tickets.csv -o model", folder).rows
    return folder


@pytest.fixture
def folder(samples, tmp_path):
    """The sample files, and a classifier that was trained on tickets.csv, called "model"."""
    return shutil.copytree(samples, tmp_path / "folder")
