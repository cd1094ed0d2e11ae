"""The large parts of a file, which go round the XML and JSON libraries: our tileset, base64, and runs of objects.

The libraries get a number in the place of each. In reading, a part is taken out only if it is spelled exactly as
fastgen spells it, and if its number then turns up anywhere else than it should, the whole file is parsed after all.
"""

import itertools
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np

from fastgen.formats.tiled.as_xml import UNKNOWN
from fastgen.formats.tiled.document import PLACES_LAYER, Document, Syntax, is_map, placed_layers
from fastgen.formats.tiled.our_tileset import USUAL_TILESET
from fastgen.formats.tiled.runs import Run

_HOLE = 2**61 + secrets.randbits(60)  # a number that no file has, to stand in for something else
_NO_TILESET = {"firstgid": -_HOLE, "source": ""}
_FEW_BYTES = 2**17  # are parsed sooner than they are taken out
_MOST_LINKS = 12  # a room with more is parsed like any other object
_TO_SPACES = bytes.maketrans(b"=:k", b"   ")  # one of them comes before each number; the k is that of "link"
_NO_NUMBERS = bytes(set(range(256)) - set(b"0123456789-x=:k"))


def spelled(document: Document, syntax: Syntax) -> Iterator[bytes]:
    """Whatever cannot be spelled is refused at once. The bulk is made only as it is taken."""
    holes: list[tuple[bytes, Iterable[bytes]]] = []
    if len(document["tilesets"]) == 1 and document["tilesets"][0] is USUAL_TILESET:
        stand_in, text = _tileset_texts(syntax)
        holes.append((stand_in, [text]))
        document = document | {"tilesets": [_NO_TILESET]}
    layers = [dict(layer) for layer in document["layers"]]
    for layer in layers:
        if isinstance(layer.get("data"), Iterator):
            holes.append((b"%d" % _HOLE, layer["data"]))
            layer["data"] = str(_HOLE)
        if runs := [each for each in layer.get("objects", []) if isinstance(each, Run)]:
            holes += [(_stand_in(_HOLE, syntax), [_text_of(run, syntax)]) for run in runs]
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
    forms = {count: _form(run.kind, run.name, run.rows.shape[1], count, syntax) for count in {*counts}}
    return syntax.BETWEEN_OBJECTS.join(map(forms.__getitem__, counts)) % tuple(run.numbers())


@lru_cache(256)
def _form(kind: str, name: str, columns: int, link_count: int, syntax: Syntax) -> bytes:
    """Such an object, with %d for each of its numbers."""
    item = Run(kind, name, np.empty((0, columns), np.int64)).one(itertools.repeat(_HOLE), link_count)
    return syntax.spell_item("object", item).replace(b"%", b"%%").replace(b"%d" % _HOLE, b"%d")


@lru_cache(1)
def _stand_in(number: int, syntax: Syntax) -> bytes:
    return syntax.spell_item("object", {"id": number})


@cache
def _tileset_texts(syntax: Syntax) -> tuple[bytes, bytes]:
    """The stand-in, and what it stands for. That is most of a small map's file."""
    return syntax.spell_item("tileset", _NO_TILESET), syntax.spell_item("tileset", USUAL_TILESET)


def parsed(data: bytes, syntax: Syntax) -> Document:
    """Rooms and doors that are still spelled as fastgen spelled them become runs."""
    rest, taken = _without_base64(data, syntax)
    no_tileset, tileset = _tileset_texts(syntax)
    if rest.find(tileset, 0, _FEW_BYTES) >= 0:
        rest, taken[-_HOLE] = rest.replace(tileset, no_tileset, 1), USUAL_TILESET

    def stand_in(match: re.Match[bytes]) -> bytes:
        taken[number := _HOLE + len(taken)] = _run_in(match[0], str(match.lastgroup))
        return _stand_in(number, syntax)

    if 0 <= (start := rest.rfind(b'"%s"' % PLACES_LAYER.encode())) < len(rest) - _FEW_BYTES:
        rest = rest[:start] + _pattern(syntax).sub(stand_in, rest[start:])
    document = syntax.parse(rest)
    if taken and is_map(document):
        _put_back(taken, document)
    return syntax.parse(data) if taken else document  # what is left lay elsewhere, such as in a comment


def _put_back(taken: dict[Any, Any], document: Document) -> None:
    document["tilesets"] = [taken.pop(each.get("firstgid"), each) for each in document["tilesets"]]
    for layer, _, _ in placed_layers(document):
        if layer.get("encoding") == "base64" and "data" in layer:
            layer["data"] = taken.pop(layer["data"], layer["data"])
        if "objects" in layer and UNKNOWN not in layer:  # a comment's place is counted in single objects
            layer["objects"] = [taken.pop(each.get("id"), each) for each in layer["objects"]]


def _without_base64(data: bytes, syntax: Syntax) -> tuple[bytes, dict[Any, Any]]:
    """The first layer's, if it is long and has no escapes, is given by the text that now stands in for it."""
    before, after, escape = syntax.BASE64_SIGNS
    start = data.find(before, 0, _FEW_BYTES) + len(before)
    end = data.find(after, start)
    if start < len(before) or end - start < _FEW_BYTES or data.find(escape, start, end) >= 0:
        return data, {}
    text = str(memoryview(data)[start:end], "utf-8").strip()
    return b"%s%d%s" % (data[:start], _HOLE, data[end:]), {str(_HOLE): text}


@cache
def _pattern(syntax: Syntax) -> re.Pattern[bytes]:
    kinds = []
    for kind, most_links in (("room", _MOST_LINKS), ("door", 0)):
        forms = [_form(kind, "", 5, count, syntax) for count in range(most_links + 1)]
        one = _any_of(forms).replace(b"%d", rb"-?(?:[1-9]\d{0,14}+|0)")
        kinds.append(b"(?P<%s>%s(?:%s%s)*+)" % (kind.encode(), one, re.escape(syntax.BETWEEN_OBJECTS), one))
    return re.compile(b"|".join(kinds))


def _any_of(texts: list[bytes]) -> bytes:
    """A pattern that reads what neighbours have in common only once."""
    if len(texts) == 1:
        return re.escape(texts[0])
    shared = len(os.path.commonprefix(texts))  # noqa: RUF071  (these are no paths)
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
