import os
import signal
from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

from semkern import SemanticKernel, SemanticSVC, build_collection, cluster, l2_kernel
from semkern.io import matrices
from semkern.text import counts as text

from .cli.running import semkern
from .collection.test_collection import CLASSES, contents, dump_text

MEMORY_LIMIT = 700_000_000


@pytest.fixture(scope="module")
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, memory_limit=MEMORY_LIMIT, **options
        ) as local,
        Client(local) as client,
    ):
        yield client


def test_a_gram_matrix_larger_than_any_workers_memory(client, tmp_path):
    X = sp.random_array(
        (10_000, 2000), density=0.003, random_state=np.random.default_rng(0), format="csr"
    )
    K = cluster.gram(client, partial(l2_kernel, Y=X), X, tmp_path / "gram.npy")
    assert K.nbytes > MEMORY_LIMIT
    assert_allclose(K[::97], l2_kernel(X[::97], X), atol=1e-12)
    (tmp_path / "gram.npy").unlink()


def test_a_worker_killed_midway_changes_nothing(client, tickets, tmp_path, monkeypatch):
    kernel, texts, calls = SemanticKernel("l2").fit(tickets[0]), tickets[0] * 6, tmp_path / "calls"
    calls.mkdir()

    def rows(block):
        for n in range(1000):  # the fourth call, and only that one, kills its worker
            try:
                (calls / str(n)).touch(exist_ok=False)
            except FileExistsError:
                continue
            if n == 3:
                os.kill(os.getpid(), signal.SIGKILL)
            return kernel.transform(block)

    monkeypatch.setattr(matrices, "BLOCK_BYTES", 1)
    assert_allclose(
        cluster.gram(client, rows, texts, tmp_path / "gram.npy"),
        kernel.transform(texts),
        atol=1e-12,
    )
    assert len(list(calls.iterdir())) > 1 + 9  # the shape's probe, nine blocks, and one done twice


def test_predictions_are_the_local_ones(client, tickets, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_TEXTS", 10)
    model = SemanticSVC().fit(*tickets)
    assert_array_equal(cluster.predict(client, model, tickets[0]), model.predict(tickets[0]))
    assert_allclose(
        cluster.predict(client, model, tickets[0], "decision_function"),
        model.decision_function(tickets[0]),
        atol=1e-12,
    )


def test_a_collection_from_many_dumps_is_the_local_one(client, tmp_path):
    dumps = [tmp_path / f"{pages}.xml" for pages in (5, 20, 11)]
    for dump in dumps:
        dump.write_text(dump_text(int(dump.stem)))
    for name, where in ("local", None), ("cluster", client):
        collection = build_collection(
            dumps, tmp_path / name, classes=CLASSES, max_per_class=10, client=where
        )
        assert collection.counts == {"food": 10, "health": 10}
    assert contents(tmp_path / "local") == contents(tmp_path / "cluster")


def test_commands_take_a_scheduler(client, tickets, tmp_path):
    SemanticSVC().fit(*tickets).save(tmp_path / "model")
    (tmp_path / "dump.xml").write_text(dump_text())
    (tmp_path / "data.csv").write_text("text,label\na car,x\na pear,y\n")
    for command in (
        "predict model data.csv",
        "categorize data.csv",
        "collect dump.xml -o out.jsonl",
        "gram data.csv -o gram",
        "gram data.csv -o gram.npy --kernel linear",
    ):
        local = semkern(command, tmp_path).rows, contents(tmp_path)
        on_cluster = semkern(f"{command} --scheduler {client.scheduler.address}", tmp_path)
        assert (on_cluster.rows, contents(tmp_path)) == local


@pytest.mark.parametrize(("rows", "columns"), [(100, 3), (70, 1001), (65, 2048), (0, 5)])
def test_a_page_has_one_writer(rows, columns, tmp_path, monkeypatch):
    expected = np.random.default_rng(0).random((rows, columns), np.float32)
    write_at, writers, writer = cluster.write_at, {}, ["caller"]

    def recorded(path, offset, data):
        for page in {byte // 4096 for byte in range(offset, offset + len(data), 4)}:
            assert writers.setdefault(page, writer[0]) == writer[0]
        write_at(path, offset, data)

    def on_separate_machines(client, function, tasks, progress):
        for machine, task in enumerate(tasks):
            writer[0] = machine
            result = function(task)
            writer[0] = "caller"
            yield result

    monkeypatch.setattr(matrices, "BLOCK_BYTES", 1)
    monkeypatch.setattr(cluster, "write_at", recorded)
    monkeypatch.setattr(cluster, "run_tasks", on_separate_machines)
    K = cluster.gram(None, np.asfortranarray, expected, tmp_path / "gram.npy")
    assert_array_equal(K, expected, strict=True)


def test_gram_keeps_its_input_and_other_files(tmp_path):
    (tmp_path / "notes.npy").write_text("my notes")
    np.save(tmp_path / "X.npy", np.eye(3))
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    with pytest.raises(FileExistsError, match="not a Gram matrix"):
        cluster.gram(None, partial(l2_kernel, Y=X), X, tmp_path / "notes.npy")
    with pytest.raises(ValueError, match="input"):
        cluster.gram(None, partial(l2_kernel, Y=X), X, tmp_path / "X.npy")


def test_a_matrix_too_large_for_the_disk_is_refused_before_any_row(tmp_path):
    def kernel(block):
        assert not len(block)
        return np.empty((0, 10**9))

    with pytest.raises(OSError, match=r"gram\.npy: a 1,000,000 x 1,000,000,000 matrix needs"):
        cluster.gram(None, kernel, np.empty((10**6, 0)), tmp_path / "gram.npy")
    assert not list(tmp_path.iterdir())
