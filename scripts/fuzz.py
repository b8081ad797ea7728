"""Feed a reader mutated input for a while. Anything but a result or a ValueError ends the run."""

import argparse
import faulthandler
import io
import json
import random
import resource
import tempfile
import time
import warnings
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import semkern
from semkern.core import _rows
from semkern.core.state import flatten
from semkern.io.wikitext import Page
from semkern.lexicon import bundled_lexicon
from semkern.storage.models import DAMAGE, kind_of, restore
from semkern.text.counts import TermCounter

PROSE = (
    "New York|the|geese|trade name|U.S.|don't|'s|’|é|ß|ﬃ|北|\u0301|\0|\ud800|-|. |\n|\r\n|"
    "😀|👍🏽|\u200d|♀|🇫|$|:)|:-(|:'|;|=|<3|</3|^_^|>_<|C|++|#|@|.NET|CamelCase|ÉtéX9|"
    "http|://|www.|t.co|/|ハ|ﾊ|ﾟ|\u3099|ก|\u0e31|pasword|ecofashion|sooooo|abcdefghijklmnop|"
    "<|>|</|/>|<p|<b>|<br|<a| x=|'|\"|<style>|</style|<script|<!--|-->|<![CDATA[|<!DOCTYPE|"
    "&|&amp;|&lt;|&gt;|&#|&#x|146|1F60D;|&eacute|&nbsp;" + "| " * 20
).split("|")
TRAINING = {
    "my car broke down 😡": "motoring",
    "the truck needs a new clutch": "motoring",
    "a ripe pear, not an apple": "food",
    "bread and cheese": "food",
    "my credit card was charged twice": "billing",
}
KERNELS = ["linear", "pairs", "graph", "domains", "distilled", "lsi"]
MARKUP = (
    "{{ }} {{{ }}} [[ ]] [ ] {| |} | |- ! == ''' <ref> </ref> <ref/> <!-- --> <nowiki> </nowiki> "
    "<math> <br> <div </div> > &amp; &#x110000; File: Category: http://a convert| lang| \n * : ( )"
)
ODD_VALUES: list[Any] = [
    None,
    -1,
    0,
    2**31,
    2**70,
    1e308,
    "",
    "<f8",
    "|u1",
    "<U9",
    [],
    {},
    ["list", []],
]


def jumble(rng: random.Random, pieces: list[str]) -> str:
    """Random pieces and characters, and now and then a long run of them."""
    top = rng.choice([0x80, 0x100, 0x10000, 0x110000])
    parts = [
        rng.choice(pieces) if rng.random() < 0.85 else chr(rng.randrange(top))
        for _ in range(rng.randrange(60))
    ]
    return "".join(parts) + "".join(parts[:4]) * rng.choice([0] * 30 + [50, 3000])


def scanner(rng: random.Random) -> None:
    texts = [jumble(rng, PROSE) for _ in range(rng.randrange(9))]
    counter = TermCounter(
        bundled_lexicon().words, stop_words=rng.random() < 0.5, parts=True, pairs=rng.randrange(40)
    ).dropping(rng.sample(PROSE, rng.randrange(4)))
    counter.count(texts)[1].names.take()
    counter.spellings(texts)
    for text in texts:
        edges = counter.words.scanner.spans(text)[:, :2].ravel()
        assert (np.diff([0, *edges, len(text)]) >= 0).all(), "the spans are out of order"


@cache
def fitted_models() -> list[Any]:
    """The plain model behind each kind of estimator. The first has every form of table."""
    texts, labels = list(TRAINING), list(TRAINING.values())
    estimators = [
        semkern.SemanticSVC(weights=dict.fromkeys(KERNELS, 1), stop_words=["new"]),
        semkern.SemanticSVC(),
        semkern.SemanticSVC("gvsm"),
        semkern.SemanticKernel("l2"),
        semkern.SemanticKernel(),
        semkern.SemanticVectorizer(weights={"hypernym": 1, "path": 1}),
    ]
    categorizer = semkern.DomainCategorizer(seeds={"motoring": ["car"], "food": ["pear", "zzq"]})
    return [
        *(estimator.fit(texts, labels).model_ for estimator in estimators),
        categorizer._fitted(),
        categorizer.fit(texts, ["motoring", "food"] + [None] * (len(texts) - 2)).model_,
    ]


def predict(rng: random.Random) -> None:
    """The compiled pass, in each instruction set, must agree with plain NumPy."""
    linear = fitted_models()[0].linear
    texts = [jumble(rng, [*PROSE, *TRAINING]) for _ in range(rng.randrange(15))]
    _rows.INSTRUCTION_SET = rng.choice(_rows.INSTRUCTION_SETS)
    expected = linear.assess_batch(linear.space.batch(texts))
    for compiled, plain in zip(linear.assess(texts), expected, strict=True):
        np.testing.assert_allclose(compiled, plain, atol=1e-4)


def categorize(rng: random.Random) -> None:
    texts, titles = ([jumble(rng, [*PROSE, *TRAINING]) for _ in range(30)] for _ in range(2))
    weights = fitted_models()[-1].transform(texts, rng.choice([titles, None]))
    assert (weights >= 0).all() and (weights.sum(axis=1) <= 1 + 1e-9).all()


def gram(rng: random.Random) -> None:
    """The rounded products, in each instruction set, must agree with the features'."""
    texts = ["car", *(jumble(rng, [*PROSE, *TRAINING]) for _ in range(rng.randrange(70)))]
    _rows.INSTRUCTION_SET = rng.choice(_rows.INSTRUCTION_SETS)
    features = semkern.SemanticVectorizer().fit_transform(texts)
    square = semkern.SemanticKernel().fit_transform(texts)
    np.testing.assert_allclose(square, (features @ features.T).toarray(), atol=1e-9)


def wikitext(rng: random.Random) -> None:
    page = Page("Title", jumble(rng, [*MARKUP.split(" "), " ", "word"]))
    with suppress(ValueError):
        _ = page.lead, page.text, page.links


def mutate(rng: random.Random, document: Any) -> None:
    """Swap one value somewhere in the JSON for an odd one, or for a neighbour."""
    keys = list(document) if isinstance(document, dict) else list(range(len(document)))
    inner = [key for key in keys if isinstance(document[key], list | dict) and document[key]]
    if inner and rng.random() < 0.9:
        mutate(rng, document[rng.choice(inner)])
    else:
        document[rng.choice(keys)] = rng.choice([*ODD_VALUES, *(document[key] for key in keys)])


def model_file(rng: random.Random) -> None:
    """The checksums are made right again, so that the damage gets past the zip reader."""
    with zipfile.ZipFile(rng.choice(sorted(Path("tests/data").glob("*.semkern")))) as archive:
        members = {name: bytearray(archive.read(name)) for name in archive.namelist()}
    if rng.random() < 0.5:
        mutate(rng, document := json.loads(members["model.json"]))
        members["model.json"] = bytearray(json.dumps(document).encode())
    elif data := rng.choice(list(members.values())):
        for _ in range(rng.choice([1, 1, 8])):
            data[rng.randrange(len(data))] = rng.choice([0, 1, 127, 255, rng.randrange(256)])
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, bytes(data))
    with tempfile.NamedTemporaryFile() as file, suppress(ValueError):
        Path(file.name).write_bytes(buffer.getvalue())
        semkern.load(file.name).predict(["my car and two apples, doctor zzq", "a credit card"])


def damaged(rng: random.Random, entry: Any) -> Any:
    if not isinstance(entry, np.ndarray) or not entry.size or rng.random() < 0.05:
        return rng.choice(ODD_VALUES)
    if rng.random() < 0.3:
        return rng.choice([entry[:-1], entry[:1], entry[:0], entry[::-1], entry[..., :-1], entry.T])
    copy = entry.copy()
    for _ in range(rng.choice([1, 8, 500])):
        value = rng.choice([-2, -1, 0, 1, 14, 255, len(entry), 2**31 - 1, rng.randrange(2**32)])
        place = rng.randrange(min(copy.size, rng.choice([256, copy.size])))
        copy.flat[place] = np.array(value).astype(copy.dtype)
    return copy


def model_entries(rng: random.Random) -> None:
    """Format 2, past the zip reader: one entry is damaged, and what still loads is used."""
    model = rng.choice(fitted_models())
    entries = flatten(model.state())
    name = rng.choice(sorted(entries))
    try:
        model = restore(kind_of(model), entries | {name: damaged(rng, entries[name])})
    except DAMAGE:  # `read_model` makes these a ValueError
        return
    texts = [*TRAINING, jumble(rng, PROSE)]
    with suppress(ValueError):
        if hasattr(model, "predict"):
            model.predict(texts)
        elif hasattr(model, "gram"):
            model.gram(model.embed(texts, 1), 1)
            model.gram(model.embedding, 1)
        else:
            model.blend.embed(model.batch(texts))


TARGETS: dict[str, Callable[[random.Random], None]] = {
    f.__name__: f for f in (scanner, predict, categorize, gram, wikitext, model_file, model_entries)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=180)
    parser.add_argument("--seed", type=int, default=0, help="of the first case")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    seed, slowest, deadline = arguments.seed, 0.0, time.monotonic() + arguments.seconds
    try:
        while (started := time.monotonic()) < deadline:
            faulthandler.dump_traceback_later(60, exit=True)
            TARGETS[arguments.target](random.Random(seed))
            seed, slowest = seed + 1, max(slowest, time.monotonic() - started)
    finally:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{arguments.target}: reached seed {seed}; slowest {slowest:.2f} s; peak {peak:.0f} MB"
        )
