import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from semkern import SemanticKernel, order_terms
from semkern.kernels import KERNELS

from ..conftest import need
from .running import files_in, semkern


@pytest.mark.parametrize("memory_share", [0.25, 0], ids=["whole", "in blocks"])
def test_npy_files_hold_the_librarys_matrices(
    memory_share, folder, tickets, new_tickets, monkeypatch
):
    monkeypatch.setattr(sys.modules["semkern.cli.gram"], "MEMORY_SHARE", memory_share)
    options = "--test new.csv --test-output b.npy --kernel l2 --spacing even --decay 0.5 --degree 2"
    for _ in "first", "again":
        assert semkern(f"gram tickets.csv -o a.npy {options}", folder).status == 0
    kernel = SemanticKernel("l2", spacing="even", decay=0.5, degree=2)
    assert_allclose(np.load(folder / "a.npy"), kernel.fit_transform(tickets[0]), atol=1e-12)
    assert_allclose(np.load(folder / "b.npy"), kernel.transform(new_tickets[0]), atol=1e-12)


def test_libsvm_trains_and_predicts_on_what_gram_writes(folder, tickets, new_tickets):
    need(shutil.which("svm-train"), "LIBSVM's svm-train")
    for _ in "first", "again":
        done = semkern(
            "gram tickets.csv -o train.svm --test new.csv --test-output test.svm", folder
        )
        names = {row["number"]: row["label"] for row in done.rows}
    for command in "svm-train -q -t 4 train.svm svm", "svm-predict -q test.svm svm guesses":
        subprocess.run(command.split(), cwd=folder, check=True)
    kernel = SemanticKernel()
    svm = SVC(kernel="precomputed").fit(kernel.fit_transform(tickets[0]), tickets[1])
    guesses = [names[int(n)] for n in (folder / "guesses").read_text().split()]
    assert guesses == svm.predict(kernel.transform(new_tickets[0])).tolist() == new_tickets[1]


@pytest.mark.parametrize("output", ["a.npy", "a.svm"])
def test_a_matrix_too_large_for_the_disk_is_refused_before_fitting(output, folder, monkeypatch):
    usage, before = shutil.disk_usage(folder), files_in(folder)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=10_000))
    monkeypatch.setattr(SemanticKernel, "__init__", None)
    assert f"{output}: a 48 x 48 matrix" in semkern(f"gram tickets.csv -o {output}", folder).error
    assert files_in(folder) == before


def test_far_too_many_texts_are_refused_before_all_are_read(folder, monkeypatch):
    usage = shutil.disk_usage(folder)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=400))
    (folder / "data.csv").write_text("text,label\n" + "car,a\n" * 99 + '"never closed,a\n')
    assert "over 10 texts" in semkern("gram data.csv -o a.npy", folder).error


@pytest.mark.parametrize("shape", [(48, 300), (5, 5), (48,), (2, 2, 2)])
def test_the_users_own_arrays_are_not_replaced(shape, folder):
    np.save(folder / "mine.npy", np.random.default_rng(0).random(shape))
    before = files_in(folder)
    assert "not a Gram matrix" in semkern("gram tickets.csv -o mine.npy", folder).error
    assert files_in(folder) == before


def test_a_gram_matrix_from_elsewhere_is_replaced(folder):
    np.save(folder / "a.npy", np.eye(3))
    assert semkern("gram tickets.csv -o a.npy --kernel linear", folder).status == 0
    assert np.load(folder / "a.npy").shape == (48, 48)


def test_libsvm_needs_one_label_for_each_training_text(folder):
    (folder / "data.csv").write_text("text,label\ncar,a\nsoup,\n")
    assert "row 2 has none" in semkern("gram data.csv -o a.svm", folder).error


def test_help_lists_the_kernels_that_need_no_option(folder):
    (listed,) = re.findall(r"--kernel \[(.*?)\]", semkern("gram --help", folder).stdout)
    assert set(listed.split("|")) == {"blend", *KERNELS} - {"vectors"}


def test_order(folder):
    done = semkern("order --terms --measure path", folder, "car\nzzq\n\nautomobile\ncar\n")
    assert done.rows == [
        {"term": "car", "gap": None},
        {"term": "automobile", "gap": 0},
        {"term": "zzq", "gap": None},
    ]
    assert "credit card" in [row["term"] for row in semkern("order tickets.csv", folder).rows]


def test_order_by_similarity(folder):
    terms = ["doctor", "banana", "physician", "pear"]
    rows = semkern("order --terms --spacing similarity", folder, "\n".join(terms)).rows
    assert [row["term"] for row in rows] == order_terms(terms, spacing="similarity").terms
