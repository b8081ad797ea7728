"""The categorizer's accuracy, word senses, the domain table, and what parsing gains and costs."""

import argparse
import gzip
import time
import xml.etree.ElementTree as ET

import numpy as np
from sklearn.metrics import f1_score

from semkern import DomainCategorizer, disambiguate
from semkern.classifier.descriptions import name_as_text
from semkern.estimators.report import reliability
from semkern.lexicon import Lexicon, bundled_lexicon
from semkern.lexicon.synsets import find_synsets

from .corpora import data_file, domain_classes, print_table, rows_of
from .peers import HAS_NEURAL, encode
from .protocol import POOLS, Task, foreign_texts, pool, task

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


def is_held_out(rows: list[dict]) -> np.ndarray:
    """Tuning saw the even rows of the wiki sets and the training split of agnews."""
    return np.array(
        [row["split"] == "test" if "split" in row else i % 2 == 1 for i, row in enumerate(rows)]
    )


def categorizing() -> None:
    cells: dict[str, list[str]] = {}
    for corpus in CORPORA:
        rows = rows_of(corpus)
        unseen = np.flatnonzero(is_held_out(rows))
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


def tasks(tuning: bool) -> dict[str, tuple[dict, Task]]:
    """By name: the categorizer's settings, and rows to fit and to test on.

    The classes are domains, or the corpus's own names as seeds. With `tuning`, both parts come from
    the rows that tuning may see.
    """
    found = {}
    for corpus in "wiki20", "agnews":
        rows = rows_of(corpus)
        texts = np.array([row["text"] for row in rows], object)
        labels = np.array([row["labels"][0] for row in rows])
        seen, unseen = np.flatnonzero(~is_held_out(rows)), np.flatnonzero(is_held_out(rows))
        train, test = (seen[::2], seen[1::2]) if tuning else (seen, unseen)
        own = Task(texts[train], labels[train], texts[test[:1000]], labels[test[:1000]])
        found[corpus] = {"classes": domain_classes(corpus)}, own
    for corpus in "20news", "banking77", "hwu64":
        own = task(corpus, tuning)
        found[corpus] = {"seeds": {name: name_as_text(name) for name in np.unique(own.labels)}}, own
    return found


def pools(tuning: bool = False, draws: int = 3) -> None:
    """What each kind of unlabelled pool does to accuracy."""
    rows, changes = [], []
    for corpus, (settings, own) in tasks(tuning).items():
        model = DomainCategorizer(**settings)
        before = 100 * model.score(own.test_texts, own.test_labels)
        after = [
            model.fit(pool(kind, corpus, own.texts, own.labels, seed)).score(*own[2:])
            for kind in POOLS
            for seed in range(draws)
        ]
        changes.append(100 * np.reshape(after, (len(POOLS), draws)) - before)
        rows.append([corpus, before, *changes[-1].mean(axis=1)])
    rows.append(["mean", "", *np.mean(changes, axis=(0, 2))])
    rows.append(["worst draw", "", *np.min(changes, axis=(0, 2))])
    print_table("Accuracy in %, and its change by `fit`", ["", "no fit", *POOLS], rows, 1)


def labelled(tuning: bool = False) -> None:
    """What a few labels add, and how well `confidence` matches accuracy."""
    rows = []
    for corpus, (settings, own) in tasks(tuning).items():
        row, model = [corpus], DomainCategorizer(**settings)
        for size in 0, 2, 10:
            drawn = own.draw(size, 0)
            model.fit(own.texts[drawn], own.labels[drawn])
            is_right = model.predict(own.test_texts) == own.test_labels
            error = reliability(model.confidence(own.test_texts), is_right).error
            row.append(f"{100 * is_right.mean():.1f} ({100 * error:.0f})")
        rows.append(row)
    header = ["labels a class", "0", "2", "10"]
    print_table("Accuracy in % (the calibration error of `confidence`)", header, rows)


def threshold(tuning: bool = False) -> None:
    """With every other class left out: the texts that pass a threshold of 0.2."""
    rows = []
    for corpus, (settings, own) in tasks(tuning).items():
        [(setting, classes)] = settings.items()
        kept = dict(list(classes.items())[::2])
        belongs = np.isin(own.test_labels, list(kept))
        foreign = foreign_texts(corpus, 1000, 0)
        for name in dict.fromkeys([setting, "seeds"]):
            model = DomainCategorizer(**{name: kept})
            passes = model.transform([*own.test_texts, *foreign]).max(axis=1) >= 0.2
            near, far = np.split(passes, [len(belongs)])
            shares = near[belongs].mean(), near[~belongs].mean(), far.mean()
            rows.append([corpus, "domains" if name == "classes" else name, *shares])
    header = ["", "classes as", "in a class", "in a class left out", "of another corpus"]
    print_table("The share of texts that pass 0.2", header, rows, 2)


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
    tunable = pools, labelled, threshold
    parts = {
        part.__name__: part for part in (categorizing, *tunable, senses, domain_table, parsing)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), default=parts)
    parser.add_argument("--tuning", action="store_true", help="test on rows that tuning may see")
    arguments = parser.parse_args()
    for name in arguments.parts:
        if parts[name] in tunable:
            parts[name](arguments.tuning)
        else:
            parts[name]()
