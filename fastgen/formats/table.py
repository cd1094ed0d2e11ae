"""The one table of suffixes."""

import inspect
import math
import os
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from fastgen.core.checks import rectangle, suggestion
from fastgen.formats.local_path import PathLike, local_path
from fastgen.formats.metadata import of_walls_alone
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import blaming
from fastgen.formats.store.draft import bytes_drafted, drafts_of
from fastgen.maps import Batch, Grid, Map, as_maps, patch_of
from fastgen.maps.marks import names_in


class Omission(NamedTuple):
    """Something of a map that its file neither holds nor shows."""

    kind: str  # It is "layers" or "places".
    name: str


Omissions = tuple[Omission, ...]


class Format(NamedTuple):
    module: str  # imported on first use, since a command needs only one or two
    least_bits: float  # on disk for each cell
    holds_batch: bool = False
    holds_marks: bool = False  # A format that holds marks holds layers too.

    @property
    def write(self) -> Callable[..., None]:
        """It takes `(path, stream, **options)`."""
        return import_module(f"fastgen.formats.{self.module}").write

    @property
    def read(self) -> Callable[..., Map | Batch] | None:
        """It takes `(path, window, **options)`."""
        return getattr(import_module(f"fastgen.formats.{self.module}"), "read", None)


class LeftOut(UserWarning):
    """Its arguments are the file's suffix and its omissions."""

    def worded(self, drawing_options: dict[str, str]) -> str:
        """`drawing_options` has the option that draws each kind in a picture."""
        suffix, omissions = self.args
        names: dict[str, list[str]] = {}
        for kind, name in omissions:
            names.setdefault(kind, []).append(name)
        kinds = [kind for kind in drawing_options if kind in names]
        losses = "; and ".join(f"these {kind} are left out: {', '.join(names[kind])}" for kind in kinds)
        drawing = " and ".join(drawing_options[kind] for kind in kinds)
        return (
            f"this {suffix} holds only walls, so {losses}; "
            f"keep them in .npz, .zarr, .tmx or .tmj, or draw them in a .png with {drawing}"
        )

    def __str__(self) -> str:
        return self.worded({"layers": 'colour="layers"', "places": "marks=True"})


FORMATS = {
    ".png": Format("png", 1 / 8, holds_batch=True),
    ".txt": Format("text", 8),
    ".csv": Format("csv", 16),
    ".npy": Format("npy", 8, holds_batch=True),
    ".npz": Format("npz", 1, holds_batch=True, holds_marks=True),
    ".tmx": Format("tiled", 1 / 32, holds_marks=True),
    ".tmj": Format("tiled", 16, holds_marks=True),
    ".json": Format("tiled", 16, holds_marks=True),
    ".map": Format("movingai", 8),
    ".zarr": Format("store.whole", 1 / 64, holds_batch=True, holds_marks=True),
    ".svg": Format("svg", 0),
    ".glb": Format("glb", 0),
}


def save(path: PathLike, maps: Grid | Batch, **format_options: Any) -> None:
    """Write a map or a batch. If that fails, an older file of the same name stays whole.

    Args:
        path: Its suffix picks the format.
        maps: A Map, a Batch or an array.
        format_options: That format's own, such as `scale=4` for a PNG.

    >>> save("cave.png", fastgen.Cave(80, 50).generate(seed=7), scale=4)
    """
    path = local_path(path)
    warn_of_omissions(path, write(path, Outgoing.of(as_maps(maps)), format_options))


def load(path: PathLike, *, window: Iterable[int] | None = None, **format_options: Any) -> Map | Batch:
    """Read a map or a batch, with its recipe and seed if the file still holds the cells that those make.

    Args:
        path: Its suffix picks the format.
        window: Read just this `(x, y, width, height)`.
        format_options: That format's own, such as `threshold=128` for a PNG.

    >>> save("cave.npz", fastgen.Cave(80, 50).generate(seed=7))
    >>> load("cave.npz")
    <Map 80x50 from Cave(80, 50), seed 7>
    """
    path, area = local_path(path), None if window is None else rectangle("window", window, 1)
    if not (read := format_of(path).read):
        raise ValueError(f"{path}: {path.suffix} holds shapes, not cells, and does not load; keep the map as .npz too")
    _check_options(path, read, format_options, "loading")
    if not path.exists() and drafts_of(path):
        raise ValueError(f"{path}: is unfinished; run its job again to resume it")
    path.stat()  # a missing file is the system's error, whatever the format
    with blaming(path):
        return read(path, area, **format_options)


def write(path: Path, stream: Outgoing, options: dict[str, Any]) -> Omissions:
    """Returns what the file leaves out, so that a job of many files can warn once."""
    check(path, stream.shape, options)
    chosen = format_of(path)
    left_out: dict[Omissions, None] = {}

    def noting_omissions(parts: Iterable[Map | Batch]) -> Iterator[Map | Batch]:
        for part in parts:
            left_out[_omissions(part, options)] = None
            yield part

    if not chosen.holds_marks:
        stream = stream._replace(provenance=of_walls_alone(stream.provenance), parts=noting_omissions(stream.parts))
    chosen.write(path, stream, **options)
    return tuple(names_in(left_out))


def _omissions(maps: Map | Batch, options: dict[str, Any]) -> Omissions:
    """Rooms, doors and links do not count. The walls show them, and every picture of a dungeon would warn."""
    patch = patch_of(maps)
    omissions = []
    if options.get("colour") != "layers":
        omissions += [Omission("layers", name) for name in patch.layers]
    if not options.get("marks"):
        omissions += [Omission("places", name) for name in patch.marks.places]
    return tuple(omissions)


def warn_of_omissions(path: Path, left_out: Omissions) -> None:
    """The warning points at the line that called this function's caller."""
    if left_out:
        warnings.warn(LeftOut(path.suffix, left_out), stacklevel=3)


def check(path: Path, shape: tuple[int, ...], options: Iterable[str]) -> None:
    """Refuse what cannot work, before any map is made."""
    chosen = format_of(path)
    if not path.parent.is_dir():
        raise ValueError(f"{path}: the folder {str(path.parent)!r} does not exist")
    if path.is_dir() and not is_store(path):
        raise ValueError(f"{path}: is a folder")
    if len(shape) == 3 and not chosen.holds_batch:
        able = ", ".join(suffix for suffix, each in FORMATS.items() if each.holds_batch)
        raise ValueError(
            f"{path}: this format holds one map; save a batch as {able}, or generate it to a name with {{seed}}"
        )
    _check_options(path, chosen.write, options, "saving")
    size = math.prod(shape) * chosen.least_bits / 8
    if size > 2**20 and size > (free := shutil.disk_usage(path.parent).free) and size > free + bytes_drafted(path):
        raise ValueError(f"{path}: needs at least {size / 2**30:,.1f} GiB, and {free / 2**30:,.1f} GiB is free")


def anchored(options: dict[str, Any]) -> dict[str, Any]:
    """Options for saving that mean the same in another working folder."""
    tileset = options.get("tileset")
    return options | {"tileset": local_path(tileset).absolute()} if isinstance(tileset, str | os.PathLike) else options


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise ValueError(f"{path}: unknown suffix {path.suffix!r}; use one of {', '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]


def is_store(path: Path) -> bool:
    return format_of(path).module == "store.whole"


def _check_options(path: Path, function: Callable[..., Any], options: Iterable[str], job: str) -> None:
    for option in options:
        if option not in (known := list(inspect.signature(function).parameters)[2:]):
            hint = suggestion(option, known) if known else "it has none"
            raise TypeError(f"{path}: {path.suffix} has no option {option!r} for {job}; {hint}")
