"""Running blocks of work in order, on threads, processes or a cluster.

Pools, not OpenMP: a pool is gone before the caller can fork, and it lets Ctrl-C through.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from numbers import Integral
from typing import Any, TypeVar

Block = TypeVar("Block")
Result = TypeVar("Result")
Other = TypeVar("Other")


@cache
def available_cores() -> int:
    import joblib  # slow to import, but knows of affinity masks and container quotas

    return joblib.cpu_count()


def worker_count(n_jobs: int | None) -> int:
    """None is every core, within the limit that joblib sets in its workers; -1 is every core."""
    if n_jobs is None:
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return min(available_cores(), int(limit) or 1) if limit.isdecimal() else available_cores()
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or an integer other than 0, not {n_jobs!r}")
    return int(n_jobs) if n_jobs > 0 else max(available_cores() + 1 + int(n_jobs), 1)


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def run_on(
    executor: Executor, function: Callable[[Block], Result], blocks: Iterable[Block], ahead: int
) -> Iterator[Result]:
    """Results in order, with at most `ahead` blocks under way, so that memory stays flat.

    If reading the blocks fails, the results of those before come first.
    """
    pending: deque[Future[Result]] = deque()
    source = iter(blocks)
    try:
        while True:
            try:
                block = next(source)
            except StopIteration:
                break
            except Exception:
                yield from (future.result() for future in pending)
                raise
            pending.append(executor.submit(function, block))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def run_blocks(
    function: Callable[[Block], Result], blocks: Iterable[Block], n_jobs: int | None
) -> Iterator[Result]:
    """`map` on threads, for functions that release the GIL. A lone block needs no pool."""
    source = iter(blocks)
    is_serial = n_jobs is not None and worker_count(n_jobs) == 1
    first = [] if is_serial else list(islice(source, 2))
    if len(first) < 2 or (workers := worker_count(n_jobs)) == 1:
        yield from map(function, chain(first, source))
        return
    with ThreadPoolExecutor(workers) as pool:
        yield from run_on(pool, function, chain(first, source), 4 * workers)


def fill_blocks(
    function: Callable[[Block], None], blocks: Iterable[Block], n_jobs: int | None
) -> None:
    """`run_blocks` for functions that write their results in place."""
    deque(run_blocks(function, blocks, n_jobs), maxlen=0)


def side_by_side(
    first: Callable[[], Result], second: Callable[[], Other], n_jobs: int | None
) -> tuple[Result, Other]:
    """The results of two functions, which run at once if there are two threads."""
    jobs: list[Callable[[], Any]] = [first, second]
    one, other = run_blocks(lambda job: job(), jobs, n_jobs)
    return one, other


def progress_bar(wanted: bool | None, items: Iterable[Any] | None = None, **options: Any) -> Any:
    """A bar on stderr. With `wanted=None` it shows only on a terminal."""
    from tqdm import tqdm

    return tqdm(items, disable=None if wanted is None else not wanted, leave=False, **options)
