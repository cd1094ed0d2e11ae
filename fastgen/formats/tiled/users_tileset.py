"""The tileset that the option `tileset` names."""

import copy
import os
from functools import lru_cache
from pathlib import Path

from fastgen.core.checks import bad_type
from fastgen.formats.local_path import PathLike, local_path
from fastgen.formats.reading import blaming
from fastgen.formats.tiled.as_xml import without_unknown
from fastgen.formats.tiled.document import Document
from fastgen.formats.tiled.fresh import Art
from fastgen.formats.tiled.paths import move_paths, relative
from fastgen.formats.tiled.terrain import Terrain
from fastgen.formats.tiled.terrain_sets import chosen, terrain_sets
from fastgen.formats.tiled.tilesets import parsed_once


def users_art(given: PathLike, wall: str | None, floor: str | None, folder: Path, embedded: bool) -> Art:
    """For a map in `folder`. Phaser reads only a tileset that is `embedded`."""
    if not isinstance(given, str | os.PathLike):
        raise bad_type("tileset", given, "should be the path of a .tsx or .tsj file")
    for role, name in (("wall", wall), ("floor", floor)):
        if not isinstance(name, str | None):
            raise bad_type(role, name, "should be the name of a terrain")
    if (path := local_path(given)).suffix.lower() not in (".tsx", ".tsj", ".xml", ".json"):
        raise ValueError(f"{path}: should be a .tsx or .tsj file, which Tiled makes from a picture of tiles")
    with blaming(path):
        return _art(path.read_bytes(), path.parent.resolve() / path.name, wall, floor, folder, embedded)


@lru_cache(1)  # for the maps of a job
def _art(data: bytes, path: Path, wall: str | None, floor: str | None, folder: Path, embedded: bool) -> Art:
    tileset = parsed_once(data)
    if "tilewidth" not in tileset or "layers" in tileset:
        raise ValueError("is not a Tiled tileset")
    if tileset.get("grid", {}).get("orientation") == "isometric":
        raise ValueError("has isometric tiles, and fastgen draws orthogonal maps")
    entry = _copy_of(tileset, path.parent, folder) if embedded else {"source": relative(path, folder)}
    return Art({"firstgid": 1} | entry, Terrain(tileset, chosen(tileset, wall, floor)))


def _copy_of(tileset: Document, origin: Path, folder: Path) -> Document:
    """Without what only a file of its own has, and with the terrains of older Tiled as a set."""
    entry = without_unknown(copy.deepcopy(tileset | {"wangsets": terrain_sets(tileset)}))
    for key in ("firstgid", "type", "version", "tiledversion", "editorsettings", "terrains"):
        entry.pop(key, None)
    for tile in entry.get("tiles", []):
        tile.pop("terrain", None)
    move_paths(entry, origin, folder, "tilesets")
    return entry
