"""`.txt`: rows of `#` for wall and `.` for floor. Rows of 1 and 0 are read too, and with `walls` any drawing."""

import re
from pathlib import Path

from fastgen.core.geometry import Area
from fastgen.core.packing import to_text
from fastgen.formats.atomic import replacing
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import Walls, cut
from fastgen.formats.rows.known import SEPARATORS, known_map, refuse_uneven_indents
from fastgen.formats.rows.lines import Line, filled, refuse_several_maps
from fastgen.formats.rows.reader import Notation, read_map
from fastgen.formats.rows.spacing import map_with_walls
from fastgen.maps import Batch, Map

_FLOAT_ENDING = re.compile(r"(?<=[01])\.0+(e\+00)?\b")  # as numpy and pandas write 0 and 1


def write(path: Path, stream: Outgoing) -> None:
    with replacing(path) as file:
        file.writelines(to_text(rows, stream.width) for rows in stream.rows_in_cache())


def read(path: Path, window: Area | None, *, walls: Walls | None = None, skip_rows: int | None = None) -> Map | Batch:
    return cut(read_map(path, Notation({"#": ".", "1": "0"}, _parse), walls, skip_rows), window)


def _parse(lines: list[Line], walls: Walls | None, only_cells: bool) -> Map:
    if walls is not None:
        return map_with_walls(lines, walls, only_cells)
    lines = filled(lines, SEPARATORS)
    refuse_several_maps(lines, "#" + SEPARATORS)
    if lines[0].text.lstrip(SEPARATORS)[0].isdigit():
        lines = [Line(number, _FLOAT_ENDING.sub("", text) if "." in text else text) for number, text in lines]
        level = known_map(lines, walls="1", floors="0")
    else:
        level = known_map(lines, walls="#", floors=".")
    refuse_uneven_indents(lines)
    return level
