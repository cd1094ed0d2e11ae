"""`.npy`: a bool array, with the recipe and seeds in `NAME.npy.json` beside it."""

import io
import json
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import DTypeLike, NDArray

from fastgen.core.cells import as_cells
from fastgen.core.checks import MAX_SIDE, fits_in_memory
from fastgen.core.geometry import Area
from fastgen.core.maps import Batch, Map, wrap
from fastgen.core.packing import Bits, pack, unpack, word_count
from fastgen.core.provenance import Provenance
from fastgen.formats.atomic import replacing
from fastgen.formats.large_writes import write_all
from fastgen.formats.metadata import checksum, describe, provenance_from, seal, unless_edited
from fastgen.formats.outgoing import CELLS_AT_ONCE, Outgoing
from fastgen.formats.reading import Contents, contents, window_of
from fastgen.formats.repacking import kernels_pay, unpacked
from fastgen.pipeline.repacking import pack_into


def write(path: Path, stream: Outgoing) -> None:
    has_record = stream.provenance.seeds is not None
    if has_record and _sidecar(path).exists() and not _record(path):
        raise ValueError(f"{_sidecar(path)}: is not fastgen's, and is where the recipe would go; use another name")
    crc32, size = 0, math.prod(stream.shape)

    def bands() -> Iterator[Bits]:
        nonlocal crc32
        for rows in stream.rows_in_cache():
            crc32 = checksum(rows, crc32) if has_record else 0
            yield rows

    cells = unpacked(bands(), stream.width) if kernels_pay(size) else (unpack(rows, stream.width) for rows in bands())
    with replacing(path) as file:
        write_all(file, path, header_of(stream.shape, np.bool_), (band.data for band in cells), size)
    if has_record:
        with replacing(_sidecar(path)) as file:
            file.write(json.dumps(describe(stream.provenance) | seal(stream.shape, crc32), indent=2).encode())
    elif _record(path):  # it described the cells that were here before
        _sidecar(path).unlink()


def read(path: Path, window: Area | None) -> Map | Batch:
    maps = packed(grids := array_in(contents(path)), window)
    if not (record := _record(path)):
        return maps
    if not window:
        return unless_edited(maps, record, path)
    # Only all the cells can vouch for the recipe, but the seeds still name the maps.
    seeds = provenance_from(record, grids.shape).seeds if record.get("shape") == list(grids.shape) else None
    return wrap(maps.bits, maps.width, Provenance(seeds=seeds))


def packed(grids: NDArray[Any], window: Area | None = None) -> Map | Batch:
    """A slice at a time, since a memory map may be larger than memory."""
    if grids.ndim not in (2, 3) or not all(0 < side <= MAX_SIDE for side in grids.shape[-2:]):
        raise ValueError(f"has shape {grids.shape}: should be (height, width), or (maps, height, width)")
    grids = grids[..., *window_of(grids.shape, window).slices()]
    shape = (*grids.shape[:-1], word_count(grids.shape[-1]))
    fits_in_memory(8 * math.prod(shape), "reading it with no smaller window")
    bits, step = np.empty(shape, np.uint64), max(CELLS_AT_ONCE // math.prod(grids.shape[1:]), 1)
    for start in range(0, len(grids), step):
        out, cells = bits[start : start + step], as_cells(grids[start : start + step], grids.ndim)
        if kernels_pay(grids.size) and cells.flags.c_contiguous:
            pack_into(out, cells)
        else:
            out[:] = pack(cells)
    return wrap(bits, grids.shape[-1])


def header_of(shape: tuple[int, ...], dtype: DTypeLike) -> bytes:
    fields = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    npy_format.write_array_header_1_0(file := io.BytesIO(), fields)
    return file.getvalue()


def array_in(data: Contents) -> NDArray[Any]:
    """A read-only view of the array in these bytes of an `.npy`."""
    length_end = 10 if data[6:8] == b"\1\0" else 12  # the first version gives its header's length in two bytes
    start = length_end + int.from_bytes(data[8:length_end], "little")
    shape, is_fortran, dtype = _parsed(data[: min(start, 2**16)])
    if dtype.hasobject:
        raise ValueError("holds pickled objects, which fastgen never reads")
    if math.prod(shape) * dtype.itemsize != len(data) - start:
        raise ValueError(
            f"is cut short or damaged: its header claims {shape} of {dtype}, and it ends at byte {len(data):,}"
        )
    return np.ndarray(shape, dtype, data, start, order="F" if is_fortran else "C")


@lru_cache(64)
def _parsed(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """numpy takes longer over this than over a small map's cells."""
    is_short = npy_format.read_magic(file := io.BytesIO(header)) == (1, 0)
    return (npy_format.read_array_header_1_0 if is_short else npy_format.read_array_header_2_0)(file)


def _record(path: Path) -> dict[str, Any] | None:
    """None if there is no file beside the array, or it is another program's."""
    with suppress(FileNotFoundError, ValueError):
        if isinstance(record := json.loads(_sidecar(path).read_bytes()), dict) and {"seeds", "crc32"} <= record.keys():
            return record
    return None


def _sidecar(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")
