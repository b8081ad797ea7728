import csv
import io
import json
import random

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from semkern.io.results import CELL_COLUMNS, SIZING_ROWS, print_rows, save_rows

FORMATS = ["table", "jsonl", "csv"]


def written(rows, format):
    print_rows(rows, (), stream := io.StringIO(), format)
    return stream.getvalue()


def cells(rows):
    """Read CSV output back, with bare numbers as floats and quoted cells as strings."""
    stream = io.StringIO(written(rows, "csv"), newline="")
    return list(csv.reader(stream, quoting=csv.QUOTE_NONNUMERIC))


def test_a_table_aligns_texts_left_and_numbers_right():
    rows = [{"labels": ["a", "b"], "score": -0.5, "n": 10}, {"labels": ["日本語"], "score": 2e-7}]
    assert written(rows, "table").splitlines() == [
        "labels    score   n",
        "a, b    -0.5000  10",
        "日本語  2.0e-07",
    ]


@pytest.mark.parametrize(("text", "width"), [("word " * 1000, 1), ("語" * 50, 2)], ids=["en", "ja"])
def test_a_table_shortens_long_texts(text, width):
    line = written([{"text": text}], "table").splitlines()[1]
    assert line.endswith("…") and len(line) * width <= CELL_COLUMNS


def test_a_table_does_not_cut_a_late_label_to_fit():
    rows = [{"label": "a"}] * SIZING_ROWS + [{"label": "a longer label"}]
    assert written(rows, "table").endswith("a longer label\n")


def test_a_table_shows_control_characters_harmlessly():
    assert written([{"text": "a\r\nb\x1b[2J\u202e"}], "table") == "text\na b\\x1b[2J\\u202e\n"


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", " =1", "\tx", "\rx"])
def test_csv_keeps_formulas_from_running(text):
    safe = "'" + text
    assert cells([{text: text, "list": [text, "b"]}]) == [[safe, "list"], [safe, safe + "|b"]]


def test_csv_leaves_numbers_and_numeric_labels_alone():
    row = {"a": -0.25, "b": -3, "c": "-1", "d": "007", "e": None, "f": float("nan")}
    assert cells([row])[1] == [-0.25, -3, "-1", "007", "", ""]


def test_json_has_null_for_what_is_not_a_number():
    rows = [{"a": float("nan"), "b": [float("inf"), 1]}]
    assert written(rows, "jsonl") == '{"a": null, "b": [null, 1]}\n'


@pytest.mark.parametrize("seed", range(20))
def test_random_rows_stay_one_row_each(seed):
    rng = random.Random(seed)
    pieces = [*',;"\r\n\t=-@ é語\0\x1b\u2028\ud83d', "word"]
    rows = [
        {"text": "".join(rng.choices(pieces, k=rng.randrange(40))), "score": rng.gauss(0, 1)}
        for _ in range(rng.randrange(1, 80))
    ]
    assert [json.loads(line) for line in written(rows, "jsonl").encode().splitlines()] == rows
    for (text, score), row in zip(cells(rows)[1:], rows, strict=True):
        assert score == row["score"] and not text.lstrip().startswith(("=", "-", "@"))
    lines = written(rows, "table").splitlines()
    assert len(lines) == len(rows) + 1 and all(line.isprintable() for line in lines)


@pytest.mark.parametrize("format", FORMATS)
def test_rows_are_written_while_more_are_coming(format):
    stream = io.StringIO()

    def rows():
        yield from ({"n": n} for n in range(SIZING_ROWS + 1))
        assert stream.getvalue().count("\n") > SIZING_ROWS

    print_rows(rows(), (), stream, format)


@pytest.mark.parametrize(
    ("format", "header"), [("table", "id  label\n"), ("csv", '"id","label"\n'), ("jsonl", "")]
)
def test_no_rows_give_the_header(format, header):
    print_rows([], ["id", "label"], stream := io.StringIO(), format)
    assert stream.getvalue() == header


def test_a_workbook_keeps_texts_as_text_and_numbers_as_numbers(tmp_path):
    texts = ["=1+1", "#N/A", "007", "a\0b\x1b\r\n", "img_x1024_y", " é😀 "]
    rows = [{"value": value} for value in [*texts, ["=a", "b"], 2**60, float("nan"), -0.5]]
    save_rows(rows, ["value"], tmp_path / "a.xlsx", "xlsx")
    _, *strings, blank, number = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert [unescape(cell.value) for cell in strings] == [*texts, "=a|b", str(2**60)]
    assert {cell.data_type for cell in strings} == {"s"}
    assert (number.value, blank.value) == (-0.5, None)


@pytest.mark.parametrize("text", ["a" * 32_768, "😀" * 20_000], ids=["letters", "emoji"])
def test_a_text_too_long_for_a_cell_is_never_cut_unseen(text, tmp_path):
    rows = [{"text": text}, {"text": "b" * 32_767}]
    with pytest.warns(UserWarning, match="are cut"):
        save_rows(rows, ["text"], tmp_path / "a.xlsx", "xlsx")
    _, cut, whole = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert cut.value.endswith(f"{text[0]}… [cut from {len(text):,} characters]")
    assert len(cut.value.encode("utf-16-le")) <= 2 * 32_767
    assert whole.value == rows[1]["text"]


def test_a_workbook_refuses_more_rows_than_excel_opens(tmp_path, monkeypatch):
    monkeypatch.setattr("semkern.io.results.EXCEL_ROWS", 3)
    with pytest.raises(ValueError, match="only 3 rows"):
        save_rows([{"n": 1}] * 3, ["n"], tmp_path / "a.xlsx", "xlsx")


def test_a_late_column_is_refused_rather_than_lost():
    with pytest.raises(ValueError, match="'b'"):
        written([{"a": 1}, {"a": 2, "b": 3}], "csv")


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(ValueError, match="table, jsonl, csv"):
        written([], "xml")
