"""A map's start, exit and marks, as the objects that fastgen writes.

A large dungeon has hundreds of thousands. They are held as arrays, and written by filling their numbers into the text
of one object.
"""

import itertools
import json
import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike
from zlib_ng import zlib_ng

from fastgen.analysis.metrics import endpoints, has_floor
from fastgen.core.geometry import Point
from fastgen.formats.tiled.as_xml import NOT_XML
from fastgen.formats.tiled.document import LINK, Document, Syntax, type_of
from fastgen.maps import Map
from fastgen.maps.marks import DOORS, EXIT, ROOMS, START, Kind, Rows

ENDS = (START, EXIT)  # These places have objects of their own type.

_HOLE = 2**61 + secrets.randbits(60)  # a number that no map has, to stand in for something else

# YATI, for Godot, and SuperTiled2Unity both make a solid body of a rectangle unless it says otherwise. YATI also skips
# a point of the class `instance`, unless that names a scene. Its property takes the place of the class.
_GODOT_AREA = {"name": "godot_node_type", "type": "string", "value": "area"}
_UNITY_TRIGGER = {"name": "unity:IsTrigger", "type": "bool", "value": True}


@dataclass(frozen=True, eq=False)
class Run:
    """Objects that differ only in their numbers. In a fresh document, a layer lists a run in place of its objects."""

    kind: str
    name: str
    rows: Rows  # id, x and y; for rectangles, also width and height
    # Each link is the index of a row, in ascending order, and the id of the room that it refers to.
    links: Rows = field(default_factory=lambda: np.empty((0, 2), np.int64))

    def __iter__(self) -> Iterator[Document]:
        return map(self._object, itertools.repeat(iter(self._numbers())), self._link_counts())

    def spelled(self, syntax: Syntax) -> bytes:
        counts = self._link_counts()
        forms = {count: self._form(count, syntax) for count in {*counts}}
        return syntax.BETWEEN_OBJECTS.join([forms[count] for count in counts]) % tuple(self._numbers())

    def _form(self, link_count: int, syntax: Syntax) -> bytes:
        """The text of one such object, with %d for each of its numbers."""
        text = syntax.spell_object(self._object(itertools.repeat(_HOLE), link_count))
        return text.replace(b"%", b"%%").replace(b"%d" % _HOLE, b"%d")

    def _link_counts(self) -> list[int]:
        return np.bincount(self.links[:, 0], minlength=len(self.rows)).tolist()

    def _numbers(self) -> list[int]:
        """All the numbers, in the order in which `_object` takes them."""
        return np.insert(self.rows.ravel(), (self.links[:, 0] + 1) * self.rows.shape[1], self.links[:, 1]).tolist()

    def _object(self, numbers: Iterator[int], link_count: int) -> Document:
        """One object, with its numbers taken from `numbers`. A link is a property, which Tiled draws as an arrow."""
        item: Document = {"id": next(numbers), "rotation": 0, "visible": True, "name": self.name, "type": self.kind}
        item["x"], item["y"] = next(numbers), next(numbers)
        if self.rows.shape[1] == 3:
            item |= {"width": 0, "height": 0, "point": True}
        else:
            item["width"], item["height"] = next(numbers), next(numbers)
        if link_count:
            names = sorted(f"{LINK}{number + 1}" for number in range(link_count))  # as Tiled saves them
            item["properties"] = [{"name": name, "type": "object", "value": next(numbers)} for name in names]
        add_importers_properties(item)
        return item


def importers_properties(item: Document) -> list[Document]:
    """What game engines' importers need of a room, a door or a place. Objects share these, so never change them."""
    kind = type_of(item)
    if kind in ("room", "door"):
        return [_GODOT_AREA, _UNITY_TRIGGER]
    return [_GODOT_AREA] if kind.lower() == "instance" else []


def add_importers_properties(item: Document) -> None:
    """Add those that an object lacks. A value that a designer chose stays."""
    held = item.get("properties", [])
    names = {each["name"] for each in held}
    if lacking := [each for each in importers_properties(item) if each["name"] not in names]:
        item["properties"] = sorted(held + lacking, key=itemgetter("name"))  # Tiled saves them in this order.


def spelled(document: Document, syntax: Syntax) -> list[bytes | memoryview]:
    """The text of a document whose layers may hold runs, in pieces.

    Runs are filled into holes in the text. So is a fresh layer's base64, which is bytes and has nothing to escape.
    """
    layers = [dict(layer) for layer in document["layers"]]
    fillings = []
    for layer in layers:
        if runs := [each for each in layer.get("objects", []) if isinstance(each, Run)]:
            objects = syntax.BETWEEN_OBJECTS.join([run.spelled(syntax) for run in runs])
            fillings.append((syntax.spell_object({"id": _HOLE}), objects))
            layer["objects"] = [{"id": _HOLE}]
        elif isinstance(layer.get("data"), bytes):
            fillings.append((b"%d" % _HOLE, layer["data"]))
            layer["data"] = str(_HOLE)
    text = syntax.spell(document | {"layers": layers})
    pieces: list[bytes | memoryview] = []
    start = 0
    for hole, filling in fillings:
        end = text.index(hole, start)
        pieces += memoryview(text)[start:end], filling
        start = end + len(hole)
    return [*pieces, memoryview(text)[start:]]


def ends_of(level: Map) -> dict[str, Point]:
    """The start and the exit that fastgen chooses, where the map has no place of that name."""
    lacking = [kind for kind in ENDS if not len(level.places.get(kind, ()))]
    if not (lacking and has_floor(level)):
        return {}
    return {kind: end for kind, end in zip(ENDS, endpoints(level), strict=True) if kind in lacking}


def objects_of(level: Map, ends: Mapping[str, Point], units: Sequence[int], place_classes: bool = False) -> list[Run]:
    """All of a map's objects. `units` are the pixels of a cell, across and down."""
    shown = shown_names(level.places)
    marks: list[tuple[Kind | str, ArrayLike]] = [(kind, [[*end]]) for kind, end in ends.items()]
    marks += [(ROOMS, level.rooms), (DOORS, level.doors)]
    marks += [(shown[name], cells) for name, cells in level.places.items()]
    runs = runs_of(marks, units, place_classes, 1)
    links = level.links[np.lexsort(level.links.T[::-1])] + np.array([0, first_room_id(ends)])
    return [replace(run, links=links) if run.kind == "room" else run for run in runs]


def first_room_id(ends: Collection[str]) -> int:
    return 1 + len(ends)


def marks_checksum(level: Map) -> int:
    """A number that changes with any room, door, link or place. It is 0 for a map that has none."""
    checksum = 0
    for run in objects_of(level, {}, (1, 1)):
        checksum = zlib_ng.crc32(json.dumps([run.kind, run.name]).encode(), checksum)
        for rows in (run.rows, run.links):
            checksum = zlib_ng.crc32(rows.astype("<i8").tobytes(), checksum)
    return checksum


def shown_names(names: Collection[str]) -> dict[str, str]:
    """The text that Tiled shows for each name. One that XML cannot hold is shown as a JSON string, unlike any other."""
    shown = {}
    for name in names:
        text = name
        while NOT_XML.search(text) or (text != name and text in names):
            text = json.dumps(text)
        shown[name] = text
    return shown


def runs_of(
    marks: Iterable[tuple[Kind | str, ArrayLike]], units: Sequence[int], place_classes: bool, next_id: int
) -> list[Run]:
    """The objects for rooms, for doors, and for places by their shown name. A place is in the middle of its cell."""
    runs = []
    for kind, rows in marks:
        cells = np.asarray(rows, np.int64)
        if not len(cells):
            continue
        ids = next_id + np.arange(len(cells))
        next_id += len(cells)
        if isinstance(kind, str):
            middles = cells * units + np.floor_divide(units, 2)
            runs.append(Run(place_kind(kind, place_classes), kind, np.column_stack([ids, middles])))
        else:
            runs.append(Run("room" if kind is ROOMS else "door", "", np.column_stack([ids, cells * np.tile(units, 2)])))
    return runs


def place_kind(name: str, place_classes: bool) -> str:
    """The type of a place's objects. It is never one that would make them rooms or doors."""
    return name if name in ENDS or (place_classes and name not in ("", "room", "door")) else "place"
