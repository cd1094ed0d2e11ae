"""The one table of suffixes."""

import math
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fastgen.formats import npy, png, text
from fastgen.formats.atomic import check_target
from fastgen.formats.stream import Stream
from fastgen.maps import Batch, Grid, as_maps

PathLike = str | os.PathLike[str]


class Format(NamedTuple):
    write: Callable[..., None]
    least_bits: float  # on disk for each cell
    holds_batch: bool = False


FORMATS = {
    ".npy": Format(npy.write, 8, holds_batch=True),
    ".png": Format(png.write, 1 / 8),
    ".txt": Format(text.write, 8),
}


def save(path: PathLike, maps: Grid | Batch) -> None:
    """Write a map or a batch. If that fails, an older file of the same name stays whole."""
    write(Path(path), Stream.of(as_maps(maps)))


def write(path: Path, stream: Stream) -> None:
    """Refuse what cannot work before the first part is asked for, then write."""
    chosen = format_of(path)
    check_target(path)
    if stream.is_batch and not chosen.holds_batch:
        able = ", ".join(suffix for suffix, each in FORMATS.items() if each.holds_batch)
        raise ValueError(f"{path}: this format holds one map; save a batch as {able}")
    size, free = math.prod(stream.shape) * chosen.least_bits / 8, shutil.disk_usage(path.parent).free
    if size > free:
        raise ValueError(f"{path}: needs at least {size / 2**30:,.1f} GiB, and {free / 2**30:,.1f} GiB is free")
    chosen.write(path, stream)


def format_of(path: Path) -> Format:
    try:
        return FORMATS[path.suffix.lower()]
    except KeyError:
        raise ValueError(f"{path}: unknown suffix {path.suffix!r}; use one of {', '.join(FORMATS)}") from None
