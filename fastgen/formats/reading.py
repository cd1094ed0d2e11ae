"""What all readers share."""

import mmap
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fastgen.core.geometry import Area
from fastgen.core.maps import Batch, Map, wrap
from fastgen.core.packing import crop
from fastgen.formats.metadata import narrowed

DEFLATE_RATIO = 1032  # the most that deflate can expand

Contents = bytes | mmap.mmap
Walls = str | int | Iterable[str | int]  # the option that says what is wall in other people's maps


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn whatever a bad file makes a parser raise into one ValueError that names the file."""
    try:
        yield
    except ImportError:
        raise
    except MemoryError as error:
        raise MemoryError(f"{path}: {error}") from None
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise
        own = type(error) in (ValueError, TypeError)
        cause = str(error) if own else f"cannot be read ({type(error).__name__}: {error})"
        raise ValueError(f"{path}: {' '.join(cause.split())}") from error


def contents(path: Path) -> Contents:
    """A large file is mapped, which spares a copy and needs no memory. Keep no view of it."""
    if (size := os.stat(path).st_size) == 0:  # a pipe too, which can be read only once
        return b""
    with open(path, "rb", buffering=0) as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size > 2**18 else file.read()


def window_of(shape: tuple[int, ...], window: Area | None) -> Area:
    """`window`, which must lie in a map of this shape, or else all of that map."""
    whole = Area(0, 0, shape[-1], shape[-2])
    if window and window.within(whole) != window:
        raise ValueError(f"window={tuple(window)}: should lie within the {whole.width}x{whole.height} map")
    return window or whole


def cut(maps: Map | Batch, window: Area | None) -> Map | Batch:
    """Just `window` of maps that were read whole."""
    if window is None:
        return maps
    bits = crop(maps.bits, window_of(maps.shape, window))
    provenance = narrowed(maps._provenance, window, maps.shape)
    marks = maps._marks and maps._marks.seen_through(window)._replace(is_checked=False)
    return wrap(bits, window.width, provenance._replace(document=maps._provenance.document), marks)


def inflated(decompressor: Any, pieces: Iterable[bytes], size: int) -> Iterator[bytes]:
    """Exactly `size` bytes, a little at a time. Inflating stops at the first byte too many."""
    left = size
    for piece in pieces:
        if not decompressor.eof:
            data = decompressor.decompress(piece, left + 1)
            if (left := left - len(data)) < 0:
                raise ValueError(f"its data inflates past the {size:,} bytes that its header claims")
            yield data
    if left or not decompressor.eof:
        raise ValueError(f"its data is cut short, after {size - left:,} of {size:,} bytes")
