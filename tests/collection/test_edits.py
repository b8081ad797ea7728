"""Collecting never destroys an input, the user's edits, or another run's work."""

import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sklearn.datasets import load_files

from semkern import build_collection
from semkern.io.documents import read_documents

from .test_collection import CLASSES, LEADS, contents, dump_text

FROM_FIRST_RELEASE = Path(__file__).parents[1] / "data" / "collections-0.1.0"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def collect(output, source=LEADS, **options):
    return build_collection(source, output, classes=CLASSES, **options)


def assert_refused(output, message, source=LEADS, error=FileExistsError):
    before = contents(Path()), sorted(Path().rglob("*"))
    with pytest.raises(error, match=re.escape(message)):
        collect(output, source)
    assert (contents(Path()), sorted(Path().rglob("*"))) == before


def append(path):
    path.write_bytes(path.read_bytes() + b'{"text": "mine", "labels": ["food"]}\n')


def change_a_letter(path):
    """Leaves the size and the time as they were."""
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(b"o", b"a", 1))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("output", ["out", "out.jsonl"])
def test_an_untouched_collection_is_replaced_even_after_it_was_copied(output):
    collect(f"first/{output}", LEADS * 2)
    shutil.copytree("first", "second", copy_function=shutil.copyfile)
    assert collect(f"second/{output}").counts == {"food": 1, "health": 1}
    assert len(list(read_documents(f"second/{output}"))) == 2


@pytest.mark.parametrize("edit", [append, change_a_letter])
@pytest.mark.parametrize(
    "file",
    [
        "out/food/0000002-2.txt",
        "out/.index.jsonl",
        "out/.settings.json",
        "out.jsonl",
        "out.jsonl.settings.json",
    ],
)
def test_an_edited_file_is_refused_by_name(file, edit):
    output = "out.jsonl" if file.startswith("out.jsonl") else "out"
    collect(output)
    edit(Path(file))
    assert_refused(output, f"{Path(file)} was edited")


def test_a_file_that_was_added_moved_or_removed_is_refused_by_name():
    collect("out")
    Path("out/food/0000002-2.txt").rename("out/health/0000002-2.txt")
    assert_refused("out", f"{Path('health/0000002-2.txt')} was added or moved")
    Path("out/health/0000002-2.txt").unlink()
    assert_refused("out", f"{Path('food/0000002-2.txt')} was removed")


def test_a_folder_that_was_only_looked_at_or_was_emptied_is_replaced():
    collect("out")
    Path("out/food/.DS_Store").write_text("view")
    collect("out")
    for label in CLASSES:
        shutil.rmtree(f"out/{label}")
    assert collect("out").counts == {"food": 1, "health": 1}


def test_an_edit_during_the_run_is_kept_and_so_is_the_runs_work():
    def editing():
        yield from LEADS
        append(Path("out.jsonl"))

    collect("out.jsonl")
    with pytest.raises(FileExistsError, match="was edited"):
        collect("out.jsonl", editing())
    assert "mine" in Path("out.jsonl").read_text()
    assert Path(".out.jsonl.partial").exists()


def test_what_is_no_collection_is_refused():
    Path("mine").mkdir()
    for name in "mine.jsonl", "mine/notes.txt", "new.jsonl.settings.json":
        Path(name).write_text("mine")
    assert_refused("mine.jsonl", "is not a collection")
    assert_refused("mine", "is not a collection")
    assert_refused("new.jsonl", "new.jsonl.settings.json was edited, or is not semkern's")


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("out", "out"),
        ("out/food", "out"),
        ("link", "out"),
        ("out", "out/new"),
        ("out", "out/new/deeper/new.jsonl"),
        ("out.jsonl", "out.jsonl"),
    ],
)
@pytest.mark.parametrize("form", [str, read_documents])
def test_an_output_that_is_holds_or_lies_within_an_input_is_refused(source, output, form):
    collect("out")
    collect("out.jsonl")
    Path("link").symlink_to("out/food")
    assert_refused(output, "holds or lies within the input", form(source), ValueError)


@pytest.mark.parametrize("output", ["out", "out.jsonl"])
def test_a_second_run_at_once_is_refused_and_the_first_is_whole(output):
    def with_a_rival():
        yield from LEADS
        with ThreadPoolExecutor(1) as pool, pytest.raises(FileExistsError, match="another run"):
            pool.submit(collect, output).result()
        yield from LEADS

    assert collect(output, with_a_rival()).counts == {"food": 2, "health": 2}
    assert len(list(read_documents(output))) == 4


@pytest.mark.parametrize(
    "change", [lambda xml: xml.replace("Section 2", "Other"), lambda xml: xml[:600]]
)
def test_a_refused_resume_writes_nothing(change):
    whole = dump_text()
    Path("dump.xml").write_text(whole[: whole.index("Page 7")])
    with pytest.raises(ValueError, match="cut off"):
        collect("out", "dump.xml")
    shutil.rmtree("out")
    Path("dump.xml").write_text(change(whole))
    assert_refused("out", "the unfinished run", "dump.xml", ValueError)


@pytest.fixture
def first_release():
    """Its collections, with the files' times in the order that it wrote them."""
    shutil.copytree(FROM_FIRST_RELEASE, ".", dirs_exist_ok=True)
    for path in Path().rglob("*"):
        written_at = 1e9 + path.name.endswith("settings.json")
        os.utime(path, (written_at, written_at))


def test_the_first_releases_collections_open_and_are_replaced(first_release):
    assert load_files("pages").target_names == ["animals", "health", "other"]
    for output in "pages", "pages.jsonl":
        labels = sorted(d.labels[0] for d in read_documents(output, labelled=True))
        assert labels == ["animals", "animals", "health", "health", "other", "other"]
        assert collect(output).counts == {"food": 1, "health": 1}


@pytest.mark.parametrize("pattern", ["pages.jsonl", "pages/.index.jsonl", "pages/health/*"])
def test_the_first_releases_collections_are_refused_once_edited(first_release, pattern):
    append(path := min(Path().glob(pattern)))
    assert_refused(path.parts[0], f"{path} is newer")


def test_a_line_added_to_the_first_releases_collection_shows_whatever_the_times(first_release):
    append(Path("pages.jsonl"))
    os.utime("pages.jsonl", (0, 0))
    assert_refused("pages.jsonl", "pages.jsonl was edited")
