"""Rows of values between delimiters, as spreadsheets, numpy, pandas and Tiled's export write them."""

import csv
import re
from functools import cache

from fastgen.core.checks import bad_value, fits_in_memory
from fastgen.formats.reading import Walls
from fastgen.formats.rows.captions import NUMBER, refuse_labels, refuse_lists
from fastgen.formats.rows.drawn import framed, map_of
from fastgen.formats.rows.lines import Line, filled, unevenness
from fastgen.formats.rows.walls_option import ask_for_walls, wall_names, warn_if_absent
from fastgen.formats.tiled.document import WITHOUT_FLIPS
from fastgen.maps import Map

# The first of these that most lines hold is the delimiter. A comma comes late, since it may be a decimal one.
_DELIMITERS = ";\t,| "
_NUMBERS_FOR_NOTHING = {"0", "-1"}
# These are how R, numpy and spreadsheets write a missing value.
_MISSING = re.compile(r"NA|(?i:[-+]?(nan|inf|infinity)|<na>|#?n/a|#[a-z][\w/]+[!?]|err:\d+)")


def fields_map(lines: list[Line], walls: Walls | None, only_cells: bool) -> Map:
    """Read rows of values, by turning them into a drawing in which an empty value is a space."""
    lines = filled(lines)
    refuse_lists(lines)
    rows = _split(lines)
    if not (found := set[str]().union(*rows) - {""}):
        raise ValueError("is empty")
    if not only_cells:
        refuse_labels(lines, rows)
    names = {"1"} if walls is None else _wall_values(walls, found)
    if missing := {*filter(_MISSING.fullmatch, found - names)}:
        place, value = _first_of(missing, lines, rows)
        raise ValueError(f"{place}: {value!r} is a missing value; fill it, or name it in walls= (--walls)")
    if walls is None and (others := found - {"0", "1"}):
        example = ",".join(sorted(found - {"-1", "0", "."})[:2] or found - {"-1"} or found)
        raise ask_for_walls(f"{_first_of(others, lines, rows)[0]} is neither 1 (wall) nor 0 (floor)", found, example)
    symbols = {value: "#" if value in names else "." for value in found} | {"": " "}
    drawing = [Line(line.number, "".join(map(symbols.__getitem__, row))) for line, row in zip(lines, rows, strict=True)]
    if walls is None or (found - names) & _NUMBERS_FOR_NOTHING:
        drawing = _without_gaps(drawing)
    drawing = framed(drawing)
    level = map_of(drawing, {symbol for symbol in "#. " if any(symbol in text for _, text in drawing)}, "#")
    warn_if_absent(names, found)
    return level


def _split(lines: list[Line]) -> list[list[str]]:
    """Split each line into its values, and give equal values the same spelling."""
    fits_in_memory(6 * sum(len(text) for _, text in lines), "reading it")
    delimiter = _delimiter(lines)
    spelled = cache(_spelled)
    texts = (text.strip() if delimiter == " " else text for _, text in lines)
    rows = [list(map(spelled, row)) for row in csv.reader(texts, delimiter=delimiter, skipinitialspace=True)]
    if len(rows) < len(lines):
        raise ValueError("a quote is left open, or a cell holds a line break")
    return rows


def _delimiter(lines: list[Line]) -> str:
    usual = (each for each in _DELIMITERS if 2 * sum(each in text.strip() for _, text in lines) > len(lines))
    return next(usual, None) or next((each for each in ",;\t" if any(each in text for _, text in lines)), ",")


def _spelled(value: str) -> str:
    """One spelling for a value, so that "1", "1.0" and "TRUE" agree. A tile's id loses the bits that flip it."""
    value = value.strip()
    if not NUMBER.fullmatch(value):
        return {"true": "1", "false": "0"}.get(value.lower(), value)
    if not (number := float(value.replace(",", "."))).is_integer():
        return str(number)
    return str(int(number) & WITHOUT_FLIPS if WITHOUT_FLIPS < abs(number) < 2**32 else int(number))


def _wall_values(walls: Walls, found: set[str]) -> set[str]:
    """The values that the option `walls` names, in a file that holds the values `found`."""
    names = wall_names(walls)
    are_numbers = all(map(NUMBER.fullmatch, found))
    items = re.split(r"[,;\s]" if are_numbers else ",", names) if isinstance(names, str) else names
    values = {*map(_spelled, items)} - {""}
    if are_numbers and not all(map(NUMBER.fullmatch, values)):
        raise bad_value("walls", walls, "should be numbers, such as 3,4,9, since this map holds only numbers")
    # "#+" is two symbols, but "12" is one number.
    if isinstance(names, str) and all(len(value) == 1 for value in found):
        return {each for value in values for each in ([value] if NUMBER.fullmatch(value) else value)}
    # Words match in any letter case. One or two letters are a code, whose case counts.
    words = {value.lower() for value in values if len(value) > 2}
    return values | {value for value in found if value.lower() in words}


def _first_of(values: set[str], lines: list[Line], rows: list[list[str]]) -> tuple[str, str]:
    """Where the first of these `values` stands, and which of them it is."""
    line, row = next(each for each in zip(lines, rows, strict=True) if not values.isdisjoint(each[1]))
    return next((line.place(index), value) for index, value in enumerate(row) if value in values)


def _without_gaps(drawing: list[Line]) -> list[Line]:
    """Refuse empty cells. Where floor has a number of its own, an empty cell is a missing one."""
    rows = [Line(number, text.rstrip()) for number, text in filled(drawing)]
    left = min(len(text) - len(text.lstrip()) for _, text in rows)
    for line in rows:
        if (gap := line.text.find(" ", left)) >= 0:
            raise ValueError(
                f"{line.place(gap)}: a cell is empty; fill it, or if all floor is empty, give walls= (--walls)"
            )
    if cause := unevenness(rows, [len(text) - left for _, text in rows]):
        raise ValueError(cause)
    return rows
