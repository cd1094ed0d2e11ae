"""A Tiled map as plain data, in the shape of Tiled's JSON format."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import MAX_SIDE, brief, whole

Document = dict[str, Any]
Gids = NDArray[np.unsignedinteger]
Origin = tuple[float, float]  # of the first cell, in pixels

NAME = "fastgen"  # of the tileset, and of the property that holds the record
CELLS_LAYER, PLACES_LAYER = "cells", "places"
LINK = "link"  # a room's properties link1, link2 and so on refer to other rooms
WITHOUT_FLIPS = 2**28 - 1  # above these bits, a gid says how its tile is flipped
SHOWN = {"x": 0, "y": 0, "opacity": 1, "visible": True}  # a layer's fields that only JSON spells out


class Syntax(Protocol):
    COMPRESSION: str  # of a new map's layer
    BETWEEN_OBJECTS: bytes
    BASE64_SIGNS: tuple[bytes, bytes, bytes]  # what comes before such a layer's data, what after, and what escapes

    def __hash__(self) -> int: ...
    def parse(self, data: bytes) -> Document: ...
    def spell(self, document: Document) -> bytes: ...
    def spell_item(self, tag: str, item: Document) -> bytes: ...


@dataclass
class Members:
    """The value of a class property, with the types that XML gives its members and JSON does not."""

    properties: list[Document]


class TileElements(list[int]):
    """A layer's data that XML spells as an element a cell."""


class Placed(NamedTuple):
    """A layer, and its offset in pixels with that of every group around it."""

    layer: Document
    x: float
    y: float


def placed_layers(group: Document, x: float = 0, y: float = 0) -> Iterator[Placed]:
    for layer in group.get("layers", []):
        yield (placed := Placed(layer, x + layer.get("offsetx", 0), y + layer.get("offsety", 0)))
        yield from placed_layers(*placed)


def tile_layers(document: Document) -> list[Placed]:
    return [placed for placed in placed_layers(document) if placed.layer["type"] == "tilelayer"]


def placed_objects(document: Document, origin: Origin) -> Iterator[tuple[Any, float, float]]:
    """Each object or run of objects, and how many pixels its layer is shifted against the cells."""
    for layer, x, y in placed_layers(document, -origin[0], -origin[1]):
        for each in layer.get("objects", []):
            yield each, x, y


def object_units(document: Document) -> list[int]:
    """The pixels of an object's x and y that make a cell."""
    sides = ("tileheight" if is_isometric(document) else "tilewidth", "tileheight")
    return [whole(side, document[side], 1, MAX_SIDE) for side in sides]


def is_isometric(document: Document) -> bool:
    return document.get("orientation") == "isometric"


def is_map(document: Any) -> bool:
    return isinstance(document, dict) and {"width", "height", "tilesets", "layers"} <= document.keys()


def type_of(item: Document) -> str:
    """Tiled 1.9 calls it the class."""
    return item.get("type") or item.get("class", "")


def new_terrain(name: str) -> Document:
    return {"name": name, "color": "#858298", "tile": -1, "probability": 1}


def label(item: Document) -> str:
    """How a message names an object, a layer, a tileset or a property."""
    return brief(item.get("name") or item.get("source") or item.get("id"))
