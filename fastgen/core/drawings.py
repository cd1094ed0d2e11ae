"""Small maps that are typed as text."""

import itertools
import re
import textwrap
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import bad_type, bad_value

MAX_PICTURE_SIDE = 200
AS_IT_IS = "?"  # This symbol draws nothing.


def symbols_in(name: str, text: str, symbols: str) -> NDArray[np.bytes_]:
    """A `[y, x]` array of characters. A line break or a slash ends a row, and space round a row is dropped."""
    rows = [row for line in re.split("[\r\n/]", text.removeprefix("\ufeff")) if (row := line.strip())]
    if strangers := set("".join(rows)) - set(symbols):
        raise bad_value(name, text, f"should hold only {' and '.join(symbols)}, not {min(strangers)!r}")
    if len(lengths := sorted(set(map(len, rows)))) != 1:
        found = f", not of {lengths[0]} and {lengths[-1]} cells" if rows else ""
        raise bad_value(name, text, f"should have rows of one length{found}")
    return np.frombuffer("".join(rows).encode(), "S1").reshape(len(rows), -1)


def read_pictures(name: str, given: object) -> list[list[str]]:
    """The rows of each picture in a text, a list of rows or a list of texts. Indents and spaces become symbols.

    >>> read_pictures("pictures", ["  ###", " # $ #"])
    [['?###', '#.$.#']]
    """
    if isinstance(given, str):
        pictures = _parted(_rows_of(given))
    elif isinstance(given, list | tuple) and all(isinstance(text, str) for text in given):
        pictures = _parted(list(map(_plain, given))) if _are_rows(given) else [_rows_of(text) for text in given]
    else:
        raise bad_type(name, given, "should be text, such as '###/#.#', or a list of such texts")
    return [_without_spaces(_unindented(rows)) for rows in pictures]


def tidy_pictures(name: str, given: object) -> str:
    """One spelling for a picture or a list of them, in any symbols, however they were typed or pasted.

    >>> tidy_pictures("pictures", ["  ###\\r\\n # $ #\\r\\n  # #\\r\\n", "#.# / ###"])
    '?###/#.$.#/?#.#//#.#/###'
    """
    pictures = [_cropped(rows) for rows in read_pictures(name, given)]
    if not pictures or not all(pictures):
        raise bad_value(name, given, "should draw at least one cell in each picture")
    if (side := max(max(len(rows), *map(len, rows)) for rows in pictures)) > MAX_PICTURE_SIDE:
        raise bad_value(name, given, f"should be at most {MAX_PICTURE_SIDE} cells a side, not {side}")
    rows = [row for picture in pictures for row in ("", *picture)][1:]  # An empty row parts two pictures.
    if strangers := [symbol for symbol in set("".join(rows)) if not symbol.isprintable()]:
        raise bad_value(name, given, f"should hold only visible symbols, not {min(strangers)!r}")
    return ("\n" if any("/" in row for row in rows) else "/").join(rows)


def pictures_in(tidy: str) -> list[NDArray[np.str_]]:
    """A `[y, x]` array of symbols for each picture of a text that `tidy_pictures` gave."""
    row_end = "\n" if "\n" in tidy else "/"
    pictures = []
    for text in tidy.split(2 * row_end):
        rows = text.split(row_end)
        width = max(map(len, rows))
        pictures.append(np.array([list(row.ljust(width, AS_IT_IS)) for row in rows]))
    return pictures


def _are_rows(texts: Sequence[str]) -> bool:
    """Whether the texts are the rows of a picture, and not a picture each."""
    if any(len(text.strip().splitlines()) > 1 for text in texts):
        return False
    # Below a first row that has none, a slash is a symbol if it leaves all the rows of one length.
    return "/" not in "".join(texts) or ("/" not in texts[0] and len(set(map(len, texts))) == 1)


def _parted(rows: list[str]) -> list[list[str]]:
    """An empty row starts the next picture."""
    return [list(run) for is_drawn, run in itertools.groupby(rows, bool) if is_drawn]


def _plain(line: str) -> str:
    return re.sub(r"\s", " ", line.removeprefix("\ufeff").expandtabs(4).strip("\r\n")).rstrip()


def _unindented(rows: list[str]) -> list[str]:
    return textwrap.dedent("\n".join(rows)).strip("\n").split("\n")


def _rows_of(text: str) -> list[str]:
    """A slash ends a row only in text of one line. Elsewhere it is a symbol, as in many roguelikes."""
    lines = [_plain(line) for line in text.splitlines()]
    if sum(map(bool, lines)) == 1:
        return [row.strip() for row in "".join(lines).split("/")]
    if len(lines) > 1 and lines[0][:1].strip():
        # A first row that follows the opening quotes lacks the indent of the others, which stick out past it.
        first, *rest = lines
        if all(row.startswith("    ") for row in rest if row) and max(map(len, rest)) > len(first):
            return [first, *textwrap.dedent("\n".join(rest)).split("\n")]
    return lines


def _without_spaces(rows: list[str]) -> list[str]:
    """A picture without dots draws its floor with spaces. In one with dots, spaces show what lies outside it."""
    inner = AS_IT_IS if any("." in row for row in rows) else "."
    return [row.lstrip().replace(" ", inner).rjust(len(row), AS_IT_IS) for row in rows]


def _cropped(rows: list[str]) -> list[str]:
    """The picture without the rows and columns around it that draw nothing."""
    rows = [row.rstrip(AS_IT_IS) for row in rows]
    drawn = [y for y, row in enumerate(rows) if row]
    if not drawn:
        return []
    indent = min(len(rows[y]) - len(rows[y].lstrip(AS_IT_IS)) for y in drawn)
    return [row[indent:] or AS_IT_IS for row in rows[drawn[0] : drawn[-1] + 1]]
