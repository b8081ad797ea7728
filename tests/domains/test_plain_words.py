"""Classes in the user's own words, and words that WordNet lacks."""

import numpy as np
import pytest

from semkern import DomainCategorizer

PHRASES = [
    "space exploration",
    "card payment problems",
    "how are you",
    "C++",
    "😍",
    "zzq",
    "top_up",
]


@pytest.mark.parametrize("setting", ["classes", "seeds"])
def test_any_phrase_finds_itself(setting):
    categorizer = DomainCategorizer(**{setting: {i: [phrase] for i, phrase in enumerate(PHRASES)}})
    assert categorizer.predict(PHRASES).tolist() == list(range(len(PHRASES)))
    assert categorizer.transform(["is zzq down again?"])[0, PHRASES.index("zzq")] > 0.5
    related = ["NASA launched a probe to Mars", "my card was declined at the till"]
    assert categorizer.predict(related).tolist() == [0, 1]
    assert categorizer.predict(["", "and so on", "asdf qwer"]).tolist() == [None] * 3


@pytest.mark.parametrize("other", ["loan", "insurance"], ids=["a seed", "a domain"])
def test_a_word_that_names_a_domain_keeps_its_everyday_meaning(other):
    categorizer = DomainCategorizer({"cards": ["card"], "other": [other]})
    texts = ["my credit card was stolen", "a hand of poker", f"I asked about {other}"]
    assert categorizer.predict(texts).tolist() == ["cards", "cards", "other"]


@pytest.mark.parametrize(
    "settings",
    [
        {
            "classes": {
                "money": ["economy"],
                "tv": ["cinema"],
                "food": ["food"],
                "ill": ["medicine"],
            }
        },
        {"seeds": {"money": ["currency"], "tv": ["movies"], "food": ["meal"], "ill": ["doctor"]}},
    ],
    ids=["domains", "seeds"],
)
def test_words_that_wordnet_lacks_have_evidence(settings):
    texts = ["bitcoin", "netflix", "🍕", "docter"]
    categorizer = DomainCategorizer(**settings, threshold=0.2)
    assert categorizer.predict(texts).tolist() == ["money", "tv", "food", "ill"]
    assert [word for word, _ in categorizer.explain("the bitcoin")["money"]] == ["bitcoin"]


def test_a_threshold_means_the_same_with_seeds_as_with_domains(tickets):
    domains = [["transport"], ["medicine"], ["economy", "commerce"], ["food"]]
    seeds = [["car", "engine"], ["doctor", "illness"], ["payment", "invoice"], ["meal", "fruit"]]
    foreign = ["The band played a song", "The pope prayed in church", "Geese fly south in autumn"]
    kept = []
    for settings in {"classes": dict(enumerate(domains))}, {"seeds": dict(enumerate(seeds))}:
        categorizer = DomainCategorizer(**settings, threshold=0.2)
        kept.append(np.mean([label is not None for label in categorizer.predict(tickets[0])]))
        assert categorizer.predict(foreign).tolist() == [None] * 3
    assert min(kept) > 0.8
    assert abs(kept[0] - kept[1]) < 0.1


def test_a_term_speaks_for_few_of_many_seeded_classes(lexicon_terms):
    seeds = np.random.default_rng(0).choice(lexicon_terms, 60, replace=False).tolist()
    scorer = DomainCategorizer(seeds=seeds).fit([]).model_.scorer
    assert (scorer.table.cells.matrix()[:, :60] > 0).sum(axis=1).max() <= 10
