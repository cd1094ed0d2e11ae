"""`.txt`: rows of `#` for wall and `.` for floor. Rows of 1 and 0 are read too, and with `walls` any drawing."""

import re
from pathlib import Path

from fastgen.core.geometry import Area
from fastgen.core.maps import Batch, Map
from fastgen.core.packing import to_text
from fastgen.formats.atomic import replacing
from fastgen.formats.large_writes import write_all
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import Walls, contents, cut
from fastgen.formats.rows.known import SEPARATORS, known_map, refuse_uneven_indents
from fastgen.formats.rows.lines import Line, filled, read_lines, refuse_several_maps
from fastgen.formats.rows.regular import regular_map
from fastgen.formats.rows.spacing import map_with_walls

_FLOAT_ENDING = re.compile(r"(?<=[01])\.0+(e\+00)?\b")  # as numpy and pandas write 0 and 1


def write(path: Path, stream: Outgoing) -> None:
    bands = (to_text(rows, stream.width) for rows in stream.rows_in_cache())
    with replacing(path) as file:
        write_all(file, path, b"", bands, (stream.width + 1) * stream.height)


def read(path: Path, window: Area | None, *, walls: Walls | None = None) -> Map | Batch:
    if walls is not None:
        return cut(map_with_walls(read_lines(path), walls), window)
    data = contents(path)
    level = regular_map(data, b"#", b".") or regular_map(data, b"1", b"0") or _as_typed(read_lines(path))
    return cut(level, window)


def _as_typed(lines: list[Line]) -> Map:
    refuse_several_maps(lines := filled(lines, SEPARATORS), "#" + SEPARATORS)
    if lines[0].text.lstrip(SEPARATORS)[0].isdigit():
        lines = [Line(number, _FLOAT_ENDING.sub("", text) if "." in text else text) for number, text in lines]
        level = known_map(lines, walls="1", floors="0")
    else:
        level = known_map(lines, walls="#", floors=".")
    refuse_uneven_indents(lines)
    return level
