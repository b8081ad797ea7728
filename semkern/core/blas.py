"""Keeping BLAS to one thread while semkern's own threads are at work.

After a product, however small, OpenBLAS's threads spin for a tenth of a second, each on a core.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any


class SharedLimit:
    """The limit holds for the whole process, so the last thread to leave is the one to lift it."""

    def __init__(self) -> None:
        self.lock, self.holders = Lock(), 0
        self.limit: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self.lock:
            if not self.holders:
                self.limit = blas_libraries().limit(limits=1)
            self.holders += 1
        try:
            yield
        finally:
            with self.lock:
                self.holders -= 1
                if not self.holders:
                    self.limit.restore_original_limits()


@cache
def blas_libraries() -> Any:
    """Those that are loaded by now, which NumPy's is. Finding them takes milliseconds."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


one_blas_thread = SharedLimit()
