"""Walls that are a choice of tiles, and new cells drawn in the manner of those that are there."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.analysis.autotile import TILES, looked_up
from fastgen.core.maps import Map
from fastgen.formats.tiled.document import WITHOUT_FLIPS, Gids
from fastgen.formats.tiled.drawing import FLOOR_TILE

_OUR_TILES = np.stack([np.full(256, FLOOR_TILE), TILES])


def tiles_of(level: Map, first: int = 0) -> NDArray[np.uint8]:
    """fastgen's own, counted from `first`."""
    return looked_up(level, _OUR_TILES + first)


class WallTiles(NamedTuple):
    wall_tiles: list[int]  # gids without flips
    our_first: int | None = None  # the first gid of fastgen's tileset, if the cells are drawn with that

    def walls(self, gids: Gids) -> Map:
        return Map(np.isin(gids & np.uint32(WITHOUT_FLIPS), self.wall_tiles))

    def redrawn(self, gids: Gids, before: Map, after: Map) -> Gids:
        old, new = tiles_of(before), tiles_of(after)
        is_changed = before.walls != after.walls
        if self.our_first:
            is_ours = (gids & np.uint32(WITHOUT_FLIPS)) - np.uint32(self.our_first) < FLOOR_TILE
            return np.where(is_changed | (old != new) & is_ours, new + np.uint32(self.our_first), gids)
        usual = self._usual(gids, old, needs_wall=bool(after.bits.any()))
        return np.where(is_changed | (old != new) & (gids == usual[old]), usual[new], gids)

    def _usual(self, gids: Gids, shapes: NDArray[np.uint8], needs_wall: bool) -> Gids:
        """The commonest gid for each outline of a wall, and then for floor."""
        if needs_wall and not self.wall_tiles:
            raise ValueError("its layer has no wall, so nothing says which tile a new one should get")
        walls = gids[shapes != FLOOR_TILE]
        any_wall = _commonest(walls, next(iter(self.wall_tiles), 0))
        kinds = shapes[shapes != FLOOR_TILE]
        usual = [_commonest(walls[kinds == shape], any_wall) for shape in range(FLOOR_TILE)]
        return np.array([*usual, _commonest(gids[shapes == FLOOR_TILE], 0)], np.uint32)


def _commonest(gids: Gids, otherwise: int) -> int:
    values, counts = np.unique(gids, return_counts=True)
    return int(values[counts.argmax()]) if len(values) else otherwise
