"""`.npz`: all of a Map or a Batch, as plain arrays: `bits`, `width`, its layers, its marks and JSON `metadata`."""

import json
import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from fastgen.core.checks import MAX_SIDE, bad_value, fits_in_memory, whole
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, word_count
from fastgen.core.ragged import Ragged
from fastgen.formats import npy
from fastgen.formats.atomic import replacing
from fastgen.formats.metadata import MARKS_CHECKSUM, checksum, place_names, record_of, unless_edited, verified
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import DEFLATE_RATIO, cut
from fastgen.maps import Batch, Map, from_patch
from fastgen.maps.doors import link_indices, listed
from fastgen.maps.given import FURTHEST, layer_name
from fastgen.maps.marks import DOORS, LINKS, NO_MARKS, ROOMS, Marks, names_in
from fastgen.maps.patch import Patch, Planes, assembled_marks

_NEEDED = ("bits", "width", "rooms", "room_starts", "metadata")
_MOST_EXPANSION = {ZIP_STORED: 1, ZIP_DEFLATED: DEFLATE_RATIO}
_LISTING_MARKS = "listing these rooms and places, which a .zarr would stream,"

# Each kind of mark has two arrays: its rows, and where each map's rows start.
_COLUMNS = {
    "room": ("x", "y", "width", "height"),
    "door": ("x", "y", "width", "height"),
    "link": ("room", "room"),
    "place": ("x", "y"),  # These are every map's for the first name, then for the second, and so on.
}
_MARK_ARRAYS = [name for kind in _COLUMNS for name in (f"{kind}s", f"{kind}_starts")]


def write(path: Path, stream: Outgoing) -> None:
    """A zip file takes one array at a time, so each layer waits in a temporary file until the walls are written."""
    shape = (*stream.shape[:-1], word_count(stream.width))
    parts = []
    layer_orders = []
    with replacing(path) as file, ZipFile(file, "w") as archive, ExitStack() as cleanup:
        # The system's temporary folder may be too small, or be held in memory.
        waiting = defaultdict[str, IO[bytes]](lambda: cleanup.enter_context(TemporaryFile(dir=path.parent)))

        def walls() -> Iterator[Bits]:
            # Joining and sorting the marks takes several copies.
            for first, part in stream.patches(6, _LISTING_MARKS, as_read=True):
                parts.append((first, len(part.bits), part.marks))
                layer_orders.append(list(part.layers))
                for name, plane in part.layers.items():
                    waiting[name].seek(8 * (first * stream.height + part.area.y) * shape[-1])
                    waiting[name].write(plane.ravel().data)
                yield part.bits

        crc32 = _write_plane(archive, "bits", shape, walls())
        layer_crc32s = {
            name: _write_plane(archive, f"layer_{name}", shape, _words_in(waiting[name], math.prod(shape)))
            for name in names_in(layer_orders)
        }
        marks = assembled_marks(parts)
        arrays = _arrays_of(marks)
        record = record_of(stream.provenance, stream.shape, crc32, marks.places, layer_crc32s)
        record[MARKS_CHECKSUM] = _marks_checksum(arrays, marks.places)
        for name, value in {"width": stream.width, **arrays, "metadata": json.dumps(record)}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy_format.write_array(member, np.asarray(value), allow_pickle=False)


def _write_plane(archive: ZipFile, name: str, shape: tuple[int, ...], pieces: Iterable[Bits]) -> int:
    """Write the walls or a layer, and return its checksum."""
    crc32 = 0
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        member.write(npy.header_of(shape, np.uint64))
        for bits in pieces:
            member.write(bits.ravel().data)
            crc32 = checksum(bits, crc32)
    return crc32


def _words_in(file: IO[bytes], count: int) -> Iterator[Bits]:
    """A waiting layer, in pieces. Where no part had the layer, its file has a gap, which reads as zeros."""
    file.truncate(8 * count)
    file.seek(0)
    while block := file.read(2**22):
        yield np.frombuffer(block, np.uint64)


def _arrays_of(marks: Marks) -> dict[str, NDArray[np.int64]]:
    """The arrays that hold the marks. A kind that the maps lack is left out, unless it is the rooms."""
    no_rooms = Ragged(np.empty((0, 4), np.int64), np.empty(0, np.int64))
    kinds = {"room": marks.tidy(ROOMS) if ROOMS in marks.kinds else no_rooms}
    if DOORS in marks.kinds:
        kinds["door"] = marks.tidy(DOORS)
    if LINKS in marks.kinds:
        kinds["link"] = link_indices(kinds["room"], marks.tidy(LINKS))
    if marks.places:
        kinds["place"] = Ragged.joined([marks.tidy(name) for name in marks.places])
    arrays: dict[str, NDArray[np.int64]] = {}
    for kind, rows in kinds.items():
        arrays |= {f"{kind}s": rows.values, f"{kind}_starts": rows.starts}
    return arrays


def _marks_checksum(arrays: Mapping[str, NDArray[Any]], names: Iterable[str]) -> int:
    """A number that changes with the arrays of marks and with the places' names. It is 0 if there are no marks."""
    crc32 = zlib.crc32("".join(map(json.dumps, names)).encode())
    for name in _MARK_ARRAYS:
        if name in arrays:
            crc32 = checksum(arrays[name], crc32)
    return crc32


def read(path: Path, window: Area | None) -> Map | Batch:
    with ZipFile(path) as archive:
        members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        if len(members) == 1:  # It is a grid that numpy.savez wrote.
            return npy.packed(_array(archive, archive.infolist()[0], path), window)
        if missing := [name for name in _NEEDED if name not in members]:
            raise ValueError(f"has no array {missing[0]!r}: should hold one grid, or {', '.join(_NEEDED)}")
        record = verified(json.loads(_array(archive, members["metadata"], path).item()))
        own = ["bits", "width", *_MARK_ARRAYS, *(f"layer_{name}" for name in _layer_names(record))]
        arrays = {name: _array(archive, members[name], path) for name in own if name in members}
    width = whole("width", arrays["width"].item(), 1, MAX_SIDE)
    bits = _plane("bits", arrays, width)
    layers: Planes = {name: _plane(f"layer_{name}", arrays, width) for name in _layer_names(record)}
    marks = _marks_in(arrays, place_names(record), len(bits))
    maps = from_patch(Patch(bits, Area(0, 0, width, bits.shape[1]), marks, layers), is_batch=arrays["bits"].ndim == 3)
    has_other_marks = record.get(MARKS_CHECKSUM, 0) != _marks_checksum(arrays, place_names(record))
    return cut(unless_edited(maps, record, path, has_other_marks=has_other_marks), window)


def _layer_names(record: dict[str, Any]) -> list[str]:
    if not isinstance(layers := record.get("layers", {}), dict):
        raise bad_value("layers", layers, "should be a table of names and checksums")
    return [layer_name(name) for name in layers]


def _array(archive: ZipFile, member: ZipInfo, path: Path) -> NDArray[Any]:
    if member.file_size > path.stat().st_size * _MOST_EXPANSION.get(member.compress_type, 0):
        raise ValueError(f"{member.filename!r} claims {member.file_size:,} bytes, more than the file can hold")
    fits_in_memory(member.file_size, "reading it")
    with archive.open(member) as file:
        return npy.array_in(file.read(member.file_size))


def _plane(name: str, arrays: Mapping[str, NDArray[Any]], width: int) -> Bits:
    """The walls or a layer, as `(maps, height, words)`."""
    if name not in arrays:
        raise ValueError(f"has no array {name!r}, which its metadata lists")
    bits = arrays[name]
    words = word_count(width)
    if bits.dtype != np.uint64 or bits.ndim not in (2, 3) or bits.shape[-1] != words or not bits.shape[-2]:
        raise ValueError(f"{name} is {bits.shape} of {bits.dtype}: should be rows of {words} uint64 for width {width}")
    if bits.shape != arrays["bits"].shape:
        raise ValueError(f"{name} has shape {bits.shape}: should be shaped like bits, {arrays['bits'].shape}")
    if width % 64 and (bits[..., -1] >> width % 64).any():
        raise ValueError(f"{name} has cells beyond width {width}")
    return np.require(bits.reshape(-1, *bits.shape[-2:]), requirements=["C", "A"])


def _marks_in(arrays: Mapping[str, NDArray[Any]], names: list[str], maps: int) -> Marks:
    rooms, doors, links = (_rows(arrays, kind, maps) for kind in ("room", "door", "link"))
    if links:
        counts = np.diff(rooms.starts)[links.owners(), None] if rooms else 0
        if ((links.values < 0) | (links.values >= counts)).any():
            raise ValueError("links should hold indices of each map's own rooms")
    cells = _rows(arrays, "place", len(names) * maps)
    places = {} if cells is None else {name: cells[k * maps : (k + 1) * maps] for k, name in enumerate(names)}
    return (NO_MARKS if rooms is None else listed(rooms, doors, links)).updated(Marks(places))


def _rows(arrays: Mapping[str, NDArray[Any]], kind: str, lists: int) -> Ragged | None:
    values, starts = (arrays.get(name, np.empty(0)) for name in (f"{kind}s", f"{kind}_starts"))
    if not (values.size or starts.size):
        return None
    if not (
        values.dtype == starts.dtype == np.int64
        and starts.shape == (lists + 1,)
        and values.shape == (starts[-1], len(_COLUMNS[kind]))
        and starts[0] == 0
        and (starts[1:] >= starts[:-1]).all()
    ):
        row = ", ".join(_COLUMNS[kind])
        raise ValueError(f"{kind}s and {kind}_starts should be int64, and list ({row}) rows for each map")
    if ((values < -FURTHEST) | (values > FURTHEST)).any() or (values[:, 2:] < 0).any():
        raise ValueError(f"{kind}s has a row whose place or size is out of range")
    return Ragged(values, starts)
