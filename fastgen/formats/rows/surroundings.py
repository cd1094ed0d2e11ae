"""What people keep round a map in a text file. With `walls` it would pass for floor, so it is refused."""

import re

from fastgen.core.checks import brief
from fastgen.formats.rows.lines import Line

_WORD = re.compile(r"(?<!\S)[^\W\d_]{3,}(?=[\s:]|$)")
_SIZE = re.compile(r"\d+([ ,x]+\d+){0,2}")
_REMARK = re.compile(r"; ?\w.*|`{3}\w*|(\w+ ?= ?)?(\"{3}|'{3})")  # Sokoban's, Markdown's and Python's
_LIST = re.compile(r"(\w+ ?= ?)?([\[{(] ?)+-?\d[-+.,\d\s]*+([\]})] ?)+[,;]?")
_STRING = re.compile(r"""\[?("[^"]+"|'[^']+')\]?,?""")


def refuse_captions(rows: list[Line]) -> None:
    """In the first and the last row."""
    for line, others in ((rows[0], rows[1:]), (rows[-1], rows[:-1])):
        if others and _is_caption(line.text, [other.text for other in others]):
            raise ValueError(f"line {line.number}: {brief(line.text)} is a title or a legend; keep only the map")


def _is_caption(text: str, others: list[str]) -> bool:
    """It is a remark, or else a size or a word in symbols that the other rows lack."""
    elsewhere, is_odd = "".join(others), any(len(other) != len(text) for other in others)
    if _SIZE.fullmatch(text.rstrip()):
        return not re.search("[0-9]", elsewhere) or (is_odd and any(each not in elsewhere for each in {*text}))
    if _REMARK.fullmatch(text.rstrip()):
        return is_odd
    return is_odd and any(sum(letter not in elsewhere for letter in set(word)) > 2 for word in _WORD.findall(text))


def refuse_lists(lines: list[Line]) -> None:
    _refuse_wrapped(lines, _LIST, "brackets")


def refuse_strings(lines: list[Line]) -> None:
    _refuse_wrapped(lines, _STRING, "quotes")


def _refuse_wrapped(lines: list[Line], row: re.Pattern[str], marks: str) -> None:
    """An array from a program, whose first and last lines may only open and close it."""
    texts = [text.strip() for _, text in lines]
    texts = texts[texts[0].endswith(("[", "{")) : len(texts) - (not texts[-1].strip("]});"))]
    if texts and all(map(row.fullmatch, texts)):
        raise ValueError(f"its rows are in {marks}, as in a program; keep only the cells")
