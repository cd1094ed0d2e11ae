"""`.txt`: rows of `#` for wall and `.` for floor. Rows of 1 and 0 are read too, and with `walls` any drawing."""

import re
from pathlib import Path

from fastgen.core.geometry import Area
from fastgen.core.packing import to_text
from fastgen.formats.atomic import replacing
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import Walls, cut
from fastgen.formats.rows.captions import refuse_labels, refuse_numbered_columns
from fastgen.formats.rows.drawn import drawn_map
from fastgen.formats.rows.fields import fields_map
from fastgen.formats.rows.known import SEPARATORS, known_map, refuse_uneven_indents
from fastgen.formats.rows.lines import Line, filled, refuse_several_maps
from fastgen.formats.rows.reader import Notation, read_map
from fastgen.formats.rows.walls_option import wall_names
from fastgen.maps import Batch, Map

_FLOAT_ENDING = re.compile(r"(?<=[01])\.0+(e\+00)?\b")  # as numpy and pandas write 0 and 1
_SYMBOLS_APART = re.compile(r"[^\s,;](?:(?:[,;] ?|[ \t])[^\s,;])++[,;]?")
_NUMBERS_APART = re.compile(r"(?:(?:-?[0-9][-+.0-9e]*+|nan|NaN|NA)(?:[,;] *|[ \t]+|$)){2,}+")
_GAP = re.compile(r"[\s,;]+")


def write(path: Path, stream: Outgoing) -> None:
    with replacing(path) as file:
        file.writelines(to_text(rows, stream.width) for rows in stream.rows_in_cache())


def read(path: Path, window: Area | None, *, walls: Walls | None = None, skip_rows: int | None = None) -> Map | Batch:
    return cut(read_map(path, Notation({"#": ".", "1": "0"}, _parse), walls, skip_rows), window)


def _parse(lines: list[Line], walls: Walls | None, only_cells: bool) -> Map:
    if walls is not None:
        return _map_with_walls(lines, walls, only_cells)
    lines = filled(lines, SEPARATORS)
    refuse_several_maps(lines, "#" + SEPARATORS)
    if lines[0].text.lstrip(SEPARATORS)[0].isdigit():
        lines = [Line(number, _FLOAT_ENDING.sub("", text) if "." in text else text) for number, text in lines]
        level = known_map(lines, walls="1", floors="0")
    else:
        level = known_map(lines, walls="#", floors=".")
    refuse_uneven_indents(lines)
    return level


def _map_with_walls(lines: list[Line], walls: Walls, only_cells: bool) -> Map:
    """Read a text with the option `walls`.

    Spaces and commas are taken to stand between the cells only if all rows agree on that, and floor has a symbol of its
    own.
    """
    kept = filled(lines)
    rows = [line.text.strip() for line in kept]
    names = wall_names(walls)
    are_symbols = all(map(_SYMBOLS_APART.fullmatch, rows))
    are_apart = are_symbols or all(map(_NUMBERS_APART.fullmatch, rows))
    if not (are_apart and _are_in_columns(rows, "".join(names), are_symbols)):
        if not only_cells:
            refuse_numbered_columns(kept)
        return drawn_map(lines, names, only_cells)
    if not are_symbols:
        return fields_map(lines, names, only_cells)
    drawing = [Line(number, _GAP.sub("", text)) for number, text in kept]
    if not only_cells:
        refuse_labels(drawing, [list(text) for _, text in drawing])
    return drawn_map(drawing, names, only_cells)


def _are_in_columns(rows: list[str], walls: str, are_symbols: bool) -> bool:
    """Whether the rows form a table.

    Among single symbols, a short row is taken for a mistake. Among numbers, it shows that spaces are drawn as cells.
    """
    if re.search("[,;\t]", rows[0]):
        return True
    counts = {len(row.split()) for row in rows}
    is_table = (are_symbols or len(counts) == 1) and max(counts) > 2 and len(rows) > 1
    return is_table and any(row.strip(walls + " ") for row in rows)
