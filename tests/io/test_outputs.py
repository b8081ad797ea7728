import errno
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from semkern.io.outputs import FileKind, begins_with, guard, writing

NOTE = FileKind("a note", begins_with(b"note"))
DRAFT = NOTE._replace(editable=True)
FOLDER = FileKind("a folder", lambda path: True)


def write(path, text="note", kind=NOTE, inputs=()):
    with writing(path, kind, inputs) as part:
        part.write_text(text)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_file_of_the_same_kind_is_replaced_and_nothing_else_is_left(tmp_path):
    path = tmp_path / ("[é]" * 60)
    path.touch(0o600)
    write(path, "note 1")
    write(path, "note 2")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("note 2", 0o600)
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_of_another_kind_is_kept(tmp_path):
    (tmp_path / "a").write_text("my data")
    with pytest.raises(FileExistsError, match="a exists and is not a note"):
        write("a")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my data"]


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("a")
    write("link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "a").read_text() == "note"


@pytest.mark.parametrize(
    ("output", "source"),
    [
        ("data/food/1", "data/food/../food/1"),
        ("data/food/1", "data"),
        ("data/food/new", "data"),
        ("data", "data/food"),
        ("soft", "data/food/1"),
        ("data/food/1", "soft"),
        ("hard", "data"),
        ("data", "linking"),
        ("linking/food/new", "data"),
        ("data/food/1", "-"),
        ("data", "-"),
    ],
)
def test_an_output_is_apart_from_every_input(output, source, tmp_path, monkeypatch):
    for folder in "data/food", "linking":
        (tmp_path / folder).mkdir(parents=True)
    write("data/food/1")
    (tmp_path / "soft").symlink_to("data/food/1")
    (tmp_path / "hard").hardlink_to("data/food/1")
    (tmp_path / "linking/food").symlink_to("../data/food")
    (tmp_path / "linking/loop").symlink_to(".")
    with (tmp_path / "data/food/1").open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        with pytest.raises(ValueError, match="input"), guard(output, FOLDER, [None, source]):
            pass
        write("elsewhere", inputs=[source])


@pytest.mark.parametrize("edit", ["in place", "keeping the time", "by renaming"])
def test_edits_are_kept(edit, tmp_path):
    path = tmp_path / "a"
    write(path, "note 0", DRAFT)
    write(path, "note 1", DRAFT)
    before = path.stat()
    saved = tmp_path / "saved" if edit == "by renaming" else path
    saved.write_text("note 2")
    saved.replace(path)
    if edit == "keeping the time":
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(FileExistsError, match="your edits"):
        write(path, "note 3", DRAFT)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["note 2"]


def test_a_file_saved_during_the_run_is_kept(tmp_path):
    with pytest.raises(FileExistsError), writing("a", NOTE):
        (tmp_path / "a").write_text("my data")
    assert (tmp_path / "a").read_text() == "my data"


def test_a_drive_with_coarse_times_goes_by_kind_alone(tmp_path, monkeypatch):
    utime = os.utime
    monkeypatch.setattr(os, "utime", lambda path, *_, **__: utime(path, (2, 2)))
    write("a", "note 1", DRAFT)
    write("a", "note 2", DRAFT)
    assert (tmp_path / "a").read_text() == "note 2"


def test_one_run_holds_an_output_and_may_write_it(tmp_path):
    with guard("a", NOTE), ThreadPoolExecutor() as pool:
        write("a", "note 1")
        with pytest.raises(FileExistsError, match="another run is writing a"):
            pool.submit(write, "a", "note 2").result()
        pool.submit(write, "b").result()
    assert (tmp_path / "a").read_text() == "note 1"


def test_racing_runs_never_overlap(tmp_path):
    inside = threading.Lock()

    def attempt(_):
        try:
            with guard("a", NOTE):
                assert inside.acquire(blocking=False)
                write("a")
                inside.release()
        except FileExistsError:
            return False
        return True

    with ThreadPoolExecutor(4) as pool:
        assert any(list(pool.map(attempt, range(300))))


def test_the_next_run_clears_up_after_a_killed_one(tmp_path):
    code = (
        "import os; from semkern.io.outputs import *\n"
        "with writing('a[1]', FileKind('', bool)): os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", code], check=False)
    assert len(list(tmp_path.iterdir())) == 2
    write("a[1]")
    assert [path.name for path in tmp_path.iterdir()] == ["a[1]"]


def test_a_full_disk_names_the_file_and_keeps_the_old_one(tmp_path):
    write("a")
    with pytest.raises(OSError, match="No space") as caught, writing("a", NOTE):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == "a"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["note"]


def test_a_pipe_is_written_in_place(tmp_path):
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        read = pool.submit((tmp_path / "pipe").read_text)
        write("pipe", kind=DRAFT)
    assert read.result() == "note"
    assert (tmp_path / "pipe").is_fifo()
