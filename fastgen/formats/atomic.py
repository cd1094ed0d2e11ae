"""Files get their name only when complete."""

import os
import secrets
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

DRAFT = ".fastgen-{}.part"

_next_sweep = 0.0


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` if the block ends well, and else vanishes."""
    target = Path(os.path.realpath(path)) if path.is_symlink() else path  # through a link, as open() would go
    try:
        with draft_in(target.parent) as draft:
            with draft.open("r+b") as file:  # after truncating, even an empty file, ext4 would flush it on closing
                yield file
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            os.replace(draft, target)
    except OSError as error:
        if error.errno and (error.filename is None or Path(error.filename).match(DRAFT.format("*"))):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """An empty hidden file that lasts for the block. If the process is killed, a later one removes it."""
    _sweep(folder)
    draft = folder / DRAFT.format(secrets.token_hex(8))
    try:
        with _claim(draft):
            yield draft
    finally:
        draft.unlink(missing_ok=True)


def _sweep(folder: Path) -> None:
    """Remove drafts that nobody claims. It takes at most 1% of the time, however many files there are."""
    global _next_sweep
    if (start := time.monotonic()) < _next_sweep:
        return
    drafts = list(folder.glob(DRAFT.format("*")))
    _next_sweep = start + 100 * (time.monotonic() - start)
    for draft in drafts:
        with suppress(OSError):
            is_about_to_be_claimed = not (status := draft.stat()).st_size and time.time() < status.st_mtime + 60
            if not is_about_to_be_claimed:
                with _claim(draft) as is_ours:
                    if is_ours:
                        draft.unlink()


@contextmanager
def _claim(draft: Path) -> Iterator[bool]:
    """Whether a lock could be had. The system lifts it when its process dies."""
    if sys.platform == "win32":  # where an open file cannot be removed anyway
        draft.touch()
        yield True
    else:
        import fcntl

        with draft.open("ab") as file:
            is_ours = False
            with suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_ours = True
            yield is_ours
