"""A small grey picture of a huge map: each pixel is the floor share of a square of cells."""

from typing import BinaryIO

import numpy as np
from zlib_ng import zlib_ng

from fastgen.analysis.streamed import wall_shares
from fastgen.core.geometry import ceil_div
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.png_chunks import SIGNATURE, Header, write_chunk


def write(file: BinaryIO, stream: Outgoing, shrink: int, text: bytes) -> None:
    file.write(SIGNATURE)
    write_chunk(file, b"IHDR", Header(ceil_div(stream.width, shrink), ceil_div(stream.height, shrink), 8).to_bytes())
    write_chunk(file, b"tEXt", text)
    deflate = zlib_ng.compressobj(level=2)
    for shares in wall_shares(stream.rows(), stream.width, stream.height, shrink):
        scanlines = np.zeros((len(shares), 1 + shares.shape[1]), np.uint8)  # each begins with "no filter"
        scanlines[:, 1:] = np.rint(255 * (1 - shares))
        if data := deflate.compress(scanlines.data):
            write_chunk(file, b"IDAT", data)
    write_chunk(file, b"IDAT", deflate.flush())
    write_chunk(file, b"IEND", b"")
