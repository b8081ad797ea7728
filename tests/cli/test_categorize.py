import json

import pytest

from semkern import DomainCategorizer, load

from .running import semkern


def test_texts_pages_and_classes_from_a_file(folder):
    (folder / "page.txt").write_text("The pope leads the church.\nHe lives in Rome.")
    (folder / "Soup.wiki").write_text("'''It''' is a [[dish]].\n== Cars ==\ncar truck bus")
    (folder / "classes.json").write_text('{"faith": "religion"}')
    done = semkern(
        "categorize page.txt Soup.wiki --classes classes.json --class food --class faith=theology "
        "-k 1 --explain",
        folder,
    )
    assert [(row["id"], row["labels"]) for row in done.rows] == [
        ("page.txt:1", ["faith"]),
        ("Soup", ["food"]),
    ]
    assert done.rows[1]["text"] == "It is a dish."
    assert done.rows[1]["because"][0].startswith("food: ")
    assert "Read 1 page from Soup.wiki" in done.stderr


def test_no_label_has_a_weight_of_zero(folder):
    text = "soccer goalkeeper striker penalty kick offside football " * 5
    (row,) = semkern("categorize -k 200", folder, text).rows
    assert min(row["weights"]) > 0
    assert len(row["labels"]) < len(DomainCategorizer().categorize(text))


def test_a_saved_top_k_holds_unless_it_is_given(folder):
    DomainCategorizer(top_k=2).save(folder / "two")
    DomainCategorizer().save(folder / "all")
    counts = [
        len(
            semkern(f"categorize {options}", folder, "a car, a doctor and a bank").rows[0]["labels"]
        )
        for options in ("--model two", "--model two -k 3", "--model all")
    ]
    assert counts == [2, 3, 5]


def test_a_fitted_categorizer_is_saved(folder, tickets):
    texts = [f"{a} {b}" for a, b in zip(tickets[0] * 3, sorted(tickets[0] * 3), strict=True)]
    (folder / "texts.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    options = "--class food --class health=medicine --class money=economy"
    fitted = semkern(f"categorize texts.jsonl {options} --fit --save saved", folder).rows
    assert fitted != semkern(f"categorize texts.jsonl {options}", folder).rows
    assert fitted == semkern("categorize texts.jsonl --model saved", folder).rows
    assert load(folder / "saved").predict(texts[:1]).tolist() == fitted[0]["labels"][:1]


def test_the_domains_are_listed_under_their_parents(folder):
    rows = semkern("categorize --list-domains", folder).rows
    names = [row["domain"] for row in rows]
    assert set(names) >= set(DomainCategorizer().classes_)
    assert rows[names.index("soccer")] == {"domain": "soccer", "parent": "sport", "level": 3}
    assert all(row["parent"] in [None, *names[:place]] for place, row in enumerate(rows))


@pytest.mark.parametrize("output", ["new/pages", "pages.jsonl"])
def test_a_collection_trains_a_classifier(output, folder):
    texts = [f"{text} {n}" for text in ("soup and bread", "fever and cough") for n in range(10)]
    command = f"collect - -o {output} --class health=medicine --class food"
    done = semkern(command, folder, "\n".join(texts))
    assert (done.status, done.stderr) == (0, "Read 20 lines from standard input\n")
    assert [row["texts"] for row in semkern(f"train {output} -o model", folder).rows] == [10, 10]


def test_collect_names_the_classes_that_are_too_small(folder):
    texts = ["soup and bread"] * 10 + ["fever and cough"]
    command = "collect - -o out.jsonl --class medicine --class food --class astronomy"
    done = semkern(command, folder, "\n".join(texts))
    assert done.status == 0
    assert "too few texts to train on, under 10, in 'medicine (1)', 'astronomy (0)'." in done.stderr


def test_collect_reads_dumps_beside_tables_and_says_which_columns(folder):
    done = semkern("collect pages.xml new.csv --text-column text -o out.jsonl", folder)
    assert "Read 4 rows from new.csv: text from 'text'" in done.stderr
    assert sum(row["texts"] for row in done.rows) > 4


def test_confidence_and_the_runner_up(folder):
    command = "categorize --class food --class medicine --class transport -k 1"
    texts = ["soup, bread and cheese", "soup for a fever", "", "asdf qwer"]
    plain, mixed, *blank = semkern(command, folder, "\n".join(texts)).rows
    assert 1 >= plain["confidence"] > mixed["confidence"] > 0
    assert {*mixed["labels"], mixed["runner_up"]} == {"food", "medicine"}
    for row in blank:
        assert (row["labels"], row["confidence"], row["runner_up"]) == ([], 0, None)


@pytest.mark.parametrize(
    ("classes", "label"),
    [
        ("--class 'card payment problems' --class loans", "card payment problems"),
        ("--class cards=card,paypal --class loans=loan", "cards"),
    ],
)
def test_classes_in_plain_words(classes, label, folder):
    (row,) = semkern(f"categorize {classes}", folder, "my credit card was stolen").rows
    assert row["labels"][0] == label
