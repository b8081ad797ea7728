"""The categorizer's accuracy, word senses, the domain table, and what parsing gains and costs."""

import argparse
import gzip
import time
import xml.etree.ElementTree as ET

import numpy as np
from sklearn.metrics import f1_score

from semkern import DomainCategorizer, disambiguate
from semkern.lexicon import Lexicon, bundled_lexicon
from semkern.lexicon.synsets import find_synsets

from .corpora import data_file, domain_classes, print_table, rows_of
from .peers import HAS_NEURAL, encode

CORPORA = ["wiki5", "wiki20", "agnews"]


def macro_f1(rows: list[dict], guesses: np.ndarray) -> float:
    truth = [row["labels"][0] for row in rows]
    return f1_score(truth, guesses.astype(str), labels=sorted(set(truth)), average="macro")


def guesses_for(corpus: str) -> dict[str, np.ndarray]:
    rows, classes = rows_of(corpus), domain_classes(corpus)
    texts, titles = [row["text"] for row in rows], [row.get("title", "") for row in rows]
    guesses = {"paper's formula": DomainCategorizer(classes, method="paper").predict(texts)}
    if HAS_NEURAL:
        prompts = [
            f"A text about {name}: {', '.join(d)}".replace("_", " ") for name, d in classes.items()
        ]
        nearest = (encode(texts) @ encode(prompts).T).argmax(axis=1)
        guesses["MiniLM, zero-shot"] = np.array(list(classes))[nearest]
    return guesses | {
        "default": DomainCategorizer(classes).predict(texts),
        "default, with titles": DomainCategorizer(classes).predict(texts, titles),
        "after fit": DomainCategorizer(classes).fit(texts).predict(texts),
        "after fit, with titles": DomainCategorizer(classes)
        .fit(texts, titles=titles)
        .predict(texts, titles),
    }


def categorizing() -> None:
    """Tuning saw the even rows of the wiki sets and the training split of agnews."""
    cells: dict[str, list[str]] = {}
    for corpus in CORPORA:
        rows = rows_of(corpus)
        unseen = [
            i for i, row in enumerate(rows) if (row["split"] == "test" if "split" in row else i % 2)
        ]
        for name, guesses in guesses_for(corpus).items():
            held_out = macro_f1([rows[i] for i in unseen], guesses[unseen])
            cells.setdefault(name, []).append(f"{macro_f1(rows, guesses):.3f} ({held_out:.3f})")
    print_table(
        "Macro-F1 on all rows (on rows not used in tuning)",
        ["", *CORPORA],
        [[k, *v] for k, v in cells.items()],
    )
    pages = [row for row in rows_of("wikischools") if row["title"] in ("Pope", "Box jellyfish")]
    print_table(
        "The paper's Tables 1 and 2",
        ["page", "method", "top five"],
        [
            [
                page["title"],
                method,
                ", ".join(
                    dict(
                        DomainCategorizer(method=method, top_k=5).categorize(
                            page["text"], page["title"]
                        )
                    )
                ),
            ]
            for page in pages
            for method in ("evidence", "paper")
        ],
    )


def parsing() -> None:
    results = []
    for corpus, step in ("wiki20", 10), ("agnews", 20):
        rows = rows_of(corpus)[::step]
        for method, parser in (
            (m, p) for m in ("evidence", "paper") for p in (None, "link-grammar")
        ):
            model = DomainCategorizer(
                domain_classes(corpus), method=method, parser=parser, n_jobs=1
            )
            model.predict(["warm up"])
            started = time.perf_counter()
            guesses = model.predict([row["text"] for row in rows])
            rate = len(rows) / (time.perf_counter() - started)
            results.append([corpus, method, parser, macro_f1(rows, guesses), f"{rate:,.0f}"])
    print_table("Parsing", ["sample of", "method", "parser", "macro-F1", "texts/s"], results)


def senses() -> None:
    from nltk.corpus import wordnet

    lines = data_file("reference/semeval2007.gold.txt").read_text().splitlines()
    gold = {
        key: {wordnet.lemma_from_key(k).synset().name() for k in keys}
        for key, *keys in map(str.split, lines)
    }
    tags, answers = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}, {}
    for document in ET.parse(data_file("reference/semeval2007.data.xml")).iter("text"):
        tokens = [token for sentence in document for token in sentence]
        pos = [tags.get(token.get("pos")) for token in tokens]
        systems = {
            "first sense": [
                t.get("id") and wordnet.lemmas(t.get("lemma"), p)[0].synset().name()
                for t, p in zip(tokens, pos, strict=True)
            ],
        }
        for name, form, parser in (
            ("lemmas", lambda t: t.get("lemma"), None),
            ("words", lambda t: t.text, None),
            ("words, parsed", lambda t: t.text, "link-grammar"),
        ):
            systems[f"disambiguate, {name}"] = [
                s.synset for s in disambiguate(map(form, tokens), pos=pos, parser=parser)
            ]
        for name, guesses in systems.items():
            answers.setdefault(name, []).extend(
                guess in gold[token.get("id")]
                for token, guess in zip(tokens, guesses, strict=True)
                if token.get("id")
            )
    print_table(
        "SemEval-2007", ["", "F1, %"], [[k, 100 * float(np.mean(v))] for k, v in answers.items()], 1
    )


def domain_table(lexicon: Lexicon) -> None:
    from nltk.corpus import wordnet

    with gzip.open(data_file("reference/wn-domains-3.2-on-wordnet-3.0.tsv.gz"), "rt") as lines:
        reference = {key: set(names) - {"factotum"} for key, *names in map(str.split, lines)}
    synsets = find_synsets(bundled_lexicon(), [wordnet.of2ss(key).name() for key in reference])
    ours = [
        set(bundled_lexicon().table("domain_names")[bundled_lexicon().ragged("domains")[s]])
        - {"factotum"}
        for s in synsets
    ]
    hits = sum(len(a & b) for a, b in zip(ours, reference.values(), strict=True))
    row = [len(ours), hits / sum(map(len, ours)), hits / sum(map(len, reference.values()))]
    print_table(
        "Bundled labels against FBK's, factotum aside", ["synsets", "precision", "recall"], [row]
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (categorizing, senses, domain_table, parsing)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), default=parts)
    for name in parser.parse_args().parts:
        parts[name]()
