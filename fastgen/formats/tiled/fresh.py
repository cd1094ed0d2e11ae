"""The document for a map that has none, drawn with fastgen's tiles or with a user's own."""

import copy
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fastgen.core.checks import bad_type
from fastgen.core.geometry import Point
from fastgen.formats.local_path import PathLike, local_path
from fastgen.formats.reading import blaming
from fastgen.formats.tiled.as_xml import without_unknown
from fastgen.formats.tiled.colour_tiles import colour_tiles, colour_tileset
from fastgen.formats.tiled.document import CELLS_LAYER, PLACES_LAYER, SHOWN, Document, Gids, tile_size
from fastgen.formats.tiled.masks import empty_masks, tile_count
from fastgen.formats.tiled.objects import Run, objects_of
from fastgen.formats.tiled.our_tiles import our_tiles
from fastgen.formats.tiled.paths import folder_of, move_paths, relative
from fastgen.formats.tiled.surroundings import Surroundings
from fastgen.formats.tiled.terrain import TerrainTiles
from fastgen.formats.tiled.terrain_sets import chosen, pictured_figure, terrain_sets, with_figure
from fastgen.formats.tiled.tilesets import parsed_once
from fastgen.maps import Map


class Art(NamedTuple):
    """What a map is drawn with."""

    entry: Document  # its entry among the map's tilesets
    terrain: TerrainTiles | None = None  # It is None if the tiles are fastgen's.

    def drawn(self, level: Map, surroundings: Surroundings, must_fit: bool = True) -> Gids:
        if self.terrain:
            return self.terrain.drawn(level, surroundings, must_fit)
        return our_tiles(level, surroundings, first=1)


def outline_of(level: Map, art: Art, ends: dict[str, Point], place_classes: bool) -> Document:
    """The document without its properties, and without its layers' data."""
    tileset = art.terrain.tileset if art.terrain else art.entry
    width, height = tile_size(tileset)
    objects = objects_of(level, ends, (width, height), place_classes)
    on_corners = bool(art.terrain and art.terrain.is_corner_set)
    size = {"width": level.width + on_corners, "height": level.height + on_corners}
    shift = {"offsetx": -width / 2, "offsety": -height / 2} if on_corners else {}
    document: Document = {
        "type": "map",
        "version": "1.8",
        "tiledversion": "1.8.2",
        "orientation": "orthogonal",
        "renderorder": "right-down",
        **size,
        "tilewidth": width,
        "tileheight": height,
        "infinite": False,
        "nextlayerid": 3 + len(level.layers),
        "nextobjectid": sum(len(run.rows) for run in objects) + 1,
        "tilesets": [art.entry],
        "layers": [
            {"type": "tilelayer", "id": 1, "name": CELLS_LAYER, **size, **SHOWN, **shift},
            places_layer(2, objects),
        ],
    }
    if level.layers:
        document["layers"][1:1] = empty_masks(document, list(level.layers), first_id=3)
        document["tilesets"].append(colour_tileset(document, art.entry.get("firstgid", 1) + tile_count(tileset)))
    return document


def mask_gids(level: Map, outline: Document) -> Iterator[Gids]:
    """The gids for each of the map's layers. With a corner set, the document has a row and a column to spare."""
    spare = (0, outline["height"] - level.height), (0, outline["width"] - level.width)
    for name, tile in colour_tiles(level.layers).items():
        yield np.pad(level.layers[name], spare) * np.uint32(outline["tilesets"][-1]["firstgid"] + tile)


def places_layer(number: int, objects: list[Run]) -> Document:
    layer = {"type": "objectgroup", "id": number, "name": PLACES_LAYER, "draworder": "topdown"}
    return layer | SHOWN | {"objects": objects}


def users_art(given: PathLike, wall: str | None, floor: str | None, folder: Path, embedded: bool) -> Art:
    """The tileset that the option `tileset` names, for a map in `folder`. Phaser reads only an `embedded` one."""
    if not isinstance(given, str | os.PathLike):
        raise bad_type("tileset", given, "should be the path of a .tsx or .tsj file")
    for role, name in (("wall", wall), ("floor", floor)):
        if not isinstance(name, str | None):
            raise bad_type(role, name, "should be the name of a terrain")
    if (path := local_path(given)).suffix.lower() not in (".tsx", ".tsj", ".xml", ".json"):
        raise ValueError(f"{path}: should be a .tsx or .tsj file, which Tiled makes from a picture of tiles")
    with blaming(path):
        return _art(path.read_bytes(), folder_of(path) / path.name, wall, floor, folder, embedded)


@lru_cache(1)  # All the maps of a job have the same art.
def _art(data: bytes, path: Path, wall: str | None, floor: str | None, folder: Path, embedded: bool) -> Art:
    tileset = parsed_once(data)
    if "tilewidth" not in tileset or "layers" in tileset:
        raise ValueError("is not a Tiled tileset")
    if tileset.get("grid", {}).get("orientation") == "isometric":
        raise ValueError("has isometric tiles, and fastgen draws orthogonal maps")
    choice = with_figure(chosen(tileset, wall, floor), preferred="floor" if floor and not wall else "wall")
    choice = choice._replace(figure=pictured_figure(choice, tileset, path.parent) or choice.figure)
    entry = embedded_copy(tileset, path.parent, folder) if embedded else {"source": relative(path, folder)}
    return Art({"firstgid": 1} | entry, TerrainTiles(tileset, choice))


def embedded_copy(tileset: Document, origin: Path, folder: Path) -> Document:
    """A tileset from the folder `origin`, as a map in `folder` holds it. The terrains of older Tiled become a set."""
    entry = without_unknown(copy.deepcopy(tileset | {"wangsets": terrain_sets(tileset)}))
    for key in ("firstgid", "type", "version", "tiledversion", "editorsettings", "terrains"):
        entry.pop(key, None)
    for tile in entry.get("tiles", []):
        tile.pop("terrain", None)
    move_paths(entry, origin, folder, "tilesets")
    return entry
