"""From a map to a file: a fresh document, or the designer's own with the new cells in it."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from fastgen.core.checks import fits_in_memory, switch
from fastgen.formats.atomic import replacing
from fastgen.formats.local_path import PathLike
from fastgen.formats.metadata import MARKS_CHECKSUM
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import blaming
from fastgen.formats.tiled import as_json
from fastgen.formats.tiled.colour_tiles import colour_sheet, on_colour_sheet
from fastgen.formats.tiled.designers_work import designers_work
from fastgen.formats.tiled.document import WITHOUT_FLIPS, Document, Gids, Syntax, cell_layers, is_map, tile_layers
from fastgen.formats.tiled.fresh import fresh, users_art
from fastgen.formats.tiled.layer_data import decompress, gids_in, put_gids, state_extent
from fastgen.formats.tiled.loading import LoadedFile, syntax_of
from fastgen.formats.tiled.mark_changes import put_marks
from fastgen.formats.tiled.masks import put_masks
from fastgen.formats.tiled.objects import spelled
from fastgen.formats.tiled.our_tiles import SHEET, Sheet, our_sheet
from fastgen.formats.tiled.paths import folder_of, move_paths, relative
from fastgen.formats.tiled.record import PLACE_CLASSES, SURROUNDINGS, TERRAIN, others_properties, with_record
from fastgen.formats.tiled.terrain import TerrainTiles
from fastgen.formats.tiled.upgrading import upgraded
from fastgen.maps import Map, wrap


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
            document, sheets = fresh(source, level, folder, art, syntax, place_classes)
        elif art:
            raise ValueError(f"other tiles cannot keep {work}; take the cells alone through .npz or Map(level)")
        else:
            document, sheets = _changed(source, level, folder, work, syntax, place_classes)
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


def _changed(
    source: LoadedFile, level: Map, folder: Path, work: str, syntax: Syntax, place_classes: bool
) -> tuple[Document, list[Sheet]]:
    """A copy of the designer's document that holds `level`, and differs in nothing else."""
    if level.shape != source.level.shape:
        raise ValueError(
            f"a map of another size cannot keep {work}; "
            "resize it in Tiled, or take the cells alone through .npz or Map(level)"
        )
    source = source.copied()
    document = source.document
    if level != source.level:
        _redraw(source, level)
    put_masks(document, source.reading, level, source.folder)
    more = put_marks(source, level, place_classes)
    has_new_names = not level.places.keys() <= source.level.places.keys()
    if source.record or level._provenance.seeds or has_new_names or place_classes:
        more |= {
            PLACE_CLASSES: place_classes or None,
            TERRAIN: source.record.get(TERRAIN),
            SURROUNDINGS: source.surroundings.as_record(),
            MARKS_CHECKSUM: source.record.get(MARKS_CHECKSUM, 0),  # A designer's marks must not pass for fastgen's.
        }
        document["properties"] = with_record(others_properties(document), level, more)
    for layer, *_ in tile_layers(document):
        if layer.get("compression") and source.leaves_xml(syntax):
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


def _redraw(source: LoadedFile, level: Map) -> None:
    """Draw the changed cells. A wall that is gone leaves every layer that was read, and a new one joins the first."""
    numbers, bounds, _, look = source.reading
    added = level.bits & ~source.level.bits
    for number in numbers:
        layer = cell_layers(source.document)[number].layer
        gids = gids_in(layer, bounds)
        before = source.level if isinstance(look, TerrainTiles) else look.walls(gids)
        walls = before.bits & level.bits
        if number == numbers[0]:
            walls |= added
        after = wrap(walls, level.width)
        redrawn = look.redrawn(gids, before, after, source.surroundings)
        if isinstance(look, TerrainTiles):
            _check_numbered(source.document, look, redrawn[redrawn != gids])
        put_gids(layer, bounds, redrawn)


def _check_numbered(document: Document, terrain: TerrainTiles, new_gids: Gids) -> None:
    """Refuse tiles that a tileset's file has gained, if the map gives their gids to its next tileset."""
    later = [each["firstgid"] for each in document["tilesets"] if each["firstgid"] > terrain.first]
    if later and (new_gids & np.uint32(WITHOUT_FLIPS) >= min(later)).any():
        raise ValueError("its tileset has gained tiles since it was saved; open it in Tiled and save it there first")
