import subprocess
import sys

import pytest

from semkern import DomainCategorizer, SemanticSVC

from .corpora import domain_classes, rows_of, single_label
from .peers import HAS_NEURAL, minilm, tfidf

SAMPLE = 128  # texts, for MiniLM


def model_of(runner, threads=1):
    return SemanticSVC(n_jobs=threads) if runner == "semkern" else tfidf()


def race_minilm(race, job, texts):
    if not HAS_NEURAL:
        pytest.skip("needs the extra neural-peers")
    import torch

    torch.set_num_threads(1)
    minilm().encode(["load the model"])
    sample = list(texts[:: -(-len(texts) // SAMPLE)])
    race(job, "MiniLM", lambda: minilm().encode(sample), len(sample) / len(texts), rounds=1)


@pytest.mark.parametrize("runner", ["semkern", "tf-idf", "MiniLM"])
@pytest.mark.parametrize(("corpus", "size"), [("20news", None), ("20news", 1), ("banking77", None)])
def test_predict(race, corpus, size, runner):
    texts, job = single_label(corpus, "test")[0][:size], f"predict, {corpus}, {size or 'all'}"
    if runner == "MiniLM":
        race_minilm(race, job, texts)
    else:
        model = model_of(runner).fit(*single_label(corpus, "train"))
        race(job, runner, lambda: model.predict(texts), rounds=200 if size else 5)


@pytest.mark.parametrize("runner", ["semkern", "MiniLM"])
def test_categorize(race, runner):
    texts = [row["text"] for row in rows_of("wiki20")]
    if runner == "MiniLM":
        race_minilm(race, "categorize, wiki20", texts)
    else:
        model = DomainCategorizer(domain_classes("wiki20"), n_jobs=1)
        race("categorize, wiki20", runner, lambda: model.predict(texts), rounds=10)


@pytest.mark.parametrize("runner", ["semkern", "NLTK loading WordNet"])
def test_command(race, tmp_path, runner):
    page = tmp_path / "page.txt"
    page.write_text(rows_of("wikischools")[0]["text"], encoding="utf-8")
    command = ["-m", "semkern", "categorize", page]
    if runner != "semkern":
        command = ["-c", "from nltk.corpus import wordnet; wordnet.synsets('dog')"]
    race(
        "a new process for one page",
        runner,
        lambda: subprocess.run([sys.executable, *command], check=True, capture_output=True),
        rounds=3,
    )
