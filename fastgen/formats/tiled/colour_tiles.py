"""The tileset with which fastgen draws `Map.layers`: a plain tile in each colour that a layer may have.

One white tile and a tint for each layer would not do, since Phaser and PyTMX ignore tints. The tiles are the same for
all maps, so those in one folder share a picture.
"""

import itertools
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from fastgen.formats.pictures import every_layer_colour, layer_colours
from fastgen.formats.tiled.document import Document, is_isometric, tile_size
from fastgen.formats.tiled.our_tiles import Sheet, as_png, sheet_tileset

COLOUR_TILESET = "fastgen-colours"

_COLUMNS = 16
_ROWS = 8
COLOURS = list(itertools.islice(every_layer_colour(), _COLUMNS * _ROWS))


def colour_tiles(names: Iterable[str]) -> dict[str, int]:
    """The tile for each of a map's layers. If there are more layers than tiles, the colours come round again."""
    return {
        name: COLOURS.index(colour) if colour in COLOURS else number % len(COLOURS)
        for number, (name, colour) in enumerate(layer_colours(names).items())
    }


def colour_tileset(document: Document, first: int) -> Document:
    return sheet_tileset(first, COLOUR_TILESET, _picture_name(document), tile_size(document), _COLUMNS, _ROWS)


def colour_sheet(document: Document, origin: Path, folder: Path) -> Sheet:
    """The picture of the tiles, for a map that goes from the folder `origin` to `folder`."""
    return Sheet.chosen(origin, folder, _picture_name(document), partial(_painted_sheet, document))


def on_colour_sheet(document: Document) -> list[Document]:
    """The tilesets that use that picture."""
    named = [each for each in document["tilesets"] if each.get("name") == COLOUR_TILESET]
    return [each for each in named if each.get("image") == _picture_name(document)]


def _picture_name(document: Document) -> str:
    width, height = tile_size(document)
    return f"{COLOUR_TILESET}-{width}x{height}{'-isometric' if is_isometric(document) else ''}.png"


def _painted_sheet(document: Document) -> bytes:
    width, height = tile_size(document)
    opacity = np.full((height, width), 255, np.uint8)
    if is_isometric(document):  # A cell is then a diamond.
        y, x = np.indices((height, width)) + 0.5
        opacity[abs(x / width - 0.5) + abs(y / height - 0.5) > 0.5] = 0
    colours = np.array(COLOURS, np.uint8).reshape(_ROWS, _COLUMNS, 3).repeat(height, axis=0).repeat(width, axis=1)
    return as_png(np.dstack([colours, np.tile(opacity, (_ROWS, _COLUMNS))]))
