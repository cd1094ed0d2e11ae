"""Titles, legends and labels round a map in a text file. With `walls` they would load as floor, so they are refused.

Cells can look like any of them, so each error says how `skip_rows` turns the guessing off.
"""

import re
from collections import Counter
from collections.abc import Sequence

from fastgen.core.checks import brief
from fastgen.formats.rows.lines import Line

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)

_SURELY_NUMBERED = 8  # A row of tiles may count up by chance, but not this far.
_WORD = re.compile(r"(?<!\S)[^\W\d_]{3,}(?=[\s:]|$)")
_NAME = re.compile(r"[^\W_]\S|\S[^\W_]")  # a letter or a digit with something beside it
_SIZE = re.compile(r"\d+([ ,x]+\d+){0,2}")
_REMARK = re.compile(r"; ?\w.*|`{3}\w*|(\w+ ?= ?)?(\"{3}|'{3})")  # Sokoban's, Markdown's and Python's
_LIST = re.compile(r"(\w+ ?= ?)?([\[{(] ?)+-?\d[-+.,\d\s]*+([\]})] ?)+[,;]?")
_STRING = re.compile(r"""\[?("[^"]+"|'[^']+')\]?,?""")


def refuse_captions(rows: list[Line], walls: str) -> None:
    """Refuse a title or a legend in the first or the last row."""
    for line, *rest in (rows, rows[::-1]):
        others = [other.text for other in rest]
        if others and (_is_caption(line.text, others) or _is_name(line.text, others, walls)):
            cure = _skipping(line) if line is rows[0] else "keep only the map"
            raise _guessed(f"line {line.number}: {brief(line.text)} looks like a title or a legend", cure)


def _is_caption(text: str, others: list[str]) -> bool:
    """Whether a row is a remark, or else a size or a word in symbols that the other rows lack."""
    elsewhere = "".join(others)
    is_odd = any(len(other) != len(text) for other in others)
    if _SIZE.fullmatch(text.rstrip()):
        return not re.search("[0-9]", elsewhere) or (is_odd and any(each not in elsewhere for each in {*text}))
    if _REMARK.fullmatch(text.rstrip()):
        return is_odd
    return any(sum(letter not in elsewhere for letter in set(word)) > 2 for word in _WORD.findall(text))


def _is_name(text: str, others: list[str], walls: str) -> bool:
    """Whether it is a title such as `B1F` or `1-1`, which is no word. `others` begin with the row next to it.

    Either most of its symbols are found nowhere else, or all are rare and stand outside the map's outer wall.
    """
    shown = Counter(text.replace(" ", ""))
    if len(others) < 2 or not any(symbol.isalnum() and symbol not in walls for symbol in shown):
        return False
    is_terrain = len(text) == len(others[0]) and 3 * max(shown.values()) > 2 * len(text) > 4
    if is_terrain:  # such as a strip of grass along the edge
        return False
    elsewhere = "".join(others)
    strangers = sum(count for symbol, count in shown.items() if symbol not in walls and symbol not in elsewhere)
    if 2 * strangers > shown.total() and _NAME.search(text):
        return True
    is_outside = set(others[0]) <= set(walls + " ") and shown.keys().isdisjoint(walls)
    return is_outside and all(elsewhere.count(symbol) <= len(others) for symbol in shown)


def refuse_labels(lines: list[Line], rows: list[list[str]]) -> None:
    """Refuse a table's header or its index column. `rows` are the values in each line."""
    kept = [(line, row) for line, row in zip(lines, rows, strict=True) if any(row)]
    top, first = kept[0]
    left = min(next(index for index, value in enumerate(row) if value) for _, row in kept)
    body = set[str]().union(*(row[left + 1 :] or row for _, row in kept[1:])) - {""}
    if _are_labels(first, body):
        raise _header(top)
    if _are_labels([row[left] for _, row in kept if len(row) > left], body):
        cure = "save the cells alone, as pandas does with header=False, index=False"
        raise _guessed(f"column {left + 1} seems to number or name the rows", cure)


def refuse_numbered_columns(lines: list[Line]) -> None:
    """Refuse a table's header above rows that would otherwise be read as a drawing."""
    if len(lines) > 1 and _count_up(re.findall(r"[^\s,;|]+", lines[0].text)):
        raise _header(lines[0])


def _are_labels(values: Sequence[str], body: set[str]) -> bool:
    labels = [value for value in values if value]
    if not body or len(set(labels)) < len(labels):
        return False
    if any(map(NUMBER.fullmatch, labels)):
        return _count_up(labels if NUMBER.fullmatch(labels[0]) else labels[1:])  # The corner may have a name.
    are_words = len(labels) > 2 and all(label[0].isalpha() for label in labels)
    is_title = max(map(len, labels)) > max(map(len, body)) == 1
    return all(map(NUMBER.fullmatch, body)) or is_title or (are_words and body.isdisjoint(labels))


def _count_up(values: list[str]) -> bool:
    """Whether the values count up as a table's labels do.

    Those start at 0 or 1. In a part that was cut from a table they start anywhere, but so may tile ids, so then it
    takes more of them.
    """
    if len(values) < 3 or not values[0].isdecimal():
        return False
    start = int(values[0])
    is_counting = values == [str(start + index) for index in range(len(values))]
    return is_counting and (start <= 1 or len(values) >= _SURELY_NUMBERED)


def refuse_lists(lines: list[Line]) -> None:
    if _are_wrapped(lines, _LIST):
        raise ValueError("its rows are in brackets, as in a program; keep only the cells")


def refuse_strings(lines: list[Line]) -> None:
    if _are_wrapped(lines, _STRING):
        raise _guessed("its rows are in quotes, as in a program", "keep only the cells")


def _are_wrapped(lines: list[Line], row: re.Pattern[str]) -> bool:
    """Whether this is an array that was copied from a program. Its first and last lines may only open and close it."""
    texts = [text.strip() for _, text in lines]
    texts = texts[texts[0].endswith(("[", "{")) : len(texts) - (not texts[-1].strip("]});"))]
    return bool(texts) and all(map(row.fullmatch, texts))


def _header(line: Line) -> ValueError:
    return _guessed(f"line {line.number} looks like a header or a title", _skipping(line))


def _skipping(line: Line) -> str:
    return f"leave it out with skip_rows={line.number} (--skip-rows {line.number})"


def _guessed(guess: str, cure: str) -> ValueError:
    return ValueError(f"{guess}; {cure}, or give skip_rows=0 (--skip-rows 0) if the file holds only cells")
