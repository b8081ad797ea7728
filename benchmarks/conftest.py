"""Races: semkern and its peers do the same job in one run, and the summary gives the ratios."""

import os
from contextlib import contextmanager

import pytest
from threadpoolctl import threadpool_limits

RACES = {}


@contextmanager
def cores(count):
    """Linux only. A helper thread, such as the one that unpacks a dump, gets no extra core."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.fixture
def race(benchmark):
    """`work` is how much of the job a call does, for a peer that is timed on a sample."""

    def run(job, runner, function, work=1, threads=1, rounds=5):
        benchmark.group = f"{job}, {threads} thread{'s' * (threads > 1)}"
        with threadpool_limits(threads), cores(threads):
            result = benchmark.pedantic(function, rounds=rounds)
        RACES.setdefault(benchmark.group, {})[runner] = benchmark.stats.stats.min / work
        return result

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except FileNotFoundError as error:
        pytest.skip(str(error))


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("times semkern's, by the best of each one's rounds")
    for job, seconds in RACES.items():
        if ours := seconds.pop("semkern", None):
            ratios = ", ".join(f"{peer} {time / ours:,.1f}x" for peer, time in seconds.items())
            terminalreporter.line(f"{job}: {ours:.3g} s; {ratios}")
