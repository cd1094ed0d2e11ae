"""`.svg`: the floor's outlines as one white path on black. A unit is a cell."""

from pathlib import Path

import numpy as np
import orjson

from fastgen.analysis.shapes import STYLES, outlines
from fastgen.core.checks import MAX_SIDE, one_of, whole
from fastgen.core.ragged import Ragged
from fastgen.formats.atomic import replacing
from fastgen.formats.outgoing import Outgoing


def write(path: Path, stream: Outgoing, *, style: str = "square", scale: int = 1) -> None:
    one_of("style", style, STYLES)
    (height, width), scale = stream.shape, whole("scale", scale, 1, MAX_SIDE)
    rings = outlines(stream.whole_map(), style=style)
    with replacing(path) as file:
        file.write(
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * scale}" height="{height * scale}" '
            f'viewBox="0 0 {width} {height}">\n<rect id="walls" width="{width}" height="{height}"/>\n'
            '<path id="floor" fill="white" d="'.encode()
        )
        file.write(_path_data(rings, np.int64 if style == "square" else np.float64))
        file.write(b'"/>\n</svg>\n')


def _path_data(rings: Ragged, number: type) -> bytes:
    """Each ring is "m", a step from the ring before, its own steps and "z". JSON spells numbers as a path does."""
    if not len(rings):
        return b""
    points, firsts = rings.values, rings.starts[:-1]
    steps = np.empty(points.shape, number)
    np.subtract(points[1:], points[:-1], out=steps[1:], casting="unsafe")
    steps[firsts] = np.diff(points[firsts], axis=0, prepend=0)
    text = bytearray(orjson.dumps(steps.ravel(), option=orjson.OPT_SERIALIZE_NUMPY))
    letters = np.frombuffer(text, np.uint8)
    letters[np.flatnonzero(letters == ord(","))[2 * firsts[1:] - 1]] = ord("m")
    letters[[0, -1]] = ord("z")
    return b"m" + text[1:].replace(b"m", b"z\nm").replace(b".0", b"")
