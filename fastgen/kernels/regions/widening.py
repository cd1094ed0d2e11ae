"""Joining a map's `anchors` by ways that remove few walls.

Opening the squares of new anchors can make stray ones, which may touch the rest only diagonally. A stray's square
holds a cell that was just opened, so a joined anchor is always less than `unit` away in both directions.
"""

from typing import NamedTuple

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import dig_cell, first_one, is_set
from fastgen.kernels.hashing import WIDEN, stage_key
from fastgen.kernels.jit import allocating, helper, inlined, kernel
from fastgen.kernels.regions.anchors import walls_in
from fastgen.kernels.regions.bridges import Bridge, Bridges, ends_of
from fastgen.kernels.regions.chambers import open_chambers
from fastgen.kernels.regions.flooding import flood
from fastgen.kernels.regions.frames import framed
from fastgen.kernels.regions.runs import FLOOR
from fastgen.kernels.regions.trees import bridges_of_blocks, whole_tree
from fastgen.kernels.regions.tunnels import Cell

# A bridge slides less far than this. It is under `MARGIN`, so the bridge stays in its block's view.
_SLIDE = 32


class _Site(NamedTuple):
    bits: Bits  # These are the map's own cells, whose walls are counted.
    free: Rectangle  # Anchors may be added only here.
    unit: int


@kernel
def join_at_once(anchors: Bits, maps: Bits, free: Rectangle, unit: int) -> None:
    """Add the anchors of each map's whole tree."""
    for index in range(len(maps)):
        joined = anchors[index]
        _add_bridges(joined, _Site(maps[index], free, unit), whole_tree(joined, free[2] + 2))


@kernel
def join_in_blocks(
    anchors: Bits, maps: Bits, keys: Keys, held: Rectangle, free: Rectangle, blocks: Rectangle, unit: int
) -> None:
    """Add anchors within `free`, for each of the `blocks`. `anchors` hold the area `held`."""
    inside = free[0] - held[0], free[1] - held[1], free[2], free[3]
    for index in range(len(maps)):
        joined = anchors[index]
        open_chambers(joined, joined.copy(), held, free, stage_key(keys[index], WIDEN))
        _add_bridges(joined, _Site(maps[index], inside, unit), bridges_of_blocks(joined, held, blocks))


@allocating
def _add_bridges(joined: Bits, site: _Site, bridges: Bridges) -> None:
    apart = joined.copy()
    for bridge in bridges:
        _add_way(joined, site, *_best_ends(apart, site, bridge))


@helper
def _best_ends(apart: Bits, site: _Site, bridge: Bridge) -> tuple[Cell, Cell]:
    """A bridge's ends. A straight one slides sideways along the anchors, to where it removes fewest walls."""
    bits, free, unit = site
    start, end = ends_of(bridge)
    x, y = start
    to_x, to_y = end
    if x == to_x or y == to_y:
        width, height = to_x - x + unit, to_y - y + unit
        fewest = walls_in(bits, x, y, width, height)
        for step in (-1, 1):
            for shift in range(step, step * _SLIDE, step):
                dx, dy = (shift, 0) if x == to_x else (0, shift)
                here, there = (x + dx, y + dy), (to_x + dx, to_y + dy)
                if not (_is_inner_anchor(apart, free, here) and _is_inner_anchor(apart, free, there)):
                    break
                walls = walls_in(bits, x + dx, y + dy, width, height)
                if walls < fewest:
                    fewest = walls
                    start = here
                    end = there
    return start, end


@inlined
def _is_inner_anchor(anchors: Bits, free: Rectangle, place: Cell) -> bool:
    return _pushed_in(free, place) == place and not is_set(anchors, place[0], place[1])


@allocating
def _add_way(joined: Bits, site: _Site, start: Cell, end: Cell) -> None:
    """Add the shortest way between two anchors. Of several, take the one that removes fewest walls."""
    bits, free, unit = site
    x, y = _pushed_in(free, start)
    to_x, to_y = _pushed_in(free, end)
    dx, dy = _sign(to_x - x), _sign(to_y - y)
    # These are the sides of the square that lead as it moves.
    edge_x, edge_y = x + (unit - 1) * (dx > 0), y + (unit - 1) * (dy > 0)
    # A cost is twice the walls that are removed on the way to that anchor, plus 1 if the last step was level.
    costs = np.empty((abs(to_y - y) + 1, abs(to_x - x) + 1), np.int32)
    # A step removes the walls in the square's leading column or row. Each count is updated from the one before it.
    in_column = np.empty(costs.shape[1], np.int32)
    costs[0, 0] = 0
    for i in range(1, costs.shape[1]):
        in_column[i] = walls_in(bits, edge_x + i * dx, y, 1, unit)
        costs[0, i] = (costs[0, i - 1] | 1) + 2 * in_column[i]
    for j in range(1, costs.shape[0]):
        entered, behind = edge_y + j * dy, edge_y + (j - unit) * dy
        in_row = walls_in(bits, x, entered, unit, 1)
        costs[j, 0] = (costs[j - 1, 0] & -2) + 2 * in_row
        for i in range(1, costs.shape[1]):
            is_wall = int(is_set(bits, edge_x + i * dx, entered))
            in_column[i] += is_wall - is_set(bits, edge_x + i * dx, behind)
            in_row += is_wall - is_set(bits, edge_x + (i - unit) * dx, entered)
            costs[j, i] = min((costs[j, i - 1] | 1) + 2 * in_column[i], (costs[j - 1, i] & -2) + 2 * in_row)
    j, i = costs.shape[0] - 1, costs.shape[1] - 1
    while j >= 0:
        dig_cell(joined, x + i * dx, y + j * dy)
        j, i = (j, i - 1) if costs[j, i] & 1 else (j - 1, i)


@kernel
def adopt_strays(anchors: Bits, joined: Bits, across: int) -> None:
    """Add to `joined` the strays that a quick flood reaches, which are nearly all. It needs the whole map."""
    for index in range(len(anchors)):
        reached = framed(joined[index], across, FLOOR)
        flood(reached, framed(anchors[index], across, FLOOR), 2)
        for y in range(anchors.shape[1]):
            for word in range(anchors.shape[2]):
                joined[index, y, word] &= ~reached[y + 1, word + 1]


@kernel
def join_strays(anchors: Bits, joined: Bits, maps: Bits, across: int, free: Rectangle, unit: int) -> Bits:
    """Return `anchors`, with a way to `joined` added for each of them that is not in it.

    The sequence of the strays does not matter, and nothing depends on anchors that are `2 * unit` away.
    """
    rejoined = anchors.copy()
    for index in range(len(maps)):
        for y in range(anchors.shape[1]):
            for word in range(anchors.shape[2]):
                strays = joined[index, y, word] & ~anchors[index, y, word]
                while strays:
                    stray = 64 * word + first_one(strays), y
                    goal = _goal(anchors[index], joined[index], across, unit, stray)
                    if goal != stray:
                        _add_way(rejoined[index], _Site(maps[index], free, unit), stray, goal)
                    strays &= strays - ONE
    return rejoined


@helper
def _goal(anchors: Bits, joined: Bits, across: int, unit: int, stray: Cell) -> Cell:
    """The nearest joined anchor, or the stray itself if it can step towards one. Its neighbour then digs."""
    x, y = stray
    goal = stray
    for steps in range(1, 2 * unit - 1):
        rows = min(steps, unit - 1)
        for dy in range(max(-rows, -y), min(rows + 1, len(joined) - y)):
            aside = steps - abs(dy)
            for dx in (-aside, aside):
                if aside < unit and 0 <= x + dx < across and not is_set(joined, x + dx, y + dy):
                    if dx and not is_set(anchors, x + _sign(dx), y):
                        return stray
                    if dy and not is_set(anchors, x, y + _sign(dy)):
                        return stray
                    goal = x + dx, y + dy
        if goal != stray:
            break
    return goal


@inlined
def _sign(number: int) -> int:
    return min(max(number, -1), 1)


@inlined
def _pushed_in(free: Rectangle, anchor: Cell) -> Cell:
    """The nearest anchor within `free`. An anchor on the ring is reached from that inner neighbour."""
    return min(max(anchor[0], free[0]), free[0] + free[2] - 1), min(max(anchor[1], free[1]), free[1] + free[3] - 1)
