"""Bringing a document from before format version 4 up to date, when it is saved again.

Its rooms and doors lack the properties for importers, and its masks are drawn with one white tile that each layer
tints. After this, the rest of saving knows only today's form.
"""

from pathlib import Path

import numpy as np

from fastgen.formats.reading import blaming
from fastgen.formats.tiled.cells import Reading
from fastgen.formats.tiled.colour_tiles import COLOURS, colour_tileset
from fastgen.formats.tiled.document import PLACES_LAYER, WITHOUT_FLIPS, Document, is_mask, placed_layers, tile_layers
from fastgen.formats.tiled.layer_data import gids_in, put_gids
from fastgen.formats.tiled.loading import LoadedFile
from fastgen.formats.tiled.marks import MarkObjects
from fastgen.formats.tiled.masks import first_colour_gid, gids_in_use
from fastgen.formats.tiled.objects import add_importers_properties
from fastgen.formats.tiled.paths import located

_FIRST_FOR_IMPORTERS = 4  # the format version
_WHITE_TILESET = "fastgen-layers"
_TILE_FOR_TINT = {"#" + bytes(colour).hex(): tile for tile, colour in enumerate(COLOURS)}


def upgraded(source: LoadedFile) -> LoadedFile:
    has_old_objects = bool(source.record) and source.record["format_version"] < _FIRST_FOR_IMPORTERS
    white = _white_tileset(source.document, source.folder)  # A map without a record may have it too.
    if has_old_objects or white:
        source = source.copied()
    if has_old_objects:
        _upgrade_objects(source.document, source.objects)
    if white:
        _replace_tints(source.document, white, source.reading, source.folder)
    return source


def _upgrade_objects(document: Document, objects: MarkObjects) -> None:
    """Upgrade the marks on fastgen's own layer. Those on other layers are a designer's."""
    marks = {id(item) for found in (objects.rooms, objects.doors, *objects.places.values()) for item in found.objects}
    for layer, *_ in placed_layers(document):
        if layer.get("name") == PLACES_LAYER:
            for item in layer.get("objects", []):
                if id(item) in marks:
                    add_importers_properties(item)


def _white_tileset(document: Document, folder: Path) -> Document | None:
    """The white tile's tileset, unless a designer has added to it or repainted it."""
    for each in document["tilesets"]:
        if each.get("name") == _WHITE_TILESET and each.keys() == colour_tileset(document, 1).keys():
            return None if _is_repainted(located(folder, each["image"])) else each
    return None


def _is_repainted(picture: Path) -> bool:
    from PIL import Image

    if not picture.is_file():
        return False
    with blaming(picture), Image.open(picture) as image:
        pixels = np.asarray(image.convert("RGBA"))
    return bool((pixels[pixels[..., 3] > 0] < 255).any())


def _replace_tints(document: Document, white: Document, reading: Reading, folder: Path) -> None:
    """Draw each mask with the tile of its tint's colour. One that has a designer's own tint stays as it is."""
    for layer, *_ in tile_layers(document):
        if is_mask(layer) and layer.get("tintcolor") in _TILE_FOR_TINT:
            coloured = first_colour_gid(document, reading, folder) + _TILE_FOR_TINT[layer.pop("tintcolor")]
            gids = gids_in(layer, reading.bounds)
            is_white = gids & np.uint32(WITHOUT_FLIPS) == white["firstgid"]
            put_gids(layer, reading.bounds, np.where(is_white, np.uint32(coloured), gids))
    if white["firstgid"] not in gids_in_use(document, reading):
        document["tilesets"].remove(white)
