"""What semkern is measured against. The neural peers come with the extra `neural-peers`."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

HAS_NEURAL = all(map(find_spec, ("sentence_transformers", "wordllama")))


def tfidf(**options: Any) -> Any:
    return make_pipeline(TfidfVectorizer(sublinear_tf=True, **options), LinearSVC())


@cache
def minilm() -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")


@cache
def wordllama() -> Any:
    import wordllama

    return wordllama.WordLlama.load(
        cache_dir=Path(wordllama.__file__).parent, disable_download=True
    )


ENCODERS: dict[str, Callable[[list[str]], np.ndarray]] = {
    "WordLlama": lambda texts: wordllama().embed(texts, norm=True, batch_size=1),
    "MiniLM": lambda texts: minilm().encode(texts, show_progress_bar=False),
}
_encoded: dict[tuple[str, str], np.ndarray] = {}


def encode(texts: Iterable[str], encoder: str) -> np.ndarray:
    """Each text is encoded once in a run, however many draws it is in."""
    texts = list(texts)
    if new := list({text for text in texts if (encoder, text) not in _encoded}):
        _encoded.update(zip([(encoder, text) for text in new], ENCODERS[encoder](new), strict=True))
    return np.array([_encoded[encoder, text] for text in texts])


def embedding_svm(encoder: str) -> Any:
    return make_pipeline(FunctionTransformer(encode, kw_args={"encoder": encoder}), LinearSVC())
