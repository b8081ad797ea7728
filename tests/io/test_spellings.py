import csv

import pytest

from semkern.io.documents import read_documents
from semkern.io.spellings import Spellings, read_together

from .samples import labels


@pytest.fixture
def stream(tmp_path):
    def stream(cells, name="a.csv", **options):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *(("words", cell) for cell in cells)])
        return read_documents(tmp_path / name, labelled=True, **options)

    return stream


@pytest.mark.parametrize(
    ("usual", "others"),
    [
        ("food", ["Food", "FOOD", "food\u200b", "\ufefffo\u00adod"]),
        ("Cafe\u0301", ["Caf\u00e9", "CAF\u00c9"]),
        ("top up", ["top\u00a0up", "Top  up"]),
        ("kid's menu", ["kid’s menu", "Kid's menu.", "ｋｉｄ's menu"]),
        ("1", ["1.0", "1.00"]),
        ("-1.0", ["-1"]),
        ("+ve", ["'+ve"]),
    ],
)
def test_spellings_of_one_label_become_the_commonest(stream, usual, others):
    (documents,) = read_together(source := stream([*others, usual, usual]))
    assert set(labels(documents)) == {(usual,)}
    assert source.summary().endswith(f"merged {', '.join(map(repr, others))} into {usual!r}")


def test_names_that_differ_stay_apart(stream):
    names = ["7", "007", "1.1", "1.10", "1", "1.000", "1e0", "cafe", "café", "NA", "None", "a-b"]
    names += ["a b", "[bug]", "(1)", "Food, drink", "#1", "C", "C#", "|"]
    (documents,) = read_together(source := stream(names))
    assert labels(documents) == [(name,) for name in names]
    assert "merged" not in source.summary()


def test_two_files_share_their_spellings(stream):
    streams = stream(["food", "food", "2"]), stream(["Food", "2.0", ""], "b.csv")
    _, tested = read_together(*streams)
    assert labels(tested) == [("food",), ("2",), ()]
    assert "merged" not in streams[0].summary()
    assert "2 in 2 classes, 1 unlabelled; merged 'Food' into 'food'" in streams[1].summary()


def test_a_new_name_takes_the_spelling_of_the_file():
    spellings = Spellings(["Billing", "billing", "Billing"])
    assert [spellings.usual(name) for name in ("BILLING", "Food")] == ["Billing", "Food"]


@pytest.mark.parametrize(
    "cell",
    ["a|b", "a | B", "a; b", "a, b", "['a', 'b']", '["a","b"]', "['a' 'b']", "('a', 'b', 'A')"],
)
def test_several_labels_in_a_cell_need_no_option(stream, cell):
    (documents,) = read_together(stream(["a", "b", "b", cell, ""]))
    assert labels(documents)[-2:] == [("a", "b"), ()]
    assert not documents[-1].is_labelled


def test_an_empty_separator_keeps_cells_whole(stream):
    cells = ["a", "b", "a|b", "['a', 'b']"]
    (documents,) = read_together(stream(cells, label_separator=""))
    assert labels(documents) == [(cell,) for cell in cells]


def test_labels_in_a_json_list_are_not_split_again(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"text": "words", "labels": ["a|b"]}')
    assert labels(read_together(read_documents(path))[0]) == [("a|b",)]
