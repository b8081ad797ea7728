import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from semkern import DomainCategorizer, SemanticKernel, SemanticSVC, SemanticVectorizer, load
from semkern.storage import models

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
        import sys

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
    without_lexicon()
    loaded = load(tmp_path / "model")
    assert type(loaded) is type(model)
    assert_array_equal(results(loaded, texts), expected)
    monkeypatch.undo()
    assert_allclose(results(clone(loaded).fit(tickets[0] * 3, tickets[1] * 3), texts), expected)


@pytest.mark.parametrize("name", ["classifier", "categorizer"])
def test_format_1_files_still_give_their_recorded_results(name):
    """They hold every kernel, over a lexicon of a few words. Never regenerate them."""
    recorded = json.loads((DATA / "format-1.json").read_text())
    model = load(DATA / f"format-1-{name}.semkern")
    assert_allclose(results(model, recorded["texts"]), recorded[name], atol=1e-9)


def rewritten(path, change):
    with zipfile.ZipFile(FORMAT_1) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path


def edited(path, before, after):
    return rewritten(
        path, lambda name, data: data.replace(before, after) if name == "model.json" else data
    )


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    with pytest.raises(ValueError, match=r"format 3, .* upgrade semkern"):
        load(edited(tmp_path / "model", b'"format": 1', b'"format": 3'))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b'"linear"', b'"os.system"'),
        (b'"<f8"', b'"|O"'),
        (b'"<i4"', b'"<f4"'),
        (b'"SemanticSVC"', b'"Blend"'),
        (b'"weights_"', b'"other_"'),
        (b'"size": ', b'"size": -'),
        (b'"format": 1', b'"format": "1"'),
        (b"{", b"[" * 100_000),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_that_names_other_code_or_does_not_fit_together_is_refused(before, after, tmp_path):
    with pytest.raises(ValueError, match="damaged, or is not a semkern model"):
        load(edited(tmp_path / "model", before, after))


def test_damage_is_refused_or_harmless(tmp_path):
    rng, whole, path = np.random.default_rng(0), FORMAT_1.read_bytes(), tmp_path / "model"
    expected, refused = load(FORMAT_1).decision_function(["a car"]), 0
    for trial in range(150):
        data = bytearray(whole[: rng.integers(len(whole))] if trial % 5 == 0 else whole)
        data[rng.integers(len(data))] ^= 1 << rng.integers(8)
        path.write_bytes(data)
        try:
            scores = load(path).decision_function(["a car"])
        except ValueError:
            refused += 1
        else:
            assert_array_equal(scores, expected)
    assert refused > 75


def test_tables_full_of_nonsense_never_crash_the_process(tmp_path):
    """The checksums are right here, so only our own checks stand before the compiled loops."""
    rng, refused = np.random.default_rng(0), 0
    with zipfile.ZipFile(FORMAT_1) as archive:
        names = archive.namelist()
    for target in names[1:]:

        def spoil(name, data, target=target):
            return rng.bytes(len(data)) if name == target else data

        try:
            with np.errstate(all="ignore"):
                load(rewritten(tmp_path / "model", spoil)).predict(["my car and a pear"])
        except (ValueError, IndexError):
            refused += 1
    assert refused > 10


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
