import os
import signal
from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

from semkern import SemanticKernel, SemanticSVC, build_collection, cluster, l2_kernel
from semkern.text import counts as text

from .cli.test_cli import run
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

    monkeypatch.setattr(cluster, "BLOCK_BYTES", 1)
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
    ):
        local = run(command, tmp_path).stdout, contents(tmp_path)
        assert (
            run(f"{command} --scheduler {client.scheduler.address}", tmp_path).stdout,
            contents(tmp_path),
        ) == local
