"""Running the sentence transformers whose embeddings the table learns to copy."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from sklearn.preprocessing import normalize

from semkern.core._strings import Strings
from semkern.core.blocks import slices

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
E5 = "intfloat/e5-small-v2"
PREFIXES = {E5: "query: "}  # what a teacher was trained to expect before a text
SHARD_TEXTS = 8192  # what an interrupted run loses at most
BATCH_TOKENS = 512  # few enough that a layer's values stay in the cache
MAX_TOKENS = 96


@cache
def loaded(teacher: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(teacher, dtype=torch.bfloat16).eval().requires_grad_(False)
    return AutoTokenizer.from_pretrained(teacher), model


def run(teacher: str, texts: list[str]) -> np.ndarray:
    """The mean of each text's token outputs. Texts of one length go together, without padding."""
    import torch

    tokenizer, model = loaded(teacher)
    tokens = tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    by_length = defaultdict(list)
    for row, ids in enumerate(tokens):
        by_length[len(ids)].append(row)
    embeddings = np.empty((len(texts), model.config.hidden_size), np.float16)
    for length, rows in by_length.items():
        for batch in slices(len(rows), BATCH_TOKENS // length):
            outputs = model(torch.tensor([tokens[row] for row in rows[batch]])).last_hidden_state
            embeddings[rows[batch]] = outputs.float().mean(dim=1).numpy()
    return embeddings


def embed(teacher: str, texts: list[str], cache_folder: Path) -> np.ndarray:
    """A unit vector for each text. Only texts that the cache lacks go through the teacher."""
    folder = cache_folder / teacher
    folder.mkdir(parents=True, exist_ok=True)
    known: dict[str, np.ndarray] = {}
    for path in folder.glob("*.npz"):
        with np.load(path) as shard:
            known.update(zip(Strings(shard["texts"]).take(), shard["embeddings"], strict=True))
    texts = [PREFIXES.get(teacher, "") + text for text in texts]
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    for part in slices(len(missing), SHARD_TEXTS):
        names, embeddings = Strings(), run(teacher, missing[part])
        names.add(missing[part])
        np.savez(folder / uuid4().hex, texts=names.packed(), embeddings=embeddings)
        known.update(zip(missing[part], embeddings, strict=True))
    return normalize(np.array([known[text] for text in texts], np.float32))
