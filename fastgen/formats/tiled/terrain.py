"""Cells drawn with the tiles of a terrain set, and read back from them.

In a corner set, a tile lies on the point where four cells meet, and its shape is their mask. In an edge or mixed set,
it lies on a cell. The figure then has the 47 shapes of `autotile`, and the ground has one more.
"""

import warnings
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fastgen.analysis.autotile import TILE_MASKS, TILES, autotile, looked_up
from fastgen.core.checks import brief
from fastgen.formats.tiled.document import WITHOUT_FLIPS, Document, Gids, type_of
from fastgen.formats.tiled.surroundings import Surroundings
from fastgen.formats.tiled.terrain_sets import DIRECTIONS, Choice
from fastgen.formats.tiled.tilesets import tile_ids, tiles_in
from fastgen.maps import Map

_LONE = 0  # the shape of a figure without neighbours
_DEAD_END = 1  # and of one with a neighbour only to the north
_GROUND = len(TILE_MASKS)
_CORNERS = [sum((shape >> bit & 1) << (2 * bit + 1) for bit in range(4)) for shape in range(16)]
_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_SOUTH_EAST = _COMPASS.index("SE")
_ACROSS, _DOWN, _DIAGONAL = 2**31, 2**30, 2**29  # the bits of a gid that flip its tile
_FLIPS = [count * _DIAGONAL for count in range(8)]
_JOINED = {0b0101: 0b1101, 0b1010: 0b1011}
_NO_DIAGONAL = "has no tile for walls that meet only diagonally, so one with a third corner of wall stands in"
_NO_LONE = "has no tile for a lone {0}, so a dead end stands in; if there is one, give it the type {0!r}"
_NO_TILE = {0: 1.0}  # These are the odds of a shape whose cells are left empty.
_LOT_BITS = 10  # A cell draws one of 1,024 lots, which the tiles of its shape share by their probabilities.


class TerrainTiles:
    """A terrain set that draws cells and reads them back. `first` is the gid of the tileset's first tile."""

    def __init__(self, tileset: Document, choice: Choice, first: int = 1) -> None:
        self.tileset = tileset
        self.choice = choice
        self.is_corner_set = choice.type == "corner"
        self.first = first
        self._tiles = tiles_in(tileset)
        self._terrains = choice.terrains_by_tile()
        self._directions = DIRECTIONS[choice.type]
        self._masks = _CORNERS if self.is_corner_set else [*TILE_MASKS.tolist(), 0]
        self._is_inverse = choice.figure == "floor"
        self._figure, self._ground = (choice.floor, choice.wall) if self._is_inverse else (choice.wall, choice.floor)

    def drawn(self, level: Map, surroundings: Surroundings, where: NDArray[np.bool_] | bool = True) -> Gids:
        """The gids for these cells. Outside `where`, a cell that no tile fits is left empty."""
        shapes = surroundings.applied(self._shapes, level)
        table, lacking = self._table
        subject = f"the terrain set {brief(self.choice.terrain_set['name'])}"
        for shape in lacking:
            has_shape = shapes == shape
            stand_in = self._stand_in(shape)
            if (needs_it := has_shape & where).any():
                if stand_in in lacking:
                    y, x = divmod(int(needs_it.argmax()), shapes.shape[1])
                    raise ValueError(f"{subject} {self._lack(shape, x, y)}")
                makeshift = _NO_DIAGONAL if self.is_corner_set else _NO_LONE.format(self.choice.figure)
                warnings.warn(f"{subject} {makeshift}", stacklevel=1)
            shapes[has_shape] = stand_in
        if (table == table[:, :1]).all():
            return table[:, 0][shapes]
        return table[shapes, _lots(surroundings.corner, *shapes.shape)]

    def redrawn(self, gids: Gids, before: Map, after: Map, surroundings: Surroundings) -> Gids:
        changed = surroundings.applied(self._shapes, before) != surroundings.applied(self._shapes, after)
        return np.where(changed, self.drawn(after, surroundings, changed), gids)

    def is_wall(self, gid: int) -> bool | None:
        """Whether a tile stands for a wall, or None if it is no part of the set. A corner tile's south-east decides."""
        tile = (gid & WITHOUT_FLIPS) - self.first
        if not gid & WITHOUT_FLIPS:
            return not self.choice.wall
        if tile in self._lone_tiles:
            return not self._is_inverse
        if tile in self._blank_tiles:
            return not self.choice.wall
        if tile not in self._terrains:
            return None
        held = {_flipped(self._terrains[tile], gid)[_SOUTH_EAST]} if self.is_corner_set else self._held(tile)
        if not self._is_inverse:
            return self._figure in held
        return held == {self._ground} if self._ground else self._figure not in held

    def _shapes(self, level: Map) -> NDArray[np.uint8]:
        if self.is_corner_set:
            return autotile(level, corners=True) ^ np.uint8(15 * self._is_inverse)
        table = np.full((2, 256), _GROUND)
        table[1 - self._is_inverse] = TILES[(np.arange(256) ^ 255 * self._is_inverse) & self._directions]
        return looked_up(level, table)

    @cached_property
    def _table(self) -> tuple[Gids, list[int]]:
        """The gid for each shape and lot, and the shapes that have no tile."""
        odds = [*self._odds()]
        table = np.array([_shared_out(each or _NO_TILE) for each in odds])
        return table, [shape for shape, each in enumerate(odds) if not each]

    def _stand_in(self, shape: int) -> int:
        """The shape to draw if the set lacks this one. It reads back as the same cell."""
        if not self.is_corner_set:
            return _DEAD_END if shape == _LONE else shape
        # Walls that meet only diagonally are joined at a northern corner, which is not the one that is read.
        inverse = 15 * self._is_inverse
        return _JOINED.get(shape ^ inverse, shape ^ inverse) ^ inverse

    def _odds(self) -> Iterator[dict[int, float]]:
        """For each shape, its gids with their probabilities. Unflipped tiles of just the two terrains come first."""
        ranked: dict[int, dict[tuple[bool, bool], dict[int, float]]] = {}
        for tile, terrains in self._terrains.items():
            held = self._held(tile)
            if tile not in self._lone_tiles and held <= {self._figure, self._ground, 0}:
                for flips in self._allowed_flips():
                    ranks = ranked.setdefault(self.choice.mask(_flipped(terrains, flips), self._figure), {})
                    ranks.setdefault((0 in held, flips > 0), {}).update(self._weighed([tile], flips))
        found = {mask: ranks[min(ranks)] for mask, ranks in ranked.items()}
        if not (self._figure and self._ground):
            found[0 if self._figure else self._directions] = self._weighed(self._blank_tiles) or _NO_TILE
        for shape, mask in enumerate(self._masks):
            yield self._weighed(self._lone_tiles) if shape == _LONE and not self.is_corner_set else found.get(mask, {})

    def _held(self, tile: int) -> set[int]:
        """The terrains that a tile has, with 0 if it has none in some direction."""
        terrains = self._terrains.get(tile, [0] * 8)
        return {each for bit, each in enumerate(terrains) if self._directions >> bit & 1}

    @cached_property
    def _lone_tiles(self) -> list[int]:
        """The tiles for a figure without neighbours.

        Such a tile has the ground's terrain all round. So it is known by its type, or else as the only unmarked tile.
        """
        if self.is_corner_set:
            return []
        not_figure = {0, self._ground} - {self._figure}
        typed = [tile for tile in self._typed(self.choice.figure) if self._held(tile) <= not_figure]
        return typed or (self._only_unmarked_tile() if self._figure else [])

    @cached_property
    def _blank_tiles(self) -> list[int]:
        """In a set of one terrain, the tiles that show only the other. Tiled cannot list those in the set."""
        if self._figure and self._ground:
            return []
        typed = [tile for tile in self._typed("floor" if self.choice.wall else "wall") if tile not in self._terrains]
        return typed or ([] if self._figure else self._only_unmarked_tile())

    def _only_unmarked_tile(self) -> list[int]:
        """The tile that has neither terrain nor type, if there is just one."""
        marked = {*self._terrains, *(number for number, tile in self._tiles.items() if type_of(tile))}
        ids = tile_ids(self.tileset)
        return [tile for tile in ids if tile not in marked][:1] if len(ids) == len(marked) + 1 else []

    def _typed(self, role: str) -> list[int]:
        return [number for number, tile in self._tiles.items() if type_of(tile).lower() == role]

    def _weighed(self, tiles: list[int], flips: int = 0) -> dict[int, float]:
        return {self.first + tile | flips: self._tiles.get(tile, {}).get("probability", 1) for tile in tiles}

    def _allowed_flips(self) -> list[int]:
        across, down, turns = (self.tileset.get("transformations", {}).get(key) for key in ("hflip", "vflip", "rotate"))
        if turns:
            return _FLIPS if across or down else [each for each in _FLIPS if each.bit_count() % 2 == 0]
        return [each for each in _FLIPS if not each & ~(_ACROSS * bool(across) | _DOWN * bool(down))]

    def _lack(self, shape: int, x: int, y: int) -> str:
        """The end of a message that says which tile the set lacks for cell (x, y)."""
        figure = self.choice.figure
        ground = "wall" if self._is_inverse else "floor"
        if shape == _LONE and not self.is_corner_set:
            return f"has no tile for the lone {figure} at ({x}, {y}); give that tile the type {figure!r}"
        sides = ", ".join(name for bit, name in enumerate(_COMPASS) if self._masks[shape] >> bit & 1)
        return f"has no tile {f'with {figure} just at {sides}' if sides else f'of plain {ground}'}, for ({x}, {y})"


def _flipped(terrains: list[int], flips: int) -> list[int]:
    """A tile's terrains once it is flipped. Each mirror swaps the directions whose numbers add up to its own total."""
    for flip, total in ((_DIAGONAL, 6), (_ACROSS, 8), (_DOWN, 4)):
        if flips & flip:
            terrains = [terrains[(total - direction) % 8] for direction in range(8)]
    return terrains


def _shared_out(odds: dict[int, float]) -> Gids:
    """Share out the lots among some gids by their probabilities, and give the gid for each lot."""
    gids = sorted(odds)
    ends = np.cumsum([odds[gid] if any(odds.values()) else 1 for gid in gids])
    return np.array(gids, np.uint32)[np.searchsorted(ends, (np.arange(2**_LOT_BITS) + 0.5) * ends[-1] / 2**_LOT_BITS)]


def _lots(corner: tuple[int, int], height: int, width: int) -> Gids:
    """Each cell's lot.

    It is a hash of the cell's position in the world, so all maps that hold the cell draw it alike.
    """
    xs = np.arange(width, dtype=np.uint32) + np.uint32(corner[0] % 2**32)
    ys = np.arange(height, dtype=np.uint32) + np.uint32(corner[1] % 2**32)
    lots = ys[:, None] * 0x9E3779B1 + xs * 0x85EBCA77
    for _ in range(2):
        lots ^= lots >> 15
        lots *= 0xC2B2AE3D
    lots >>= 32 - _LOT_BITS
    return lots
