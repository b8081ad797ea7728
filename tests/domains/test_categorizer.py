import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import cross_val_score

from semkern import DomainCategorizer
from semkern.lexicon import bundled_lexicon

CLASSES = {
    "motoring": ["transport"],
    "health": ["medicine"],
    "billing": ["economy", "commerce"],
    "food": ["food"],
}
POPE = "The office of the Pope is called the Papacy"

# "pope" has two senses, "papacy" one, and "bark" four as a noun and five as a verb.
TABLE = {
    "pope.n.01": ["religion", "roman_catholic"],
    "pope.n.02": ["literature"],
    "papacy.n.01": ["religion"],
    "bark.n.01": ["plants"],
    "bark.v.04": ["animals"],
    "bark.v.01": ["factotum"],
}


def density(text, title="", **settings):
    return dict(DomainCategorizer(method="paper", table=TABLE, **settings).categorize(text, title))


@pytest.mark.parametrize(
    ("text", "title", "expected"),
    [
        ("The pope", "", {"religion": 1 / 3, "roman_catholic": 1 / 3, "literature": 1 / 3}),
        # Three terms, of which one has only its NO_WN_ sense.
        ("Papacy, papacy and zzq", "", {"religion": (1 / 2 + 1 / 2) / 3}),
        # Two phrases, and one with no term, which does not count.
        (
            "A papacy. Bark of zzq! So it is.",
            "",
            {"religion": 1 / 2 / 2, "plants": 1 / 10 / 2 / 2, "animals": 1 / 10 / 2 / 2},
        ),
        # The title has omega 2.
        (
            "Bark. Zzq.",
            "Papacy",
            {"religion": 1 / 2 * 2 / 4, "plants": 1 / 10 / 4, "animals": 1 / 10 / 4},
        ),
    ],
)
def test_the_papers_density_on_cases_worked_out_from_its_formulas(text, title, expected):
    assert density(text, title) == pytest.approx(expected, abs=1e-12)


def test_the_papers_threshold_and_classes():
    assert density("pope papacy", threshold=0.2) == pytest.approx({"religion": (1 / 3 + 1 / 2) / 2})
    # pope.n.01 has two labels within the class, and counts once.
    assert density("pope", classes=["religion"]) == pytest.approx({"religion": 1 / 3})
    assert density("pope", depth=1) == pytest.approx({"humanities": 2 / 3})


def test_parsing_narrows_the_senses_to_a_part_of_speech(link_grammar):
    assert density("The bark is brown", parser=link_grammar) == pytest.approx({"plants": 1 / 5 / 2})
    assert density("They bark", parser=link_grammar) == pytest.approx({"animals": 1 / 6})
    parsed, plain = (
        dict(DomainCategorizer(table=TABLE, parser=parser).categorize("They bark"))
        for parser in (link_grammar, None)
    )
    assert parsed["plants"] < plain["plants"]


@pytest.mark.parametrize("method", ["evidence", "paper"])
def test_domains_of_short_texts(method):
    categorizer = DomainCategorizer(method=method)
    assert (
        categorizer.categorize("The pope is the bishop of Rome and leads the Church")[0][0]
        == "religion"
    )
    jellyfish = (
        "Box jellyfish are marine invertebrates. The species of this class of cnidarians swim in "
        "warm seas, and kill small fish with the venom in their tentacles. Unlike other jellyfish "
        "they have true eyes. Turtles eat them, and their sting is painful to humans."
    )
    ranking = categorizer.categorize(jellyfish, title="Box jellyfish")
    assert {label for label, _ in ranking[:2]} == {"animals", "biology"}
    assert dict(ranking).get("boxing", 0) < dict(ranking)["animals"] / 10
    assert [weight for _, weight in ranking] == sorted(
        (weight for _, weight in ranking), reverse=True
    )
    behind = categorizer.explain(jellyfish, title="Box jellyfish", words=None)
    assert behind["animals"][0][0] == "jellyfish"
    assert {label: sum(w for _, w in words) for label, words in behind.items()} == pytest.approx(
        dict(ranking)
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"classes": CLASSES},
        {
            "classes": {
                "motoring": ["car", "engine"],
                "health": ["doctor", "disease"],
                "billing": ["payment"],
                "food": ["meal", "vegetable"],
            }
        },
        {
            "seeds": {
                "motoring": ["car"],
                "health": ["medicine", "illness"],
                "billing": ["money", "price"],
                "food": ["food", "dish"],
            }
        },
    ],
)
def test_classes_as_domains_or_seed_words_need_no_labels(settings, tickets):
    categorizer = DomainCategorizer(**settings)
    assert cross_val_score(categorizer, *tickets, cv=2).mean() > 0.75
    weights = categorizer.transform(tickets[0])
    assert_allclose(
        weights, np.vstack([categorizer.transform([text]) for text in tickets[0]]), atol=1e-12
    )
    assert ((weights >= 0) & (weights.sum(axis=1, keepdims=True) <= 1 + 1e-9)).all()


def test_a_seed_that_wordnet_lacks_counts_for_its_class():
    categorizer = DomainCategorizer({"food": ["food"]}, seeds={"ops": ["Kubernetes"]})
    assert categorizer.predict(["kubernetes is down", "soup"]).tolist() == ["ops", "food"]


def test_a_text_about_none_of_the_classes_weighs_little():
    on, off = DomainCategorizer(["medicine"]).transform(
        ["The doctor cured her fever", "The band played a song in the hall"]
    )
    assert off < 0.1 < 0.5 < on


@pytest.mark.parametrize("method", ["evidence", "paper"])
def test_no_evidence_gives_no_label(method):
    categorizer, texts = (
        DomainCategorizer(CLASSES, method=method),
        ["", "of the and", "zzq qqz", "北京"],
    )
    assert categorizer.predict(texts).tolist() == [None] * 4
    assert categorizer.categorize("") == []
    assert categorizer.predict([]).shape == (0,)
    assert not categorizer.set_params(multilabel=True).predict(texts).any()


def test_top_k_threshold_and_several_labels():
    text = "The doctor and the nurse ate soup and bread"
    categorizer = DomainCategorizer(CLASSES, multilabel=True, threshold=0.1)
    assert categorizer.predict([text]).tolist() == [[0, 1, 0, 1]]
    assert (
        categorizer.set_params(top_k=1).predict([text]).sum()
        == len(categorizer.categorize(text))
        == 1
    )


def test_a_title_counts_for_more_than_the_body():
    assert DomainCategorizer(CLASSES).predict(["soup", "doctor"], ["doctor", "soup"]).tolist() == [
        "health",
        "food",
    ]


def test_every_domain_is_weighed_and_can_be_rolled_up():
    assert {*DomainCategorizer().classes_, "factotum"} == set(
        bundled_lexicon().table("domain_names")
    )
    assert len(DomainCategorizer(depth=1).classes_) == 5
    assert [DomainCategorizer(depth=d).predict(["a goalkeeper"])[0] for d in (1, 2, 3)] == [
        "free_time",
        "sport",
        "soccer",
    ]


@pytest.mark.parametrize(
    "content",
    [
        "02084071-n\tpets animals\n",
        "\ufeff# ours\r\n\r\nDOG.N.01,Pets,Animals\r\n",
        '"dog.n.01";"pets";"animals"',
    ],
)
def test_a_table_of_your_own_from_a_file(content, tmp_path):
    (tmp_path / "table").write_bytes(content.encode())
    assert set(dict(DomainCategorizer(table=tmp_path / "table").categorize("a dog"))) == {
        "pets",
        "animals",
    }


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"classes": {"a": ["medecine"]}}, "closest domains are medicine"),
        ({"classes": ["medecine"], "method": "paper"}, "closest domains are medicine"),
        ({"classes": ["computer_sciense"]}, "are computer_science"),
        ({"classes": {"a": []}}, "neither a domain nor a seed"),
        ({"classes": {}}, "empty"),
        ({"classes": "sport"}, "not one string"),
        ({"classes": ["dog"], "method": "paper"}, "domains only"),
        ({"method": "best"}, "method"),
        ({"depth": 0}, "depth"),
        ({"classes": ["sport"], "depth": 1}, "cannot be combined"),
        ({"top_k": 0}, "top_k"),
        ({"threshold": -1}, "threshold"),
        ({"table": {"dog": ["pets"]}}, "'dog' is no synset"),
        ({"parser": "spacy"}, "link-grammar"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        DomainCategorizer(**settings).predict(["a dog"])


@pytest.mark.parametrize(
    "name", ["Computer Science", "computer-science.", "ＣＯＭＰＵＴＥＲ_science"]
)
def test_a_domain_is_found_however_it_is_typed(name):
    typed, clean = (
        DomainCategorizer({"it": [n]}).transform(["a disk"]) for n in (name, "computer_science")
    )
    assert typed == clean


def test_weights_do_not_depend_on_what_else_the_process_has_done():
    code = "import semkern; print(semkern.DomainCategorizer().categorize('a bank by the river'))"
    first = "import semkern; semkern.SemanticKernel('hypernym').fit(['car']);"
    first += (
        "semkern.disambiguate('bank'); semkern.DomainCategorizer(method='paper').predict(['a'])"
    )
    after = "semkern.lexicon.bundled_lexicon.cache_clear()"
    outputs = [
        subprocess.check_output([sys.executable, "-c", c])
        for c in (code, f"{first};{after};{code}")
    ]
    assert outputs[0] == outputs[1]
