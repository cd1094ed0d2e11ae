"""`.npz`: all of a Map or a Batch, as plain arrays: `bits`, `width`, its marks and JSON `metadata`."""

import json
import math
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from fastgen.core.checks import MAX_SIDE, fits_in_memory, whole
from fastgen.core.geometry import Area
from fastgen.core.maps import Batch, Map, marks_of, wrap
from fastgen.core.packing import word_count
from fastgen.formats import npy, npz_marks
from fastgen.formats.atomic import replacing
from fastgen.formats.metadata import checksum, describe, names_record, place_names, seal, unless_edited, verified
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import DEFLATE_RATIO, cut

_ARRAYS = ("bits", "width", "rooms", "room_starts", "metadata")
_MOST_EXPANSION = {ZIP_STORED: 1, ZIP_DEFLATED: DEFLATE_RATIO}


def write(path: Path, stream: Outgoing) -> None:
    crc32, parts, held = 0, [], 0
    with replacing(path) as file, ZipFile(file, "w") as archive:
        with archive.open("bits.npy", "w", force_zip64=True) as member:
            member.write(npy.header_of((*stream.shape[:-1], word_count(stream.width)), np.uint64))
            for part in stream.parts:
                member.write(part.bits.ravel().data)
                crc32 = checksum(part.bits, crc32)
                parts.append((marks := marks_of(part), part.height))  # checked while its cells are at hand
                if (held := held + npz_marks.bytes_to_write(marks)) > 2**26:
                    fits_in_memory(held, "listing these rooms, doors and places, which .npy and .zarr leave out,")
        marks = stream.marks_from(parts)
        record = describe(stream.provenance) | seal(stream.shape, crc32) | names_record(marks.places)
        arrays = {"width": stream.width, **npz_marks.arrays_of(marks), "metadata": json.dumps(record)}
        for name, value in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy_format.write_array(member, np.asarray(value), allow_pickle=False)


def read(path: Path, window: Area | None) -> Map | Batch:
    with ZipFile(path) as archive:
        members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        if len(members) == 1:  # a grid that numpy.savez wrote
            return npy.packed(_array(archive, archive.infolist()[0], path), window)
        if missing := [name for name in _ARRAYS if name not in members]:
            raise ValueError(f"has no array {missing[0]!r}: should hold one grid, or {', '.join(_ARRAYS)}")
        record = verified(json.loads(_array(archive, members["metadata"], path).item()))
        known = ("bits", "width", *npz_marks.ARRAYS)
        arrays = {name: _array(archive, members[name], path) for name in known if name in members}
    _check_cells(bits := arrays["bits"], width := arrays["width"].item())
    marks = npz_marks.marks_in(arrays, place_names(record), math.prod(bits.shape[:-2]))
    return cut(unless_edited(wrap(np.require(bits, requirements=["C", "A"]), width, marks=marks), record, path), window)


def _array(archive: ZipFile, member: ZipInfo, path: Path) -> NDArray[Any]:
    if member.file_size > path.stat().st_size * _MOST_EXPANSION.get(member.compress_type, 0):
        raise ValueError(f"{member.filename!r} claims {member.file_size:,} bytes, more than the file can hold")
    fits_in_memory(member.file_size, "reading it")
    with archive.open(member) as file:
        return npy.array_in(file.read(member.file_size))


def _check_cells(bits: NDArray[Any], width: int) -> None:
    words = word_count(whole("width", width, 1, MAX_SIDE))
    if bits.dtype != np.uint64 or bits.ndim not in (2, 3) or bits.shape[-1] != words or not bits.shape[-2]:
        raise ValueError(f"bits is {bits.shape} of {bits.dtype}: should be rows of {words} uint64 for width {width}")
    if width % 64 and (bits[..., -1] >> width % 64).any():
        raise ValueError(f"bits has cells beyond width {width}")
