import csv
import json
import shutil
from pathlib import Path
from statistics import mean

import openpyxl
import pytest

from semkern import load
from semkern.io.columns import ADDED_COLUMNS

from ..conftest import ROOT
from .running import semkern

FEW = [
    ("the soup was cold", "food"),
    ("stale bread and burnt steak", "Food"),
    ("a salty pizza", "food"),
    ("my car will not start", "motoring"),
    ("the truck has a flat tyre", "motoring"),
    ("the van needs new brakes", "motoring"),
    ("the lasagna was inedible", ""),
    ("the automobile engine rattles", ""),
]


@pytest.fixture
def label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def label(arguments, stdin=""):
        done = semkern(f"label {arguments}", tmp_path, stdin)
        assert done.status == 0, done.stderr
        return done

    return label


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda arguments: semkern(f"label {arguments}", tmp_path).error


def write(name, *rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def read(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_example_is_filled_and_its_doubtful_rows_are_marked(label):
    shutil.copy(ROOT / "examples/inbox.csv", "inbox.csv")
    said = label("inbox.csv -o out.csv --save model")
    before, after = read("inbox.csv"), read("out.csv")
    assert list(after[0]) == [*before[0], *ADDED_COLUMNS]
    assert all(old.items() <= new.items() for old, new in zip(before, after, strict=True))
    truth = {row["text"]: row["label"] for row in read(ROOT / "examples/tickets.csv")}
    blank = [row for row in after if not row["label"]]
    trusted = [row["predicted"] == truth.get(row["text"]) for row in blank if not row["review"]]
    marked = [row["predicted"] == truth.get(row["text"]) for row in blank if row["review"]]
    assert len(trusted) > 0.6 * len(blank) and mean(trusted) > max(0.9, mean(marked))
    assert "42 in 4 classes, 217 unlabelled" in said.stderr
    assert f"{sum(row['review'] == 'label next' for row in after)} label next" in said.stdout
    assert f"the {len(trusted)} filled rows with no mark" in said.stdout
    assert load("model").predict(["The automobile rattles"])[0] == "motoring"


@pytest.mark.parametrize("header", [("text", "label"), ("review", "category")])
def test_a_second_run_replaces_only_its_own_columns(label, header):
    write("a.csv", (*header, "confidence"), *((*row, "0.5") for row in FEW))
    label("a.csv -o b.csv")
    label("b.csv -o c.csv")
    assert Path("b.csv").read_bytes() == Path("c.csv").read_bytes()
    assert [tuple(row.values())[:3] for row in read("c.csv")] == [(*row, "0.5") for row in FEW]
    assert [row["predicted"] for row in read("c.csv")[-2:]] == ["food", "motoring"]
    assert all(0 <= float(row["semkern_confidence"]) <= 1 for row in read("c.csv"))


def test_notes_typed_into_the_review_column_are_kept(label):
    write(
        "a.csv", ("body", "label", *ADDED_COLUMNS), *((*r, "", "", "", "", "ask Jo") for r in FEW)
    )
    label("a.csv -o b.csv")
    label("b.csv -o c.csv")
    assert list(read("c.csv")[0]) == ["body", "label", *ADDED_COLUMNS, "semkern_review"]
    assert {row["review"] for row in read("c.csv")} == {"ask Jo"}


def test_class_names_alone_label_lines_from_stdin_into_a_workbook(label):
    lines = "the soup was cold\n\n=my car will not start\n"
    label("- -o out.xlsx --class food --class 'x=cars and engines'", lines)
    rows = [row[:2] for row in openpyxl.load_workbook("out.xlsx", data_only=True).active.values]
    assert rows[1] == ("the soup was cold", "food") and not any(rows[2])
    assert rows[3] == ("=my car will not start", "x")


def test_a_class_option_takes_the_tables_spelling_or_adds_a_class(label):
    write("a.csv", ("text", "label"), *FEW, ("my doctor prescribed medicine", ""))
    label("a.csv -o b.csv --class FOOD=meals --class 'health=illness, doctors and medicine'")
    assert [row["predicted"] for row in read("b.csv")[-3:]] == ["food", "motoring", "health"]


def test_several_labels_a_text_give_lists_and_blanks_are_still_filled(label):
    rows = [*FEW, ("soup spilt in my car", "food;motoring")]
    Path("a.jsonl").write_text("\n".join(json.dumps({"text": t, "tags": c}) for t, c in rows))
    said = label("a.jsonl -o b.jsonl --label-separator ';'")
    records = [json.loads(line) for line in Path("b.jsonl").read_text().splitlines()]
    assert "food" in records[6]["predicted"] and isinstance(records[6]["predicted"], list)
    assert "2 unlabelled" in said.stderr


def test_neither_the_input_nor_an_edited_output_is_overwritten(label, refusal):
    write("a.csv", ("text", "label"), *FEW)
    assert "input" in refusal("a.csv -o a.csv")
    shutil.copy("a.csv", "other.csv")
    assert "is not a table from" in refusal("a.csv -o other.csv")
    label("a.csv -o b.csv")
    label("a.csv -o b.csv")
    edited = Path("b.csv").read_text().replace("inedible,", "inedible,food")
    Path("b.csv").write_text(edited)
    assert "your edits" in refusal("a.csv -o b.csv")
    assert Path("b.csv").read_text() == edited


@pytest.mark.parametrize(
    ("rows", "output", "message"),
    [
        ([("text", "kind"), *FEW], "b.csv", "found none"),
        ([("text", "label"), *FEW[:3]], "b.csv", "found 'food'"),
        ([("text", "class", "topic"), ("a", "b", "c")], "b.csv", "--label-column"),
        ([("text", "label")], "b.csv", "holds no texts"),
        ([("text", "label"), *FEW], "b.parquet", "the same suffix"),
    ],
)
def test_a_job_that_cannot_be_done_says_why_and_writes_nothing(refusal, rows, output, message):
    write("a.csv", *rows)
    assert message in refusal(f"a.csv -o {output}")
    assert [path.name for path in Path().iterdir()] == ["a.csv"]


def test_a_cell_too_long_for_a_workbook_is_refused_and_not_cut(refusal):
    write("a.csv", ("text", "label"), *FEW, ("car " * 10_000, ""))
    assert "row 9 has more in 'text'" in refusal("a.csv -o b.xlsx")
    assert not Path("b.xlsx").exists()
