"""Rows in symbols whose meaning the format fixes. They may be set apart, and a space is never a cell."""

import itertools
import re

import numpy as np

from fastgen.formats.rows.lines import Line, filled, unevenness
from fastgen.formats.rows.walls_option import ask_for_walls
from fastgen.maps import Map

SEPARATORS = " \t,;"

_EMPTY_CELL = re.compile(r"^ *[,;]|[,;]\s*[,;]|\t\t(?<=\S..)")
_FLOOR, _WALL, _SEPARATOR, _UNKNOWN = range(4)


def known_map(lines: list[Line], walls: str, floors: str) -> Map:
    lines = filled(lines, SEPARATORS)
    kinds = np.full(256, _UNKNOWN, np.uint8)
    for characters, kind in ((floors, _FLOOR), (walls, _WALL), (SEPARATORS, _SEPARATOR)):
        kinds[list(characters.encode() + characters.lower().encode())] = kind
    table = kinds.tobytes()
    rows = [line.text.strip(SEPARATORS).encode("ascii", "replace").translate(table) for line in lines]
    _refuse_strangers(lines, rows, walls, floors)
    if any(_SEPARATOR in row for row in rows):
        _refuse_loose_cells(lines, rows)
        rows = [row.translate(None, bytes([_SEPARATOR])) for row in rows]
    if cause := unevenness(lines, [len(row) for row in rows]):
        refuse_uneven_indents(lines)
        raise ValueError(cause) if any(_FLOOR in row for row in rows) else _unclear(cause, lines)
    return Map(np.frombuffer(b"".join(rows), np.bool_).reshape(len(rows), -1))


def refuse_uneven_indents(lines: list[Line]) -> None:
    """Refuse rows that are out of line, since they would slide together. Commas and semicolons keep columns apart."""
    for above, line in itertools.pairwise(lines):
        if _indent(line) != _indent(above) and not re.search("[,;]", line.text.strip(SEPARATORS)):
            raise _unclear(f"line {line.number} is indented differently from line {above.number}", lines)


def _refuse_strangers(lines: list[Line], rows: list[bytes], walls: str, floors: str) -> None:
    for line, row in zip(lines, rows, strict=True):
        if _UNKNOWN in row:
            cell = _cell(line, row.index(_UNKNOWN))
            raise _unclear(f"{cell} is neither a wall ({' '.join(walls)}) nor floor ({' '.join(floors)})", lines)


def _refuse_loose_cells(lines: list[Line], rows: list[bytes]) -> None:
    """Where some cells are set apart, all must be. Or else a space drawn as floor, or the number 10, is misread."""
    for line, row in zip(lines, rows, strict=True):
        is_cell = np.frombuffer(row, np.uint8) != _SEPARATOR
        if (joined := is_cell[:-1] & is_cell[1:]).any():
            cell = _cell(line, int(joined.argmax()) + 1)
            raise _unclear(f"{cell} touches the cell before it, while others are set apart", lines)
        if empty := _EMPTY_CELL.search(line.text.rstrip(SEPARATORS)):
            raise _unclear(f"{line.place(empty.end() - 1)}: a cell is empty", lines)


def _unclear(cause: str, lines: list[Line]) -> ValueError:
    """An error that asks for the option `walls`, and suggests the likeliest symbol."""
    found = set("".join(line.text.strip(" \t") for line in lines))
    usual_walls = [symbol for symbol in "#@1" if symbol in found]
    likeliest_first = usual_walls or sorted(found - set(" \t.,;") or found)
    return ask_for_walls(cause, found, likeliest_first[0])


def _indent(line: Line) -> str:
    return line.text[: -len(line.text.lstrip(SEPARATORS))]


def _cell(line: Line, index: int) -> str:
    index += len(_indent(line))
    return f"{line.place(index)}: {line.text[index]!r}"
