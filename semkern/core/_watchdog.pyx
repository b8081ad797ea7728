"""Ends a command soon after Ctrl-C or SIGTERM, whatever it is doing.

Python runs a signal's handler only between bytecodes of the main thread, and waits for other
threads before it exits, so one long compiled call can hold it up for minutes. The watchdog is a
thread that needs no GIL. It lets Python try first, and then removes the unfinished files and exits.
"""

import os

from cpython.pythread cimport (
    NOWAIT_LOCK,
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_release_lock,
    PyThread_start_new_thread,
    PyThread_type_lock,
)
from libc.stdio cimport remove
from libc.string cimport strlen

ctypedef void (*Handler)(int) noexcept nogil

cdef extern from "Python.h" nogil:
    ctypedef int SignalFlag "volatile int"
    void _Exit(int status)
    Handler PyOS_setsig(int number, Handler handler)
    int PyErr_SetInterruptEx(int number)
    int PyThread_acquire_lock_timed(PyThread_type_lock lock, long long microseconds, int flag)

cdef enum:
    POLL_MICROSECONDS = 50_000
    GRACE_MICROSECONDS = 400_000  # ample for Python to unwind, and leaves time to exit in a second

cdef SignalFlag caught = 0
cdef list unfinished = []
# The same paths for the thread to read: each ends in NUL, and an empty one ends the list.
cdef bytes packed = b""
cdef const char *packed_start = packed
cdef PyThread_type_lock packed_lock = PyThread_allocate_lock()
# Waiting for a lock that stays taken is a sleep that every system has.
cdef PyThread_type_lock taken = PyThread_allocate_lock()
PyThread_acquire_lock(taken, WAIT_LOCK)


def watch(signals):
    """Start the watchdog. Python's own handlers for these signals must be set, and still run."""
    for number in signals:
        PyOS_setsig(number, notice)
    PyThread_start_new_thread(wait_and_exit, NULL)


def add_unfinished(path):
    """Have a file removed if the watchdog ends the process. The latest go first."""
    unfinished.insert(0, os.fsencode(path) + b"\0")
    publish()


def drop_unfinished(path):
    unfinished.remove(os.fsencode(path) + b"\0")
    publish()


cdef publish():
    global packed, packed_start
    cdef bytes joined = b"".join(unfinished)
    if PyThread_acquire_lock(packed_lock, NOWAIT_LOCK):  # if not, the process is ending
        packed = joined
        packed_start = packed
        PyThread_release_lock(packed_lock)


cdef void notice(int number) noexcept nogil:
    global caught
    caught = number
    PyErr_SetInterruptEx(number)


cdef void wait_and_exit(void *unused) noexcept nogil:
    while not caught:
        PyThread_acquire_lock_timed(taken, POLL_MICROSECONDS, 0)
    PyThread_acquire_lock_timed(taken, GRACE_MICROSECONDS, 0)

    PyThread_acquire_lock(packed_lock, WAIT_LOCK)
    cdef const char *path = packed_start
    while path[0]:
        remove(path)
        path += strlen(path) + 1
    _Exit(128 + caught)
