"""The document for a map that has none: its cells and its marks."""

from typing import NamedTuple

from fastgen.analysis.autotile import TILE_MASKS
from fastgen.analysis.metrics import endpoints, has_floor
from fastgen.core.checks import MAX_SIDE, whole
from fastgen.core.geometry import Point
from fastgen.core.maps import Map
from fastgen.formats.tiled.document import CELLS_LAYER, NAME, PLACES_LAYER, Document, Gids
from fastgen.formats.tiled.drawing import COLUMNS, FLOOR_TILE, ROWS
from fastgen.formats.tiled.objects import objects_of
from fastgen.formats.tiled.picked import tiles_of
from fastgen.formats.tiled.runs import Run
from fastgen.formats.tiled.terrain import Terrain

_SHOWN = {"x": 0, "y": 0, "opacity": 1, "visible": True}


class Art(NamedTuple):
    """What a map is drawn with."""

    entry: Document  # among the map's tilesets
    size: tuple[int, ...]  # of a tile
    terrain: Terrain | None = None  # unless the tiles are fastgen's

    @staticmethod
    def of(entry: Document, terrain: Terrain) -> "Art":
        size = tuple(whole(side, terrain.tileset[side], 1, MAX_SIDE) for side in ("tilewidth", "tileheight"))
        return Art(entry, size, terrain)

    def drawn(self, level: Map) -> Gids:
        return self.terrain.drawn(level) if self.terrain else tiles_of(level, first=1)


def ends_of(level: Map) -> dict[str, Point]:
    return dict(zip(("start", "exit"), endpoints(level), strict=True)) if has_floor(level) else {}


def outline_of(level: Map, art: Art) -> Document:
    """All but the properties and the layer's data."""
    (width, height), objects = art.size, objects_of(level, ends_of(level), art.size)
    on_corners = bool(art.terrain and art.terrain.is_corner_set)
    size = {"width": level.width + on_corners, "height": level.height + on_corners}
    shift = {"offsetx": -width / 2, "offsety": -height / 2} if on_corners else {}
    return {
        "type": "map",
        "version": "1.8",
        "tiledversion": "1.8.2",
        "orientation": "orthogonal",
        "renderorder": "right-down",
        **size,
        "tilewidth": width,
        "tileheight": height,
        "infinite": False,
        "nextlayerid": 3,
        "nextobjectid": sum(len(run.rows) for run in objects) + 1,
        "tilesets": [art.entry],
        "layers": [
            {"type": "tilelayer", "id": 1, "name": CELLS_LAYER, **size, **_SHOWN, **shift},
            places_layer(2, objects),
        ],
    }


def places_layer(number: int, objects: list[Run]) -> Document:
    layer = {"type": "objectgroup", "id": number, "name": PLACES_LAYER, "draworder": "topdown"}
    return layer | _SHOWN | {"objects": objects}


def our_art(side: int, image: str) -> Art:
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
    collides = [{"name": "collides", "type": "bool", "value": True}]
    walls = [{"id": tile, "type": "wall", "properties": collides} for tile in range(FLOOR_TILE)]
    entry = {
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
        "tiles": [*walls, {"id": FLOOR_TILE, "type": "floor"}],
        "wangsets": [terrain],
    }
    return Art(entry, (side, side))
