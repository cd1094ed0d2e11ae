"""The source files that can end up in machine code, and whether they still hold what this process has imported.

Python reads each module when it is first wanted, so an upgrade can leave a process with parts of two versions. The
files are therefore stamped before the first of them is imported: both `core` and `kernels` begin with this module.
"""

import os
from glob import glob
from typing import NamedTuple

# Links are not resolved, since an upgrade may point one at another folder.
PACKAGE = os.path.dirname(os.path.dirname(__file__))

# A test follows every name in every kernel, and finds no other file.
PATTERNS = ("kernels/*.py", "kernels/*/*.py", "core/geometry.py", "core/random_streams.py")
FILES = sorted(os.path.join(PACKAGE, name) for pattern in PATTERNS for name in glob(pattern, root_dir=PACKAGE))


class _Stamp(NamedTuple):
    """Unlike a hash, it also shows a change that has been undone."""

    size: int
    modified: int
    changed: int


def are_unchanged() -> bool:
    """It is False for an install without its source, which cannot tell its own code from another version's."""
    return bool(_FIRST_STAMPS) and _stamps() == _FIRST_STAMPS


def _stamps() -> list[_Stamp]:
    try:
        return [_Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in map(os.stat, FILES)]
    except OSError:  # An upgrade is under way.
        return []


_FIRST_STAMPS = _stamps()
