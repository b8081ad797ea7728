import csv
import io
import subprocess
import sys

import openpyxl
import pytest

from .running import files_in, semkern

TABLES = [
    "predict model new.csv",
    "categorize new.csv --keep-columns",
    "categorize new.csv",
    "categorize --list-domains",
    "order new.csv",
]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])
def test_results_replace_results_until_they_are_edited(suffix, folder):
    before, path = files_in(folder), folder / f"out.{suffix}"
    for command in [*TABLES, TABLES[0]]:
        assert semkern(f"{command} -o {path.name}", folder).rows == []
    if suffix == "xlsx":
        workbook = openpyxl.load_workbook(path)
        workbook.active["B2"] = "food"
        workbook.save(path)
    else:
        path.write_bytes(path.read_bytes().replace(b"motoring", b"mechanic"))
    edited = path.read_bytes()
    assert "your edits" in semkern(f"{TABLES[0]} -o {path.name}", folder).error
    assert files_in(folder) == before | {path: edited}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train tickets.csv -o tickets.csv", "input tickets.csv"),
        ("train classes -o classes/food/1.txt", "input classes"),
        ("train classes -o classes/model", "input classes"),
        ("train tickets.csv -o new.csv", "not a semkern model"),
        ("train tickets.csv -o nowhere/model", "folder does not exist"),
        ("predict model new.csv -o tickets.csv", "not a file of semkern's results"),
        ("predict model new.csv -o model --format csv", "input model"),
        ("predict model new.csv -o link.csv", "input new.csv"),
        ("predict model -o new.csv", "on stdin"),
        ("predict model new.csv -o a.png --format csv --plot a.png", "two outputs"),
        ("predict model new.csv -o out.doc", "*.csv"),
        ("predict model new.csv -o out.xlsx --format csv", "workbook"),
        ("predict model new.csv --plot photo.png", "not a plot"),
        ("predict model new.csv --plot picture.doc", "*.png"),
        ("predict model broken.csv -o out.xlsx", "broken.csv"),
        ("categorize -o new.csv", "on stdin"),
        ("categorize new.csv --save tickets.csv", "not a semkern model"),
        ("gram tickets.csv -o model", "not a precomputed kernel"),
        ("gram tickets.csv -o a.svm --test new.csv --test-output ./a.svm", "two outputs"),
        ("gram tickets.csv -o a.svm --test broken.csv --test-output b.svm", "broken.csv"),
        ("collect classes/food -o classes", "input classes/food"),
        ("collect broken.csv -o out.jsonl", "broken.csv"),
    ],
)
def test_a_refusal_is_one_line_and_changes_no_file(arguments, message, folder):
    (folder / "broken.csv").write_text('text\n"never closed\n')
    (folder / "photo.png").write_bytes(b"\x89PNG a holiday")
    (folder / "link.csv").hardlink_to(folder / "new.csv")
    (folder / "classes/food").mkdir(parents=True)
    (folder / "classes/food/1.txt").write_text("soup")
    before = files_in(folder)
    assert message in semkern(arguments, folder, stdin=folder / "new.csv").error
    assert files_in(folder) == before


def test_no_rows_give_the_header(folder):
    (folder / "empty.csv").write_text("ticket,text\n")
    assert semkern("categorize empty.csv -o out.csv", folder).status == 0
    assert (folder / "out.csv").read_text("utf-8-sig").startswith('"id","labels","weights","text"')
    done = semkern("categorize empty.csv --keep-columns --format csv", folder)
    assert done.stdout.startswith('"id","ticket","text","labels"')


def test_kept_columns_come_first_and_none_is_lost(folder):
    (folder / "data.csv").write_text("Ticket,Body,Labels,input_Labels\n007,=car,mine,yours\n")
    command = "categorize data.csv --keep-columns --id-column ticket --format csv -k 1"
    header, row = csv.reader(io.StringIO(semkern(command, folder).stdout))
    assert header[:6] == ["id", "Ticket", "Body", "input_input_Labels", "input_Labels", "labels"]
    assert row[:5] == ["007", "007", "'=car", "mine", "yours"]


def test_results_cannot_be_appended_to_their_input(folder):
    before = files_in(folder)
    with (folder / "new.csv").open("a") as stdout:
        command = [sys.executable, "-m", "semkern", "categorize", "new.csv"]
        done = subprocess.run(command, cwd=folder, stdout=stdout, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "input new.csv" in done.stderr
    assert files_in(folder) == before


def test_a_device_is_written_and_a_full_one_is_named(folder):
    assert semkern("order new.csv -o /dev/null", folder).status == 0
    if sys.platform == "linux":
        assert "/dev/full: No space" in semkern("order new.csv -o /dev/full", folder).error


def test_results_from_the_first_release_are_refused_with_the_way_on(folder):
    (folder / "out.csv").write_text('"id","label","score","text"\n"1","food",0.5,"soup"\n')
    command = "predict model new.csv -o out.csv"
    assert "0.1.0. Delete it and run this again" in semkern(command, folder).error
    (folder / "out.csv").unlink()
    assert [semkern(command, folder).status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("command", ["label", "train", "collect", "categorize --format csv"])
def test_a_dash_as_the_output_makes_no_file_of_that_name(command, folder):
    assert "give a file's name" in semkern(f"{command} tickets.csv -o -", folder).error
    assert not (folder / "-").exists()
