import io
import json
import pickle
import subprocess
import sys
import zipfile
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from semkern import DomainCategorizer, SemanticKernel, SemanticSVC, SemanticVectorizer, load
from semkern.core.state import flatten
from semkern.storage import models, values

from ..estimators.test_transformers import SETTINGS

DATA = Path(__file__).parents[1] / "data"
FORMAT_1 = DATA / "format-1-classifier.semkern"


def results(model, texts):
    found = (getattr(model, "decision_function", None) or model.transform)(texts)
    return found.toarray() if hasattr(found, "toarray") else found


@pytest.fixture
def without_lexicon(monkeypatch):
    """Call it, and any look at the installed lexicon fails."""

    def hide():
        monkeypatch.setattr("semkern.lexicon.DATA", Path("nowhere"))
        for name, module in list(sys.modules.items()):
            for key, value in list(vars(module).items()) if name.startswith("semkern.") else ():
                if hasattr(value, "cache_clear") and hasattr(value, "__wrapped__"):
                    monkeypatch.setattr(module, key, value.__wrapped__)

    return hide


@pytest.mark.parametrize(
    "model",
    [
        *(SemanticSVC(**settings) for settings in SETTINGS[:1] + SETTINGS[-2:]),
        SemanticKernel(weights={"gvsm": 1, "lsi": 1}, degree=2, stop_words={"car"}),
        SemanticVectorizer("l2", ic={"car": 5}),
        DomainCategorizer({1: ["food"], 2: ["medicine", "nurse"]}, seeds={3: ["zzq", "car"]}),
        DomainCategorizer(method="paper", table={"car.n.01": ["motoring"]}),
    ],
    ids=str,
)
def test_a_saved_model_needs_nothing_of_the_installed_lexicon(
    model, tickets, new_tickets, tmp_path, without_lexicon, monkeypatch
):
    model, texts = clone(model).fit(tickets[0] * 3, tickets[1] * 3), [*new_tickets[0], "a car zzq"]
    model.save(tmp_path / "model")
    expected = results(model, texts)
    explanation = str(model.explain(texts[0])) if hasattr(model, "explain") else None
    without_lexicon()
    loaded = load(tmp_path / "model")
    assert type(loaded) is type(model)
    assert_array_equal(results(loaded, texts), expected)
    if hasattr(model, "explain"):
        assert str(loaded.explain(texts[0])) == explanation
    monkeypatch.undo()
    assert_allclose(results(clone(loaded).fit(tickets[0] * 3, tickets[1] * 3), texts), expected)


@pytest.fixture(scope="module")
def small_files(tmp_path_factory):
    """A classifier with every kernel of format 1 and a lexicon of a few words, in each format."""
    path = tmp_path_factory.mktemp("models") / "small.semkern"
    load(FORMAT_1).save(path)
    return {1: FORMAT_1, 2: path}


@pytest.fixture(params=[1, 2], ids="format {}".format)
def small_file(small_files, request):
    return small_files[request.param]


def rewritten(source, path, member, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return path


def edited(source, path, before, after):
    assert before in zipfile.ZipFile(source).read("model.json")
    return rewritten(source, path, "model.json", lambda data: data.replace(before, after))


def test_a_file_holds_the_notice_and_arrays_that_numpy_reads(small_files):
    with np.load(small_files[2]) as members:
        assert b"Princeton" in members["NOTICE"]
        document = json.loads(members["model.json"])
        assert (document["format"], document["kind"]) == (2, "classifier")
        assert members["classes"].tolist() == load(FORMAT_1).classes_.tolist()


def test_reading_and_predicting_import_neither_scikit_learn_nor_sparse_matrices(tickets, tmp_path):
    SemanticSVC().fit(*tickets).save(tmp_path / "model")
    code = (
        "import sys; from semkern.storage.models import read_model;"
        "print(*read_model(sys.argv[1]).model.predict(['an automobile']),"
        "*{'sklearn', 'scipy.sparse', 'scipy.linalg', 'joblib'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "model"], text=True)
    assert printed.split() == ["motoring"]


def test_a_newer_file_asks_for_an_upgrade(small_files, tmp_path):
    with pytest.raises(ValueError, match=r"format 3, .* upgrade semkern"):
        load(edited(small_files[2], tmp_path / "model", b'"format": 2', b'"format": 3'))


@pytest.mark.parametrize(
    ("version", "before", "after"),
    [
        (1, b'"linear"', b'"os.system"'),
        (1, b'"<f8"', b'"|O"'),
        (1, b'"<i4"', b'"<f4"'),
        (1, b'"SemanticSVC"', b'"Blend"'),
        (1, b'"weights_"', b'"other_"'),
        (1, b'"size": ', b'"size": -'),
        (1, b'"format": 1', b'"format": "1"'),
        (2, b'"format": 2', b'"format": 0'),
        (2, b'"classifier"', b'"os.system"'),
        (2, b'"classifier"', b'"kernel"'),
        (2, b'"dict"', b'"eval"'),
        (2, b'"width"', b'"wdith"'),
        (2, b'size": ', b'size": 1'),
        (2, b"/idf.npy", b"/entries.npy"),
        (2, b"{", b"[" * 100_000),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_file_whose_parts_do_not_fit_is_refused(version, before, after, small_files, tmp_path):
    with pytest.raises(ValueError, match="is damaged, or"):
        load(edited(small_files[version], tmp_path / "model", before, after))


def test_damage_is_refused_or_harmless(small_file, tmp_path):
    rng, whole, path = np.random.default_rng(0), small_file.read_bytes(), tmp_path / "model"
    expected, refused = load(small_file).decision_function(["a car"]), 0
    for trial in range(60):
        data = bytearray(whole[: rng.integers(len(whole))] if trial % 5 == 0 else whole)
        data[rng.integers(len(data))] ^= 1 << rng.integers(8)
        path.write_bytes(data)
        try:
            scores = load(path).decision_function(["a car"])
        except ValueError:
            refused += 1
        else:
            assert_array_equal(scores, expected)
    assert refused > 30


@pytest.mark.parametrize("entry", ["graph_rows", "rounded/0/values", "rounded/0/scales"])
def test_a_kernels_table_that_is_cut_short_is_named(entry, tickets):
    kernel = SemanticKernel(weights={"l2": 1, "graph": 1}).fit(tickets[0])
    entries = flatten(kernel.model_.state())
    [name] = [name for name in entries if name.endswith(entry)]
    with pytest.raises(ValueError, match=name):
        models.restore("kernel", entries | {name: entries[name][:1]})


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize("fault", ["nonsense", "short"])
def test_a_table_that_does_not_fit_is_refused_when_loaded_not_when_used(
    fault, small_files, tmp_path
):
    """The checksums are right here, so only our own checks stand before the compiled loops."""
    rng, refused = np.random.default_rng(0), 0

    def spoil(data):
        array = np.load(io.BytesIO(data))
        if fault == "short" or array.dtype.kind == "U":
            return npy(array[:-1])
        return npy(np.frombuffer(rng.bytes(array.nbytes), array.dtype).reshape(array.shape))

    for member in zipfile.ZipFile(small_files[2]).namelist()[2:]:
        with np.errstate(all="ignore"):
            try:
                model = load(rewritten(small_files[2], tmp_path / "model", member, spoil))
            except ValueError:
                refused += 1
            else:
                model.predict(["my car and a pear, two trucks and a credit card"])
    assert refused > 20


LABELS = [
    np.array([2, 1], np.uint8),
    np.array([b"b", b"a"]),
    np.array(["2024-02-01", "2024-01-01"], "M8[D]"),
    np.array(["b\ud800", "a"], object),
    [True, False],
    [2**80, 1],
    [date(2024, 2, 1), date(2024, 1, 1)],
    [Decimal("2.5"), Decimal("1.5")],
    pd.Series(pd.to_datetime(["2024-02-01", "2024-01-01"], utc=True)),
    np.array(["b", "a"], values.VARIABLE_STRINGS),
]


@pytest.mark.parametrize("labels", LABELS, ids=lambda labels: repr(labels)[:30])
def test_whatever_labels_save_load(labels, tmp_path):
    model = SemanticSVC("linear").fit(["a car", "a pear"], labels)
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert loaded.classes_.dtype == model.classes_.dtype
    assert list(loaded.predict(["car", "pear"])) == list(labels)


@pytest.mark.parametrize(
    "value",
    [
        {(1, ("a", None)): {2.5}, frozenset({b"x"}): [float("inf"), -0.0]},
        datetime(2024, 1, 1, 5, tzinfo=timezone(timedelta(hours=2))),
        (timedelta(-3, 4, 5), Fraction(1, 3), np.datetime64("2024-01-01T05", "ns")),
    ],
)
def test_values_come_back_from_strict_json_as_they_were(value):
    back = values.decode(json.loads(json.dumps(values.encode(value), allow_nan=False)))
    assert repr(back) == repr(value)


def test_an_array_of_tuples_stays_one_dimensional():
    labels = np.fromiter([(1, 2), (3, 4)], object)
    assert values.decode(values.encode(labels)).tolist() == [(1, 2), (3, 4)]


def test_a_pickle_holds_the_same_entries_and_no_private_class(tickets):
    model = SemanticSVC(analyzer=str.split).fit(*tickets)
    named = set()

    class Recording(pickle.Unpickler):
        def find_class(self, module, name):
            named.update([name] if module.startswith("semkern") else [])
            return super().find_class(module, name)

    copy = Recording(io.BytesIO(pickle.dumps(model))).load()
    assert named == {"SemanticSVC"}
    assert copy.analyzer is str.split
    assert_array_equal(results(copy, ["my truck"]), results(model, ["my truck"]))
    assert pickle.loads(pickle.dumps(clone(model))).get_params() == model.get_params()


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    path, model = tmp_path / "model", load(FORMAT_1)
    model.save(path)
    earlier = path.read_bytes()

    def full_disk(*arguments):
        raise OSError("no space")

    monkeypatch.setattr(models.zipfile.ZipFile, "writestr", full_disk)
    with pytest.raises(OSError, match="no space"):
        model.save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [earlier]


def test_what_cannot_be_saved_says_why(tickets, tmp_path):
    with pytest.raises(ValueError, match="holds no code"):
        SemanticSVC(analyzer=str.split).fit(*tickets).save(tmp_path / "model")
    with pytest.raises(NotFittedError):
        SemanticSVC().save(tmp_path / "model")
    assert not list(tmp_path.iterdir())
