import numpy as np
import pytest

NEW = ["", "the", "asdf qwer", "my pasword 😍 <b>credit cards</b>, cards, cards", "an automobile"]


@pytest.fixture(scope="module")
def odd_texts(tickets, lexicon_terms):
    """Short and long ones, with repeats, typos and words run together."""
    rng = np.random.default_rng(0)
    words = [*" ".join(tickets[0]).split(), *rng.choice(lexicon_terms, 600), *["not good"] * 200]
    words += ["pasword", "ecofashion", "worldcupfinalgame", "zzqx", "2024", ":)"] * 9
    return NEW + [" ".join(rng.choice(words, size)) for size in [*range(1, 30), 400, 3000]]
