import csv
import io
import json
import os
import pty
import subprocess
import sys

import openpyxl
import pytest
from numpy.testing import assert_allclose

from semkern import SemanticSVC, load
from semkern.io.wikipedia import read_dump

from .running import semkern

SEMKERN = [sys.executable, "-m", "semkern"]


def test_predict_gives_the_librarys_answers(folder, tickets, new_tickets):
    rows, texts = semkern("predict model new.csv --explain", folder).rows, new_tickets[0]
    assert list(rows[0]) == ["id", "label", "score", "because", "text", "confidence", "runner_up"]
    assert [(row["text"], row["label"]) for row in rows] == list(zip(*new_tickets, strict=True))
    model = SemanticSVC().fit(*tickets)
    scores = model.decision_function(texts)
    assert_allclose([row["score"] for row in rows], scores.max(axis=1), atol=1e-4)
    assert_allclose([row["confidence"] for row in rows], model.confidence(texts), atol=1e-4)
    assert [row["runner_up"] for row in rows] == model.classes_[scores.argsort()[:, -2]].tolist()
    assert [row["because"] for row in rows] == [model.explain(text).reasons() for text in texts]


def test_a_text_with_no_evidence_gets_no_label(folder):
    for row in semkern("predict model --explain", folder, "\nasdf qwer\n").rows:
        assert [row[name] for name in ("label", "runner_up", "because")] == [None, None, []]
        assert row["confidence"] == 0


def test_rows_line_up_with_stdin_and_stay_text(folder):
    lines = "=1+1 car\n\ncafé soup\n"
    output = semkern("predict model --format csv", folder, lines).stdout
    found = [(row["id"], row["text"]) for row in csv.DictReader(io.StringIO(output))]
    assert found == [("1", "'=1+1 car"), ("2", ""), ("3", "café soup")]
    semkern("predict model -o out.xlsx", folder, lines)
    cell = openpyxl.load_workbook(folder / "out.xlsx").active["D2"]
    assert (cell.value, cell.data_type) == ("=1+1 car", "s")


def test_kept_labels_stay_apart_from_predicted_ones(folder):
    (folder / "data.csv").write_text("ID,text,label\nT1,the soup is cold,mine\n")
    (row,) = semkern("predict model data.csv --keep-columns", folder).rows
    assert list(row.items())[:4] == [
        ("ID", "T1"),
        ("text", "the soup is cold"),
        ("input_label", "mine"),
        ("label", "food"),
    ]


def test_a_dumps_pages_are_labelled(folder):
    rows = semkern("predict model pages.xml", folder).rows
    pages = read_dump(folder / "pages.xml")
    assert [(row["id"], row["text"]) for row in rows] == [(p.title, p.lead) for p in pages]
    assert rows[0]["id"] == "Otter" and rows[0]["label"]


def test_only_a_classifier_predicts(folder):
    semkern("categorize new.csv --save saved", folder)
    advice = "holds a categorizer, not a classifier: give it to `semkern categorize --model`"
    assert advice in semkern("predict saved", folder).error
    assert "not a semkern model" in semkern("predict tickets.csv", folder).error


def test_several_labels_keep_their_names(folder):
    (folder / "data.csv").write_text(
        "text;labels\ncar truck;007\nsoup bread;NA\ncar and soup;007|NA\n"
    )
    assert semkern("train data.csv -o model", folder).status == 0
    rows = semkern("predict model", folder, "truck\ncar and soup\n\n").rows
    assert [row["labels"] for row in rows] == [["007"], ["007", "NA"], []]
    assert load(folder / "model").predict(["car and soup"]) == [["007", "NA"]]


def test_train_learns_from_blank_rows_as_unlabelled_texts(folder, tickets, new_tickets):
    labels = [label if row % 2 else "" for row, label in enumerate(tickets[1])]
    with (folder / "data.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(tickets[0], labels, strict=True)])
    rows = semkern("train data.csv -o model", folder).rows
    expected, texts = SemanticSVC().fit(tickets[0], labels), new_tickets[0]
    assert sum(row["texts"] for row in rows) == 24
    assert rows[0]["top_terms"] == [term for term, _ in expected.top_terms("billing", 5)]
    assert_allclose(
        load(folder / "model").decision_function(texts), expected.decision_function(texts)
    )


def test_train_needs_labels_or_classes(folder):
    assert "label" in semkern("train new.csv -o model", folder).error
    assert "--class" in semkern("train -o model", folder).error
    for data in "new.csv", "":
        assert semkern(f"train {data} -o model --class food --class 'x=cars, buses'", folder).rows
        rows = semkern("predict model", folder, "a truck\nsome soup\n").rows
        assert [row["label"] for row in rows] == ["x", "food"]


def test_a_class_is_spelt_as_the_table_has_it(folder):
    rows = semkern("train tickets.csv -o model --class FOOD=meals --class sport", folder).rows
    counts = {row["label"]: row["texts"] for row in rows}
    assert counts == {"billing": 12, "food": 12, "health": 12, "motoring": 12, "sport": 0}


def test_help_and_predict_import_no_more_than_they_need(folder):
    code = """
import sys
from semkern.cli import run
assert "numpy" not in sys.modules
run(["predict", "model", "new.csv"])
assert not {"sklearn", "scipy.sparse", "scipy.linalg", "joblib", "tqdm"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)


@pytest.mark.parametrize("command", ["predict model", "categorize"])
def test_a_line_is_answered_before_the_next_arrives_and_a_closed_pipe_is_quiet(command, folder):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*SEMKERN, *command.split()], cwd=folder, bufsize=0, **pipes) as process:
        for number in "12":
            process.stdin.write(b"a car\n")
            assert json.loads(process.stdout.readline())["id"] == number
        process.stdout.close()
        process.stdin.write(b"a car\n")
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_a_terminal_gets_a_table_with_the_text_last(folder):
    terminal, side = pty.openpty()
    subprocess.run([*SEMKERN, "predict", "model", "new.csv"], cwd=folder, stdout=side, check=True)
    words = os.read(terminal, 1000).decode().split()
    assert words[:8] == ["id", "label", "score", "confidence", "runner_up", "text", "1", "motoring"]
