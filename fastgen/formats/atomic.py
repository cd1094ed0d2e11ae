"""Files get their name only when complete.

A file is written as a hidden draft, and an empty lock file beside it shows that its writer is alive. The draft cannot
be its own lock: Windows renames a file only once it is closed, and on an SMB share a lock bars all other descriptors.
On some shares a lock is seen only by the machine that holds it, so a draft's name also says which machine writes it.
"""

import hashlib
import os
import secrets
import shutil
import socket
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

HIDDEN = ".fastgen-*"  # matches drafts and their locks

_DRAFT = ".part"
_LOCK = ".lock"
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6)  # in seconds, between tries to rename
_WEEK = 7 * 24 * 60 * 60  # in seconds

_next_sweep = 0.0


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` if the block ends well, and else vanishes."""
    # A link is followed, as `open` would follow it.
    target = Path(os.path.realpath(path)) if path.is_symlink() else path
    try:
        with draft_in(target.parent) as draft:
            with draft.open("x+b") as file:
                yield file
            with suppress(OSError):  # There may be no older file, and some shares have no modes.
                shutil.copymode(target, draft)
            rename(draft, target)
    except OSError as error:
        if error.errno and (error.filename is None or Path(error.filename).match(HIDDEN)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """The path for a hidden file that ends with the block. If the process is killed, a later one removes the file."""
    _sweep(folder)
    name = _own_prefix() + secrets.token_hex(8)
    draft = folder / (name + _DRAFT)
    lock = folder / (name + _LOCK)
    try:
        with lock.open("xb", buffering=0) as held:
            with suppress(OSError):  # Where a disk has no locks, a sweep gets none either, and so spares the draft.
                _take(held)
            yield draft
    finally:
        for file in (draft, lock):
            with suppress(OSError):  # It must not hide how the save went, and a later sweep tries again.
                remove(file)


def rename(source: Path, target: Path) -> None:
    """Rename a file.

    This keeps trying for a second, since Windows refuses while another program has either one open.
    """
    for pause in _PAUSES:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    os.replace(source, target)


def remove(file: Path) -> None:
    """Remove a file if it is there, even a read-only one, which Windows would refuse."""
    try:
        file.unlink(missing_ok=True)
    except PermissionError:
        file.chmod(stat.S_IREAD | stat.S_IWRITE)
        file.unlink()


def _sweep(folder: Path) -> None:
    """Remove what killed writers have left. It takes at most 1% of the time, however many files there are."""
    global _next_sweep
    if (start := time.monotonic()) < _next_sweep:
        return
    hidden = list(folder.glob(HIDDEN))
    _next_sweep = start + 100 * (time.monotonic() - start)
    for file in hidden:
        with suppress(OSError):
            if _may_be_abandoned(file):
                _remove_lock(file.with_suffix(_LOCK))
                remove(file)


def _may_be_abandoned(file: Path) -> bool:
    """Whether this draft or lock can go, provided that nobody is seen to hold the lock."""
    age = time.time() - file.stat().st_mtime
    is_ours = file.name.startswith(_own_prefix())
    if file.suffix == _DRAFT:
        return is_ours or age > _WEEK
    # A lock goes with its draft. A new one that has none is spared, since its writer may be just about to take it.
    return file.suffix == _LOCK and not file.with_suffix(_DRAFT).exists() and age > (60 if is_ours else _WEEK)


@cache
def _own_prefix() -> str:
    """How the names of this machine's drafts and locks begin."""
    machine = os.fsencode(socket.gethostname())
    with suppress(OSError):  # Clones of one machine share a name, but Linux gives each its own id when it starts.
        machine += Path("/proc/sys/kernel/random/boot_id").read_bytes()
    return HIDDEN.replace("*", hashlib.sha256(machine).hexdigest()[:8])


def _remove_lock(lock: Path) -> None:
    """Remove a lock file, or raise OSError if its writer is alive."""
    with suppress(FileNotFoundError):
        if sys.platform != "win32":  # There, opening it would only keep its writer from removing it.
            with lock.open("r+b", buffering=0) as file:
                _take(file)
        lock.unlink()


def _take(lock: BinaryIO) -> None:
    """Lock a file until this process ends. Windows needs no lock, since it cannot remove an open file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
