"""Opening pickles and joblib files from semkern 0.1.0, whose classes have since moved or gone."""

import pickle
from importlib import import_module
from typing import Any
from unittest.mock import patch

from joblib import numpy_pickle

from ..core._strings import Strings
from ..io.outputs import FilePath
from .format1 import Old

WORDS_ARGUMENTS = ("entries", "lemma", "flags", "fold")


def load_pickle(path: FilePath) -> Any:
    """Open a pickle or joblib file that was written with semkern 0.1.0.

    Unpickling runs code from the file, so open only files that you trust. Pickle the result again,
    and `pickle.load` or `joblib.load` will open it.

    Parameters
    ----------
    path : str or path-like
        A file from `pickle.dump` or `joblib.dump`, compressed or not.

    Returns
    -------
    object
        What was pickled: an estimator, or anything that holds some, such as a pipeline.
    """
    # joblib reads both kinds of file, but has no way to be given an unpickler.
    with patch.object(numpy_pickle.NumpyUnpickler, "find_class", find_class):
        try:
            return numpy_pickle.load(path)
        except (pickle.UnpicklingError, EOFError, LookupError) as error:
            raise ValueError(f"{path} is damaged, or is not a pickle: {error!r}") from error


def find_class(unpickler: Any, module: str, name: str) -> Any:
    """Public names lead to today's objects, and the classes inside a model to `Old`."""
    package = import_module("semkern")
    if module.partition(".")[0] != "semkern" or name == "LinkGrammar":
        return pickle._Unpickler.find_class(unpickler, module, name)
    if name in package.__all__:
        return getattr(package, name)
    if name == "Strings":
        return Strings
    if name == "Words":  # it was pickled as a call
        return lambda *arrays: Old(name, **dict(zip(WORDS_ARGUMENTS, arrays, strict=True)))
    return type(name, (Old,), {"class_name": name})
