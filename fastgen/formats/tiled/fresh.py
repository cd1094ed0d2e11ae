"""The document that fastgen writes by itself, with its own tiles or a user's."""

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
from fastgen.formats.metadata import MARKS_CHECKSUM
from fastgen.formats.reading import blaming
from fastgen.formats.tiled.as_xml import without_unknown
from fastgen.formats.tiled.colour_tiles import colour_sheet, colour_tiles, colour_tileset
from fastgen.formats.tiled.document import CELLS_LAYER, PLACES_LAYER, SHOWN, Document, Gids, Syntax, tile_size
from fastgen.formats.tiled.layer_data import encoded
from fastgen.formats.tiled.loading import LoadedFile
from fastgen.formats.tiled.masks import empty_mask, tile_count
from fastgen.formats.tiled.objects import Run, ends_of, marks_checksum, objects_of
from fastgen.formats.tiled.our_tiles import Sheet, our_sheet, our_tiles, our_tileset
from fastgen.formats.tiled.own_marks import ends_record, fresh_ways_record
from fastgen.formats.tiled.paths import folder_of, located, move_paths, relative
from fastgen.formats.tiled.record import (
    CHOSEN_ENDS,
    OWN_WAYS,
    PLACE_CLASSES,
    SURROUNDINGS,
    TERRAIN,
    with_record,
)
from fastgen.formats.tiled.surroundings import ALONE, Surroundings
from fastgen.formats.tiled.terrain import TerrainTiles
from fastgen.formats.tiled.terrain_sets import chosen, pictured_figure, terrain_sets, with_figure
from fastgen.formats.tiled.tilesets import parsed_once
from fastgen.maps import Map


class Art(NamedTuple):
    """What a map is drawn with."""

    entry: Document  # its entry among the map's tilesets
    terrain: TerrainTiles | None = None  # It is None if the tiles are fastgen's.


def fresh(
    source: LoadedFile | None, level: Map, folder: Path, art: Art | None, syntax: Syntax, place_classes: bool
) -> tuple[Document, list[Sheet]]:
    """A new document. From a `source` without a designer's work, it takes the tiles and the encoding."""
    origin = source.folder if source else folder
    sheets = []
    if not art and source and isinstance(source.reading.look, TerrainTiles):
        art = _moved_art(source, source.reading.look, folder, syntax)
    if not art:
        sheet = our_sheet(origin, folder)
        sheets.append(sheet)
        art = Art(our_tileset(sheet.tile_side(), relative(sheet.path, folder)))
    like = source.document["layers"][0] if source else {}
    if not source or (like.get("compression") and source.leaves_xml(syntax)):
        like = {"encoding": "base64", "compression": syntax.COMPRESSION}
    known = source.surroundings if source and source.level.shape == level.shape else ALONE
    surroundings = Surroundings.from_recipe(level) or known
    ends = {} if surroundings.is_chunk else ends_of(level)
    document = outline_of(level, art, ends, place_classes)
    for layer, gids in zip(document["layers"], drawn_layers(level, document, art, surroundings), strict=False):
        layer |= encoded(gids, like, as_bytes=True)
    if level.layers:
        sheet = colour_sheet(document, origin, folder)
        sheets.append(sheet)
        document["tilesets"][-1]["image"] = relative(sheet.path, folder)
    may_hold_others_marks = source and MARKS_CHECKSUM not in source.record
    more = {
        TERRAIN: art.terrain and art.terrain.choice.as_record(),
        SURROUNDINGS: surroundings.as_record(),
        MARKS_CHECKSUM: None if may_hold_others_marks else marks_checksum(level),
        OWN_WAYS: None if may_hold_others_marks else fresh_ways_record(level, ends),
        CHOSEN_ENDS: ends_record(ends),
        PLACE_CLASSES: place_classes or None,
    }
    document["properties"] = with_record([], level, more)
    return document, sheets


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
        document["layers"][1:1] = [empty_mask(document, name, number) for number, name in enumerate(level.layers, 3)]
        document["tilesets"].append(colour_tileset(document, art.entry.get("firstgid", 1) + tile_count(tileset)))
    return document


def drawn_layers(
    level: Map, outline: Document, art: Art, surroundings: Surroundings, must_fit: bool = True
) -> Iterator[Gids]:
    """The gids for the cells, and then for each of the map's layers."""
    yield art.terrain.drawn(level, surroundings, must_fit) if art.terrain else our_tiles(level, surroundings, first=1)
    # With a corner set, the document has a row and a column to spare.
    spare = (0, outline["height"] - level.height), (0, outline["width"] - level.width)
    for name, tile in colour_tiles(level.layers).items():
        yield np.pad(level.layers[name], spare) * np.uint32(outline["tilesets"][-1]["firstgid"] + tile)


def places_layer(number: int, objects: list[Run]) -> Document:
    layer = {"type": "objectgroup", "id": number, "name": PLACES_LAYER, "draworder": "topdown"}
    return layer | SHOWN | {"objects": objects}


def _moved_art(source: LoadedFile, terrain: TerrainTiles, folder: Path, syntax: Syntax) -> Art:
    """The user's tileset that `source` is drawn with, for a map in `folder`."""
    entry = copy.deepcopy(source.document["tilesets"][0])
    if "source" in entry and source.leaves_xml(syntax):
        origin = located(source.folder, entry["source"]).parent
        return Art({"firstgid": entry["firstgid"]} | _embedded_copy(terrain.tileset, origin, folder), terrain)
    move_paths(entry, source.folder, folder, "tilesets")
    return Art(entry, terrain)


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
    entry = _embedded_copy(tileset, path.parent, folder) if embedded else {"source": relative(path, folder)}
    return Art({"firstgid": 1} | entry, TerrainTiles(tileset, choice))


def _embedded_copy(tileset: Document, origin: Path, folder: Path) -> Document:
    """A tileset from the folder `origin`, as a map in `folder` holds it. The terrains of older Tiled become a set."""
    entry = without_unknown(copy.deepcopy(tileset | {"wangsets": terrain_sets(tileset)}))
    for key in ("firstgid", "type", "version", "tiledversion", "editorsettings", "terrains"):
        entry.pop(key, None)
    for tile in entry.get("tiles", []):
        tile.pop("terrain", None)
    move_paths(entry, origin, folder, "tilesets")
    return entry
