"""The document that fastgen writes by itself, with its own tiles or a user's, and how a file differs from that."""

import copy
import itertools
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fastgen.core.checks import bad_type
from fastgen.core.geometry import Point
from fastgen.formats.local_path import PathLike, local_path
from fastgen.formats.metadata import MARKS_CHECKSUM, place_names
from fastgen.formats.reading import blaming
from fastgen.formats.tiled.as_xml import without_unknown
from fastgen.formats.tiled.colour_tiles import colour_sheet, colour_tiles, colour_tileset
from fastgen.formats.tiled.document import CELLS_LAYER, PLACES_LAYER, SHOWN, Document, Gids, Syntax, label, tile_size
from fastgen.formats.tiled.layer_data import encoded, gids_in
from fastgen.formats.tiled.loading import LoadedFile
from fastgen.formats.tiled.masks import empty_mask, tile_count
from fastgen.formats.tiled.objects import Run, ends_of, marks_checksum, objects_of
from fastgen.formats.tiled.our_tiles import OUR_TYPES, SHEET, Sheet, our_sheet, our_tiles, our_tileset
from fastgen.formats.tiled.own_marks import ends_record, fresh_ways_record, has_other_cells
from fastgen.formats.tiled.paths import folder_of, located, move_paths, relative
from fastgen.formats.tiled.record import (
    CHOSEN_ENDS,
    OWN_WAYS,
    PLACE_CLASSES,
    SURROUNDINGS,
    TERRAIN,
    others_properties,
    with_record,
)
from fastgen.formats.tiled.surroundings import ALONE, Surroundings
from fastgen.formats.tiled.terrain import TerrainTiles
from fastgen.formats.tiled.terrain_sets import chosen, pictured_figure, terrain_sets, with_figure
from fastgen.formats.tiled.tilesets import parsed_once
from fastgen.maps import Map, from_patch, patch_of
from fastgen.maps.marks import DOORS, LINKS, Marks, no_rows

_BOOKKEEPING = ("version", "tiledversion", "nextlayerid", "nextobjectid", "encoding", "compression", "data")
_IMPLIED = {"compressionlevel": -1, "draworder": "topdown", "properties": []}
_ITEMS = {"layers": "layer", "objects": "object", "tilesets": "tileset", "properties": "property", "tiles": "tile"}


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
    document = _outline_of(level, art, ends, place_classes)
    for layer, gids in zip(document["layers"], _drawn_layers(level, document, art, surroundings), strict=False):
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


def _outline_of(level: Map, art: Art, ends: dict[str, Point], place_classes: bool) -> Document:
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


def _drawn_layers(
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


def designers_work(source: LoadedFile, level: Map) -> str | None:
    """Name one thing in the file that is not fastgen's own, and so must be kept when `level` is saved."""
    if not source.record:
        return f"the layer {label(source.document['layers'][0])}"
    art = _art_of(source)
    theirs = source.document | {"properties": others_properties(source.document)}
    written = _as_written(source)
    ends = {} if source.surroundings.is_chunk else ends_of(written)
    if not has_other_cells(source.record, written):  # The fastgen that saved it may have chosen other ends.
        ends |= {kind: cell for kind, (_, cell) in source.objects.chosen_ends.items() if kind in ends}
    ours = _outline_of(written, art, ends, bool(source.record.get(PLACE_CLASSES)))
    for their, our in zip(theirs["tilesets"][1:], ours["tilesets"][1:], strict=False):
        our["firstgid"] = their["firstgid"]  # A user's tileset, which comes before it, may have grown.
    for layer in ours["layers"]:
        if "objects" in layer:
            layer["objects"] = itertools.chain(*layer["objects"])  # Each is made only when it is compared.
    if found := next(_differences(theirs, ours, "the map"), None):
        return found
    if _has_designers_marks(source.record, written, level):
        return "the changes to its rooms, doors or places"
    drawn = _drawn_layers(written, ours, art, source.surroundings, must_fit=False)
    for layer, gids in zip(theirs["layers"], drawn, strict=False):
        if (picked := gids_in(layer, source.reading.bounds) != gids).any():
            y, x = divmod(int(picked.argmax()), gids.shape[1])
            return f"the tile chosen for cell ({x}, {y})"
    return None


def _as_written(source: LoadedFile) -> Map:
    """The loaded map, without doors and links if the file has none, as in format version 1."""
    if source.objects.has_ways or not source.objects.rooms.objects:
        return source.level
    patch = patch_of(source.level)
    no_ways = Marks({kind: no_rows(kind, 1) for kind in (DOORS, LINKS)})
    return from_patch(patch._replace(marks=patch.marks.updated(no_ways)))


def _has_designers_marks(record: Document, before: Map, after: Map) -> bool:
    """Whether someone other than fastgen has changed the rooms, doors or places."""
    if MARKS_CHECKSUM in record:
        return record[MARKS_CHECKSUM] != marks_checksum(before)
    # Versions before 0.3 had no checksum, so any door or place that the new cells wall in may be a designer's.
    if not before.places.keys() <= {*place_names(record)}:
        return True
    has_lost_places = any(len(after.places.get(name, ())) < len(cells) for name, cells in before.places.items())
    return after.shape == before.shape and (has_lost_places or len(after.doors) < len(before.doors))


def _art_of(source: LoadedFile) -> Art:
    entry: Document = next(iter(source.document["tilesets"]), {})
    if isinstance(source.reading.look, TerrainTiles):
        return Art(entry, source.reading.look)
    ours = our_tileset(source.document["tilewidth"], SHEET)
    if not any(tile.get("properties") for tile in entry.get("tiles", [])):  # as in format version 1
        return Art(ours | {"tiles": [{"id": tile, "type": kind} for tile, kind in OUR_TYPES.items()]})
    return Art(ours)


def _differences(theirs: Document, ours: Document, name: str) -> Iterator[str]:
    """Name each thing in which a designer's document differs from the one that fastgen would write."""
    for key in theirs | ours:
        their, our = (each.get(key, _IMPLIED.get(key)) for each in (theirs, ours))
        if key in _BOOKKEEPING or (key not in _ITEMS and their == our):
            continue
        if key not in _ITEMS:
            yield f"the {key} of {name}"
            continue
        pairs: Iterator[Any] = itertools.zip_longest(their or [], our or [])
        for one, other in pairs:
            if one != other:
                item = f"the {_ITEMS[key]} {label(one or other)}"
                alike = one and other and one.get("name") == other.get("name")
                yield from _differences(one, other, item) if alike else [item if one else f"the removal of {item}"]
