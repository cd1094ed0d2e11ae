"""`.png`: one bit a pixel, walls black. It streams, which Pillow cannot, at any size."""

import json
import struct
import zlib
from pathlib import Path
from typing import BinaryIO

import numpy as np

from fastgen.formats.atomic import replacing
from fastgen.formats.metadata import describe
from fastgen.formats.stream import Stream
from fastgen.packing import Bits, to_bytes

_SIGNATURE = b"\x89PNG\r\n\x1a\n"

# PNG puts the first pixel in a byte's top bit, and 0 is black. The table is its own inverse.
_FLIP = bytes(int(f"{byte:08b}"[::-1], 2) ^ 0xFF for byte in range(256))


def write(path: Path, stream: Stream) -> None:
    deflate = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)  # caves have no repeats worth searching for
    with replacing(path) as file:
        file.write(_SIGNATURE)
        _write_chunk(file, b"IHDR", struct.pack(">IIBBBBB", stream.width, stream.height, 1, 0, 0, 0, 0))
        _write_chunk(file, b"tEXt", b"fastgen\0" + json.dumps(describe(stream.provenance)).encode())
        for rows in stream.rows():
            _write_chunk(file, b"IDAT", deflate.compress(_scanlines(rows, stream.width)))
        _write_chunk(file, b"IDAT", deflate.flush())
        _write_chunk(file, b"IEND", b"")


def _scanlines(rows: Bits, width: int) -> bytes:
    cells = to_bytes(rows, width)
    no_filter = np.full((len(cells), 1), _FLIP[0], np.uint8)
    return np.hstack([no_filter, cells]).tobytes().translate(_FLIP)


def _write_chunk(file: BinaryIO, kind: bytes, data: bytes) -> None:
    file.writelines([len(data).to_bytes(4), kind, data, zlib.crc32(data, zlib.crc32(kind)).to_bytes(4)])
