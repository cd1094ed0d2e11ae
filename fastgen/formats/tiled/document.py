"""A Tiled map as plain data, in the shape of Tiled's JSON format."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import MAX_SIDE, brief, whole

Document = dict[str, Any]
Gids = NDArray[np.unsignedinteger]

NAME = "fastgen"  # of the tileset, and of the property that holds the record
CELLS_LAYER = "cells"
PLACES_LAYER = "places"
MASK_PROPERTY = "fastgen_layer"  # It is true for a tile layer that is one of `Map.layers`.
LINK = "link"  # A room's properties link1, link2 and so on refer to other rooms.
WITHOUT_FLIPS = 2**28 - 1  # Above these bits, a gid says how its tile is flipped.
SHOWN = {"x": 0, "y": 0, "opacity": 1, "visible": True}  # a layer's fields that only JSON spells out


class Origin(NamedTuple):
    """How many pixels the first cell lies from the map's tile (0, 0), on the screen."""

    x: float
    y: float


class Syntax(Protocol):
    """XML or JSON."""

    COMPRESSION: str  # of a new map's layer
    BETWEEN_OBJECTS: bytes

    def parse(self, data: bytes) -> Document: ...
    def spell(self, document: Document, /) -> bytes: ...
    def spell_object(self, item: Document, /) -> bytes: ...


@dataclass
class Members:
    """The value of a class property, with the types that XML gives its members and JSON does not."""

    properties: list[Document]


class TileElements(list[int]):
    """A layer's data that XML spells as an element a cell."""


class Placed(NamedTuple):
    """A layer, its offset in pixels with that of every group around it, and its name after theirs."""

    layer: Document
    x: float
    y: float
    path: str


def placed_layers(group: Document, x: float = 0, y: float = 0, above: str = "") -> Iterator[Placed]:
    for layer in group.get("layers", []):
        path = f"{above}{layer.get('name', '')}"
        placed = Placed(layer, x + layer.get("offsetx", 0), y + layer.get("offsety", 0), path)
        yield placed
        yield from placed_layers(layer, placed.x, placed.y, f"{path}/")


def tile_layers(document: Document) -> list[Placed]:
    return [placed for placed in placed_layers(document) if placed.layer["type"] == "tilelayer"]


def is_mask(layer: Document) -> bool:
    return any(each.get("name") == MASK_PROPERTY and is_true(each.get("value")) for each in layer.get("properties", []))


def is_true(value: object) -> bool:
    """Whether a property's value is true. Early versions of Tiled had only text."""
    return str(value).lower() in ("true", "1")


def cell_layers(document: Document) -> list[Placed]:
    """The tile layers that may hold walls."""
    return [placed for placed in tile_layers(document) if not is_mask(placed.layer)]


def placed_objects(document: Document, origin: Origin) -> Iterator[tuple[Document, complex]]:
    """Each object, and what to add to its position to measure that from the first cell. A position is `x + yj`."""
    for layer, x, y, _ in placed_layers(document, -origin.x, -origin.y):
        yield from zip(layer.get("objects", []), itertools.repeat(along_grid(document, x, y)))


def along_grid(document: Document, x: float, y: float) -> complex:
    """Turn an offset along the screen's axes into one along the grid's, as the `x + yj` of an object."""
    if not is_isometric(document):
        return complex(x, y)
    across = x * document["tileheight"] / document["tilewidth"]
    return complex(y + across, y - across)


def remove_from_layers(document: Document, key: str, items: list[Document]) -> None:
    """Remove these very items from the lists called `key`, which is "objects" or "layers", wherever those are."""
    doomed = {*map(id, items)}
    for holder in [document, *(placed.layer for placed in placed_layers(document))]:
        if key in holder:
            holder[key] = [each for each in holder[key] if id(each) not in doomed]


def id_of(item: Document) -> int:
    """An item's id, or 0 if it has none that Tiled could refer to."""
    number = item.get("id")
    return number if type(number) is int and 0 < number < 2**31 else 0


def next_id(document: Document, counter: str, items: list[Document]) -> int:
    return max(document.get(counter, 1), max(map(id_of, items), default=0) + 1)


def new_layer_id(document: Document) -> int:
    number = next_id(document, "nextlayerid", [placed.layer for placed in placed_layers(document)])
    document["nextlayerid"] = number + 1
    return number


def on_screen(document: Document, x: float, y: float) -> tuple[float, float]:
    """How many pixels tile (x, y) lies from tile (0, 0)."""
    if is_isometric(document):
        x, y = (x - y) / 2, (x + y) / 2
    width, height = tile_size(document)
    return x * width, y * height


def tile_size(holder: Document) -> list[int]:
    """The width and height of the tiles of a map or a tileset."""
    return [whole(side, holder[side], 1, MAX_SIDE) for side in ("tilewidth", "tileheight")]


def object_units(document: Document) -> list[int]:
    """How many pixels of an object's x and y make a cell."""
    width, height = tile_size(document)
    return [height if is_isometric(document) else width, height]


def is_isometric(document: Document) -> bool:
    return document.get("orientation") == "isometric"


def is_map(document: Any) -> bool:
    return isinstance(document, dict) and {"width", "height", "tilesets", "layers"} <= document.keys()


def type_of(item: Document) -> str:
    """An item's type, which Tiled 1.9 calls its class."""
    return item.get("type") or item.get("class", "")


def new_terrain(name: str) -> Document:
    return {"name": name, "color": "#858298", "tile": -1, "probability": 1}


def label(item: Document) -> str:
    """How a message names an object, a layer, a tileset or a property."""
    return brief(item.get("name") or item.get("source") or item.get("id"))
