"""`.csv`: 1 for wall and 0 for floor, between commas."""

import re
from pathlib import Path

import numpy as np

from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, unpack
from fastgen.formats.atomic import replacing
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import Walls, cut
from fastgen.formats.rows.fields import fields_map
from fastgen.formats.rows.lines import Line
from fastgen.formats.rows.reader import Notation, read_map
from fastgen.maps import Batch, Map

# A cell is two bytes: its digit, and a comma or the newline. A wall's value is one more than these.
_FLOOR, _LAST_FLOOR = np.frombuffer(b"0,0\n", "<u2")
_EXCEL_HINT = re.compile(r'"?sep=.', re.IGNORECASE)


def write(path: Path, stream: Outgoing) -> None:
    with replacing(path) as file:
        file.writelines(_encoded(rows, stream.width) for rows in stream.rows_in_cache())


def _encoded(rows: Bits, width: int) -> memoryview:
    pairs = unpack(rows, width).view(np.uint8).astype("<u2")
    pairs += _FLOOR
    pairs[:, -1] -= _FLOOR - _LAST_FLOOR
    return pairs.data


def read(path: Path, window: Area | None, *, walls: Walls | None = None, skip_rows: int | None = None) -> Map | Batch:
    return cut(read_map(path, Notation({"1": "0"}, _parse, separators=",;\t"), walls, skip_rows), window)


def _parse(lines: list[Line], walls: Walls | None, only_cells: bool) -> Map:
    return fields_map(lines[1:] if _EXCEL_HINT.match(lines[0].text) else lines, walls, only_cells)
