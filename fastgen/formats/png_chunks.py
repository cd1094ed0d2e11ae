"""The PNG container: its header, its chunks and their checksums."""

import os
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from zlib_ng import zlib_ng

from fastgen.core.geometry import ceil_div

SIGNATURE = b"\x89PNG\r\n\x1a\n"

# These are the colour types.
GREY = 0
RGB = 2
PALETTE = 3
GREY_ALPHA = 4
RGB_ALPHA = 6

_HEADER = struct.Struct(">IIBBBBB")
_CHANNELS = {GREY: 1, RGB: 3, PALETTE: 1, GREY_ALPHA: 2, RGB_ALPHA: 4}
_ADAM7 = ((0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2))


class Header(NamedTuple):
    width: int
    height: int
    depth: int = 1
    colour_type: int = GREY
    compression: int = 0
    filtering: int = 0
    interlaced: int = 0

    @staticmethod
    def parse(data: bytes) -> "Header":
        header = Header(*_HEADER.unpack(data)) if len(data) == _HEADER.size else Header(0, 0)
        if not (header.width and header.height and header.depth and header.colour_type in _CHANNELS):
            raise ValueError("its PNG header is damaged")
        return header

    @property
    def data_size(self) -> int:
        """The size of the inflated scanlines. Each begins with a filter byte, in each pass of an interlaced picture."""
        size = 0
        bits = self.depth * _CHANNELS[self.colour_type]
        for x, y, across, down in _ADAM7 if self.interlaced else [(0, 0, 1, 1)]:
            if columns := ceil_div(self.width - x, across):
                size += ceil_div(self.height - y, down) * (1 + ceil_div(columns * bits, 8))
        return size


def write_header(file: BinaryIO, header: Header) -> None:
    file.write(SIGNATURE)
    write_chunk(file, b"IHDR", _HEADER.pack(*header))


def write_chunk(file: BinaryIO, kind: bytes, data: bytes) -> None:
    file.writelines([len(data).to_bytes(4), kind, data, _crc(kind, data)])


def read_chunks(file: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    """Each chunk's kind and data, up to the one that ends the file."""
    if file.read(len(SIGNATURE)) != SIGNATURE:
        raise ValueError("is not a PNG file")
    kind = b""
    size = os.fstat(file.fileno()).st_size
    while kind != b"IEND":
        start = file.tell()
        length = int.from_bytes(file.read(4))
        kind = file.read(4)
        if start + 12 + length > size:
            raise ValueError(f"is cut short, in the chunk at byte {start:,}")
        data = file.read(length)
        if file.read(4) != _crc(kind, data):
            raise ValueError(f"is damaged, in the chunk at byte {start:,}")
        yield kind, data


def _crc(kind: bytes, data: bytes) -> bytes:
    return zlib_ng.crc32(data, zlib_ng.crc32(kind)).to_bytes(4)
