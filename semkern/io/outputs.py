"""The guard on every output: nothing is destroyed, and a file is written whole or not at all.

`guard` checks an output and holds it against other runs, `replacing` swaps a finished file into
place, and `writing` does both.
"""

import errno
import glob
import os
import re
import shutil
import sys
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..core._watchdog import add_unfinished, drop_unfinished

FilePath = str | os.PathLike[str]

HEAD_BYTES = 2**16  # enough of a file to tell what it is
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SEALED_BYTES = 2**22  # a matrix can take minutes to read, and any edit changes the time anyway
SEAL_STEP = 100  # nanoseconds: the finest file times that Windows keeps
SEAL_SPAN = 10**7  # nanoseconds: a seal moves a file's time by less than a build tool could notice

_held: set[tuple[int, int, Path]] = set()  # by process and thread, so that guards can nest


class FileKind(NamedTuple):
    """What an output is, and so what it may replace.

    Attributes
    ----------
    name : str
        For messages, such as "a semkern model".
    recognises : callable
        Tells from its content whether an existing file or folder is of this kind. It may raise an
        error of its own that says more.
    editable : bool
        People edit such files, so one is replaced only if it is as `writing` left it.
    """

    name: str
    recognises: Callable[[Path], bool]
    editable: bool = False


def begins_with(pattern: bytes) -> Callable[[Path], bool]:
    """Make a `FileKind.recognises` from a regular expression for a file's first bytes."""

    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            return re.match(pattern, file.read(HEAD_BYTES), re.DOTALL) is not None

    return recognises


@contextmanager
def writing(
    path: FilePath, kind: FileKind, inputs: Iterable[FilePath | None] = (), sync: bool = True
) -> Iterator[Path]:
    """Guard a file, and give a part file that takes its place if all goes well."""
    if Path(path).is_dir():
        raise IsADirectoryError(f"{path} is a folder; give the name of a file")
    with guard(path, kind, inputs), replacing(path, sync) as part:
        yield part
        if not is_device(path):
            check_replaceable(path, kind)  # again, as the user may have saved it meanwhile
            seal(part)


@contextmanager
def guard(path: FilePath, kind: FileKind, inputs: Iterable[FilePath | None] = ()) -> Iterator[None]:
    """Hold a file or folder for this run, or refuse it if writing there would lose something.

    Enter it before the work, so that a refusal comes at once. The same thread may guard or write
    the output again inside. Among `inputs`, "-" is stdin and None is skipped.
    """
    if is_device(path):
        yield
        return
    if not (folder := real_path(path).parent).is_dir():
        raise FileNotFoundError(f"cannot write {path}: its folder does not exist ({folder})")
    check_apart(path, inputs)
    with locked(path):
        check_replaceable(path, kind)
        yield


@contextmanager
def replacing(path: FilePath, sync: bool = True) -> Iterator[Path]:
    """Give an empty part file, with the suffix of `path`, that takes its place if all goes well.

    This checks nothing: alone, it is for semkern's own work files. `sync` waits for the disk, in
    case of a power cut. A Gram matrix is quicker to compute again.
    """
    if is_device(path):
        with errors_naming(path):
            yield Path(path)
        return
    target = real_path(path)
    # A name of its own, as the cluster's workers of a killed run may still write to theirs.
    part = beside(target, f"part-{os.urandom(4).hex()}{Path(path).suffix[:16]}")
    with removed_afterwards(part), errors_naming(path, part):
        part.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, part)
        yield part
        if sync:
            with part.open("rb+") as written:
                os.fsync(written.fileno())
        part.replace(target)


@contextmanager
def removed_afterwards(path: Path) -> Iterator[None]:
    """Remove a file when the block ends, or when the watchdog ends the process within it."""
    add_unfinished(path)
    try:
        yield
    finally:
        drop_unfinished(path)
        with suppress(OSError):
            path.unlink()


@contextmanager
def errors_naming(path: FilePath, hidden: Path | None = None) -> Iterator[None]:
    """Report a full disk, or trouble with a `hidden` file that serves `path`, as about `path`."""
    try:
        yield
    except OSError as error:
        is_nameless = error.errno in NO_ROOM and error.filename is None
        if is_nameless or (hidden and str(error.filename) == str(hidden)):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise


def check_room(path: FilePath, size: int, what: str) -> None:
    """Refuse, before the work, to write `size` bytes to a disk that cannot hold them."""
    if size > (free := free_bytes(path)):
        raise OSError(
            f"cannot write {path}: {what} needs {size / 1e9:,.1f} GB, and the disk has "
            f"{free / 1e9:,.1f} GB free"
        )


def free_bytes(path: FilePath) -> int:
    return sys.maxsize if is_device(path) else shutil.disk_usage(real_path(path).parent).free


def real_path(path: FilePath) -> Path:
    return Path(os.path.realpath(path))


def is_device(path: FilePath) -> bool:
    """A device or a pipe is written in place: it holds nothing to lose and cannot be replaced."""
    target = real_path(path)
    return Path(path).exists() and not (target.is_file() or target.is_dir())


def beside(target: Path, ending: str) -> Path:
    """A hidden name that belongs to `target`, and is legal however long that name is."""
    checksum = zlib.crc32(os.fsencode(target.name))
    return target.with_name(f".{target.name[:32]}.{checksum:08x}.{ending}")


def check_apart(output: FilePath, inputs: Iterable[FilePath | None]) -> None:
    """Refuse an output that is an input, holds one or lies within one, by any name or link."""
    around = {identity(folder) for folder in real_path(output).parents if folder.exists()}
    touched = contents(output) | around
    for source in filter(None, inputs):
        if touched & (stdin_contents() if source == "-" else contents(source)):
            name = "on stdin" if source == "-" else source
            raise ValueError(
                f"the output {output} is, holds or lies within the input {name}, which could be "
                "overwritten: choose another output"
            )


def identity(file: FilePath | int) -> tuple[int, int]:
    status = os.stat(file)  # noqa: PTH116
    return status.st_dev, status.st_ino


def contents(path: FilePath) -> set[tuple[int, int]]:
    """The identities of a file, or of a folder and all that can be reached through it."""
    found, waiting = set(), [Path(path)]
    while waiting:
        entry = waiting.pop()
        with suppress(OSError):  # what is missing or closed to us cannot be lost here
            if (key := identity(entry)) not in found:
                found.add(key)
                waiting.extend(entry.iterdir() if entry.is_dir() else ())
    return found


def stdin_contents() -> set[tuple[int, int]]:
    try:
        return {identity(sys.stdin.fileno())}
    except (AttributeError, OSError, ValueError):  # it is closed, or is no file
        return set()


@contextmanager
def locked(path: FilePath) -> Iterator[None]:
    """Hold an output against other runs, and clear the part files of one that was killed."""
    from filelock import FileLock, Timeout  # slow to import

    target = real_path(path)
    holder = os.getpid(), threading.get_ident(), target
    if holder in _held:
        yield
        return
    lock_file = beside(target, "lock")
    lock = FileLock(lock_file, timeout=0)
    try:
        with errors_naming(path, lock_file):
            lock_file.touch()
            before = identity(lock_file)
            lock.acquire()
            # A run removes the file as it ends, and a lock on a removed file keeps no one out.
            if identity(lock_file) != before:
                raise Timeout(str(lock_file))
    except (Timeout, FileNotFoundError):
        lock.release()
        raise FileExistsError(f"another run is writing {path}: wait for it to end") from None
    try:
        _held.add(holder)
        with removed_afterwards(lock_file):  # on Windows it is `release` that can remove it
            for leftover in target.parent.glob(glob.escape(beside(target, "part-").name) + "*"):
                leftover.unlink()
            yield
    finally:
        _held.discard(holder)
        lock.release()


def check_replaceable(path: FilePath, kind: FileKind) -> None:
    """Refuse to replace anything but an empty output, or an unedited one of this kind."""
    target = real_path(path)
    if not target.exists():
        return
    if not os.access(target, os.W_OK):
        raise PermissionError(f"{path} is read-only: choose another output")
    if not (any(target.iterdir()) if target.is_dir() else target.stat().st_size):
        return
    if not kind.recognises(target):
        raise FileExistsError(
            f"{path} exists and is not {kind.name}: choose another output, or delete it first"
        )
    if kind.editable and lacks_seal(target):
        raise FileExistsError(
            f"{path} may hold your edits: it was changed or copied since semkern wrote it, or is "
            "from semkern 0.1.0. Delete it and run this again, or choose another output"
        )


def seal(path: Path) -> None:
    """Put a checksum of a file's start in the last digits of its modification time.

    A CSV file has no room for one inside, and a second file would be litter. Saving the file from
    any program breaks the seal; moving it does not.
    """
    status = path.stat()
    rounded = status.st_mtime_ns - status.st_mtime_ns % SEAL_SPAN
    with suppress(PermissionError):  # some shared drives set all times themselves
        os.utime(path, ns=(status.st_atime_ns, rounded + seal_digits(path)))


def lacks_seal(path: Path) -> bool:
    """Tell whether something other than `writing` was the last to write a file."""
    return not is_sealed(path) and keeps_seals(path)


def is_sealed(path: Path) -> bool:
    return path.stat().st_mtime_ns % SEAL_SPAN == seal_digits(path)


def seal_digits(path: Path) -> int:
    with path.open("rb") as file:
        checksum = zlib.crc32(file.read(SEALED_BYTES), 1)  # 1, or an empty file gets a round time
    return checksum * SEAL_STEP % SEAL_SPAN


def keeps_seals(target: Path) -> bool:
    """Some drives round their files' times. There, a file is told by its kind alone."""
    with removed_afterwards(trial := beside(target, "part-trial")):
        trial.touch()
        seal(trial)
        return is_sealed(trial)
