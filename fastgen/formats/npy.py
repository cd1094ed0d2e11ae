"""`.npy`: a bool array, with the recipe and seeds in `NAME.npy.json` beside it."""

import io
import json
import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import DTypeLike, NDArray

from fastgen.core.cells import as_cells
from fastgen.core.checks import MAX_SIDE, fits_in_memory
from fastgen.core.geometry import Area
from fastgen.core.packing import Cells, pack, unpack
from fastgen.formats.atomic import replacing
from fastgen.formats.metadata import checksum, describe, provenance_from, seal, unless_edited
from fastgen.formats.outgoing import CELLS_IN_CACHE, Outgoing
from fastgen.formats.reading import empty_bits, opened, window_of
from fastgen.maps import Batch, Map, wrap
from fastgen.maps.provenance import Provenance

# A gap of fewer bytes is read through, which is quicker than another call to the system.
_WORTH_SKIPPING = 2**14


class _ArrayLayout(NamedTuple):
    """Where an array's items lie among the bytes of an `.npy`."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    offset: int
    strides: tuple[int, ...]

    @property
    def span(self) -> int:
        """The bytes from the start of the first item to the end of the last."""
        return self.dtype.itemsize + sum((side - 1) * step for side, step in zip(self.shape, self.strides, strict=True))

    def narrowed(self, axis: int, start: int, count: int) -> "_ArrayLayout":
        shape = list(self.shape)
        shape[axis] = count
        return self._replace(shape=tuple(shape), offset=self.offset + start * self.strides[axis])


def write(path: Path, stream: Outgoing) -> None:
    has_record = stream.provenance.seeds is not None
    if has_record and _sidecar(path).exists() and not _record(path):
        raise ValueError(f"{_sidecar(path)}: is not fastgen's, and is where the recipe would go; use another name")
    crc32 = 0
    with replacing(path) as file:
        file.write(header_of(stream.shape, np.bool_))
        for rows in stream.rows_in_cache():
            file.write(unpack(rows, stream.width).data)
            crc32 = checksum(rows, crc32)
    if has_record:
        with replacing(_sidecar(path)) as file:
            file.write(json.dumps(describe(stream.provenance) | seal(stream.shape, crc32), indent=2).encode())
    elif _record(path):  # It describes the cells that were here before.
        _sidecar(path).unlink()


def read(path: Path, window: Area | None) -> Map | Batch:
    with opened(path) as file:
        layout = _layout_in(file)
        maps = _read_cells(file, layout, window)
    if not (record := _record(path)):
        return maps
    if not window:
        return unless_edited(maps, record, path)
    # Only all the cells can vouch for the recipe, but the seeds still name the maps.
    seeds = provenance_from(record, layout.shape).seeds if record.get("shape") == list(layout.shape) else None
    return wrap(maps.bits, maps.width, Provenance(seeds=seeds))


def _read_cells(file: BinaryIO, layout: _ArrayLayout, window: Area | None) -> Map | Batch:
    """Read just the window, a piece at a time, so the file may be larger than memory."""
    area = _checked_window(layout.shape, window)
    part = layout.narrowed(-2, area.y, area.height).narrowed(-1, area.x, area.width)
    # In Fortran's order, no row is whole until the last column is read.
    if part.strides[-1] > part.strides[0]:
        fits_in_memory(math.prod(part.shape), "reading it with no smaller window")
        cells = np.empty(part.shape, np.bool_, order="F")
        transposed = part._replace(shape=part.shape[::-1], strides=part.strides[::-1])
        for out, piece in _pieces(file, transposed, cells.T):
            out[:] = piece
        return packed(cells)
    bits = empty_bits(part.shape)
    for out, piece in _pieces(file, part, bits):
        out[:] = pack(piece)
    return wrap(bits, area.width)


def _pieces(file: BinaryIO, part: _ArrayLayout, out: NDArray[Any]) -> Iterator[tuple[NDArray[Any], Cells]]:
    """Read `part` in pieces of whole rows, and yield each as a slice of `out` and the cells that belong there."""
    item = part._replace(shape=part.shape[1:], strides=part.strides[1:])
    if len(item.shape) == 2 and item.span > _WORTH_SKIPPING:
        for index in range(len(out)):
            yield from _pieces(file, item._replace(offset=part.offset + index * part.strides[0]), out[index])
        return
    is_sparse = part.strides[0] - item.span > _WORTH_SKIPPING
    step = 1 if is_sparse else max(CELLS_IN_CACHE // max(part.strides[0], 1), 1)
    for start in range(0, len(out) if out.size else 0, step):
        piece = part.narrowed(0, start, min(step, len(out) - start))
        file.seek(piece.offset)
        items = np.ndarray(piece.shape, piece.dtype, file.read(piece.span), strides=piece.strides)
        yield out[start : start + step], as_cells(items, items.ndim)


def packed(grids: NDArray[Any], window: Area | None = None) -> Map | Batch:
    area = _checked_window(grids.shape, window)
    return wrap(pack(as_cells(grids[..., *area.slices()], grids.ndim)), area.width)


def _checked_window(shape: tuple[int, ...], window: Area | None) -> Area:
    if len(shape) not in (2, 3) or not all(0 < side <= MAX_SIDE for side in shape[-2:]):
        raise ValueError(f"has shape {shape}: should be (height, width), or (maps, height, width)")
    return window_of(shape, window)


def header_of(shape: tuple[int, ...], dtype: DTypeLike) -> bytes:
    fields = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    file = io.BytesIO()
    npy_format.write_array_header_1_0(file, fields)
    return file.getvalue()


def array_in(data: bytes) -> NDArray[Any]:
    """A read-only view of the array in these bytes of an `.npy`."""
    shape, dtype, offset, strides = _layout_in(io.BytesIO(data))
    return np.ndarray(shape, dtype, data, offset, strides)


def _layout_in(file: BinaryIO) -> _ArrayLayout:
    is_first_version = npy_format.read_magic(file) == (1, 0)
    read_header = npy_format.read_array_header_1_0 if is_first_version else npy_format.read_array_header_2_0
    shape, is_fortran, dtype = read_header(file)
    if dtype.hasobject:
        raise ValueError("holds pickled objects, which fastgen never reads")
    start = file.tell()
    end = file.seek(0, io.SEEK_END)
    if math.prod(shape) * dtype.itemsize != end - start:
        raise ValueError(f"is cut short or damaged: its header claims {shape} of {dtype}, and it ends at byte {end:,}")
    faster_sides = (shape[:axis] if is_fortran else shape[axis + 1 :] for axis in range(len(shape)))
    return _ArrayLayout(shape, dtype, start, tuple(dtype.itemsize * math.prod(sides) for sides in faster_sides))


def _record(path: Path) -> dict[str, Any] | None:
    """The record in the file beside an array, or None if there is no such file or it is another program's."""
    with suppress(FileNotFoundError, ValueError):
        if isinstance(record := json.loads(_sidecar(path).read_bytes()), dict) and {"seeds", "crc32"} <= record.keys():
            return record
    return None


def _sidecar(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")
