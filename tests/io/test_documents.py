import csv
import datetime
import gzip
import io
import json
import os
import random
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from semkern.io import streams
from semkern.io.documents import Document, read_documents

from .samples import labels, parquet, saved, texts, workbook

PAIR = [Document("Crème, brûlée", ("007",), "", "1"), Document("two\nlines", ("NA",), "", "2")]


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_documents(path, **options))

    return read


@pytest.mark.parametrize(
    "content",
    [
        'text,label\n"Crème, brûlée",007\n"two\nlines",NA',
        '\ufeffText;LABEL\r\nCrème, brûlée;007\r\n"two\r\nlines";NA\r\n',
        'text\tlabel\rCrème, brûlée\t007\r"two\rlines"\tNA\r',
        'sep=:\ntext:label\nCrème, brûlée:007\n"two\nlines":NA\n',
        'Tickets, by class;\n;\ntext;label\nCrème, brûlée;007\n;\n\n"two\nlines";NA\n;\n',
        'Review\nExported,today\n\ntext,label\n"Crème, brûlée",007\n"two\nlines",NA\n',
        'label , text\n007 , "Crème, brûlée"\nNA , "two\nlines"\n',
        ',body,category\n0,"Crème, brûlée",007\n1,"two\nlines",NA\n',
        'text,label\n"Crème, brûlée",007,\n"two\nlines",NA,\n',
        'text,label,\n"Crème, brûlée",007\n"two\nlines",NA\n',
    ],
)
def test_csv_reads_the_same_however_it_was_saved(read, content):
    assert read("a.csv", content, labelled=True) == PAIR
    assert read("A.CSV.GZ", gzip.compress(content.encode()), labelled=True) == PAIR


@pytest.mark.parametrize("seed", range(25))
def test_random_documents_come_back_from_every_format(read, seed):
    rng = random.Random(seed)
    pieces = [*",;\t|\"\n '\\é語\u2028", "word", "text", "label", "sep=,"]
    names = ["007", "NA", "None", "1.10", "review", "a,b", "-1"]
    rows = [
        ["".join(rng.choices(pieces, k=rng.randrange(9))), rng.choice(names)]
        for _ in range(rng.randrange(1, 50))
    ]
    expected = [Document(text, (label,), "", str(i)) for i, (text, label) in enumerate(rows, 1)]
    table = [["text", "label"], *rows]
    for delimiter in ",;\t|":
        csv.writer(out := io.StringIO(), delimiter=delimiter).writerows(table)
        assert read("a.csv", out.getvalue()) == expected
    records = (json.dumps({"text": t, "labels": [c]}, ensure_ascii=False) for t, c in rows)
    assert read("a.jsonl", "\n".join(records)) == expected
    assert read("a.xlsx", saved(workbook(data=table))) == expected
    assert read("a.parquet", parquet(text=texts(expected), labels=labels(expected))) == expected


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.csv.gz", "a.xlsx", "a.parquet"])
def test_damaged_files_are_read_or_refused_in_one_line(read, name):
    table = b'id,text,label\n1,"a, b",x\n2,"c\nd",y\n'
    whole = {
        "a.csv": lambda: table,
        "a.jsonl": lambda: b'{"id": 1, "text": "a", "labels": ["x"]}\n' * 2,
        "a.csv.gz": lambda: gzip.compress(table, mtime=0),
        "a.xlsx": lambda: saved(workbook(data=[["text", "label"], ["a", "x"]])),
        "a.parquet": lambda: parquet(text=["a", "b"], label=["x", "y"]),
    }[name]()
    rng = random.Random(0)
    for _ in range(100):
        content = bytearray(whole)
        for _ in range(rng.randrange(1, 4)):
            content[rng.randrange(len(content))] = rng.choice(b'\0\xff",;\n[{ a')
        try:
            read(name, content, labelled=True)
        except ValueError as error:
            assert name in str(error) and "\n" not in str(error)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "foo,bar\na,b\n", {}, "'foo', 'bar'.*--text-column"),
        ("a.csv", "body,message\na,b\n", {}, "any of 'body', 'message'.*--text-column"),
        ("a.csv", "text,text\na,b\n", {}, "rename one"),
        ("a.csv", "only a text\n", {}, "--input-format lines"),
        ("a.csv", ",foo,bar\n0,a,b\n\n1,c,review\n2,d,e\n", {}, "no text column"),
        ("a.csv", "text,class,topic\na,b,c\n", {"labelled": True}, "--label-column"),
        ("a.csv", "text,subject,headline\na,b,c\n", {}, "--title-column"),
        ("a.csv", "text,label\na,b\n", {"label_column": "kind"}, "no column 'kind'.*'label'"),
        ("a.csv", "text,label\na,x\nb,c,y\n", {}, "line 3: expected 2 cells.*found 3"),
        ("a.csv", "text,label\na,x\nb,c,\n", {}, "line 3: expected 2 cells.*found 3"),
        ("a.csv", "text,label\na,x\nb\n", {}, "line 3: expected 2 cells.*found 1"),
        ("a.csv", 'text,label\na,x\n"b,y\nc,z\n', {}, "line 3: a quote is not closed"),
        ("a.csv", 'text,label\n"a,x\n"b",y\n', {}, "line 2: a quote is not closed"),
        ("a.csv", "text,label\na,x\ntext,label\n", {}, "row 3: the header again"),
        ("a.tsv", 'text\tlabel\n"No," I said\tx\n', {}, "line 2.*--input-format raw-tsv"),
        ("a.csv", b"text\n" + b"plain\n" * 5000 + b"caf\xe9\n", {}, "line 5002.*--encoding"),
        ("a.csv", "text\na\n".encode("utf-16"), {}, "line 1.*--encoding"),
        ("a.txt", "some words".encode("utf-16-le"), {}, "line 1.*--encoding"),
        ("a.csv", "text\n", {"encoding": "klingon"}, "unknown --encoding"),
        ("a.csv", "text\n", {"delimiter": "::"}, "--delimiter"),
        ("a.csv.gz", gzip.compress(b"text\na\n")[:-6], {}, "cut short"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', {}, "line 2: not JSON"),
        ("a.jsonl", '{"text": "a"}\n{"txet": "b"}\n', {}, "record 2: no text column"),
        ("a.jsonl", '{"id": 1, "text": ["a"]}', {}, "record 1: the text is of type list"),
        ("a.jsonl", '{"text": ' + "[" * 100_000, {}, "line 1: not JSON"),
        ("a.xls", "", {}, "--input-format"),
        ("a.txt", "some words\n", {"labelled": True}, "no labels.*--input-format"),
        ("a.csv", "text,note\na,b\n", {"labelled": True}, "no label column.*'note'"),
        ("a.csv", "text\na\n", {"id_column": "key"}, "no column 'key'.*--id-column"),
        ("a.json", '{"text": {"0": "a"}, "label": {"0": "x"}}', {}, 'orient="records"'),
        ("a.json", '[\n{"text": "a"},\n{"text" "b"}\n]', {}, "not JSON.*line 3"),
        (
            "a.jsonl",
            '{"text": "a", "label": "x", "tag": "new"}\n{"text": "b", "tag": "old"}',
            {"labelled": True},
            "any of 'label', 'tag'",
        ),
        ("a.csv", b"%PDF-1.4\ntext,label\n", {}, "a PDF file, not text"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", {}, "old or password-protected"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_an_error_names_the_file_the_place_and_the_fix(read, name, content, options, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}") as error:
        read(name, content, **options)
    assert "\n" not in str(error.value)


def test_a_missing_file_is_reported_as_missing(tmp_path):
    with pytest.raises(FileNotFoundError):
        list(read_documents(tmp_path / "nothing"))


def test_columns_can_be_chosen_in_any_letter_case(read):
    content = "Export\nID,What Happened,Subject,Name\nt7,It broke,bug,Help\n"
    chosen = {"text_column": "what_happened", "label_column": "subject"}
    assert read("a.csv", content, **chosen) == [Document("It broke", ("bug",), "", "t7")]
    assert read("a.csv", content, **chosen, title_column="name")[0].title == "Help"


def test_titles_can_be_turned_off(read):
    assert read("a.csv", "title,text\na,b\n")[0].title == "a"
    assert read("a.csv", "title,text\na,b\n", title_column="")[0].title == ""


def test_unclear_labels_do_not_stop_unlabelled_reading(read):
    assert labels(read("a.csv", "text,class,topic\na,b,c\n")) == [()]
    assert labels(read("a.jsonl", '{"text": "a", "tags": [{"name": "b"}]}')) == [()]


def test_a_separator_splits_labels_and_allows_none(read):
    documents = read("a.csv", "text,labels\na,x | y|x\nb,\n", labelled=True, label_separator="|")
    assert labels(documents) == [("x", "y"), ()]


def test_json_values_stay_as_typed_in_any_key_order(read):
    content = '{"id": 0, "text": null, "label": 1.10}\n\n{"labels": [], "text": "b"}\n'
    expected = [Document("", ("1.10",), "", "0"), Document("b", (), "", "2", True)]
    assert read("a.jsonl", content, labelled=True) == expected


def test_empty_texts_keep_their_place(read):
    assert texts(read("a.csv", "# Exported today\ntext\na\n\nb\n")) == ["a", "", "b"]
    assert texts(read("a.csv", "id,text\n1,a\n2,\n,\n3,b\n")) == ["a", "", "b"]
    assert texts(read("a.csv", "text\n\na, b; c\n\nd\n\n")) == ["", "a, b; c", "", "d"]
    assert texts(read("a.xlsx", saved(workbook(s=[["text"], ["a"], [], ["b"]])))) == ["a", "", "b"]
    assert texts(read("a.txt", "a\r\n\r\nb\x0cc\n\n", format="lines")) == ["a", "", "b\x0cc", ""]


def test_a_table_without_rows_has_no_documents(read):
    assert read("a.csv", "") == read("a.csv", "text,label\n") == read("a.jsonl", "") == []


def test_raw_tsv_keeps_its_quotes(read):
    assert texts(read("a.tsv", 'text\tlabel\n"a\tx\nb"\ty\n', format="raw-tsv")) == ['"a', 'b"']


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_read_when_named(read, encoding):
    assert texts(read("a.csv", "text\ncafé\n".encode(encoding), encoding=encoding)) == ["café"]


def test_a_book_fits_in_a_cell(read):
    book = "Call me Ishmael, please.\n" * 100_000
    assert texts(read("a.csv", f'text,label\n"{book}",x\n')) == texts(read("a.txt", book)) == [book]


def test_oversized_lines_cells_and_files_are_refused(read, monkeypatch, request):
    monkeypatch.setattr(streams, "MAX_CHARACTERS", 100)
    limit = csv.field_size_limit(100)
    request.addfinalizer(lambda: csv.field_size_limit(limit))
    for name, content in [
        ("a.jsonl", "a" * 200),
        ("a.txt", "a\n" * 200),
        ("a.csv", 'text\n"' + "a\n" * 200),
    ]:
        with pytest.raises(ValueError, match="limit of 100 characters"):
            read(name, content)


def test_excel_values_read_as_they_are_shown(read):
    values = [7, 3.0, 2.5, True, datetime.date(2020, 1, 2)]
    book = workbook(data=[["Report"], [], ["Text", "Label"], *(["a", value] for value in values)])
    book["data"]["B4"].number_format = "000"
    expected = [("007",), ("3",), ("2.5",), ("TRUE",), ("2020-01-02",)]
    assert labels(read("a.XLSX", saved(book))) == expected


def test_the_sheet_is_the_only_one_that_fits_or_has_to_be_chosen(read):
    assert texts(read("a.xlsx", saved(workbook(notes=[["Hi"]], one=[["text"], ["a"]])))) == ["a"]
    both = saved(workbook(one=[["text"], ["a"]], two=[["text"], ["b"]]))
    assert texts(read("a.xlsx", both, sheet="Two")) == ["b"]
    with pytest.raises(ValueError, match="'one', 'two' with --sheet"):
        read("a.xlsx", both)


def test_parquet_numbers_become_labels_and_other_columns_are_ignored(read):
    content = parquet(vector=[[0.5], [0.1]], text=["a", None], label=[1.0, float("nan")])
    assert read("a.parquet", content) == [Document("a", ("1",), "", "1"), Document("", id="2")]


def test_parquet_without_its_extra_names_the_install_command(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ImportError, match=r"pip install 'semkern\[parquet\]'"):
        read("a.parquet", "")


def test_subfolders_are_classes_and_hidden_files_are_ignored(tmp_path):
    for name in ["b/2", "b/deep/1.txt", "007/z.txt", "b/.DS_Store", ".git/x", "b/Thumbs.db"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("words")
    found = [(d.id, *d.labels) for d in read_documents(tmp_path, labelled=True)]
    assert found == [("007/z.txt", "007"), ("b/2", "b"), ("b/deep/1.txt", "b")]


def test_loose_files_in_a_folder_have_no_label(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"words"))
    assert list(read_documents(tmp_path)) == [Document("words", id="a.txt.gz")]


@pytest.mark.parametrize(
    ("content", "format"),
    [
        (b"a\nb\n", None),
        (b"text\na\nb\n", None),
        (b"id;Body\n1;a\n2;b\n", None),
        (b'{"text": "a"}\n{"text": "b"}\n', None),
        (gzip.compress(b"a\nb\n"), None),
        (saved(workbook(s=[["text"], ["a"], ["b"]])), None),
        (b"body\na\nb\n", "csv"),
    ],
    ids=["lines", "column", "csv", "jsonl", "gzip", "xlsx", "named"],
)
def test_stdin_is_read_and_left_open(monkeypatch, content, format):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert texts(read_documents("-", format=format)) == ["a", "b"]
    assert not sys.stdin.closed


def test_memory_does_not_grow_with_the_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,label\n" + f"{'word ' * 200},x\n" * 5000)
    tracemalloc.start()
    count = sum(1 for _ in read_documents(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 5000 and peak < path.stat().st_size / 4


def test_importing_loads_no_heavy_library():
    code = "import sys, semkern.io.documents, semkern.io.results; print(*sys.modules)"
    root = Path(streams.__file__).parents[2]
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=root).split()
    assert not {"numpy", "pandas", "sklearn", "openpyxl", "pyarrow"}.intersection(loaded)


def test_a_pipe_is_answered_before_its_second_line_comes(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as pipe, os.fdopen(writing, "w") as feed:
        monkeypatch.setattr(sys, "stdin", pipe)
        print("Question, if I may", file=feed, flush=True)
        assert next(read_documents("-")).text == "Question, if I may"


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "json"])
def test_one_column_from_pandas_keeps_its_last_empty_rows(tmp_path, suffix):
    frame = pytest.importorskip("pandas").DataFrame({"text": ["a", "b", "", None]})
    write = getattr(frame, "to_excel" if suffix == "xlsx" else f"to_{suffix}")
    options = {"orient": "records"} if suffix == "json" else {"index": False}
    write(path := tmp_path / f"a.{suffix}", **options)
    assert texts(read_documents(path)) == ["a", "b", "", ""]


@pytest.mark.parametrize(
    "content",
    [
        'text,label\nok,a\n"cracked screen,b\nsoup,c\nmy 27",d\n',
        'text,label\nok,a\n"cracked, badly,a\nmy 27",d\n',
        'id,text,label\n1,ok,a\n2,"cracked,\n3,soup,\n4,my 27",\n',
        'text,label\nok,a\n"cracked,\nsoup,\nmy 27",\n',
        'label;text\na;ok\nb;"cracked\nb;my 27"\n',
        'text\tlabel\nok\ta\n"cracked\t\nsoup\t\nmy 27"\t\n',
    ],
)
def test_rows_between_stray_quotes_are_not_merged_unseen(read, content):
    with pytest.raises(ValueError, match=r"line 3: .*whole rows.*quoted-csv"):
        read("a.csv", content)
    assert len(read("a.csv", content, format="quoted-csv")) == 2


@pytest.mark.parametrize(
    "letter",
    ["Hi,\nmy card broke", "Hi,\n\nit broke, again\nThanks,\nJo", "I paid 1,000\nand got 3"],
)
def test_a_letter_with_a_comma_on_every_line_is_one_text(read, letter):
    assert texts(read("a.csv", f'text,label\nok,1\n"{letter}",2\n')) == ["ok", letter]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "text\tlabel\na b\tx\nc\ty\n"),
        ("a.txt", "Export\n\nMessage,Category\na b,x\nc,y\n"),
        ("a.txt", "__label__x a b\n\nc __label__y\n"),
        ("a.train", "__label__x a b\n__label__y c\n"),
        ("a", '{"text": "a b", "label": "x"}\n{"text": "c", "label": "y"}\n'),
        ("a.json", '[{"text": "a b", "label": "x"}, {"text": "c", "label": "y"}]'),
        ("a.jsonl", '[\n {"text": "a b",\n  "label": "x"},\n {"text": "c", "label": "y"}\n]\n'),
        ("a.json", '{"id": 1, "data": [{"text": "a b", "tag": "x"}, {"text": "c", "tag": "y"}]}'),
        ("a.json", '{\n"text": "a b", "label": "x"\n}\n{\n"text": "c", "label": "y"\n}'),
        ("a.csv", saved(workbook(s=[["text", "label"], ["a b", "x"], ["c", "y"]]))),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_table_is_known_by_its_content(read, name, content):
    assert [d[:2] for d in read(name, content, labelled=True)] == [("a b", ("x",)), ("c", ("y",))]


@pytest.mark.parametrize(
    "prose",
    [
        "Abstract\nWe study cats.\n",
        "Question, if I may\nIs it late, then?\n",
        "On cats\n\nText\nThey purr.\n",
        "[1] A footnote\n",
        "{{Infobox cat}}\n",
        "Use __label__x in fastText files\n",
    ],
)
def test_prose_is_not_taken_for_a_table(read, prose):
    assert texts(read("a.txt", prose)) == [prose]
    assert texts(read("a.txt", prose, plain="lines")) == prose.splitlines()


def test_a_partitioned_parquet_folder_is_one_table(tmp_path):
    frame = pytest.importorskip("pandas").DataFrame(
        {"text": [*"abc"], "label": ["007", "a/b", None]}
    )
    frame.to_parquet(tmp_path, partition_cols=["label"])
    (tmp_path / "_SUCCESS").touch()
    found = {d.text: d.labels for d in read_documents(tmp_path, labelled=True)}
    assert found == {"a": ("007",), "b": ("a/b",), "c": ()}


@pytest.mark.parametrize(
    ("content", "kind"),
    [(b"%PDF-1.4\nall ASCII", "PDF"), (b"\x89PNG\r\n", "PNG"), (b"PK\x03\x04\x14", "Office")],
)
def test_a_file_in_a_class_folder_that_is_no_text_is_named(tmp_path, content, kind):
    (tmp_path / "food").mkdir()
    (tmp_path / "food/menu").write_bytes(content)
    with pytest.raises(ValueError, match=f"menu: this is an? {kind}.*not text"):
        list(read_documents(tmp_path))


def test_excel_errors_merged_cells_and_underscores(read):
    rows = [["a", "#N/A"], ["b", "x"], ["c"], ["d"], ["e", "img_x1024_y"], ["f", 1.1], ["g", 1.1]]
    book = workbook(s=[["text", "label"], *rows])
    book["s"].merge_cells("B3:B4")
    book["s"]["B8"].number_format = "0.00"
    expected = [(), ("x",), ("x",), (), ("img_x1024_y",), ("1.1",), ("1.10",)]
    assert labels(read("a.xlsx", saved(book), labelled=True)) == expected


def test_a_blank_label_is_no_answer_unless_labels_are_lists(read):
    content = "text,label\na,x\nb, \nc,[]\nd,#REF!\n"
    assert [d.is_labelled for d in read("a.csv", content)] == [True, False, True, False]
    listed = read("a.csv", content, label_separator="|")
    assert [d.is_labelled for d in listed] == [True, True, True, False]


def test_a_document_can_carry_its_whole_row(read):
    first, *_ = read("a.csv", ",Key,text,n,n\n0,007,a,1,2\n", keep_columns=True, id_column="key")
    assert first.id == "007"
    assert first.cells == {"column 1": "0", "Key": "007", "text": "a", "n": "1", "n 5": "2"}
    record = {"text": "a", "n": 1, "more": {"x": [2.5, None, "3"]}}
    assert read("a.jsonl", json.dumps(record), keep_columns=True)[0].cells == record
    content = parquet(text=["a"], day=[datetime.date(2020, 1, 2)])
    assert read("a.pq", content, keep_columns=True)[0].cells == {"text": "a", "day": "2020-01-02"}


def test_the_summary_names_the_columns_or_the_flag_for_lines(tmp_path):
    (table := tmp_path / "a.csv").write_text("Subject,Body,Tag\nHelp,a,x\nHelp,b,y\n")
    list(documents := read_documents(table))
    assert documents.summary() == f"Read 2 rows from {table}: text from 'Subject' + 'Body'"
    (lines := tmp_path / "a.txt").write_text("a\nb\nc\n")
    list(documents := read_documents(lines))
    assert "3 lines are one text" in documents.summary()
    assert "--input-format lines" in documents.summary()
