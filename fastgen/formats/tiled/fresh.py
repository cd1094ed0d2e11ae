"""The document for a map that has none: its cells and its marks."""

from typing import NamedTuple

from fastgen.analysis.metrics import endpoints, has_floor
from fastgen.core.checks import MAX_SIDE, whole
from fastgen.core.geometry import Point
from fastgen.core.maps import Map
from fastgen.formats.tiled.document import CELLS_LAYER, PLACES_LAYER, SHOWN, Document, Gids
from fastgen.formats.tiled.objects import objects_of
from fastgen.formats.tiled.runs import Run
from fastgen.formats.tiled.terrain import Terrain
from fastgen.formats.tiled.wall_tiles import tiles_of


class Art(NamedTuple):
    """What a map is drawn with."""

    entry: Document  # among the map's tilesets
    terrain: Terrain | None = None  # unless the tiles are fastgen's

    @property
    def size(self) -> list[int]:
        """Of a tile."""
        tileset = self.terrain.tileset if self.terrain else self.entry
        return [whole(side, tileset[side], 1, MAX_SIDE) for side in ("tilewidth", "tileheight")]

    def drawn(self, level: Map, must_fit: bool = True) -> Gids:
        return self.terrain.drawn(level, must_fit) if self.terrain else tiles_of(level, first=1)


def ends_of(level: Map) -> dict[str, Point]:
    return dict(zip(("start", "exit"), endpoints(level), strict=True)) if has_floor(level) else {}


def outline_of(level: Map, art: Art) -> Document:
    """All but the properties and the layer's data."""
    width, height = art.size
    objects = objects_of(level, ends_of(level), (width, height))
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
            {"type": "tilelayer", "id": 1, "name": CELLS_LAYER, **size, **SHOWN, **shift},
            places_layer(2, objects),
        ],
    }


def places_layer(number: int, objects: list[Run]) -> Document:
    layer = {"type": "objectgroup", "id": number, "name": PLACES_LAYER, "draworder": "topdown"}
    return layer | SHOWN | {"objects": objects}
