"""A map that someone drew as text. Each symbol is a cell, and so is each space.

The map is the smallest rectangle that holds all the visible symbols.
"""

import itertools
import os
import unicodedata

import numpy as np

from fastgen.core.checks import bad_value, fits_in_memory
from fastgen.formats.reading import Walls
from fastgen.formats.rows.captions import refuse_captions, refuse_lists, refuse_strings
from fastgen.formats.rows.lines import Line, filled, refuse_several_maps, unevenness
from fastgen.formats.rows.walls_option import wall_names, warn_if_absent
from fastgen.maps import Map

# Pages indent with no-break spaces, and an emoji may trail a selector that only picks its look.
_LOOKALIKES = str.maketrans("\xa0", " ", "\ufe0e\ufe0f")
_WITHOUT_WIDTH = ("Cc", "Cf", "Me", "Mn", "Zl", "Zp")  # Unicode's controls, marks and breaks


def drawn_map(lines: list[Line], walls: Walls, only_cells: bool) -> Map:
    symbols = _wall_symbols(walls)
    lines = framed([Line(number, _as_seen(text)) for number, text in lines])
    found = set("".join(line.text for line in lines))
    _refuse_unseen(lines, found)
    rows = filled(lines)
    refuse_lists(rows)
    if not only_cells:
        refuse_strings(rows)
        refuse_captions(rows, symbols)
    level = map_of(lines, found, symbols)
    warn_if_absent(symbols, found)
    return level


def map_of(lines: list[Line], found: set[str], walls: str) -> Map:
    """Make a map from lines that `framed` has trimmed. `found` is the set of their symbols."""
    if (" " in found or found <= set(walls)) and not any(map(_is_wide, found)):
        lines = _padded(lines)
    else:  # No space was drawn, or a space is half as wide as a cell. So a short row is a mistake.
        lines = filled(lines)
        refuse_several_maps(lines, walls)
        if cause := unevenness(lines, [len(line.text) for line in lines]):
            raise ValueError(f"{cause}; fill each row out to one length")
    is_wall = {ord(symbol): int(symbol in walls) for symbol in found | {" "}}
    cells = "".join(line.text for line in lines).translate(is_wall).encode()
    return Map(np.frombuffer(cells, np.bool_).reshape(len(lines), -1))


def _wall_symbols(walls: Walls) -> str:
    names = wall_names(walls)
    if any(len(_as_seen(name)) > 1 for name in names):
        raise bad_value("walls", walls, "should be single symbols, since each one in this map is a cell")
    return _as_seen("".join(names))


def _as_seen(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_LOOKALIKES))


def framed(lines: list[Line]) -> list[Line]:
    """Trim the blank lines, the indent and the trailing space that lie outside every row."""
    rows = filled(lines)
    indents = [text.removesuffix(text.lstrip(" \t")) for _, text in rows]
    indent = len(os.path.commonprefix(indents))  # noqa: RUF071  (these are no paths)
    end = max(len(text.rstrip(" \t")) for _, text in rows)
    inside = (line for line in lines if rows[0].number <= line.number <= rows[-1].number)
    return [Line(number, text[indent:end].rstrip("\t")) for number, text in inside]


def _refuse_unseen(lines: list[Line], found: set[str]) -> None:
    if unseen := sorted(symbol for symbol in found if unicodedata.category(symbol) in _WITHOUT_WIDTH):
        number = next(number for number, text in lines if unseen[0] in text)
        what = "a tab, whose width depends on the editor" if unseen[0] == "\t" else f"{unseen[0]!a}, which is no cell"
        raise ValueError(f"line {number} holds {what}; draw each cell as one symbol or one space")


def _is_wide(symbol: str) -> bool:
    return unicodedata.east_asian_width(symbol) in ("W", "F")


def _padded(lines: list[Line]) -> list[Line]:
    """Put back the spaces that an editor may have stripped from the ends of rows."""
    if len(lines) > 3 and not any(line.text for line in itertools.islice(lines, 1, None, 2)):
        raise ValueError("every other line is empty, and could be a row of spaces; remove those lines or fill them")
    width = max(len(line.text) for line in lines)
    fits_in_memory(4 * width * len(lines), "reading it")
    return [Line(number, text.ljust(width)) for number, text in lines]
