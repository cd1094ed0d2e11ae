"""Where machine code is kept on disk.

numba ties its cache to the path of the source, notices no change to a callee in another file, and reads only folders
that it can write to. Here the code lies in `fastgen-<fingerprint>/<kernel>/`, and the fingerprint covers all that
decides it and nothing else. So a cache can be moved, and those for other sources and CPUs can lie side by side.

numba trusts whatever it reads. So each kernel's folder has a checksum, and numba reads it only while that matches.
"""

import hashlib
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any, Self

import llvmlite
import locket
import numba
from llvmlite import binding

from fastgen.core import sources

PACKAGE = Path(os.path.realpath(sources.PACKAGE))

# Windows limits a path to 260 characters. So a kernel goes by this name while numba names its files.
SHORT_NAME = "_k"
LONGEST_FILE_NAME = 56  # numba adds the module's name, Python's version and a draft's suffix.

_CHECKSUM = "checksum"
_PATIENCE = 300  # The seconds to wait for another process, which may have been suspended while it compiled.
_WRITABLE_BY_OTHERS = stat.S_IWGRP | stat.S_IWOTH


def target_cpu() -> tuple[str, str]:
    """The name and the features of the CPU that numba makes code for."""
    name = numba.config.CPU_NAME or binding.get_host_cpu_name()
    if numba.config.CPU_FEATURES is not None:
        return name, numba.config.CPU_FEATURES
    try:
        features = binding.get_host_cpu_features()
    except RuntimeError:  # LLVM cannot tell on every system.
        return name, ""
    if not numba.config.ENABLE_AVX:
        features.update({feature: False for feature in features if feature.startswith("avx")})
    return name, features.flatten()


def _source_digest() -> str | None:
    try:
        return _digest(*(Path(file).read_bytes() for file in sources.FILES))
    except OSError:  # An upgrade is under way.
        return None


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def _fingerprint() -> str:
    config = numba.config
    # The suffix of extension modules names Python's version and the system.
    machine = EXTENSION_SUFFIXES[0], binding.get_process_triple().partition("-")[0], target_cpu()
    settings = bool(config.BOUNDSCHECK), repr(config.OPT), config.LOOP_VECTORIZE, config.SLP_VECTORIZE
    facts = _SOURCE_DIGEST, numba.__version__, llvmlite.__version__, machine, settings
    return _digest(repr(facts).encode())[:12]


# Variables may have been set since numba was imported. It would otherwise read them only as it begins to compile.
with suppress(AttributeError):
    numba.config.reload_config()

_SOURCE_DIGEST = _source_digest()
FINGERPRINT = _fingerprint()
FOLDER_NAME = f"fastgen-{FINGERPRINT}"


def folder_name(module: str, function: str) -> str:
    return _digest(f"{module}.{function}".encode())[:8]


@cache
def folder_for(function: Callable[..., Any]) -> Path | None:
    """The first folder that holds this kernel's code or can take it, or None if the kernel cannot be cached.

    Nothing is cached once a source file has changed, since the fingerprint might not describe what was imported.
    """
    if not (_SOURCE_DIGEST and sources.are_unchanged()):
        return None
    for place, is_named in _places():
        folder = place / folder_name(function.__module__, function.__name__)
        with suppress(OSError):
            _create(folder)
            if (is_named or _is_private(folder)) and (is_writable(folder) or is_intact(folder)):
                return folder
    return None


def check_writable() -> None:
    """Raise unless new code can be saved, and in the folder that the user named if there is one."""
    for place, is_named in _places():
        with suppress(OSError):
            _create(place)
            if (is_named or _is_private(place)) and is_writable(place):
                return
        if is_named:
            raise OSError(f"NUMBA_CACHE_DIR={place.parent}: kernels are missing or damaged, and it is not writable")
    raise OSError("there is no safe folder to keep kernels in: set NUMBA_CACHE_DIR to one that is writable")


@contextmanager
def locked(folder: Path | None) -> Iterator[None]:
    """Keep other processes from compiling this folder's kernel. The system lifts the lock if its process dies."""
    with ExitStack() as stack:
        if folder:
            with suppress(OSError, locket.LockError):  # Without the lock, some work is done twice.
                stack.enter_context(locket.lock_file(f"{folder}.lock", timeout=_PATIENCE))
        yield


def is_intact(folder: Path) -> bool:
    """Whether the folder's files match the checksum that `seal` wrote."""
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder)
    except OSError:
        return False


def seal(folder: Path) -> None:
    """Write the checksum of the files that numba saved, and keep others from changing them, whatever the umask."""
    with suppress(OSError):
        if _code_in(folder):
            (folder / _CHECKSUM).write_bytes(_checksum(folder))
        for file in (*_code_in(folder), folder / _CHECKSUM):
            file.chmod(file.stat().st_mode & ~_WRITABLE_BY_OTHERS)


def empty(folder: Path) -> None:
    for file in (*_code_in(folder), folder / _CHECKSUM):
        file.unlink(missing_ok=True)


class Locator:
    """Tells numba where a kernel's code lies. This is the interface of its NUMBA_CACHE_LOCATOR_CLASSES setting."""

    def __init__(self, folder: Path, stamp: object) -> None:
        self.folder = folder
        self.stamp = stamp

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self | None:
        # Another thread may define a function while the setting names this class. Its stamp must match no later one.
        stamp = FINGERPRINT if function.__qualname__ == SHORT_NAME else os.urandom(16)
        folder = folder_for(function)
        return cls(folder, stamp) if folder else None

    def get_cache_path(self) -> str:
        return str(self.folder)

    def get_source_stamp(self) -> object:
        return self.stamp

    def get_disambiguator(self) -> str:
        return "0"

    def ensure_cache_path(self) -> None:
        """numba calls this before it saves."""
        if not sources.are_unchanged() or _fingerprint() != FINGERPRINT:
            raise OSError("fastgen's source or numba's settings have changed under this process")
        _create(self.folder)


def _code_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.nb[ic]"))


def _checksum(folder: Path) -> bytes:
    """A digest of a folder's code. It covers the names too, so that sound code in the wrong place fails."""
    contents = [part for file in _code_in(folder) for part in (file.name.encode(), file.read_bytes())]
    return _digest(FINGERPRINT.encode(), folder.name.encode(), *contents).encode()


def _places() -> Iterator[tuple[Path, bool]]:
    """The places to try, and for each whether the user named it."""
    # numba's own setting will not do. It may come from a file that someone else has left in the current folder.
    if named := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(named, FOLDER_NAME).absolute(), True
    yield PACKAGE / "kernels" / "__pycache__" / FOLDER_NAME, False
    users = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    users = users or os.path.expanduser("~/.cache")
    if os.path.isabs(users):
        yield Path(os.path.realpath(users), "fastgen", FOLDER_NAME), False


def _create(folder: Path) -> None:
    """Make a folder and its parents. `mkdir(parents=True)` would not give the mode to the parents."""
    for each in (*reversed(folder.parents), folder):
        if not each.is_dir():
            each.mkdir(0o755, exist_ok=True)


def is_writable(folder: Path) -> bool:
    """Try to write a file there. On Windows, `os.access` knows neither a folder's rights nor the limit on a path."""
    trial = folder / os.urandom(LONGEST_FILE_NAME // 2).hex()
    try:
        trial.touch(exist_ok=False)
        trial.unlink()
    except OSError:
        return False
    return True


def _is_private(folder: Path) -> bool:
    """Whether no other user can put code there. Root and the package's owner could change the source anyway."""
    if sys.platform == "win32":  # There the folder inherits the rights of the package or of the user's profile.
        return True
    trusted = {0, os.geteuid(), PACKAGE.stat().st_uid}
    for each in (folder, *folder.parents):
        if PACKAGE.is_relative_to(each):
            break
        status = each.lstat()
        # In a sticky folder such as /tmp, others can add entries but cannot replace ours.
        is_sticky = each != folder and status.st_mode & stat.S_ISVTX
        if status.st_uid not in trusted or (_others_can_write(status) and not is_sticky):
            return False
    return True


def _others_can_write(status: os.stat_result) -> bool:
    """Whether anyone but the owner can write. A group does not count if the owner is its only member."""
    import grp
    import pwd

    if status.st_mode & _WRITABLE_BY_OTHERS != stat.S_IWGRP:
        return bool(status.st_mode & stat.S_IWOTH)
    try:
        owner = pwd.getpwuid(status.st_uid).pw_name
        group = grp.getgrgid(status.st_gid)
    except KeyError:
        return True
    return {group.gr_name, *group.gr_mem} != {owner}
