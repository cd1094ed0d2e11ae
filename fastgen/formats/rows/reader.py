"""The reader of `.txt`, `.csv` and `.map`.

Programs write every row in one layout, so numpy can compare whole bands of rows with the first. A file that holds
anything else is parsed line by line. That is what explains mistakes, but it takes seconds on a large CSV.
"""

import itertools
import os
from codecs import BOM_UTF8
from collections.abc import Callable
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import bad_value, whole
from fastgen.core.packing import Bits, pack
from fastgen.formats.reading import Walls, empty_bits, opened
from fastgen.formats.rows.lines import Line, read_lines
from fastgen.maps import Map, wrap

# So few cells, and the results of comparing them, stay in the cache.
_CELLS_AT_ONCE = 2**18


class Notation(NamedTuple):
    """How a format spells a map."""

    alphabets: dict[str, str]  # from the symbols for wall to those for floor, each with the commonest first
    parse: Callable[[list[Line], Walls | None, bool], Map]  # The bool says that the lines surely hold only cells.
    separators: str = ""  # if there are any, one of them stands between each two cells
    header: str = ""  # the lines before the rows, with {width} and {height}


def read_map(path: Path, notation: Notation, walls: Walls | None, skip_rows: int | None = None) -> Map:
    skipped = 0 if skip_rows is None else whole("skip_rows", skip_rows, 0)
    with opened(path) as file:
        if walls is None and file.seekable():  # A pipe can be read only once.
            if level := _uniform_map(file, notation, skipped):
                return level
            file.seek(0)
        lines = read_lines(file)[skipped:]
    if skipped and not any(line.text.strip() for line in lines):
        raise bad_value("skip_rows", skipped, "leaves no rows")
    return notation.parse(lines, walls, skip_rows is not None)


class _RowLayout(NamedTuple):
    """What all the rows of a uniform file share."""

    width: int
    walls: str
    floors: str
    separator: str
    ending: str

    @property
    def length(self) -> int:
        return self.width + (self.width - 1) * len(self.separator) + len(self.ending)

    def row_of(self, symbol: str) -> NDArray[Any]:
        """A row that holds only `symbol`, as `cells_in` gives it."""
        line = (symbol + self.separator) * (self.width - 1) + symbol + self.ending
        return self.cells_in(np.frombuffer(line.encode(), np.uint8))

    def cells_in(self, lines: NDArray[np.uint8]) -> NDArray[Any]:
        """A number for each cell. If there are separators, it holds the byte after the cell too."""
        size = 1 + len(self.separator)
        return lines[..., : size * self.width].view(f"u{size}")


def _uniform_map(file: BufferedReader, notation: Notation, skipped: int) -> Map | None:
    """Read a file that holds just the header and rows laid out like the first. Any other gives None."""
    if file.read(len(BOM_UTF8)) != BOM_UTF8:
        file.seek(0)
    if len(b"".join(itertools.islice(file, skipped)).splitlines()) != skipped:  # A lone \r ends a line too.
        return None
    header = b"".join(file.readline() for _ in notation.header.splitlines())
    start = file.tell()
    if not (layout := _layout_of(file.readline(), notation)):
        return None
    rows = {symbol: layout.row_of(symbol) for symbol in layout.walls + layout.floors}
    # The last row may lack its ending.
    height = (file.seek(0, os.SEEK_END) - start + len(layout.ending)) // layout.length
    if header.replace(b"\r\n", b"\n") != notation.header.format(width=layout.width, height=height).encode():
        return None
    bits = empty_bits((height, layout.width))
    step = max(_CELLS_AT_ONCE // layout.width, 1)
    buffer = np.empty((min(step, height), layout.length), np.uint8)
    file.seek(start)
    for top in range(0, height, step):
        lines = buffer[: height - top]
        missing = lines.size - file.readinto(lines.data)
        if missing == len(layout.ending):
            lines[-1, -missing:] = list(layout.ending.encode())
        elif missing:
            return None
        if not _pack_into(bits[top : top + step], lines, layout, rows):
            return None
    return None if file.read().strip(b"\r\n") else wrap(bits, layout.width)


def _layout_of(first_line: bytes, notation: Notation) -> _RowLayout | None:
    line = first_line.decode("ascii", "replace")
    cells = line.rstrip(notation.separators + "\r\n")
    separator = cells[1:2] if notation.separators else ""
    if not (cells and line.endswith("\n") and separator in notation.separators):
        return None
    for walls, floors in notation.alphabets.items():
        layout = _RowLayout(len(cells[:: 1 + len(separator)]), walls, floors, separator, line[len(cells) :])
        if cells[0] in walls + floors and layout.length == len(line):
            return layout
    return None


def _pack_into(out: Bits, lines: NDArray[np.uint8], layout: _RowLayout, rows: dict[str, NDArray[Any]]) -> bool:
    """Pack these lines into `out`, or return False if one strays from the layout.

    `rows` holds a whole row of each symbol, to compare the lines with.
    """
    if lines[:, -len(layout.ending) :].tobytes() != layout.ending.encode() * len(lines):
        return False
    cells = layout.cells_in(lines)
    is_wall = cells == rows[layout.walls[0]]
    is_known = cells == rows[layout.floors[0]]
    is_known |= is_wall
    rarer = list(layout.walls[1:] + layout.floors[1:])
    while not is_known.view(np.uint8).min():  # numpy is quicker at this than at `all`.
        if not rarer:
            return False
        symbol = rarer.pop(0)
        found = cells == rows[symbol]
        is_known |= found
        if symbol in layout.walls:
            is_wall |= found
    out[:] = pack(is_wall)
    return True
