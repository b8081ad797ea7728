"""The migration from semkern 0.1.0, whose model files and pickles held a tree of its classes.

Either is first read into `Old` objects, which only record a class's name and attributes. `migrate`
turns those into the entries of the current format.
"""

from __future__ import annotations

import math
import os
import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from ..core._strings import Strings
from ..core.state import State, flatten
from ..kernels.space import FeatureSpace
from ..learning.calibration import Calibration

# The columns of the "domains" kernel, which its files did not name.
DOMAINS = """
acoustics administration agriculture anatomy animal_husbandry animals anthropology applied_science
archaeology archery architecture art artisanship astrology astronautics astronomy athletics
atomic_physic aviation badminton banking baseball basketball betting biochemistry biology body_care
book_keeping bowling boxing buildings card chemistry chess cinema color commerce computer_science
cricket cycling dance dentistry diplomacy diving drawing earth economy electricity electronics
electrotechnology engineering enterprise entomology environment ethnology exchange factotum fashion
fencing finance fishing folklore food football free_time furniture gas gastronomy genetics
geography geology geometry golf grammar graphic_arts health heraldry history hockey home humanities
hunting hydraulics industry insurance jewellery law linguistics literature mathematics mechanics
medicine meteorology metrology military money mountaineering music mythology nautical number
numismatics occultism oceanography optics painting paleontology paranormal pedagogy person pharmacy
philately philology philosophy photography physics physiology plants plastic_arts play politics
post psychiatry psychoanalysis psychological_features psychology publishing pure_science quality
racing radio+tv radiology railway religion roman_catholic rowing rugby school sculpture sexuality
skating skiing soccer social_science sociology sport statistics sub surgery swimming table_tennis
tax telecommunication telegraphy telephony tennis theatre theology time_period topography tourism
town_planning transport university vehicles veterinary volleyball wrestling
"""


class Old:
    """An object of 0.1.0. As a part of a state, it keeps its attributes' names."""

    def __init__(self, class_name: str, /, **attributes: Any) -> None:
        vars(self).update(attributes, class_name=class_name)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{name} is missing")

    def state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "class_name"}


def part(**entries: Any) -> Old:
    """Entries under one name."""
    return Old("", **entries)


def read_tree(value: Any, archive: zipfile.ZipFile) -> Any:
    """In model.json, anything but a scalar was a pair of a kind or class, and its contents."""
    if not isinstance(value, list):
        return value
    match value:
        case "array", [number, dtype, shape]:
            member = archive.getinfo(f"arrays/{number}")
            if member.file_size != math.prod(shape) * np.dtype(dtype).itemsize:
                raise ValueError("an array does not have its stated size")
            return np.frombuffer(archive.read(member), dtype).reshape(shape)
        case "list", items:
            return [read_tree(item, archive) for item in items]
        case "objects", items:
            return np.fromiter((hashable(read_tree(item, archive)) for item in items), object)
        case "dict", pairs:
            return {
                hashable(read_tree(key, archive)): read_tree(item, archive) for key, item in pairs
            }
        case "strings", packed:
            return Strings(read_tree(packed, archive))
        case "csr", parts:
            *arrays, shape = read_tree(parts, archive)
            return scipy.sparse.csr_array(tuple(arrays), tuple(shape))
    name, attributes = value
    return Old(name, **{key: read_tree(item, archive) for key, item in attributes.items()})


def hashable(label: Any) -> Any:
    """Tuples were written as lists."""
    return tuple(map(hashable, label)) if isinstance(label, list) else label


def migrate(estimator: Old) -> tuple[str, dict[str, Any], dict[str, Any]]:
    """The kind of model, its parameters, and its entries, which are empty if it is not fitted."""
    kind, migration = MIGRATIONS[estimator.class_name]
    attributes = estimator.state()
    parameters = {name: value for name, value in attributes.items() if not name.endswith("_")}
    if isinstance(parameters.get("vectors"), Old):  # the fitted kernel stood in for the user's
        del parameters["vectors"]
    if "width" in parameters:  # the L2 kernel had only the paper's spacing
        parameters["spacing"] = "even"
    is_fitted = any(name.endswith("_") for name in attributes)
    return kind, parameters, flatten(migration(estimator).state()) if is_fitted else {}


def space(estimator: Any) -> Old:
    """The vocabulary and the kernels of SemanticSVC, SemanticKernel or SemanticVectorizer."""
    if not isinstance(estimator, Old):  # in a pickle, one inside a categorizer is migrated first
        return part(**estimator.model_.state())
    vocabulary, blend = estimator.vocabulary_, estimator.blend_
    names = sorted(blend.kernels, key=lambda name: name != "l2")  # the order of the features
    return part(
        vocabulary=part(
            counter=vocabulary.counter,
            terms=vocabulary.terms.names,
            entries=vocabulary.terms.entries,
            idf=vocabulary.idf,
            stop_weight=vocabulary.stop_weight,
            muted=vocabulary.dropped,
        ),
        kernels=part(
            weights={name: blend.weights[name] for name in names},
            rounds=False,
            **{name: kernel(blend.kernels[name]) for name in names},
        ),
    )


def kernel(old: Old) -> Old:
    entries = old.state()
    if old.class_name == "L2":
        entries["layout"] = old.layout.places
    if old.class_name == "Domains":
        entries["names"] = DOMAINS.split()
    return part(**entries)


def classifier(old: Old) -> Old:
    """Its weights stay in float64, and its probabilities have the usual calibration."""
    features = space(old)
    width = FeatureSpace.from_state(State(flatten(features.state()))).blend.sparse_width
    sparse, dense = np.split(old.weights_, [width])
    return part(
        linear=part(
            space=features,
            sparse=sparse,
            scales=np.ones(len(sparse), np.float32),
            dense=dense,
            intercepts=old.intercept_,
            probes=np.empty((len(dense), 0), np.float32),
        ),
        classes=old.classes_,
        form="matrix" if old.multilabel_ else "single",
        at_least_one=old.always_labelled_,
        calibration=Calibration(),
        telling_terms=old.telling_terms_,
    )


def training_texts(old: Old) -> Old:
    return part(space=space(old), sparse=old.training_.sparse, dense=old.training_.dense)


def categorizer(old: Old) -> Old:
    settings = {name: value for name, value in old.state().items() if not name.endswith("_")}
    table_path = None
    if isinstance(old.table, str | os.PathLike):  # only in a pickle, whose scorer holds the table
        table_path, settings["table"] = os.fspath(old.table), None
    return part(
        settings=settings,
        table_path=table_path,
        scorer=scorer(old.scorer_, bool(old.seeds)),
        adaptation=adaptation(old.adaptation_) if getattr(old, "adaptation_", None) else None,
    )


def scorer(old: Old, has_seeds: bool) -> Old:
    table = part(
        words=old.counter.words,
        cells=old.evidence,
        terms=old.terms,
        has_senses=old.has_senses,
        extra=old.extra,
    )
    classes = [hashable(label) for label in old.labels]
    return part(classes=classes, table=table, lift=getattr(old, "lift", None), has_seeds=has_seeds)


def adaptation(old: Old) -> Old:
    """Its scores were (1 - share) times the roots of the shares, plus share times the model's."""
    weights, features = old.share * old.model, len(old.model) - 1
    model = part(
        space=space(old.vectorizer),
        sparse=weights[:-1],
        scales=np.ones(features, np.float32),
        dense=weights[:0],
        intercepts=weights[-1],
        probes=np.empty((0, 0), np.float32),
    )
    prior_weights = np.full(weights.shape[1], 1 - old.share)
    return part(model=model, prior_weights=prior_weights, usual_nearness=0.0, is_centred=True)


MIGRATIONS: dict[str, tuple[str, Callable[[Old], Old]]] = {
    "SemanticSVC": ("classifier", classifier),
    "SemanticKernel": ("kernel", training_texts),
    "SemanticVectorizer": ("vectorizer", space),
    "DomainCategorizer": ("categorizer", categorizer),
}
