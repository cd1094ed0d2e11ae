"""Writing a file of known size in the way that Linux takes it fastest."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

Piece = bytes | memoryview

_LARGE = range(2**20, 2**28)  # a larger file waits for the disk anyway
_BLOCK = 2**18


def write_all(file: BinaryIO, path: Path, header: bytes, pieces: Iterable[Piece], size: int) -> None:
    """Fill the empty draft of `path`. The `pieces` hold `size` bytes, and may share one buffer."""
    if sys.platform != "linux" or size not in _LARGE:
        file.write(header)
        file.writelines(pieces)
        return
    # Reserved space fills faster. But ext4 then does not write it out before it replaces a file, and a power cut
    # could lose both.
    if not path.exists():
        with suppress(OSError):  # a full disk shows in writing
            os.posix_fallocate(file.fileno(), 0, len(header) + size)
    held = header
    for piece in pieces:
        held = _write_blocks(file, held, memoryview(piece).cast("B"))
    file.write(held)


def _write_blocks(file: BinaryIO, held: bytes, piece: memoryview) -> bytes:
    """Returns what is left. Whole blocks are cached in large pages, which are quicker to fill and to map."""
    ready = len(piece) - (len(held) + len(piece)) % _BLOCK
    written = os.writev(file.fileno(), [held, piece[:ready]]) if ready > 0 else 0
    return b"".join([held[written:], piece[max(written - len(held), 0) :]])
