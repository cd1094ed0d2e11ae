"""Cells drawn with the tiles of a terrain set, and read back from them.

In a corner set, a tile lies on the point where four cells meet, and its shape is their mask. In an edge or mixed set,
it lies on a cell. One terrain, the figure, then has the 47 shapes of `autotile`, and the other is the ground round it.
"""

import warnings
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fastgen.analysis.autotile import SIDES, TILE_MASKS, TILES, autotile, looked_up
from fastgen.core.checks import brief
from fastgen.core.maps import Map
from fastgen.formats.tiled.document import WITHOUT_FLIPS, Document, Gids, type_of
from fastgen.formats.tiled.terrain_sets import Choice
from fastgen.formats.tiled.tilesets import tiles_in

_LONE, _GROUND = 0, len(TILE_MASKS)
_CORNERS = [sum((shape >> bit & 1) << (2 * bit + 1) for bit in range(4)) for shape in range(16)]
_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_ACROSS, _DOWN, _DIAGONAL = 2**31, 2**30, 2**29
_FLIPS = [count * _DIAGONAL for count in range(8)]
_JOINED = {0b0101: 0b1101, 0b1010: 0b1011}
_NO_DIAGONAL = "has no tile for walls that meet only diagonally, so one with a third corner of wall stands in"
_LOT_BITS = 10  # a place draws one of 1,024 lots, which the tiles of its shape share by their probabilities


class Terrain:
    """`first` is the gid of the tileset's first tile."""

    def __init__(self, tileset: Document, choice: Choice, first: int = 1) -> None:
        self.tileset, self.choice, self._first, self._tiles = tileset, choice, first, tiles_in(tileset)
        self._ids = {each["tileid"]: each["wangid"] for each in choice.terrain_set["wangtiles"]}
        self.is_corner_set = not any(any(each[::2]) for each in self._ids.values())
        has_corners = any(any(each[1::2]) for each in self._ids.values())
        self._used = 255 ^ SIDES if self.is_corner_set else 255 if has_corners else SIDES
        self._masks = _CORNERS if self.is_corner_set else [*TILE_MASKS.tolist(), 0]
        self._figure, self._ground = choice.wall, choice.floor
        if not choice.wall or (self._used == 255 and self._coverage(choice.floor) > self._coverage(choice.wall)):
            self._figure, self._ground = choice.floor, choice.wall
        self._roles = ("wall", "floor") if self._figure == choice.wall else ("floor", "wall")

    def shapes(self, level: Map) -> NDArray[np.uint8]:
        is_inverse = self._roles[0] == "floor"
        if self.is_corner_set:
            return autotile(level, corners=True) ^ np.uint8(15 * is_inverse)
        table = np.full((2, 256), _GROUND)
        table[1 - is_inverse] = TILES[(np.arange(256) ^ 255 * is_inverse) & self._used]
        return looked_up(level, table)

    def drawn(self, level: Map, where: NDArray[np.bool_] | bool = True) -> Gids:
        """Outside `where`, a cell that no tile fits is left empty."""
        shapes, (table, lacking) = self.shapes(level), self._table
        subject = f"the terrain set {brief(self.choice.terrain_set['name'])}"
        for shape in lacking:
            has_shape, like = shapes == shape, self._stand_in(shape)
            if (needs_it := has_shape & where).any():
                if like in lacking:
                    y, x = divmod(int(needs_it.argmax()), shapes.shape[1])
                    raise ValueError(f"{subject} {self._lack(shape, x, y)}")
                warnings.warn(f"{subject} {_NO_DIAGONAL}", stacklevel=1)
            shapes[has_shape] = like
        return table[:, 0][shapes] if (table == table[:, :1]).all() else table[shapes, _lots(*shapes.shape)]

    def redrawn(self, gids: Gids, before: Map, after: Map) -> Gids:
        changed = self.shapes(before) != self.shapes(after)
        return np.where(changed, self.drawn(after, changed), gids)

    def is_wall(self, gid: int) -> bool | None:
        """For a corner set, at the tile's south-east. None is for a tile that is no part of the set."""
        tile = (gid & WITHOUT_FLIPS) - self._first
        if not gid & WITHOUT_FLIPS:
            return self._roles[1] == "wall" and not self._ground
        if not self.is_corner_set and tile in self._lone_tiles:
            return self._roles[0] == "wall"
        if tile not in self._ids:
            return next((role == "wall" for role in self._roles if self._has_type(tile, role)), None)
        terrains = _flipped(self._ids[tile], gid)[3:4] if self.is_corner_set else self._ids[tile]
        if self._roles[0] == "wall" or not self._ground:
            return (self._figure in terrains) == (self._roles[0] == "wall")
        return {*terrains} == {self._ground}

    @cached_property
    def _table(self) -> tuple[Gids, list[int]]:
        """The gid for each shape and lot, and the shapes that have no tile."""
        odds = [*self._odds()]
        table = np.array([_shared_out(each or {0: 1}) for each in odds])
        return table, [shape for shape, each in enumerate(odds) if not each]

    def _stand_in(self, shape: int) -> int:
        """Walls that meet only diagonally may be joined at a northern corner, which is not the one that is read."""
        inverse = 15 * (self._roles[0] == "floor")
        return _JOINED.get(shape ^ inverse, shape ^ inverse) ^ inverse if self.is_corner_set else shape

    def _coverage(self, figure: int) -> int:
        return len({_mask(each, figure) for each in self._ids.values()} & {*self._masks}) if figure else 0

    def _odds(self) -> Iterator[dict[int, float]]:
        """For each shape, its gids with their probabilities. Unflipped tiles of just the two terrains come first."""
        ranked: dict[int, dict[tuple[bool, bool], dict[int, float]]] = {}
        lone = [] if self.is_corner_set else self._lone_tiles
        for tile, terrains in self._ids.items():
            held = {each for bit, each in enumerate(terrains) if self._used >> bit & 1}
            if tile not in lone and held - {0} and held <= {self._figure, self._ground, 0}:
                for flips in self._allowed_flips():
                    ranks = ranked.setdefault(_mask(_flipped(terrains, flips), self._figure), {})
                    ranks.setdefault((0 in held, flips > 0), {}).update(self._weighed([tile], flips))
        found = {mask: ranks[min(ranks)] for mask, ranks in ranked.items()}
        if not self._ground:  # Tiled keeps no tile without a terrain in a set
            plain = [tile for tile in self._tiles if tile not in self._ids and self._has_type(tile, self._roles[1])]
            found[0] = self._weighed(plain) or {0: 1}
        for shape, mask in enumerate(self._masks):
            yield self._weighed(lone) if shape == _LONE and not self.is_corner_set else found.get(mask, {})

    @cached_property
    def _lone_tiles(self) -> list[int]:
        """A figure without neighbours has the ground's terrain all round, so only its type or its absence tells it."""
        plain = [tile for tile in self._tiles if {*self._ids.get(tile, ())} <= {0, self._ground}]
        if typed := [tile for tile in plain if self._has_type(tile, self._roles[0])]:
            return typed
        taken = {*self._ids, *(number for number, tile in self._tiles.items() if type_of(tile))}
        is_one_left = self.tileset.get("tilecount") == len(taken) + 1
        return [min({*range(len(taken) + 1)} - taken)] if is_one_left else []

    def _has_type(self, tile: int, role: str) -> bool:
        return type_of(self._tiles.get(tile, {})).lower() == role

    def _weighed(self, tiles: list[int], flips: int = 0) -> dict[int, float]:
        return {self._first + tile | flips: self._tiles.get(tile, {}).get("probability", 1) for tile in tiles}

    def _allowed_flips(self) -> list[int]:
        across, down, turns = (self.tileset.get("transformations", {}).get(key) for key in ("hflip", "vflip", "rotate"))
        if turns:
            return _FLIPS if across or down else [each for each in _FLIPS if each.bit_count() % 2 == 0]
        return [each for each in _FLIPS if not each & ~(_ACROSS * bool(across) | _DOWN * bool(down))]

    def _lack(self, shape: int, x: int, y: int) -> str:
        figure, ground = self._roles
        if shape == _LONE and not self.is_corner_set:
            return f"has no tile for the lone {figure} at ({x}, {y}); give that tile the type {figure!r}"
        sides = ", ".join(name for bit, name in enumerate(_COMPASS) if self._masks[shape] >> bit & 1)
        return f"has no tile {f'with {figure} just at {sides}' if sides else f'of plain {ground}'}, for ({x}, {y})"


def _mask(terrains: list[int], figure: int) -> int:
    return sum((each == figure) << bit for bit, each in enumerate(terrains))


def _flipped(terrains: list[int], flips: int) -> list[int]:
    """A mirror swaps the directions whose numbers have a certain sum."""
    for flip, total in ((_DIAGONAL, 6), (_ACROSS, 8), (_DOWN, 4)):
        if flips & flip:
            terrains = [terrains[(total - direction) % 8] for direction in range(8)]
    return terrains


def _shared_out(odds: dict[int, float]) -> Gids:
    """A gid for each lot."""
    gids = sorted(odds)
    ends = np.cumsum([odds[gid] if any(odds.values()) else 1 for gid in gids])
    return np.array(gids, np.uint32)[np.searchsorted(ends, (np.arange(2**_LOT_BITS) + 0.5) * ends[-1] / 2**_LOT_BITS)]


def _lots(height: int, width: int) -> Gids:
    """A hash of each place, so that a map is always drawn alike."""
    lots = np.arange(height, dtype=np.uint32)[:, None] * 0x9E3779B1 + np.arange(width, dtype=np.uint32) * 0x85EBCA77
    for _ in range(2):
        lots ^= lots >> 15
        lots *= 0xC2B2AE3D
    lots >>= 32 - _LOT_BITS
    return lots
