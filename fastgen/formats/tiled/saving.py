"""From a map to a file: a fresh document, or the designer's own with the new cells in it."""

import copy
import itertools
from contextlib import suppress
from pathlib import Path

from fastgen.core.checks import fits_in_memory, switch
from fastgen.formats.atomic import replacing
from fastgen.formats.local_path import PathLike
from fastgen.formats.metadata import MARKS_CHECKSUM
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import blaming
from fastgen.formats.tiled import as_json
from fastgen.formats.tiled.changes import changed, designers_work
from fastgen.formats.tiled.colour_tiles import colour_sheet, on_colour_sheet
from fastgen.formats.tiled.document import Document, Syntax, is_map, tile_layers
from fastgen.formats.tiled.fresh import Art, embedded_copy, mask_gids, outline_of, users_art
from fastgen.formats.tiled.layer_data import decompress, encoded, state_extent
from fastgen.formats.tiled.loading import LoadedFile, syntax_of
from fastgen.formats.tiled.objects import ends_of, marks_checksum, spelled
from fastgen.formats.tiled.our_tiles import SHEET, Sheet, our_sheet, our_tileset
from fastgen.formats.tiled.own_marks import ends_record, fresh_ways_record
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
from fastgen.formats.tiled.upgrading import upgraded
from fastgen.maps import Map


def write(
    path: Path,
    stream: Outgoing,
    *,
    tileset: PathLike | None = None,
    wall: str | None = None,
    floor: str | None = None,
    place_classes: bool | None = None,
) -> None:
    _refuse_other_json(path)
    syntax = syntax_of(path)
    folder = folder_of(path)
    source = stream.provenance.document
    if tileset is None and (wall or floor):
        raise ValueError("wall= and floor= name the terrains of a tileset, so they need tileset=")
    if place_classes is None:
        place_classes = bool(source and source.record.get(PLACE_CLASSES))
    place_classes = switch("place_classes", place_classes)
    art = None if tileset is None else users_art(tileset, wall, floor, folder, embedded=syntax is as_json)
    bytes_a_cell = 32 if source or art else 8 if syntax.COMPRESSION else 24
    fits_in_memory(bytes_a_cell * stream.width * stream.height, "a Tiled map of this size")
    level = stream.whole_map()
    fits_in_memory(bytes_a_cell * stream.width * stream.height * len(level.layers), "a Tiled map with these layers")
    with blaming(path):
        source = source and upgraded(source)
        if not (source and (work := designers_work(source, level))):
            document, sheets = _fresh(source, level, folder, art, syntax, place_classes)
        elif art:
            raise ValueError(f"other tiles cannot keep {work}; take the cells alone through .npz or Map(level)")
        else:
            document, sheets = _kept(source, level, folder, work, syntax, place_classes)
        pieces = spelled(document, syntax)
    with replacing(path) as file:
        file.writelines(pieces)
        for sheet in sheets:
            sheet.save_if_absent()


def _refuse_other_json(path: Path) -> None:
    """Refuse to replace a `.json` that is no Tiled map, such as a recipe file or the record beside an `.npy`."""
    if path.suffix.lower() == ".json" and path.is_file() and (data := path.read_bytes()):
        with suppress(ValueError, RecursionError):
            if is_map(as_json.parse(data)):
                return
        raise ValueError(f"{path}: is not a Tiled map, and would be lost; remove it, or use another name")


def _fresh(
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
    if not source or (like.get("compression") and _leaves_xml(source, syntax)):
        like = {"encoding": "base64", "compression": syntax.COMPRESSION}
    known = source.surroundings if source and source.level.shape == level.shape else ALONE
    surroundings = Surroundings.from_recipe(level) or known
    ends = {} if surroundings.is_chunk else ends_of(level)
    document = outline_of(level, art, ends, place_classes)
    drawn = itertools.chain([art.drawn(level, surroundings)], mask_gids(level, document))
    for layer, gids in zip(document["layers"], drawn, strict=False):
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


def _moved_art(source: LoadedFile, terrain: TerrainTiles, folder: Path, syntax: Syntax) -> Art:
    """The user's tileset that `source` is drawn with, for a map in `folder`."""
    entry = copy.deepcopy(source.document["tilesets"][0])
    if "source" in entry and _leaves_xml(source, syntax):
        origin = located(source.folder, entry["source"]).parent
        return Art({"firstgid": entry["firstgid"]} | embedded_copy(terrain.tileset, origin, folder), terrain)
    move_paths(entry, source.folder, folder, "tilesets")
    return Art(entry, terrain)


def _leaves_xml(source: LoadedFile, syntax: Syntax) -> bool:
    """Whether a map goes from XML to JSON. It is then made fit for Phaser, which skips a compressed layer."""
    return source.was_xml and syntax is as_json


def _kept(
    source: LoadedFile, level: Map, folder: Path, work: str, syntax: Syntax, place_classes: bool
) -> tuple[Document, list[Sheet]]:
    """The designer's document, with all that `level` holds."""
    if level.shape != source.level.shape:
        raise ValueError(
            f"a map of another size cannot keep {work}; "
            "resize it in Tiled, or take the cells alone through .npz or Map(level)"
        )
    document, more = changed(source, level, place_classes)
    has_new_names = not level.places.keys() <= source.level.places.keys()
    if source.record or level._provenance.seeds or has_new_names or place_classes:
        more |= {
            PLACE_CLASSES: place_classes or None,
            TERRAIN: source.record.get(TERRAIN),
            SURROUNDINGS: source.surroundings.as_record(),
            MARKS_CHECKSUM: source.record.get(MARKS_CHECKSUM, 0),  # A designer's marks must not pass for fastgen's.
        }
        document["properties"] = with_record(others_properties(document), level, more)
    for layer, _, _ in tile_layers(document):
        if layer.get("compression") and _leaves_xml(source, syntax):
            decompress(layer)
        if "chunks" in layer and (syntax is as_json or "startx" in layer):
            state_extent(layer)
    return document, _move(document, source.folder, folder)


def _move(document: Document, origin: Path, folder: Path) -> list[Sheet]:
    """Make a document from the folder `origin` fit `folder`, and give the pictures of fastgen's tiles that it needs."""
    on_sheet = [each for each in document["tilesets"] if each.get("image") == SHEET and (origin / SHEET).exists()]
    needs = [(each, our_sheet(origin, folder)) for each in on_sheet]
    needs += [(each, colour_sheet(document, origin, folder)) for each in on_colour_sheet(document)]
    move_paths(document, origin, folder)
    for tileset, sheet in needs:
        tileset["image"] = relative(sheet.path, folder)
    return [sheet for _, sheet in needs]
