"""`.csv`: 1 for wall and 0 for floor, between commas."""

import re
from pathlib import Path

import numpy as np

from fastgen.core.geometry import Area
from fastgen.core.maps import Batch, Map
from fastgen.core.packing import Bits, unpack
from fastgen.formats.atomic import replacing
from fastgen.formats.large_writes import write_all
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import Walls, contents, cut
from fastgen.formats.rows.fields import fields_map
from fastgen.formats.rows.lines import read_lines
from fastgen.formats.rows.regular import regular_map

_FLOOR, _LAST_FLOOR = np.frombuffer(b"0,0\n", "<u2")  # a wall is one more
_EXCEL_HINT = re.compile(r'"?sep=.', re.IGNORECASE)


def write(path: Path, stream: Outgoing) -> None:
    bands = (_encoded(rows, stream.width) for rows in stream.rows_in_cache())
    with replacing(path) as file:
        write_all(file, path, b"", bands, 2 * stream.width * stream.height)


def _encoded(rows: Bits, width: int) -> memoryview:
    pairs = unpack(rows, width).view(np.uint8).astype("<u2")
    pairs += _FLOOR
    pairs[:, -1] -= _FLOOR - _LAST_FLOOR
    return pairs.data


def read(path: Path, window: Area | None, *, walls: Walls | None = None) -> Map | Batch:
    if walls is None and (level := regular_map(contents(path), b"1", b"0", separators=b",;\t")):
        return cut(level, window)
    lines = read_lines(path)
    return cut(fields_map(lines[1:] if _EXCEL_HINT.match(lines[0].text) else lines, walls), window)
