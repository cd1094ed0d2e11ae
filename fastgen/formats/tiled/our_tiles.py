"""fastgen's own tiles, their tileset and their picture.

They are 47 walls in the order of `autotile(index=True)`, and then the floor.
"""

from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.analysis.autotile import TILE_MASKS, TILES, looked_up
from fastgen.formats.atomic import replacing
from fastgen.formats.tiled.document import NAME, Document, new_terrain
from fastgen.formats.tiled.surroundings import Surroundings
from fastgen.maps import Map

SHEET = "fastgen-tiles.png"
TILE = 16  # pixels a side
COLUMNS = 8
ROWS = 6
FLOOR_TILE = len(TILE_MASKS)
OUR_TYPES = dict.fromkeys(range(FLOOR_TILE), "wall") | {FLOOR_TILE: "floor"}

_TILE_FOR_MASK = np.stack([np.full(256, FLOOR_TILE), TILES])  # for a floor cell, and for a wall

_SAND = 222, 203, 164
_SHADOW = 186, 164, 128
_OUTLINE = 33, 29, 41
_CLIFF = 112, 86, 78
_RIM = 133, 130, 152
_SLOPE = 88, 86, 110
_ROCK = 58, 56, 76

_CLOCKWISE = ([0, 0, 1, 2, 2, 2, 1, 0], [1, 2, 2, 2, 1, 0, 0, 0])  # rows and columns, from north
_INSET = 1
_ROUNDING = 5
_CLIFF_HEIGHT = 4


def our_tiles(level: Map, surroundings: Surroundings, first: int = 0) -> NDArray[np.uint8]:
    """The tile for each cell, counted from `first`."""
    return surroundings.applied(lambda cells: looked_up(cells, _TILE_FOR_MASK + first), level)


@cache
def our_tileset(side: int, image: str) -> Document:
    """The entry for fastgen's tileset. Maps share it, so it must not be changed."""
    masks = enumerate(TILE_MASKS.tolist())
    terrain_set = {
        "name": "walls",
        "type": "mixed",
        "tile": FLOOR_TILE - 1,
        "colors": [new_terrain("wall")],
        "wangtiles": [
            {"tileid": tile, "wangid": [mask >> bit & 1 for bit in range(8)]} for tile, mask in masks if mask
        ],
    }
    solid = {"properties": [{"name": "collides", "type": "bool", "value": True}]}
    tiles = [{"id": tile, "type": kind} | (solid if kind == "wall" else {}) for tile, kind in OUR_TYPES.items()]
    return sheet_tileset(1, NAME, image, (side, side), COLUMNS, ROWS) | {"tiles": tiles, "wangsets": [terrain_set]}


def sheet_tileset(first: int, name: str, image: str, tile_size: Sequence[int], columns: int, rows: int) -> Document:
    """The entry for a tileset whose tiles fill one picture."""
    width, height = tile_size
    return {
        "firstgid": first,
        "name": name,
        "tilewidth": width,
        "tileheight": height,
        "tilecount": columns * rows,
        "columns": columns,
        "margin": 0,
        "spacing": 0,
        "image": image,
        "imagewidth": columns * width,
        "imageheight": rows * height,
    }


class Sheet(NamedTuple):
    """A picture of tiles, which lies beside a map and which its owner may have repainted."""

    path: Path
    picture: bytes

    @staticmethod
    def chosen(origin: Path, folder: Path, name: str, paint: Callable[[], bytes]) -> "Sheet":
        """The picture for a map that goes from the folder `origin` to `folder`.

        It is put beside the map, unless a different picture of that name is there. Then the map refers to its old one.
        """
        paths = [each / name for each in dict.fromkeys([origin, folder])]
        found = [Sheet(path, path.read_bytes()) for path in paths if path.exists()]
        if found and found[0].picture != found[-1].picture:
            return found[0]
        return Sheet(folder / name, found[0].picture if found else paint())

    def tile_side(self) -> int:
        from PIL import Image

        try:
            width, height = Image.open(BytesIO(self.picture)).size
        except (OSError, Image.DecompressionBombError):
            raise ValueError(f"{self.path} cannot be read as a picture; mend it, or remove it for a new one") from None
        side = width // COLUMNS
        if (width, height) != (COLUMNS * side, ROWS * side):
            raise ValueError(f"{self.path} has {width}x{height} pixels, which are not {COLUMNS}x{ROWS} square tiles")
        return side

    def save_if_absent(self) -> None:
        if not self.path.exists():
            with replacing(self.path) as file:
                file.write(self.picture)


def our_sheet(origin: Path, folder: Path) -> Sheet:
    return Sheet.chosen(origin, folder, SHEET, _painted_sheet)


def as_png(pixels: NDArray[np.uint8]) -> bytes:
    from PIL import Image

    png = BytesIO()
    Image.fromarray(pixels).save(png, "png")
    return png.getvalue()


@cache
def _painted_sheet() -> bytes:
    tiles = np.array([*map(_wall_tile, TILE_MASKS.tolist()), _grained(np.full((TILE, TILE, 3), _SAND))])
    sheet = tiles.reshape(ROWS, COLUMNS, TILE, TILE, 3).swapaxes(1, 2).reshape(ROWS * TILE, COLUMNS * TILE, 3)
    return as_png(sheet)


def _wall_tile(mask: int) -> NDArray[np.uint8]:
    """Paint a wall tile. It is the middle of a drawing of all nine cells, so the edges of neighbouring tiles meet."""
    from scipy.ndimage import distance_transform_edt as distance_to_gap

    cells = np.ones((3, 3), np.bool_)
    cells[_CLOCKWISE] = [mask >> bit & 1 for bit in range(8)]
    walls = np.pad(cells.repeat(TILE, 0).repeat(TILE, 1), 1)
    # Shrinking the rock and growing it back rounds its corners.
    depth = _ROUNDING - distance_to_gap(distance_to_gap(walls) <= _ROUNDING + _INSET)
    top = np.minimum(depth, np.roll(depth, -_CLIFF_HEIGHT, axis=0))
    layers = (_SHADOW, depth > -1.5), (_OUTLINE, depth > -0.5), (_CLIFF, depth > 0.5)
    layers_above = (_RIM, top > 0.5), (_SLOPE, top > 1.5), (_ROCK, top > 3.5)
    pixels = np.full((*walls.shape, 3), _SAND)
    for colour, where in (*layers, *layers_above):
        pixels[where] = colour
    return _grained(pixels[TILE + 1 : 2 * TILE + 1, TILE + 1 : 2 * TILE + 1])


def _grained(pixels: NDArray[np.int_]) -> NDArray[np.uint8]:
    scatter = np.arange(TILE * TILE).reshape(TILE, TILE, 1) ** 3 % 251
    return (pixels + 5 * (scatter < 20) - 6 * (scatter > 228)).astype(np.uint8)
