"""The large parts of a file, which go round the XML and JSON libraries: a layer's base64, and runs of objects."""

import itertools
import re
import secrets
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np

from fastgen.formats.tiled.document import PLACES_LAYER, Document, Syntax, is_map, placed_layers
from fastgen.formats.tiled.runs import Run

_HOLE = 2**61 + secrets.randbits(60)  # a number that no file has, to stand in for something else
_FEW_BYTES = 2**17  # are parsed sooner than they are taken out
_MOST_LINKS = 12  # a room with more is parsed like any other object
_TO_SPACES = bytes.maketrans(b"=:k", b"   ")  # one of them comes before each number; the k is that of "link"
_NO_NUMBERS = bytes(set(range(256)) - set(b"0123456789-x=:k"))


def spelled(document: Document, syntax: Syntax) -> Iterator[bytes]:
    """Whatever cannot be spelled is refused at once. The bulk is made only as it is taken."""
    holes: list[tuple[bytes, Iterable[bytes]]] = []
    layers = [dict(layer) for layer in document["layers"]]
    for layer in layers:
        if isinstance(layer.get("data"), Iterator):
            holes.append((b"%d" % _HOLE, layer["data"]))
            layer["data"] = str(_HOLE)
        if runs := [each for each in layer.get("objects", []) if isinstance(each, Run)]:
            holes += [(syntax.spell_object({"id": _HOLE}), [_text_of(run, syntax)]) for run in runs]
            layer["objects"] = [{"id": _HOLE} if isinstance(each, Run) else each for each in layer["objects"]]
    return _filled(syntax.spell(document | {"layers": layers}), holes)


def _filled(text: bytes, holes: list[tuple[bytes, Iterable[bytes]]]) -> Iterator[bytes]:
    view, start = memoryview(text), 0
    for hole, pieces in holes:
        yield bytes(view[start : (end := text.index(hole, start))])
        yield from pieces
        start = end + len(hole)
    yield text[start:]


def _text_of(run: Run, syntax: Syntax) -> bytes:
    counts = run.link_counts.tolist()
    forms = {count: _form(run, count, syntax).replace(b"%", b"%%").replace(b"%d" % _HOLE, b"%d") for count in {*counts}}
    return syntax.BETWEEN_OBJECTS.join(map(forms.__getitem__, counts)) % tuple(run.numbers())


def _form(run: Run, link_count: int, syntax: Syntax) -> bytes:
    return syntax.spell_object(run.one(itertools.repeat(_HOLE), link_count))


def parsed(data: bytes, syntax: Syntax) -> Document:
    """Rooms and doors that are still spelled as fastgen spelled them become runs."""
    rest, taken = _without_base64(data, syntax)

    def stand_in(match: re.Match[bytes]) -> bytes:
        taken[number := _HOLE + len(taken)] = _run_in(match[0], str(match.lastgroup))
        return syntax.spell_object({"id": number})

    if 0 <= (start := rest.rfind(b'"%s"' % PLACES_LAYER.encode())) < len(rest) - _FEW_BYTES:
        rest = rest[:start] + _pattern(syntax).sub(stand_in, rest[start:])
    document = syntax.parse(rest)
    for layer, _, _ in placed_layers(document) if taken and is_map(document) else ():
        if layer.get("encoding") == "base64" and "data" in layer:
            layer["data"] = taken.pop(layer["data"], layer["data"])
        if "objects" in layer:
            layer["objects"] = [taken.pop(each.get("id"), each) for each in layer["objects"]]
    return syntax.parse(data) if taken else document  # what is left lay elsewhere, such as in a comment


def _without_base64(data: bytes, syntax: Syntax) -> tuple[bytes, dict[Any, Any]]:
    """The first layer's, if it is long and has no escapes, is given by the text that now stands in for it."""
    before, after, escape = syntax.BASE64_SIGNS
    start = data.find(before, 0, _FEW_BYTES) + len(before)
    end = data.find(after, start)
    if start < len(before) or end - start < _FEW_BYTES or data.find(escape, start, end) >= 0:
        return data, {}
    return b"%s%d%s" % (data[:start], _HOLE, data[end:]), {
        str(_HOLE): str(memoryview(data)[start:end], "utf-8").strip()
    }


@cache
def _pattern(syntax: Syntax) -> re.Pattern[bytes]:
    kinds = []
    for kind, most_links in (("room", _MOST_LINKS), ("door", 0)):
        run = Run(kind, "", np.empty((0, 5), np.int64))
        forms = [_form(run, count, syntax) for count in range(most_links + 1)]
        one = _any_of(forms).replace(b"%d" % _HOLE, rb"-?\d{1,15}+")
        kinds.append(b"(?P<%s>%s(?:%s%s)*+)" % (kind.encode(), one, re.escape(syntax.BETWEEN_OBJECTS), one))
    return re.compile(b"|".join(kinds))


def _any_of(texts: list[bytes]) -> bytes:
    """A pattern that reads what neighbours have in common only once."""
    if len(texts) == 1:
        return re.escape(texts[0])
    shared = sum(1 for _ in itertools.takewhile(lambda column: len({*column}) == 1, zip(*texts, strict=False)))
    first, *others = (text[shared:] for text in texts)
    return b"%s(?:%s|%s)" % (re.escape(texts[0][:shared]), re.escape(first), _any_of(others))


def _run_in(text: bytes, kind: str) -> Run:
    """Each object gives its id, a hole for the letter x, its rectangle, and each link's number and id."""
    text = text.replace(b'"rotation":0', b"")  # which only JSON spells out
    text = text.translate(_TO_SPACES, _NO_NUMBERS).replace(b"x", b" %d" % _HOLE)
    numbers = np.fromstring(text, np.int64, sep=" ")
    places = np.flatnonzero(numbers == _HOLE)[:, None] + np.array([-1, 1, 2, 3, 4], np.int64)
    targets = np.delete(numbers, np.append(places, places[:, 0] + 1))[1::2]
    owners = np.arange(len(places)).repeat(np.diff(places[:, 0], append=len(numbers)) // 2 - 3)
    return Run(kind, "", numbers[places], np.column_stack([owners, targets]))
