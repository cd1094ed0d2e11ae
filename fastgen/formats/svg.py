"""`.svg`: the floor's outlines as white paths on black. A unit is a cell."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fastgen.analysis.shapes import STYLES, outlines
from fastgen.core.checks import MAX_SIDE, one_of, whole
from fastgen.core.geometry import Area
from fastgen.core.packing import crop
from fastgen.formats.atomic import replacing
from fastgen.formats.outgoing import Outgoing
from fastgen.maps import Map, wrap

# libxml2, which Inkscape and librsvg read with, takes at most 10 million bytes in an attribute.
_LONGEST_PATH = 9_000_000
_TILE_SIDE = 512  # In a tile of this size, even a chessboard's path is shorter than that.
# Tiles overlap to hide their seams, and because a marching outline is true only from the middle of the outer cells.
_OVERLAP = 2

# libxml2 2.9 also stops once it has buffered 10 million bytes. It lets go of them only if one of its reads of 4,000
# bytes ends between two tags, so this much space is put there.
_BREATHER = b" " * 5000 + b"\n"


def write(path: Path, stream: Outgoing, *, style: str = "square", scale: int = 1) -> None:
    one_of("style", style, STYLES)
    scale = whole("scale", scale, 1, MAX_SIDE)
    height, width = stream.shape
    level = stream.whole_map()
    with replacing(path) as file:
        file.write(
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * scale}" height="{height * scale}" '
            f'viewBox="0 0 {width} {height}">\n<rect id="walls" width="{width}" height="{height}"/>\n'.encode()
        )
        file.writelines(_floor(level, style))
        file.write(b"</svg>\n")


def _floor(level: Map, style: str) -> Iterator[bytes]:
    """One path if it is short enough, or else a group with a path for each tile of the map.

    The rings cannot be shared out among paths instead: a pillar is a hole only in the path that holds its outer ring,
    and one ring alone may be too long.
    """
    if len(data := _path_data(level, style)) <= _LONGEST_PATH:
        yield b'<path id="floor" fill="white" d="%b"/>\n' % data
        return
    yield b'<g id="floor" fill="white">\n'
    bounds = Area(0, 0, level.width, level.height)
    for tile in bounds.tiles(_TILE_SIDE, _TILE_SIDE):
        area = Area(tile.x, tile.y, tile.width + _OVERLAP, tile.height + _OVERLAP).within(bounds)
        data = _path_data(wrap(crop(level.bits, area), area.width), style)
        yield b'<path transform="translate(%d %d)" d="%b"/>\n' % (area.x, area.y, data)
        if len(data) > len(_BREATHER):
            yield _BREATHER
    yield _BREATHER + b"</g>\n"


def _path_data(level: Map, style: str) -> bytes:
    """The outlines as path data. Each ring is "m", a step from the ring before, its own steps, and "z"."""
    rings = outlines(level, style=style)
    if not len(rings):
        return b""
    points = rings.values
    firsts = rings.starts[:-1]
    steps = np.empty_like(points)
    np.subtract(points[1:], points[:-1], out=steps[1:])
    steps[firsts] = np.diff(points[firsts], axis=0, prepend=0)
    letters = _spelled(steps.ravel())
    letters[2 * firsts, 0] = ord("m")
    return b"m" + letters.tobytes().translate(None, b"\0")[1:].replace(b"m", b"z\nm") + b"z"


def _spelled(numbers: NDArray[np.float64]) -> NDArray[np.uint8]:
    """A row of letters for each multiple of a half: a comma and the number, padded with zero bytes.

    The same few numbers come again and again, so each is spelled only once.
    """
    halves = (2 * numbers).astype(np.int64)
    lowest = halves.min()
    halves -= lowest
    used = np.flatnonzero(np.bincount(halves))
    words = np.array([(b",%.1f" % (each / 2)).removesuffix(b".0") for each in (used + lowest).tolist()])
    table = np.zeros(used[-1] + 1, words.dtype)
    table[used] = words
    return table.take(halves).view(np.uint8).reshape(len(numbers), -1)
