import csv
import io

import numpy as np
import openpyxl
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from semkern import SemanticSVC
from semkern.cli.sections import SECTIONS

from .running import semkern


def write_table(path, texts, labels):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])


def test_the_figures_are_those_of_cross_validation(folder, tickets):
    plots = "--plot confusion.png --reliability-plot reliability.png"
    ours, theirs = semkern(f"evaluate tickets.csv --folds 3 {plots}", folder).rows
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    is_right = cross_val_predict(SemanticSVC(), *tickets, cv=folds) == np.array(tickets[1])
    assert list(theirs)[:5] == ["model", "texts", "accuracy", "micro_f1", "macro_f1"]
    assert (ours["model"], theirs["model"], ours["texts"]) == ("semkern", "tf-idf", 48)
    assert ours["accuracy"] == pytest.approx(is_right.mean(), abs=1e-4)
    assert ours["accuracy"] > theirs["accuracy"] + 0.3
    assert [len(ours[name]) for name in ("classes", "folds")] == [4, 3]
    assert sum(row["texts"] for row in ours["confusions"]) == (~is_right).sum()
    for name in "confusion.png", "reliability.png":
        assert (folder / name).read_bytes().startswith(b"\x89PNG")


def test_a_wrong_label_is_the_first_suspect(folder, tickets):
    texts, labels = [*tickets[0], "soup, pasta and pudding"], [*tickets[1], "motoring"]
    write_table(folder / "data.csv", texts, labels)
    done = semkern("evaluate data.csv --folds 3 --section suspects --format csv", folder)
    first = next(csv.DictReader(io.StringIO(done.stdout)))
    assert (first["id"], first["label"], first["predicted"]) == ("49", "motoring", "food")


def test_each_format_holds_the_report(folder):
    (folder / "test.csv").write_text("text,label\nan automobile,motoring\nthe soup,health\n")
    command = "evaluate tickets.csv --test test.csv"
    table = semkern(f"{command} --format table", folder).stdout
    assert table.split()[:3] == ["model", "texts", "accuracy"]
    assert "Commonest confusions" in table and "the soup" in table and "Folds" not in table
    semkern(f"{command} -o report.xlsx", folder)
    assert openpyxl.load_workbook(folder / "report.xlsx").sheetnames == list(SECTIONS)
    for section in [*(f"--section {name}" for name in SECTIONS), ""]:  # each replaces the last
        assert semkern(f"{command} {section} -o report.csv", folder).status == 0
    with (folder / "report.csv").open(encoding="utf-8-sig") as file:
        assert [row["model"] for row in csv.DictReader(file)] == ["semkern", "tf-idf"]


def test_blank_labels_are_not_tested(folder):
    (folder / "test.csv").write_text("text,label\nan automobile,Motoring\na cough,\nsoup,health\n")
    ours, _ = semkern("evaluate tickets.csv --test test.csv --unlabeled new.csv", folder).rows
    assert (ours["texts"], ours["accuracy"], ours["accuracy_sd"]) == (2, 0.5, None)


def test_test_labels_that_training_lacks_are_named(folder):
    (folder / "test.csv").write_text("text,label\na bus,cars\na cough,health\n")
    done = semkern("evaluate tickets.csv --test test.csv", folder)
    assert "never occur in training: 'cars'. This makes 1 text wrong" in done.stderr
    assert (done.rows[0]["accuracy"], done.rows[0]["suspects"]) == (0.5, [])
    (folder / "test.csv").write_text("text,label\na bus,0\na cough,1\n")
    assert "training: '0', '1'" in semkern("evaluate tickets.csv --test test.csv", folder).error


def test_descriptions_alone_can_be_tested_and_the_peer_gets_them(folder):
    (folder / "test.csv").write_text("text,label\nred wine,a\nfast cars,b\n")
    done = semkern("evaluate new.csv --test test.csv --class a=wine --class b=cars", folder)
    assert [row["accuracy"] for row in done.rows] == [1, 1]


def test_several_labels_a_text(folder, tickets):
    texts, labels = tickets
    pairs = [(i, i + 13) for i in range(0, 35, 3)]
    write_table(
        folder / "data.csv",
        [*texts, *(f"{texts[i]} {texts[j]}" for i, j in pairs)],
        [*labels, *(f"{labels[i]}|{labels[j]}" for i, j in pairs)],
    )
    ours, theirs = semkern("evaluate data.csv --folds 2 --unlabeled new.csv", folder).rows
    assert ours["micro_f1"] > max(ours["accuracy"], theirs["micro_f1"])
    assert all(isinstance(row["label"], list) for row in ours["suspects"])
    assert "one label a text" in semkern("evaluate data.csv --plot a.png", folder).error


def test_a_class_too_small_for_any_fold_is_named(folder):
    write_table(folder / "data.csv", ["car", "bus", "van", "fever"], "aaab")
    assert "all the texts of 'b'" in semkern("evaluate data.csv --folds 2", folder).error


def test_texts_with_no_words_can_be_evaluated(folder):
    write_table(folder / "data.csv", ["😍", "😍 😍", "😡", "😡 😡"], "aabb")
    rows = semkern("evaluate data.csv --folds 2", folder).rows
    assert [row["accuracy"] for row in rows] == [1, 1]
