import csv
import gzip
import io
import json
import random
import re
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

from semkern.io.columns import ADDED_COLUMNS, ChosenColumns, names_for_added
from semkern.io.documents import read_documents
from semkern.io.rewriting import copy_with_columns

from .samples import saved, texts, workbook

TWO = {"guess": ["x", "y"], "sure": [0.5, None]}


@pytest.fixture
def copy(tmp_path):
    def copy(name, content, columns=TWO, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        list(documents := read_documents(tmp_path / name, **options))
        copy_with_columns(documents.source, columns, target := tmp_path / f"copy-{name}")
        return target.read_bytes()

    return copy


def parts_of(book):
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_sheet_xml(book, edit):
    parts, file = parts_of(book), io.BytesIO()
    parts["xl/worksheets/sheet1.xml"] = edit(parts["xl/worksheets/sheet1.xml"].decode())
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def values_of(book, **options):
    sheet = openpyxl.load_workbook(io.BytesIO(book), **options).worksheets[0]
    return [list(row) for row in sheet.values]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("text,n\na,007\nb,", "text,n,guess,sure\na,007,x,0.5\nb,,y,"),
        (
            '\ufeffsep=;\r\nMy "title"\r\n\r\n"text";n\r\n"a\nb";1\r\n;\r\n\r\nc;"2"\r\n',
            '\ufeffsep=;\r\nMy "title"\r\n\r\n"text";n;guess;sure\r\n"a\nb";1;x;0.5\r\n;;;\r\n'
            '\r\nc;"2";y;\r\n',
        ),
        ('text\ra, b\r""\r\r', 'text,guess,sure\r"a, b",x,0.5\r,y,\r\r'),
        ('text\n\n5" disk\n', 'text,guess,sure\n,x,0.5\n"5"" disk",y,\n'),
        ("text,n\na,1,\nb,2,\n", "text,n,guess,sure\na,1,x,0.5\nb,2,y,\n"),
        ('n, text\n1, "a,b"\n2, c\n', 'n, text,guess,sure\n1, "a,b",x,0.5\n2, c,y,\n'),
        ('sure|text|n\n"o|\nld"|a|1\n|b|2\n', "sure|text|n|guess\n0.5|a|1|x\n|b|2|y\n"),
    ],
)
def test_csv_comes_back_as_typed(copy, before, after):
    assert copy("a.csv", before).decode() == after
    assert copy("b.csv", after).decode() == after


@pytest.mark.parametrize(
    ("mark", "codec", "encoding"),
    [
        ("", "cp1252", "cp1252"),
        ("\ufeff", "utf-16-le", "utf-16"),
        ("\ufeff", "utf-16-be", "utf-16"),
    ],
)
def test_csv_keeps_its_encoding(copy, mark, codec, encoding):
    after = copy("a.tsv", f"{mark}text\ncafé\nthé\n".encode(codec), encoding=encoding)
    assert after == f"{mark}text\tguess\tsure\ncafé\tx\t0.5\nthé\ty\t\n".encode(codec)


def test_raw_tsv_gets_no_quotes_and_gzip_stays_gzip(copy):
    before = gzip.compress(b'text\tn\n"a\t1\n')
    after = copy("a.tsv.gz", before, {"guess": ['5",\tx']}, format="raw-tsv")
    assert gzip.decompress(after) == b'text\tn\tguess\n"a\t1\t5", x\n'


@pytest.mark.parametrize("seed", range(20))
def test_random_csv_gains_its_columns_and_nothing_else(copy, seed):
    rng = random.Random(seed)
    delimiter, newline = rng.choice(",;\t|"), rng.choice(["\n", "\r\n"])
    pieces = [*",;|\"\n 'é\u2028", "\r\n", "word"]
    cells = ["a" + "".join(rng.choices(pieces, k=rng.randrange(6))) for _ in range(60)]
    table = [["n", "text", "guess"], *(cells[i : i + 3] for i in range(0, 60, 3))]
    quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    style = {"delimiter": delimiter, "quoting": quoting, "lineterminator": newline}
    csv.writer(before := io.StringIO(), **style).writerows([row[:2] for row in table])
    added = {"guess": [row[2] for row in table[1:]]}
    after = copy("a.csv", before.getvalue(), added, format="quoted-csv").decode()
    assert list(csv.reader(io.StringIO(after, newline=""), delimiter=delimiter)) == table


def test_written_text_stays_text(copy):
    added = {"guess": ["=1+1", "<b>&\x01"]}
    assert b"a,'=1+1\n" in copy("a.csv", "text\na\nb\n", added)
    after = copy("a.xlsx", saved(workbook(s=[["text"], ["a"], ["b"]])), added)
    sheet = openpyxl.load_workbook(io.BytesIO(after)).active
    assert (sheet["B2"].value, sheet["B2"].data_type) == ("=1+1", "s")
    assert sheet["B3"].value == "<b>&_x0001_"


def test_json_lines_keep_their_fields_digits_and_blank_lines(copy):
    before = '{"text": "é", "n": 1.10, "m": {"k": [1e400, true]}}\r\n\r\n{"sure": 1, "text": "b"}'
    assert copy("a.jsonl", before).decode() == (
        '{"text": "é", "n": 1.10, "m": {"k": [1e400, true]}, "guess": "x", "sure": 0.5}\r\n\r\n'
        '{"sure": null, "text": "b", "guess": "y"}'
    )


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [list, lambda rows: {"version": 2, "rows": rows}])
def test_a_json_list_stays_a_list(copy, wrap, indent):
    before = json.dumps(wrap([{"text": "a \ud83d"}, "b"]), indent=indent)
    added = [
        {"text": "a \ud83d", "guess": "x", "sure": 0.5},
        {"text": "b", "guess": "y", "sure": None},
    ]
    assert json.loads(copy("a.json", before)) == wrap(added)


def test_parquet_keeps_its_types_and_a_folder_becomes_one_file(copy, tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"text": ["a", "b"], "n": pandas.array([1, None], "Int8")}, [7, 9])
    after = pandas.read_parquet(io.BytesIO(copy("a.parquet", frame.to_parquet())))
    pandas.testing.assert_frame_equal(after[["text", "n"]], frame)
    assert list(after["guess"]) == ["x", "y"]
    frame.assign(label=["p", "q"]).to_parquet(tmp_path / "parts", partition_cols=["label"])
    list(documents := read_documents(tmp_path / "parts"))
    copy_with_columns(documents.source, TWO, tmp_path / "whole.parquet")
    rows = pandas.read_parquet(tmp_path / "whole.parquet")[["text", "label", "guess"]]
    assert rows.to_numpy().tolist() == [["a", "p", "x"], ["b", "q", "y"]]


@pytest.fixture
def report():
    """A workbook with a title, a blank row, a formula that has a saved value, and trimmings."""
    rows = [["Report"], [], ["text", "n"], ["a", 1], [], ['=A4&"b"', 2]]
    book = workbook(data=rows, other=[["=data!B4"]])
    sheet = book["data"]
    sheet["B3"].font = Font(bold=True)
    sheet["A4"].comment = Comment("a note", "Jo")
    sheet["C4"].number_format = "yyyy-mm-dd"
    sheet.add_table(Table(displayName="Tickets", ref="A3:B6"))
    sheet.add_data_validation(DataValidation("list", '"1,2"', sqref="B4:B6"))
    sheet.column_dimensions.group("B", "H", hidden=True)
    chart = BarChart()
    chart.add_data(Reference(sheet, 2, 4, 2, 6))
    sheet.add_chart(chart, "K1")
    unsaved = r'<c r="A6">(<f>.*?</f>).*?</c>'
    return with_sheet_xml(
        saved(book), lambda xml: re.sub(unsaved, r'<c r="A6" t="str">\1<v>ab</v></c>', xml)
    )


def test_a_workbook_changes_only_by_the_new_columns(copy, report, tmp_path):
    after = copy("a.xlsx", report)
    changed = {name for name, part in parts_of(report).items() if parts_of(after)[name] != part}
    assert changed == {"xl/worksheets/sheet1.xml", "xl/tables/table1.xml"}
    assert values_of(after, read_only=True)[2:] == [
        ["text", "n", "guess", "sure"],
        ["a", 1, "x", 0.5],
        [None] * 4,
        ['=A4&"b"', 2, "y", None],
    ]
    assert texts(read_documents(tmp_path / "copy-a.xlsx")) == ["a", "ab"]
    sheet = openpyxl.load_workbook(io.BytesIO(after))["data"]
    assert sheet["D3"].font.bold and sheet["A4"].comment and sheet.data_validations.count == 1
    hidden = [(c.min, c.max) for c in sheet.column_dimensions.values() if c.hidden]
    assert hidden == [(2, 2), (5, 8)]
    assert parts_of(copy("b.xlsx", after)) == parts_of(after)


def test_sorting_a_table_or_filter_takes_the_new_columns_along(copy, report):
    table = openpyxl.load_workbook(io.BytesIO(copy("a.xlsx", report)))["data"].tables["Tickets"]
    assert table.ref == table.autoFilter.ref == "A3:D6"
    assert table.column_names == ["text", "n", "guess", "sure"]
    book = workbook(s=[["text"], ["a"], ["b"]])
    book["s"].auto_filter.ref = "A1:A3"
    after = copy("b.xlsx", saved(book))
    assert openpyxl.load_workbook(io.BytesIO(after)).active.auto_filter.ref == "A1:C3"


def test_new_columns_go_past_notes_and_merged_cells(copy):
    book = workbook(s=[["text", "n"], ["a", 1, None, "a note"], ["b", 2]])
    book["s"].merge_cells("D2:E3")
    assert values_of(copy("a.xlsx", saved(book)))[1] == ["a", 1, None, "a note", None, "x", 0.5]


def test_sheets_with_prefixes_and_no_cell_addresses_are_edited_too(copy):
    def as_dotnet_writes(xml):
        xml = re.sub(r' r="\w+"', "", xml).replace("xmlns=", "xmlns:x=")
        return re.sub(r"<(/?)(?=\w)", r"<\1x:", xml)

    before = with_sheet_xml(saved(workbook(s=[["text"], ["a"], ["b"]])), as_dotnet_writes)
    assert values_of(copy("a.xlsx", before))[1:] == [["a", "x", 0.5], ["b", "y", None]]


def test_a_formula_in_a_replaced_column_is_not_overwritten(copy):
    with pytest.raises(ValueError, match=r"a\.xlsx: cell B3: a formula"):
        copy("a.xlsx", saved(workbook(s=[["text", "guess"], ["a"], ["b", "=A3"]])))


@pytest.mark.parametrize(
    ("header", "text"),
    [
        (["body"], "body"),
        (["review", "confidence"], "review"),
        (["Predicted", "Review"], "Review"),
        (["predicted", "confidence", "because", "review"], "review"),
        (["text", "predicted", "confidence", "runner_up"], "text"),
        (["text", "review", "semkern_review"], "text"),
    ],
)
def test_a_second_run_knows_its_own_columns_from_the_users(header, text):
    names = names_for_added(header, in_use=[text])
    assert list(names) == list(ADDED_COLUMNS)
    assert not {name.lower() for name in header} & set(names.values())
    after = [*header, *names.values(), "notes"]
    assert names_for_added(after, in_use=[text]) == names
    assert ChosenColumns().candidates(after, "text") == [header.index(text)]
