"""A map's start, exit and marks, as the objects that fastgen writes."""

import itertools
import json
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastgen.core.geometry import Point
from fastgen.core.maps import Map
from fastgen.formats.tiled.as_xml import NOT_XML
from fastgen.formats.tiled.document import LINK, Document, OwnObjects


def objects_of(level: Map, ends: Mapping[str, Point], units: Sequence[int]) -> OwnObjects:
    ids, objects = itertools.count(1), OwnObjects()
    for kind, end in ends.items():
        objects += _points(kind, kind, [[*end]], units, ids)
    rooms = _boxes("room", "", level.rooms * np.tile(units, 2), ids)
    _link(rooms, level.links)
    objects += (
        rooms + _boxes("door", "", level.doors * np.tile(units, 2), ids) + place_objects(level.places, units, ids)
    )
    return objects


def place_objects(places: Mapping[str, ArrayLike], units: Sequence[int], ids: Iterator[int]) -> list[Document]:
    shown = shown_names(places)
    return [each for name, cells in places.items() for each in _points("place", shown[name], cells, units, ids)]


def shown_names(names: Collection[str]) -> dict[str, str]:
    """A name that XML cannot hold is shown as a JSON string, and never as another of the names."""
    shown = {}
    for name in names:
        text = name
        while NOT_XML.search(text) or (text != name and text in names):
            text = json.dumps(text)
        shown[name] = text
    return shown


def _points(kind: str, name: str, cells: ArrayLike, units: Sequence[int], ids: Iterator[int]) -> list[Document]:
    centres = np.array(cells, np.int64).reshape(-1, 2) * units + np.floor_divide(units, 2)
    return [each | {"point": True} for each in _boxes(kind, name, np.hstack([centres, 0 * centres]), ids)]


def _boxes(kind: str, name: str, pixels: NDArray[np.int64], ids: Iterator[int]) -> list[Document]:
    shared = {"rotation": 0, "visible": True, "name": name, "type": kind}
    return [
        {"id": next(ids), **shared, "x": x, "y": y, "width": width, "height": height}
        for x, y, width, height in zip(*pixels.T.tolist(), strict=True)
    ]


def _link(rooms: list[Document], links: NDArray[np.int64]) -> None:
    """Tiled draws such a reference as an arrow, which follows the rooms when they are moved."""
    for first, second in sorted(zip(*links.T.tolist(), strict=True)):
        listed = rooms[first].setdefault("properties", [])
        listed.append({"name": f"{LINK}{len(listed) + 1}", "type": "object", "value": rooms[second]["id"]})
        if len(listed) > 9:
            listed.sort(key=lambda each: each["name"])  # as Tiled saves them
