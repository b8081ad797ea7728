import bz2
import json
import multiprocessing
import signal
import subprocess
import sys
from xml.sax.saxutils import escape

import pandas as pd
import pytest
from sklearn.datasets import load_files

from semkern import DomainCategorizer, SemanticSVC, build_collection
from semkern.io.documents import read_documents
from semkern.text import counts as text

CLASSES = {"health": ["medicine"], "food": ["food"]}
LEADS = [
    "The doctor treats the disease of a patient with a vaccine.",
    "A soup is a dish that a chef cooks from vegetables.",
    "The orchestra played a symphony, and the choir sang a song.",
]


def dump_text(pages=30):
    def page(title, body):
        revision = f"<revision><text>{escape(body)}</text></revision>"
        return f"<page><title>{escape(title)}</title><ns>0</ns>{revision}</page>"

    bodies = [
        page(f"Page {i}", f"{LEADS[i % 3]} [[Category:Secret]]\n== More ==\nSection {i}.")
        for i in range(pages)
    ]
    return f"<mediawiki>{page('Old', '#REDIRECT [[Page 0]]')}{''.join(bodies)}</mediawiki>"


@pytest.fixture
def dump(tmp_path):
    path = tmp_path / "dump.xml.bz2"
    path.write_bytes(bz2.compress(dump_text().encode()))
    return path


def records(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_a_dump_becomes_a_collection_with_text_labels_weights_and_settings(dump, tmp_path):
    collection = build_collection(dump, tmp_path / "out.jsonl", classes=CLASSES)
    first = records(collection.path)[0]
    assert first.pop("weights")[0] > 0.5
    assert first == {
        "id": "Page 0",
        "title": "Page 0",
        "labels": ["health"],
        "text": f"{LEADS[0]}\n\nMore\n\nSection 0.",
    }
    assert (collection.counts, collection.skipped) == (
        {"food": 10, "health": 10},
        {"below threshold": 10, "redirect": 1},
    )
    saved = json.loads((tmp_path / "out.jsonl.settings.json").read_text())
    assert saved["settings"] == collection.settings
    assert saved["settings"]["classes"] == CLASSES
    assert (
        records(build_collection(dump, tmp_path / "out.jsonl", classes=CLASSES, text="lead").path)[
            0
        ]["text"]
        == LEADS[0]
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "dump.xml.bz2",
        "out.jsonl",
        "out.jsonl.settings.json",
    ]


def test_folders_train_the_classifier_directly(dump, tmp_path):
    collection = build_collection(
        dump, tmp_path / "out", classes=CLASSES, max_per_class=4, negatives=True
    )
    assert collection.counts == {"food": 4, "health": 4, "other": 4}
    bunch = load_files(collection.path)
    guesses = SemanticSVC().fit(bunch.data, bunch.target).predict(["a nurse", "a stew", "a violin"])
    assert [bunch.target_names[i] for i in guesses] == ["health", "food", "other"]


def test_negatives_are_balanced_even_if_they_all_come_first(tmp_path):
    collection = build_collection(
        [LEADS[2]] * 20 + [LEADS[0]] * 3, tmp_path / "out.jsonl", classes=CLASSES, negatives=True
    )
    assert collection.counts == {"health": 3, "other": 3}


def test_several_labels_a_document(tmp_path):
    categorizer = DomainCategorizer(CLASSES, multilabel=True)
    build_collection(
        [{"id": 7, "text": f"{LEADS[0]} {LEADS[1]}"}],
        tmp_path / "out.jsonl",
        categorizer=categorizer,
    )
    assert [(r["id"], sorted(r["labels"])) for r in records(tmp_path / "out.jsonl")] == [
        ("7", ["food", "health"])
    ]


def test_no_title_or_class_escapes_the_folder_or_overwrites_another(tmp_path):
    titles = [
        "../../escape",
        "/etc/x",
        "..",
        "",
        "CON",
        "a\\b:c\0",
        "Same",
        "same",
        "Same",
        "é" * 500,
        "\ud800",
    ]
    output = tmp_path / "deep" / "out"
    build_collection(
        [(title, LEADS[0]) for title in titles], output, classes={"../up": ["medicine"]}
    )
    files = [
        path for path in tmp_path.rglob("*") if path.is_file() and not path.name.startswith(".")
    ]
    assert len(files) == len(titles)
    assert {path.parent.parent for path in files} == {output}
    with pytest.raises(ValueError, match="share a folder"):
        build_collection(LEADS, tmp_path / "other", classes={"a/b": ["food"], "A:b": ["sport"]})


def test_a_cut_off_dump_says_where_and_keeps_what_came_before(tmp_path):
    path, whole = tmp_path / "dump.xml", dump_text()
    path.write_text(whole[: whole.index("Page 7")])
    with pytest.raises(ValueError, match="after page 8, 'Page 6'"):
        build_collection(path, tmp_path / "out.jsonl", classes=CLASSES)
    assert [r["id"] for r in records(tmp_path / "out.jsonl")] == [
        f"Page {i}" for i in (0, 1, 3, 4, 6)
    ]
    with pytest.raises(ValueError, match="other settings"):
        build_collection(path, tmp_path / "out.jsonl", classes=["sport"])
    path.write_text(whole.replace("Section 2", "Changed"))
    with pytest.raises(ValueError, match="documents differ"):
        build_collection(path, tmp_path / "out.jsonl", classes=CLASSES)
    path.write_text(whole)
    assert build_collection(path, tmp_path / "out.jsonl", classes=CLASSES).counts == {
        "food": 10,
        "health": 10,
    }


def test_a_page_past_the_limits_is_counted_and_the_rest_go_on(tmp_path):
    (tmp_path / "dump.xml").write_text(
        dump_text(2).replace("Section 0", "{{a|" * 500 + "}}" * 500 + "[[a|" * 500 + "]]" * 500)
    )
    collection = build_collection(tmp_path / "dump.xml", tmp_path / "out.jsonl", classes=CLASSES)
    assert (collection.counts, collection.skipped["past the size limits"]) == ({"food": 1}, 1)


def test_threads_give_the_same_bytes(dump, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_TEXTS", 2)
    for n_jobs in 1, 2:
        build_collection(
            [dump, dump],
            tmp_path / str(n_jobs),
            classes={**CLASSES, "rare": ["chess"]},
            max_per_class=13,
            n_jobs=n_jobs,
        )
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
    assert len(contents(tmp_path / "1")) == 28


KILLER = """
import os, signal, sys
from semkern.text import counts as text
from semkern import build_collection
from semkern.collection import journal
from semkern.domains.categorizer import Categorizer

text.BLOCK_TEXTS, journal.CHECKPOINT_SECONDS = 7, 0
dump, folder, suffix = sys.argv[1:]
classes = {"health": ["medicine"], "food": ["food"]}
Categorizer.build(classes)

def build(name):
    output = f"{folder}/{name}/out{suffix}"
    build_collection(dump, output, classes=classes, negatives=True, n_jobs=1)

def die_at(step):
    def hook(event, arguments):
        nonlocal step
        touches_disk = event in ("open", "os.rename", "os.remove", "os.rmdir", "os.mkdir")
        if touches_disk and (step := step - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(hook)

build("whole")
for step in range(0, 1000, 3):
    if not (child := os.fork()):
        die_at(step)
        build(step)
        os._exit(0)
    status = os.waitpid(child, 0)[1]
    build(step)
    if not status:
        break
    print(os.WTERMSIG(status))
"""


@pytest.mark.parametrize("suffix", [".jsonl", ""])
def test_killed_at_any_point_it_resumes_to_the_same_result(suffix, dump, tmp_path):
    run = subprocess.run(
        [sys.executable, "-c", KILLER, dump, tmp_path / "runs", suffix],
        capture_output=True,
        text=True,
        check=True,
    )
    assert set(run.stdout.split()) == {str(int(signal.SIGKILL))}
    folders = list((tmp_path / "runs").iterdir())
    assert len(folders) > 12
    assert all(contents(folder) == contents(tmp_path / "runs/whole") for folder in folders)


def test_a_mistyped_file_or_a_table_is_not_taken_for_texts(dump, tmp_path):
    with pytest.raises(FileNotFoundError, match="typo"):
        build_collection([str(dump), "typo.xml.bz2"], tmp_path / "out")
    with pytest.raises(ValueError, match="to_dict"):
        build_collection(pd.DataFrame({"text": LEADS}), tmp_path / "out")


def count_in_blocks(dump, output):
    text.BLOCK_TEXTS = 2
    return build_collection(dump, output, classes=CLASSES, n_jobs=2).counts


def test_it_works_in_a_daemonic_process(dump, tmp_path):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        counts = pool.apply(count_in_blocks, (dump, tmp_path / "out"))
    assert counts == {"food": 10, "health": 10}


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_after_ctrl_c_it_resumes_to_the_same_result(n_jobs, tmp_path, monkeypatch):
    def interrupted():
        yield from LEADS * 10
        raise KeyboardInterrupt

    monkeypatch.setattr(text, "BLOCK_TEXTS", 2)
    with pytest.raises(KeyboardInterrupt):
        build_collection(interrupted(), tmp_path / "resumed", classes=CLASSES, n_jobs=n_jobs)
    assert not (tmp_path / "resumed").exists()
    for name in "resumed", "whole":
        build_collection(iter(LEADS * 20), tmp_path / name, classes=CLASSES, n_jobs=n_jobs)
    assert contents(tmp_path / "resumed") == contents(tmp_path / "whole")


def test_pages_after_the_last_article_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_TEXTS", 2)
    talk = "<page><title>Talk:A</title><ns>1</ns></page></mediawiki>"
    (tmp_path / "dump.xml").write_text(dump_text(2).replace("</mediawiki>", talk))
    collection = build_collection(tmp_path / "dump.xml", tmp_path / "out", classes=CLASSES)
    assert collection.skipped == {"namespace": 1, "redirect": 1}


def test_a_list_of_sources_may_mix_paths_and_opened_files(dump, tmp_path):
    (tmp_path / "notes.txt").write_text("\n".join(LEADS))
    notes = read_documents(tmp_path / "notes.txt", format="lines")
    collection = build_collection([dump, notes], tmp_path / "out", classes=CLASSES)
    assert collection.counts == {"food": 11, "health": 11}
    assert collection.settings["sources"] == ["dump.xml.bz2", "notes.txt"]
