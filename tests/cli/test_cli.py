import csv
import io
import json
import os
import pty
import re
import shlex
import subprocess
import sys

import pytest
from numpy.testing import assert_allclose

from semkern import SemanticSVC

SEMKERN = [sys.executable, "-m", "semkern"]


def run(arguments, folder, stdin="", check=True):
    done = subprocess.run(
        [*SEMKERN, *shlex.split(arguments)],
        cwd=folder,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )
    done.stderr = re.sub(r"(?m)^Read .*\n", "", done.stderr)
    assert not check or (done.returncode, done.stderr) == (0, "")
    return done


def rows(arguments, folder, stdin=""):
    return [json.loads(line) for line in run(arguments, folder, stdin).stdout.splitlines()]


def test_help_loads_no_numerical_library():
    code = "import sys, semkern.cli; print(*{'numpy', 'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_predict_gives_the_librarys_answers(folder, tickets, new_tickets):
    found = rows("predict model new.csv --explain", folder)
    assert [(row["text"], row["label"]) for row in found] == list(zip(*new_tickets, strict=True))
    assert_allclose(
        [row["score"] for row in found],
        SemanticSVC().fit(*tickets).decision_function(new_tickets[0]).max(axis=1),
        atol=1e-4,
    )
    assert found[0]["because"][0] == "automobile (through car)"


def test_csv_rows_line_up_with_stdin_and_stay_text(folder):
    output = run("predict model --format csv", folder, "=1+1 car\n\ncafé soup\n").stdout
    found = [(row["id"], row["text"]) for row in csv.DictReader(io.StringIO(output))]
    assert found == [("1", "'=1+1 car"), ("2", ""), ("3", "café soup")]


def test_several_labels_keep_their_names(tmp_path):
    (tmp_path / "data.csv").write_text(
        "text;labels\ncar truck;007\nsoup bread;NA\ncar and soup;007|NA\n"
    )
    run("train data.csv -o model --label-separator |", tmp_path)
    assert [row["labels"] for row in rows("predict model", tmp_path, "truck\ncar and soup\n")] == [
        ["007"],
        ["007", "NA"],
    ]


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


def test_a_terminal_gets_a_table(folder):
    terminal, side = pty.openpty()
    subprocess.run([*SEMKERN, "predict", "model", "new.csv"], cwd=folder, stdout=side, check=True)
    assert os.read(terminal, 1000).split()[:6] == [
        b"id",
        b"label",
        b"score",
        b"text",
        b"1",
        b"motoring",
    ]


def test_evaluate_compares_with_tfidf(folder):
    ours, theirs = rows("evaluate tickets.csv --folds 3 --plot confusion.png", folder)
    assert (ours["model"], theirs["model"], ours["texts"]) == ("semkern", "tf-idf", 48)
    assert ours["accuracy"] > theirs["accuracy"] + 0.3
    assert (folder / "confusion.png").read_bytes().startswith(b"\x89PNG")
    (folder / "test.csv").write_text("text,label\nan automobile,motoring\nthe soup,health\n")
    ours, _ = rows("evaluate tickets.csv --test test.csv --unlabeled new.csv", folder)
    assert (ours["texts"], ours["accuracy"]) == (2, 0.5)
