import csv
import io
import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from semkern import DomainCategorizer, SemanticKernel, SemanticSVC

from ..collection.test_collection import contents, dump_text
from ..conftest import ROOT, need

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


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(ROOT / "tests/data", tmp_path_factory.mktemp("cli") / "examples")
    assert rows("train tickets.csv -o model", folder)[0] == {"label": "billing", "texts": 12}
    return folder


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


def test_gram_writes_npy(folder, tickets, new_tickets):
    run(
        "gram tickets.csv -o a.npy --test new.csv --test-output b.npy "
        "--kernel l2 --decay 0.5 --degree 2",
        folder,
    )
    kernel = SemanticKernel("l2", decay=0.5, degree=2)
    assert_allclose(np.load(folder / "a.npy"), kernel.fit_transform(tickets[0]), atol=1e-12)
    assert_allclose(np.load(folder / "b.npy"), kernel.transform(new_tickets[0]), atol=1e-12)


def test_libsvm_trains_and_predicts_on_what_gram_writes(folder, tickets, new_tickets):
    need(shutil.which("svm-train"), "LIBSVM's svm-train")
    names = {
        row["number"]: row["label"]
        for row in rows(
            "gram tickets.csv -o train.svm --test new.csv --test-output test.svm", folder
        )
    }
    for command in (
        "svm-train -q -t 4 train.svm svm.model",
        "svm-predict -q test.svm svm.model guesses",
    ):
        subprocess.run(command.split(), cwd=folder, check=True)
    kernel = SemanticKernel()
    expected = (
        SVC(kernel="precomputed")
        .fit(kernel.fit_transform(tickets[0]), tickets[1])
        .predict(kernel.transform(new_tickets[0]))
    )
    assert (
        [names[int(n)] for n in (folder / "guesses").read_text().split()]
        == expected.tolist()
        == new_tickets[1]
    )


def test_order(folder):
    found = rows("order --terms --measure path", folder, "car\nzzq\n\nautomobile\ncar\n")
    assert found == [
        {"term": "car", "gap": None},
        {"term": "automobile", "gap": 0},
        {"term": "zzq", "gap": None},
    ]
    assert "credit card" in [row["term"] for row in rows("order tickets.csv", folder)]


def test_categorize_texts_pages_and_saved_models(folder, new_tickets):
    (folder / "page.txt").write_text("The pope leads the church.\nHe lives in Rome.")
    (folder / "Soup.wiki").write_text("'''It''' is a [[dish]].\n== Cars ==\ncar truck bus")
    (folder / "classes.json").write_text('{"faith": ["religion"]}')
    found = rows(
        "categorize page.txt Soup.wiki --classes classes.json --class food -k 1 --explain", folder
    )
    assert [(row["id"], row["labels"]) for row in found] == [
        ("page.txt:1", ["faith"]),
        ("Soup", ["food"]),
    ]
    DomainCategorizer({"ill": ["medicine"]}, threshold=0.3).save(folder / "categorizer")
    assert [
        row["labels"] for row in rows("categorize new.csv --model categorizer --fit", folder)
    ] == [[], ["ill"], [], []]


def test_a_collection_trains_a_classifier(tmp_path):
    (tmp_path / "dump.xml").write_text(dump_text())
    for output in "pages", "pages.jsonl":
        run(
            f"collect dump.xml -o {output} --class health=medicine --class food --negatives",
            tmp_path,
        )
        assert [row["texts"] for row in rows(f"train {output} -o model", tmp_path)] == [10, 10, 10]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train new.csv -o model", "label"),
        ("train missing.csv -o model", "missing.csv"),
        ("train tickets.csv", "--output"),
        ("train tickets.csv -o tickets.csv", "overwritten"),
        ("train tickets.csv -o nowhere/model", "folder does not exist"),
        ("train tickets.csv -o model -C 0", "above 0"),
        ("predict tickets.csv new.csv", "not a semkern model"),
        ("predict model broken.csv -o earlier.csv", "broken.csv"),
        ("categorize new.csv -o out.doc", "*.csv"),
        ("categorize new.csv --class a=medecine", "medicine"),
        ("categorize new.csv --plot picture.doc", "*.png"),
        ("gram tickets.csv -o a.svm --test broken.csv --test-output b.svm", "broken.csv"),
        ("collect broken.csv -o out.jsonl", "broken.csv"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(arguments, message, folder):
    (folder / "broken.csv").write_text('text\n"never closed\n')
    (folder / "earlier.csv").touch()
    before = contents(folder)
    done = run(arguments, folder, check=False)
    assert done.returncode > 0
    assert done.stderr.startswith("Error: ")
    assert done.stderr.count("\n") == 1
    assert message in done.stderr
    assert contents(folder) == before
