"""`.png`: one bit a pixel, with black walls.

Such a file is written and read here band by band, at any size, which Pillow cannot do. Pillow reads all others.
"""

import itertools
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from zlib_ng import zlib_ng

from fastgen.core.checks import MAX_SIDE, fits_in_memory, one_of, switch, whole
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, crop, from_bytes, pack, to_bytes, unpack
from fastgen.core.threads import run_all
from fastgen.formats import pictures, png_overview
from fastgen.formats.atomic import replacing
from fastgen.formats.metadata import checksum, describe, is_sealed, narrowed, provenance_from, seal, verified
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.png_chunks import Header, read_chunks, write_chunk, write_header
from fastgen.formats.png_pixels import check_threshold, evident_threshold, read_greys
from fastgen.formats.reading import DEFLATE_RATIO, cut, empty_bits, inflated, window_of
from fastgen.maps import Batch, Map, wrap
from fastgen.maps.provenance import Provenance

MAX_SCALE = 256

_KEYWORD = b"fastgen\0"

# This empty chunk shows that the picture is unedited. Its name says that it is private and unsafe to copy, so an editor
# drops it even if it keeps the text. An optimiser keeps it, and may filter the rows.
_UNEDITED = b"fgEN"

# PNG puts the first pixel in a byte's top bit, and 0 is black. The table is its own inverse.
_FLIP = bytes(int(f"{byte:08b}"[::-1], 2) ^ 0xFF for byte in range(256))

_ZLIB_START = b"\x78\x01"  # the header of a stream
_LAST_BLOCK = b"\x03\x00"  # an empty block that ends it

_PIECE = 2**16  # So many compressed bytes are inflated at a time, which bounds the memory that this takes.


class _RewrittenError(Exception):
    """Another program has laid the pixels out anew, so it takes Pillow to read them."""


def write(
    path: Path, stream: Outgoing, *, scale: int = 1, colour: str | None = None, marks: bool = False, shrink: int = 1
) -> None:
    scale = whole("scale", scale, 1, min(MAX_SCALE, MAX_SIDE // max(stream.width, stream.height)))
    if colour is not None:
        one_of("colour", colour, pictures.COLOURINGS)
    record = describe(stream.provenance) | {"scale": scale}
    is_drawn = switch("marks", marks) or colour or stream.is_batch
    shrink = whole("shrink", shrink, 1, MAX_SIDE)
    if shrink > 1 and (stream.is_batch or scale > 1 or marks or colour not in (None, "layers")):
        raise ValueError(
            f"shrink={shrink}: draws an overview of one map, so it goes with no batch, scale or marks, "
            "and with no colour but layers"
        )
    with replacing(path) as file:
        if shrink > 1:
            text = json.dumps(record | {"picture": "an overview"})
            png_overview.write(file, stream, shrink, _KEYWORD + text.encode(), shows_layers=colour == "layers")
        elif is_drawn:
            text = json.dumps(record | {"picture": "a contact sheet" if stream.is_batch else "an overlay"})
            pictures.write(file, stream, pictures.PictureOptions(scale, colour, marks), text)
        else:
            _write_plain(file, stream, scale, record)


def _write_plain(file: BinaryIO, stream: Outgoing, scale: int, record: dict[str, Any]) -> None:
    fits_in_memory(stream.width * scale**2, "a row at this scale")
    write_header(file, Header(stream.width * scale, stream.height * scale))
    record_start = file.tell()
    _write_record(file, record, stream.shape, 0)
    write_chunk(file, _UNEDITED, b"")
    write_chunk(file, b"IDAT", _ZLIB_START)
    bands = stream.rows(growth=scale**2)
    adler32 = 1
    crc32 = 0
    while group := list(itertools.islice(bands, 8 * stream.threads)):
        for scanlines, deflated in run_all(partial(_encoded, stream.width, scale), group, stream.threads):
            write_chunk(file, b"IDAT", deflated)
            adler32 = zlib_ng.adler32(scanlines, adler32)
        for rows in group:
            crc32 = checksum(rows, crc32)
    write_chunk(file, b"IDAT", _LAST_BLOCK + adler32.to_bytes(4))
    write_chunk(file, b"IEND", b"")
    file.seek(record_start)
    _write_record(file, record, stream.shape, crc32)


def _write_record(file: BinaryIO, record: dict[str, Any], shape: tuple[int, ...], crc32: int) -> None:
    """Write the record, padded to one length. It comes before the pixels, and is written again with their checksum."""
    padding = " " * (len(str(2**32)) - len(str(crc32)))
    write_chunk(file, b"tEXt", _KEYWORD + (json.dumps(record | seal(shape, crc32)) + padding).encode())


def _encoded(width: int, scale: int, rows: Bits) -> tuple[bytes, bytes]:
    """A band's scanlines, and their deflate blocks. Those end on a whole byte, so bands made apart can be joined."""
    if scale > 1:
        rows = pack(unpack(rows, width).repeat(scale, axis=1)).repeat(scale, axis=0)
    no_filter = np.full((len(rows), 1), _FLIP[0], np.uint8)
    scanlines = np.hstack([no_filter, to_bytes(rows, width * scale)]).tobytes().translate(_FLIP)
    # Unless they are enlarged, caves have no repeats worth searching for.
    strategy = zlib_ng.Z_HUFFMAN_ONLY if scale == 1 else zlib_ng.Z_DEFAULT_STRATEGY
    deflate = zlib_ng.compressobj(level=3, wbits=-zlib_ng.MAX_WBITS, strategy=strategy)
    return scanlines, deflate.compress(scanlines) + deflate.flush(zlib_ng.Z_SYNC_FLUSH)


def read(path: Path, window: Area | None, *, threshold: float | None = None) -> Map | Batch:
    if threshold is not None:
        check_threshold(threshold)
    with path.open("rb") as file:
        front = list(itertools.takewhile(lambda chunk: chunk[0] != b"IDAT", read_chunks(file)))
        chunks = dict(front)
        header = Header.parse(chunks.get(b"IHDR", b""))
        if header.data_size > DEFLATE_RATIO * path.stat().st_size:
            raise ValueError(f"its header claims {header.width}x{header.height} pixels, more than the file can hold")
        file.seek(0)
        scanlines = inflated(zlib_ng.decompressobj(), _compressed(file), header.data_size)
        texts = [data.removeprefix(_KEYWORD) for kind, data in front if kind == b"tEXt" and data.startswith(_KEYWORD)]
        if texts and _UNEDITED in chunks and header == Header(header.width, header.height):
            with suppress(_RewrittenError):
                return _read_plain(scanlines, header, _record(texts[0]), window)
        fits_in_memory((14 if header.depth < 16 else 56) * header.width * header.height, "reading it")
        for _ in scanlines:  # This checks their number. Pillow would fill missing rows with black, and ignore others.
            pass
    greys, text = read_greys(path, header, chunks.get(b"tRNS", b""))
    record = _record(text) if text else {}
    if record and (scale := _scale(record, header)):
        greys = greys[scale // 2 :: scale, scale // 2 :: scale]
    level = Map(greys < (threshold or evident_threshold(greys)))
    return cut(wrap(level.bits, level.width, _provenance(record, level.shape, checksum(level.bits))), window)


def _compressed(file: BinaryIO) -> Iterator[bytes]:
    for kind, data in read_chunks(file):
        if kind == b"IDAT":
            yield from (data[start : start + _PIECE] for start in range(0, len(data), _PIECE))


def _record(text: str | bytes) -> dict[str, Any]:
    record = verified(json.loads(text))
    if "picture" in record:
        raise ValueError(
            f"is {record['picture']}, drawn for people; save one map without colour, marks or shrink to load it"
        )
    return record


def _scale(record: dict[str, Any], header: Header) -> int | None:
    """The pixels a cell that the picture was saved with, or None if it has been resized since."""
    scale = whole("scale", record.get("scale"), 1, MAX_SCALE)
    return scale if record.get("shape") == [header.height / scale, header.width / scale] else None


def _provenance(record: dict[str, Any], shape: tuple[int, ...], crc32: int) -> Provenance:
    return provenance_from(record, shape) if is_sealed(record, shape, crc32) else Provenance()


def _read_plain(scanlines: Iterable[bytes], header: Header, record: dict[str, Any], window: Area | None) -> Map:
    if not (scale := _scale(record, header)):
        raise _RewrittenError
    shape = header.height // scale, header.width // scale
    area = window_of(shape, window)
    bits = empty_bits((area.height, area.width))
    top = crc32 = 0
    for rows in _bands(scanlines, header, scale):
        band = Area(0, top, shape[1], len(rows))
        if (part := area.within(band)).height:
            bits[part.y - area.y : part.bottom - area.y] = crop(rows, part.relative_to(band))
        top = band.bottom
        crc32 = checksum(rows, crc32)
    # Version 0.1 wrote no checksum. There, the chunk `_UNEDITED` and unfiltered rows vouch for the cells.
    record.setdefault("crc32", crc32)
    return wrap(bits, area.width, narrowed(_provenance(record, shape, crc32), window, shape))


def _bands(scanlines: Iterable[bytes], header: Header, scale: int) -> Iterator[Bits]:
    """Rows of cells, as soon as their pixels are all there."""
    stride = header.data_size // header.height
    held = bytearray()
    for data in scanlines:
        held += data
        if ready := len(held) - len(held) % (stride * scale):
            lines = np.frombuffer(held[:ready].translate(_FLIP), np.uint8).reshape(-1, stride)[::scale]
            del held[:ready]
            if (lines[:, 0] != _FLIP[0]).any():
                raise _RewrittenError
            # The spare bits of a row may be anything, so they are cropped.
            pixels = crop(from_bytes(lines[:, 1:]), Area(0, 0, header.width, len(lines)))
            yield pixels if scale == 1 else pack(unpack(pixels, header.width)[:, ::scale])
