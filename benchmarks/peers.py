"""What semkern is measured against. Each peer gets what semkern gets: names and unlabelled texts.

The neural peers come with the extra `neural-peers`.
"""

import re
import shelve
import tempfile
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from semkern.classifier.descriptions import name_as_text
from semkern.learning.selection import best_of_each

HAS_NEURAL = find_spec("sentence_transformers") is not None
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
EMBEDDINGS = Path(".benchmarks/minilm")  # kept between runs: the six corpora take half an hour

ADOPTED_SHARES, GUESS_WEIGHT = (0.3, 0.5, 0.7), 0.1

warnings.filterwarnings("ignore", "The number of unique classes")  # few labels are the point


def tfidf(**options: Any) -> Any:
    return make_pipeline(TfidfVectorizer(sublinear_tf=True, **options), LinearSVC())


@cache
def minilm() -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MINILM, device="cpu")


@cache
def kept_embeddings() -> shelve.Shelf:
    EMBEDDINGS.parent.mkdir(exist_ok=True)
    return shelve.open(str(EMBEDDINGS))


def encode(texts: Iterable[str]) -> np.ndarray:
    """MiniLM's unit vectors. Each text is encoded once, however many draws and runs it is in."""
    texts, kept = list(texts), kept_embeddings()
    keys = [sha256(text.encode()).hexdigest() for text in texts]
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in kept}:
        kept.update(zip(new, minilm().encode(list(new.values())), strict=True))
        kept.sync()
    return np.array([kept[key] for key in keys])


def with_names(texts: Any, labels: Any, classes: Any) -> tuple[list[str], np.ndarray]:
    """Each class's name, read as semkern reads it, as one more labelled text."""
    names = [(text, label) for label in classes for text in name_as_text(label)]
    return [*texts, *(text for text, _ in names)], np.array([*labels, *(c for _, c in names)])


@dataclass
class LinearPeer:
    """Features and a `LinearSVC`, self-trained on any unlabelled texts.

    With names alone, it starts from the nearest name, which beats an SVM on the names.
    """

    make_features: Callable[[], Any]

    def fit(self, texts: Any, labels: Any, classes: Any, unlabeled: Any = ()) -> "LinearPeer":
        known, y = with_names(texts, labels, classes)
        self.features = self.make_features()
        X = self.features.fit_transform([*known, *unlabeled])
        labelled, pool = np.arange(len(y)), np.arange(len(y), X.shape[0])
        self.svm = LinearSVC(random_state=0).fit(X[labelled], y)
        if not len(texts):
            names = X[np.argsort(y)]
            self.svm.coef_ = names.toarray() if hasattr(names, "toarray") else names
            self.svm.intercept_ = np.zeros(len(y))
        for share in ADOPTED_SHARES if len(pool) else ():
            scores = self.svm.decision_function(X[pool])
            guesses, margins = scores.argmax(axis=1), np.diff(np.sort(scores)[:, -2:])[:, 0]
            chosen = best_of_each(guesses, margins, share * np.bincount(guesses))
            chosen = chosen[margins[chosen] > 0]  # a text with no known word is no guess
            self.svm.fit(
                X[np.append(labelled, pool[chosen])],
                np.append(y, self.svm.classes_[guesses[chosen]]),
                np.repeat([1, GUESS_WEIGHT], [len(y), len(chosen)]),
            )
        return self

    def decision_function(self, texts: Any) -> np.ndarray:
        return self.svm.decision_function(self.features.transform(list(texts)))

    def predict(self, texts: Any) -> np.ndarray:
        return self.svm.predict(self.features.transform(list(texts)))


def cleaned(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


class FastTextPeer:
    """With the many epochs that few texts need. It cannot use unlabelled texts."""

    def fit(self, texts: Any, labels: Any, classes: Any, unlabeled: Any = ()) -> "FastTextPeer":
        import fasttext

        known, y = with_names(texts, labels, classes)
        self.classes, codes = np.unique(y, return_inverse=True)
        order = np.random.default_rng(0).permutation(len(y))
        with tempfile.NamedTemporaryFile("w") as file:
            file.writelines(f"__label__{codes[i]} {cleaned(known[i])}\n" for i in order)
            file.flush()
            epochs = int(np.clip(300_000 // len(y), 25, 300))
            # Each thread fills a tenth of the starting vectors, and with fewer it can meet NaN.
            self.model = fasttext.train_supervised(
                file.name, epoch=epochs, lr=0.5, thread=10, verbose=0
            )
        return self

    def predict(self, texts: Any) -> np.ndarray:
        found = self.model.predict([cleaned(text) for text in texts])[0]
        return self.classes[[int(row[0].removeprefix("__label__")) for row in found]]


class SetFitPeer:
    """MiniLM, fine-tuned on pairs of the labelled texts with SetFit's defaults."""

    def fit(self, texts: Any, labels: Any, classes: Any, unlabeled: Any = ()) -> "SetFitPeer":
        from datasets import Dataset
        from setfit import SetFitModel, Trainer, TrainingArguments

        known, y = with_names(texts, labels, classes)
        self.classes, codes = np.unique(y, return_inverse=True)
        self.model = SetFitModel.from_pretrained(MINILM)
        with tempfile.TemporaryDirectory() as folder:
            arguments = TrainingArguments(output_dir=folder, save_strategy="no", report_to="none")
            rows = Dataset.from_dict({"text": known, "label": codes.tolist()})
            Trainer(self.model, arguments, train_dataset=rows).train()
        return self

    def predict(self, texts: Any) -> np.ndarray:
        return self.classes[np.asarray(self.model.predict(list(texts)))]


words = partial(TfidfVectorizer, sublinear_tf=True)
PEERS: dict[str, Callable[[], Any]] = {
    "tf-idf": lambda: LinearPeer(words),
    "tf-idf, no stop words": lambda: LinearPeer(partial(words, stop_words="english")),
    "character tf-idf": lambda: LinearPeer(partial(words, analyzer="char_wb", ngram_range=(3, 5))),
    "fastText": FastTextPeer,
    "MiniLM": lambda: LinearPeer(partial(FunctionTransformer, encode)),
    "SetFit": SetFitPeer,
}
