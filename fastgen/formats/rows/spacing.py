"""Whether the spaces and commas in a text are cells, or only stand between them."""

import re

from fastgen.formats.reading import Walls
from fastgen.formats.rows.drawn import drawn_map
from fastgen.formats.rows.fields import fields_map
from fastgen.formats.rows.lines import Line, filled
from fastgen.formats.rows.surroundings import refuse_labels, refuse_numbered_columns
from fastgen.formats.rows.walls_option import wall_names
from fastgen.maps import Map

_SYMBOLS_APART = re.compile(r"[^\s,;](?:(?:[,;] ?|[ \t])[^\s,;])++[,;]?")
_NUMBERS_APART = re.compile(r"(?:(?:-?[0-9][-+.0-9e]*+|nan|NaN|NA)(?:[,;] *|[ \t]+|$)){2,}+")
_GAP = re.compile(r"[\s,;]+")


def map_with_walls(lines: list[Line], walls: Walls, only_cells: bool) -> Map:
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
