"""A Tiled map as plain data, in the shape of Tiled's JSON format. `tmx` and `tmj` spell it."""

import base64
import importlib
import json
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.algorithms.autotile import TILE_MASKS, autotile
from fastgen.algorithms.survey import endpoints, has_floor
from fastgen.checks import MAX_SIDE, brief, fits_in_memory, whole
from fastgen.formats.atomic import replacing
from fastgen.formats.metadata import checksum, describe, seal, unless_edited
from fastgen.formats.reading import DEFLATE_RATIO, inflated
from fastgen.formats.stream import Stream
from fastgen.formats.tileset import COLUMNS, FLOOR_TILE, ROWS, TILE, tileset_png
from fastgen.maps import Batch, Map, Rooms, wrap
from fastgen.seeds import seed_text

Document = dict[str, Any]

TILESET_IMAGE = "fastgen-tiles.png"

_NAME = "fastgen"  # of the tileset, and of the property that holds the record
_CELLS_LAYER = "cells"
_WITHOUT_FLIPS = 2**28 - 1
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MOST_EXPANSION = {"": 1, "zlib": DEFLATE_RATIO, "gzip": DEFLATE_RATIO, "zstd": 2**15}


def document_of(stream: Stream) -> Document:
    fits_in_memory(8 * stream.width * stream.height, "a Tiled map of this size")
    level = stream.whole_map()
    size, shown = {"width": level.width, "height": level.height}, {"x": 0, "y": 0, "opacity": 1, "visible": True}
    data = {"encoding": "base64", "compression": "zlib", "data": _layer_data(level)}
    objects = [{"id": number, "rotation": 0, "visible": True} | each for number, each in enumerate(_objects(level), 1)]
    return {
        "type": "map",
        "version": "1.8",
        "tiledversion": "1.8.2",
        "orientation": "orthogonal",
        "renderorder": "right-down",
        **size,
        "tilewidth": TILE,
        "tileheight": TILE,
        "infinite": False,
        "nextlayerid": 3,
        "nextobjectid": len(objects) + 1,
        "properties": _properties(level),
        "tilesets": [_tileset()],
        "layers": [
            {"type": "tilelayer", "id": 1, "name": _CELLS_LAYER, **size, **shown, **data},
            {"type": "objectgroup", "id": 2, "name": "places", "draworder": "topdown", **shown, "objects": objects},
        ],
    }


def save_beside_tileset(path: Path, data: bytes) -> None:
    """A tileset that is already there stays, since its owner may have repainted it."""
    with replacing(path) as file:
        file.write(data)
        if not (image := path.with_name(TILESET_IMAGE)).exists():
            with replacing(image) as beside:
                beside.write(tileset_png())


def _layer_data(level: Map) -> str:
    tiles = autotile(level, index=True)
    np.maximum(tiles, level.floor * np.uint8(FLOOR_TILE), out=tiles)
    gids, deflate = (tiles + 1).ravel(), zlib.compressobj(level=1)
    parts = [deflate.compress(gids[start : start + 2**16].astype("<u4").data) for start in range(0, len(gids), 2**16)]
    return base64.b64encode(b"".join([*parts, deflate.flush()])).decode()


def _objects(level: Map) -> Iterator[Document]:
    for name, (x, y) in zip(("start", "exit"), endpoints(level) if has_floor(level) else (), strict=False):
        centre = {"x": x * TILE + TILE // 2, "y": y * TILE + TILE // 2}
        yield {"name": name, "type": name, **centre, "width": 0, "height": 0, "point": True}
    for x, y, width, height in (level.rooms * TILE).tolist():
        yield {"name": "", "type": "room", "x": x, "y": y, "width": width, "height": height}


def _properties(level: Map) -> list[Document]:
    values = {_NAME: json.dumps(describe(level._provenance) | seal(level.shape, checksum(level.bits)))}
    if level.seed is not None:  # for the game; the record has it exactly, even where XML cannot
        values["seed"] = _NOT_XML.sub("\ufffd", seed_text(level.seed))
    return [{"name": name, "type": "string", "value": value} for name, value in values.items()]


def _tileset() -> Document:
    masks = enumerate(TILE_MASKS.tolist())
    terrain = {
        "name": "walls",
        "type": "mixed",
        "tile": FLOOR_TILE - 1,
        "colors": [{"name": "wall", "color": "#858298", "tile": -1, "probability": 1}],
        "wangtiles": [
            {"tileid": tile, "wangid": [mask >> bit & 1 for bit in range(8)]} for tile, mask in masks if mask
        ],
    }
    return {
        "firstgid": 1,
        "name": _NAME,
        "tilewidth": TILE,
        "tileheight": TILE,
        "tilecount": COLUMNS * ROWS,
        "columns": COLUMNS,
        "margin": 0,
        "spacing": 0,
        "image": TILESET_IMAGE,
        "imagewidth": COLUMNS * TILE,
        "imageheight": ROWS * TILE,
        "tiles": [{"id": tile, "type": "floor" if tile == FLOOR_TILE else "wall"} for tile in range(COLUMNS * ROWS)],
        "wangsets": [terrain],
    }


def map_of(document: Document) -> Map | Batch:
    if not isinstance(document, dict) or not {"width", "height", "tilesets", "layers"} <= document.keys():
        raise ValueError("is not a Tiled map")
    if document.get("infinite"):
        raise ValueError("is an infinite map: turn off Infinite in Tiled's map properties")
    ours = [each for each in document["tilesets"] if _NAME in (each.get("name"), Path(each.get("source", "")).stem)]
    if not ours:
        raise ValueError(f"has no tileset named {_NAME!r}, so nothing tells its walls from its floor")
    layers = list(_flattened(document["layers"]))
    tile_layers = [layer for layer in layers if layer["type"] == "tilelayer"]
    named = [layer for layer in tile_layers if layer.get("name") == _CELLS_LAYER] or tile_layers
    if len(named) != 1:
        raise ValueError(f"should have one tile layer, or one that is named {_CELLS_LAYER!r}")
    width, height = (whole(side, document[side], 1, MAX_SIDE) for side in ("width", "height"))
    level = _walls(_gids(named[0], width, height), whole("firstgid", ours[0]["firstgid"], 1, _WITHOUT_FLIPS))
    level = wrap(level.bits, width, rooms=_rooms(layers, document))
    records = [each["value"] for each in document.get("properties", []) if each["name"] == _NAME]
    return unless_edited(level, json.loads(records[0])) if records else level


def _flattened(layers: list[Document]) -> Iterator[Document]:
    for layer in layers:
        yield from _flattened(layer["layers"]) if layer["type"] == "group" else [layer]


def _gids(layer: Document, width: int, height: int) -> NDArray[np.uint32]:
    data, count, compression = layer["data"], width * height, layer.get("compression", "")
    if compression not in _MOST_EXPANSION:
        raise ValueError(f"its layer has the unknown compression {brief(compression)}")
    if count > len(data) * _MOST_EXPANSION[compression]:
        raise ValueError(f"its header claims {width}x{height} cells, more than its layer can hold")
    fits_in_memory(12 * count, "reading it")
    if layer.get("encoding") == "base64":
        data = base64.b64decode(data)
        data = np.frombuffer(
            b"".join(inflated(_decompressor(compression), [data], 4 * count)) if compression else data, "<u4"
        )
    gids = np.asarray(data, np.uint32)
    if gids.shape != (count,):
        raise ValueError(f"its header claims {width}x{height} cells, and its layer holds {gids.size:,}")
    return gids.reshape(height, width)


def _decompressor(compression: str) -> Any:
    if compression == "zstd":
        package = "compression" if sys.version_info >= (3, 14) else "backports"
        return importlib.import_module(f"{package}.zstd").ZstdDecompressor()
    return zlib.decompressobj(zlib.MAX_WBITS + (16 if compression == "gzip" else 0))


def _walls(gids: NDArray[np.uint32], first: int) -> Map:
    """An erased cell is floor."""
    tiles = gids & np.uint32(_WITHOUT_FLIPS)
    erased = tiles == 0
    tiles -= np.uint32(first)  # what lies below `first` wraps round, to far above the floor's tile
    if (foreign := (tiles > FLOOR_TILE) & ~erased).any():
        y, x = divmod(int(foreign.argmax()), gids.shape[1])
        raise ValueError(f"cell ({x}, {y}) holds tile {gids[y, x]}, which is not in the {_NAME} tileset")
    return Map(tiles < FLOOR_TILE)


def _rooms(layers: list[Document], document: Document) -> Rooms | None:
    objects = [each for layer in layers for each in layer.get("objects", [])]
    rooms = [each for each in objects if "room" in (each.get("type"), each.get("class"))]
    if not rooms:
        return None
    pixels = np.array([[room.get(key, 0) for key in ("x", "y", "width", "height")] for room in rooms], np.float64)
    tile = [whole(side, document[side], 1, MAX_SIDE) for side in ("tilewidth", "tileheight")]
    if not (np.abs(pixels) < 2**53).all():
        raise ValueError("has a room whose place or size is out of range")
    return Rooms.counted(np.rint(pixels / (2 * tile)).astype(np.int64), len(rooms))
