"""fastgen's own tileset, as a map holds it."""

from functools import cache

from fastgen.analysis.autotile import TILE_MASKS
from fastgen.formats.tiled.document import NAME, Document, new_terrain
from fastgen.formats.tiled.drawing import COLUMNS, FLOOR_TILE, ROWS, TILE
from fastgen.formats.tiled.sheet import SHEET

OUR_TYPES = dict.fromkeys(range(FLOOR_TILE), "wall") | {FLOOR_TILE: "floor"}


@cache
def our_tileset(side: int, image: str) -> Document:
    """Maps share it, so it must not be changed."""
    masks = enumerate(TILE_MASKS.tolist())
    terrain_set = {
        "name": "walls",
        "type": "mixed",
        "tile": FLOOR_TILE - 1,
        "colors": [new_terrain("wall")],
        "wangtiles": [
            {"tileid": tile, "wangid": [mask >> bit & 1 for bit in range(8)]} for tile, mask in masks if mask
        ],
    }
    solid = {"properties": [{"name": "collides", "type": "bool", "value": True}]}
    return {
        "firstgid": 1,
        "name": NAME,
        "tilewidth": side,
        "tileheight": side,
        "tilecount": COLUMNS * ROWS,
        "columns": COLUMNS,
        "margin": 0,
        "spacing": 0,
        "image": image,
        "imagewidth": COLUMNS * side,
        "imageheight": ROWS * side,
        "tiles": [{"id": tile, "type": kind} | (solid if kind == "wall" else {}) for tile, kind in OUR_TYPES.items()],
        "wangsets": [terrain_set],
    }


USUAL_TILESET = our_tileset(TILE, SHEET)
