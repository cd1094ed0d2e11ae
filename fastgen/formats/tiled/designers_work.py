"""Whether a file holds anything that fastgen would not write by itself."""

import itertools
from collections.abc import Iterator
from typing import Any

from fastgen.formats.metadata import MARKS_CHECKSUM, place_names
from fastgen.formats.tiled.document import Document, label
from fastgen.formats.tiled.fresh import Art, drawn_layers, outline_of
from fastgen.formats.tiled.layer_data import gids_in
from fastgen.formats.tiled.loading import LoadedFile
from fastgen.formats.tiled.objects import ends_of, marks_checksum
from fastgen.formats.tiled.our_tiles import OUR_TYPES, SHEET, our_tileset
from fastgen.formats.tiled.own_marks import has_other_cells
from fastgen.formats.tiled.record import (
    PLACE_CLASSES,
    others_properties,
)
from fastgen.formats.tiled.terrain import TerrainTiles
from fastgen.maps import Map, from_patch, patch_of
from fastgen.maps.marks import DOORS, LINKS, Marks, no_rows

_BOOKKEEPING = ("version", "tiledversion", "nextlayerid", "nextobjectid", "encoding", "compression", "data")
_IMPLIED = {"compressionlevel": -1, "draworder": "topdown", "properties": []}
_ITEMS = {"layers": "layer", "objects": "object", "tilesets": "tileset", "properties": "property", "tiles": "tile"}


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
    ours = outline_of(written, art, ends, bool(source.record.get(PLACE_CLASSES)))
    for their, our in zip(theirs["tilesets"][1:], ours["tilesets"][1:], strict=False):
        our["firstgid"] = their["firstgid"]  # A user's tileset, which comes before it, may have grown.
    for layer in ours["layers"]:
        if "objects" in layer:
            layer["objects"] = itertools.chain(*layer["objects"])  # Each is made only when it is compared.
    if found := next(_differences(theirs, ours, "the map"), None):
        return found
    if _has_designers_marks(source.record, written, level):
        return "the changes to its rooms, doors or places"
    drawn = drawn_layers(written, ours, art, source.surroundings, must_fit=False)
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
