"""From a map to a file: a fresh document, or the designer's own with the new cells in it."""

import copy
from contextlib import suppress
from pathlib import Path

from fastgen.core.checks import fits_in_memory
from fastgen.core.maps import Map
from fastgen.formats.atomic import replacing
from fastgen.formats.local_path import PathLike
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import blaming
from fastgen.formats.tiled import as_json, as_xml
from fastgen.formats.tiled.bulk import spelled
from fastgen.formats.tiled.changes import designers_work, with_cells
from fastgen.formats.tiled.chunks import decompress
from fastgen.formats.tiled.document import Document, Syntax, is_map, tile_layers
from fastgen.formats.tiled.fresh import Art, outline_of
from fastgen.formats.tiled.layer_data import encoded_lazily
from fastgen.formats.tiled.loading import Source
from fastgen.formats.tiled.our_tileset import our_tileset
from fastgen.formats.tiled.paths import move_paths, relative
from fastgen.formats.tiled.record import TERRAIN, others_properties, record_in, with_record
from fastgen.formats.tiled.sheet import SHEET, Sheet
from fastgen.formats.tiled.syntaxes import syntax_of_map
from fastgen.formats.tiled.terrain import Terrain
from fastgen.formats.tiled.users_tileset import users_art


def write(
    path: Path,
    stream: Outgoing,
    *,
    tileset: PathLike | None = None,
    wall: str | None = None,
    floor: str | None = None,
) -> None:
    _refuse_other_json(path)
    syntax, source, folder = syntax_of_map(path), stream.provenance.document, path.parent.resolve()
    if tileset is None and (wall or floor):
        raise ValueError("wall= and floor= name the terrains of a tileset, so they need tileset=")
    art = None if tileset is None else users_art(tileset, wall, floor, folder, embedded=syntax is not as_xml)
    bytes_a_cell = 32 if source or art else 8 if syntax.COMPRESSION else 20
    fits_in_memory(bytes_a_cell * stream.width * stream.height, "a Tiled map of this size")
    level = stream.whole_map()
    with blaming(path):
        if not (source and (work := designers_work(source))):
            document, sheet = _fresh(source, level, folder, art, syntax)
        elif art:
            raise ValueError(f"other tiles cannot keep {work}; take the cells alone through .npz or Map(level)")
        else:
            document, sheet = _kept(source, level, folder, work)
            for layer, _, _ in tile_layers(document):
                if _loses_compression(layer, source, syntax):
                    decompress(layer)
        pieces = spelled(document, syntax)
    with replacing(path) as file:
        file.writelines(pieces)
        if sheet:
            sheet.save_if_absent()


def _refuse_other_json(path: Path) -> None:
    """Recipe files and the record beside an `.npy` have this suffix too."""
    if path.suffix.lower() == ".json" and path.is_file() and (data := path.read_bytes()):
        with suppress(ValueError):
            if is_map(as_json.parse(data)):
                return
        raise ValueError(f"{path}: is not a Tiled map, and would be lost; remove it, or use another name")


def _fresh(
    source: Source | None, level: Map, folder: Path, art: Art | None, syntax: Syntax
) -> tuple[Document, Sheet | None]:
    sheet = None
    if not art and source and isinstance(source.reading.look, Terrain):
        art = Art(copy.deepcopy(source.document["tilesets"][0]), source.reading.look)
        move_paths(art.entry, source.folder, folder, "tilesets")
    if not art:
        sheet = Sheet.chosen(source.folder if source else folder, folder)
        art = Art(our_tileset(sheet.tile_side, relative(sheet.path, folder)))
    like = source.document["layers"][0] if source else {}
    if not source or _loses_compression(like, source, syntax):
        like = {"encoding": "base64", "compression": syntax.COMPRESSION}
    document = outline_of(level, art) | {
        "properties": with_record([], level, art.terrain.choice.names() if art.terrain else None)
    }
    document["layers"][0] |= encoded_lazily(art.drawn(level), like)
    return document, sheet


def _loses_compression(layer: Document, source: Source, syntax: Syntax) -> bool:
    """For Phaser's sake, on the way from XML to JSON."""
    return bool(layer.get("compression")) and source.was_xml and not syntax.COMPRESSION


def _kept(source: Source, level: Map, folder: Path, work: str) -> tuple[Document, Sheet | None]:
    if level.shape != source.level.shape:
        raise ValueError(
            f"a map of another size cannot keep {work}; "
            "resize it in Tiled, or take the cells alone through .npz or Map(level)"
        )
    document, sheet = with_cells(source, level), None
    if (record := record_in(document)) or level._provenance.seeds or level.places:
        document["properties"] = with_record(others_properties(document), level, record and record.get(TERRAIN))
    on_sheet = [
        each for each in document["tilesets"] if each.get("image") == SHEET and (source.folder / SHEET).exists()
    ]
    if folder != source.folder:
        move_paths(document, source.folder, folder)
    for each in on_sheet:
        sheet = Sheet.chosen(source.folder, folder)
        each["image"] = relative(sheet.path, folder)
    return document, sheet
