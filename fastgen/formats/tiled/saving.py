"""From a map to a file: a fresh document, or the designer's own with the new cells in it."""

import copy
from pathlib import Path

from fastgen.core.checks import bad_type, fits_in_memory
from fastgen.core.maps import Map
from fastgen.formats.atomic import replacing
from fastgen.formats.local_path import PathLike, local_path
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import blaming
from fastgen.formats.tiled import as_xml
from fastgen.formats.tiled.bulk import spelled
from fastgen.formats.tiled.changes import designers_work, with_cells
from fastgen.formats.tiled.chunks import decompress
from fastgen.formats.tiled.document import Document, Syntax, tile_layers
from fastgen.formats.tiled.fresh import Art, our_art, outline_of
from fastgen.formats.tiled.layer_data import encoded_lazily
from fastgen.formats.tiled.loading import Source
from fastgen.formats.tiled.paths import move_paths, relative
from fastgen.formats.tiled.record import TERRAIN, others_properties, record_in, with_record
from fastgen.formats.tiled.sheet import SHEET, Sheet
from fastgen.formats.tiled.terrain import Terrain
from fastgen.formats.tiled.terrain_sets import chosen, terrain_sets
from fastgen.formats.tiled.tilesets import opened


def write(
    syntax: Syntax,
    path: Path,
    stream: Outgoing,
    tileset: PathLike | None = None,
    wall: str | None = None,
    floor: str | None = None,
) -> None:
    source, folder = stream.provenance.document, path.parent.resolve()
    if tileset is None and (wall or floor):
        raise ValueError("wall= and floor= name the terrains of a tileset, so they need tileset=")
    art = None if tileset is None else _users_art(tileset, wall, floor, folder, embedded=syntax is not as_xml)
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
            for layer in _for_phaser(source, syntax, [placed.layer for placed in tile_layers(document)]):
                decompress(layer)
        pieces = spelled(document, syntax)
    with replacing(path) as file:
        file.writelines(pieces)
        if sheet:
            sheet.save_if_absent()


def _users_art(given: PathLike, wall: str | None, floor: str | None, folder: Path, embedded: bool) -> Art:
    """Phaser reads only a tileset that is `embedded`."""
    if not isinstance(given, PathLike):
        raise bad_type("tileset", given, "should be the path of a .tsx or .tsj file")
    (path := local_path(given)).stat()
    if path.suffix.lower() not in (".tsx", ".tsj", ".xml", ".json"):
        raise ValueError(f"{path}: should be a .tsx or .tsj file, which Tiled makes from a picture of tiles")
    tileset = opened(path, "as its tileset")
    with blaming(path):
        if "tilewidth" not in tileset or "layers" in tileset:
            raise ValueError("is not a Tiled tileset")
        if tileset.get("grid", {}).get("orientation") == "isometric":
            raise ValueError("has isometric tiles, and fastgen draws orthogonal maps")
        terrain = Terrain(tileset, chosen(tileset, wall, floor))
        if not embedded:
            return Art.of({"firstgid": 1, "source": relative(path.parent.resolve() / path.name, folder)}, terrain)
        entry = as_xml.without_unknown(tileset | {"firstgid": 1, "wangsets": terrain_sets(tileset)})
        for key in ("type", "version", "tiledversion", "editorsettings", "terrains"):
            entry.pop(key, None)
        for tile in entry.get("tiles", []):
            tile.pop("terrain", None)
        move_paths(entry, path.parent.resolve(), folder, "tilesets")
        return Art.of(entry, terrain)


def _fresh(
    source: Source | None, level: Map, folder: Path, art: Art | None, syntax: Syntax
) -> tuple[Document, Sheet | None]:
    sheet = None
    if not art and source and isinstance(source.reading.look, Terrain):
        art = Art.of(copy.deepcopy(source.document["tilesets"][0]), source.reading.look)
        move_paths(art.entry, source.folder, folder, "tilesets")
    if not art:
        sheet = Sheet.chosen(source.folder if source else folder, folder)
        art = our_art(sheet.tile_side, relative(sheet.path, folder))
    like = source.document["layers"][0] if source else {}
    if not source or _for_phaser(source, syntax, [like]):
        like = {"encoding": "base64", "compression": syntax.COMPRESSION}
    document = outline_of(level, art) | {
        "properties": with_record([], level, art.terrain.choice.names() if art.terrain else None)
    }
    document["layers"][0] |= encoded_lazily(art.drawn(level), like)
    return document, sheet


def _for_phaser(source: Source, syntax: Syntax, layers: list[Document]) -> list[Document]:
    """Those that lose their compression, on the way from XML to JSON."""
    return [layer for layer in layers if layer.get("compression") and source.was_xml and not syntax.COMPRESSION]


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
