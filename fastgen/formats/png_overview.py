"""A small picture of a huge map: each pixel has the mean colour of a square of cells."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike
from zlib_ng import zlib_ng

from fastgen.analysis.streamed import square_means
from fastgen.core.geometry import ceil_div
from fastgen.core.packing import Bits
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.pictures import FLOOR_BESIDE_LAYERS, WALL_BESIDE_LAYERS, drawn_layers, layer_colours
from fastgen.formats.png_chunks import GREY, RGB, Header, write_chunk, write_header

_WHITE = 255

# Each plane comes with how far its colour is from that of the floor, which takes all other cells.
Bands = Iterator[tuple[list[Bits], ArrayLike]]


def write(file: BinaryIO, stream: Outgoing, shrink: int, text: bytes, *, shows_layers: bool) -> None:
    header = Header(ceil_div(stream.width, shrink), ceil_div(stream.height, shrink), 8, RGB if shows_layers else GREY)
    write_header(file, header)
    write_chunk(file, b"tEXt", text)
    deflate = zlib_ng.compressobj(level=2)
    bands: Bands = _in_colour(stream) if shows_layers else (([rows], [[-_WHITE]]) for rows in stream.rows())
    floor = FLOOR_BESIDE_LAYERS if shows_layers else _WHITE
    for means in square_means(bands, stream.width, stream.height, shrink):
        scanlines = np.zeros((len(means), 1 + means[0].size), np.uint8)  # Each begins with "no filter".
        scanlines[:, 1:] = np.rint(means + floor).reshape(len(means), -1)
        if data := deflate.compress(scanlines.data):
            write_chunk(file, b"IDAT", data)
    write_chunk(file, b"IDAT", deflate.flush())
    write_chunk(file, b"IEND", b"")


def _in_colour(stream: Outgoing) -> Bands:
    """The bands with their layers. A layer gets its colour when it is first met, and later layers do not change it."""
    met: dict[str, None] = {}
    for part in stream.parts:
        layers = drawn_layers(part, stream.provenance)
        met |= dict.fromkeys(layers)
        colours = layer_colours(met)
        values = np.subtract([WALL_BESIDE_LAYERS, *(colours[name] for name in layers)], FLOOR_BESIDE_LAYERS)
        for planes in zip(*map(stream.rows_in, [part.bits, *layers.values()]), strict=True):
            yield _uncovered(planes), values


def _uncovered(planes: tuple[Bits, ...]) -> list[Bits]:
    """Each plane's cells that no later plane has."""
    covered = planes[-1]
    shown = [covered]
    for plane in reversed(planes[:-1]):
        shown.insert(0, plane & ~covered)
        covered = covered | plane
    return shown
