"""Finding the objects that stand for rooms, doors and places, and the cells on which they lie."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastgen.core.checks import brief
from fastgen.core.geometry import Area, Point
from fastgen.core.packing import walls_at
from fastgen.formats.tiled.document import (
    LINK,
    WITHOUT_FLIPS,
    Document,
    Origin,
    is_isometric,
    label,
    object_units,
    placed_objects,
    type_of,
)
from fastgen.formats.tiled.objects import ENDS, shown_names
from fastgen.formats.tiled.paths import located
from fastgen.formats.tiled.tilesets import opened
from fastgen.maps import Map
from fastgen.maps.marks import DOORS, ROOMS, Kind, Rows, touch

_Opener = Callable[[Path], Document]

_RECTANGLE_KINDS = {"room": ROOMS, "door": DOORS}
_NOT_RECTANGLES = {"point", "ellipse", "capsule", "polygon", "polyline"}
_UNREADABLE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, OSError)
_QUARTER_TURNS = (1, 1j, -1, -1j)  # clockwise, as y points down
_LINK = re.compile(rf"{LINK}\d+")


class Found(NamedTuple):
    """Some of a document's own objects, and a row for each: its cell, or its rectangle in cells."""

    objects: list[Document]
    rows: Rows

    def where(self, is_kept: ArrayLike) -> "Found":
        mask = np.asarray(is_kept, np.bool_)
        return Found([*itertools.compress(self.objects, mask.tolist())], self.rows[mask])


NO_PLACES = Found([], np.empty((0, 2), np.int64))
_NO_RECTANGLES = Found([], np.empty((0, 4), np.int64))


class MarkObjects(NamedTuple):
    """The objects that stand for marks, also those that lie on walls."""

    rooms: Found
    doors: Found
    links: Rows  # pairs of indices into the rooms
    places: dict[str, Found]
    chosen_ends: dict[str, tuple[Document, Point]]  # the start and exit that are fastgen's choice, and no places
    unreadable: list[Document]  # the objects that are marks, or may be, but give no cells

    @property
    def has_ways(self) -> bool:
        """Without any, a map's doors and links are worked out from its cells."""
        return bool(self.doors.objects or len(self.links))


def mark_objects(
    document: Document, origin: Origin, folder: Path, names: list[str], place_classes: bool, is_ours: bool
) -> MarkObjects:
    """Find the objects that stand for marks. `names` are those of the places that the map was saved with."""
    exact = {shown: name for name, shown in shown_names(dict.fromkeys(names)).items()}
    found, unreadable = _gathered(document, origin, folder, exact if place_classes else (), is_ours)
    rooms, doors = (found.get(kind, _NO_RECTANGLES) for kind in (ROOMS, DOORS))
    places = dict.fromkeys(names, NO_PLACES)
    places |= {exact.get(shown, shown): each for shown, each in found.items() if isinstance(shown, str)}
    has_size = doors.rows[:, 2:].all(axis=1)
    unreadable += doors.where(~has_size).objects
    return MarkObjects(rooms, doors.where(has_size), _links(rooms.objects), places, {}, unreadable)


def open_doors(doors: Rows, cells: Map) -> Rows:
    """The doors that have floor, or that go on beyond the map's edge."""
    whole = Area(0, 0, cells.width, cells.height)
    doors = doors[touch(doors, whole)]
    x, y = doors[:, :2].clip(0).T
    is_open = ~walls_at(cells.bits[None], np.zeros_like(x), x, y)
    for row in np.flatnonzero(~is_open):
        door = Area(*doors[row].tolist())
        is_open[row] = door.within(whole) != door or not cells.walls[door.slices()].all()
    return doors[is_open]


def _gathered(
    document: Document, origin: Origin, folder: Path, classes: Collection[str], is_ours: bool
) -> tuple[dict[Kind | str, Found], list[Document]]:
    """Gather the rooms, the doors, the places by name, and the objects that cannot be read.

    An object whose name and type are both one of `classes` is a place too. In a map that `is_ours`, a room that cannot
    be read is an error. Any other such object is the designer's own affair.
    """
    objects = defaultdict[Kind | str, list[Document]](list)
    corners = defaultdict[Kind | str, list[complex]](list)
    unreadable = []
    kinds = {*_RECTANGLE_KINDS, "place", *ENDS, *classes}
    open_file = cache(partial(opened, purpose="to tell which objects are rooms"))
    for own, shift in placed_objects(document, origin):
        item = own
        kind = type_of(item)
        try:
            tile_source = document, folder
            if "template" in item and (not kind or kind in kinds):
                item, tile_source = _with_template(item, document, folder, open_file)
                kind = type_of(item)
            if item.get("gid") and (not kind or kind in kinds):
                item = _with_tile(item, *tile_source, open_file)
                kind = type_of(item)
            if kind in _RECTANGLE_KINDS:
                if shapes := sorted(filter(item.get, _NOT_RECTANGLES.intersection(item))):
                    raise ValueError(f"its room {label(item)} has the shape {shapes[0]!r}; a room is a rectangle")
                mark: Kind | str = _RECTANGLE_KINDS[kind]
            elif kind in ENDS or kind == "place" or (kind in classes and item.get("name") == kind):
                mark = str(item.get("name", "")) if kind == "place" else kind
            else:
                continue
            corners[mark] += _corners(item, shift, document)
            objects[mark].append(own)
        except _UNREADABLE:
            if is_ours and kind in ("", "room"):
                raise
            unreadable.append(own)
    return {mark: Found(objects[mark], _rows(mark, corners[mark], document)) for mark in objects}, unreadable


def _rows(mark: Kind | str, corners: list[complex], document: Document) -> Rows:
    """From two opposite corners of each object, its rectangle in whole cells, or for a place the cell in its middle."""
    cells = np.array(corners).view(np.float64).reshape(-1, 2, 2) / object_units(document)  # [object, corner, axis]
    if isinstance(mark, str):
        return np.floor(cells.mean(axis=1)).astype(np.int64)
    edges = np.floor(np.sort(cells, axis=1) + 0.5).astype(np.int64)
    return np.hstack([edges[:, 0], edges[:, 1] - edges[:, 0]])


def _links(rooms: list[Document]) -> NDArray[np.int64]:
    """Pairs of indices into `rooms`, in order."""
    index_of = {room["id"]: index for index, room in enumerate(rooms) if room.get("id")}
    links = [
        (index, index_of[each["value"]])
        for index, room in enumerate(rooms)
        for each in room.get("properties", [])
        if is_link(each) and each["value"] in index_of
    ]
    return np.array(sorted(links), np.int64).reshape(-1, 2)


def is_link(each: Document) -> bool:
    return (
        each.get("type") == "object" and type(each.get("value")) is int and bool(_LINK.fullmatch(each.get("name", "")))
    )


def _with_template(
    item: Document, document: Document, folder: Path, open_file: _Opener
) -> tuple[Document, tuple[Document, Path]]:
    """An object with what it takes from its template, and the document and folder that its gid belongs to."""
    path = located(folder, item["template"])
    template = open_file(path)
    base = template["object"] if "object" in template else template["objects"][0]
    own = {key: value for key, value in item.items() if value != ""}
    complete = base | own | {"type": type_of(item) or type_of(base)}
    return complete, (document, folder) if "gid" in own else (template, path.parent)


def _with_tile(item: Document, holder: Document, folder: Path, open_file: _Opener) -> Document:
    """An object of the map or template `holder`, with the size, type and alignment that it takes from its tile."""
    gid = item["gid"] & WITHOUT_FLIPS
    tilesets = holder.get("tilesets") or [holder["tileset"]]
    entry = max((each for each in tilesets if each["firstgid"] <= gid), key=lambda each: each["firstgid"])
    tileset = open_file(located(folder, entry["source"])) if "source" in entry else entry
    tile: Document = next((each for each in tileset.get("tiles", []) if each["id"] == gid - entry["firstgid"]), {})
    size = {side: item.get(side) or tile.get(f"image{side}", tileset[f"tile{side}"]) for side in ("width", "height")}
    alignment = tileset.get("objectalignment", "unspecified").replace("unspecified", "bottomleft")
    return item | size | {"type": type_of(item) or type_of(tile), "alignment": alignment}


def _corners(item: Document, shift: complex, document: Document) -> tuple[complex, complex]:
    """Two opposite corners. An object turns about its (x, y), which for a tile need not be the top left."""
    corner = complex(item.get("x", 0), item.get("y", 0)) + shift
    diagonal = complex(item.get("width", 0), item.get("height", 0))
    if item.get("rotation") or "alignment" in item:
        if is_isometric(document):
            raise ValueError(f"its room {label(item)} is turned or a tile, which needs an orthogonal map")
        turn = _turn_of(item)
        corner -= _anchor(item.get("alignment", "topleft"), diagonal) * turn
        diagonal *= turn
    if not abs(corner) + abs(diagonal) < 2**53:
        raise ValueError("has a room whose place or size is out of range")
    return corner, corner + diagonal


def _turn_of(item: Document) -> complex:
    turns, rest = divmod(item.get("rotation", 0), 90)
    if rest:
        raise ValueError(f"its room {label(item)} has the rotation {brief(item['rotation'])}; use a multiple of 90")
    return _QUARTER_TURNS[int(turns) % 4]


def _anchor(alignment: str, size: complex) -> complex:
    """Where an object's (x, y) lies, measured from its top left corner."""
    across = 0 if "left" in alignment else 1 if "right" in alignment else 0.5
    down = 0 if "top" in alignment else 1 if "bottom" in alignment else 0.5
    return complex(size.real * across, size.imag * down)
