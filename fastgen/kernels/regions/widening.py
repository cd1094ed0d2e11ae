"""Joining a map's `anchors` by ways that remove few walls.

Each way is a line of new anchors, whose squares are then opened. That can make the unit fit in further places, called
strays, which may touch the rest only diagonally and must be joined in turn. A stray's square holds a cell that was
just opened, so a joined anchor is always less than `unit` away in both directions.
"""

from typing import NamedTuple

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Ints
from fastgen.kernels.bit_logic import ONES
from fastgen.kernels.bitwise import (
    Cell,
    dig,
    dig_cell,
    first_one,
    is_in,
    is_set,
    leading_zeros,
    ones_in,
    sideways,
    span,
    walls_in,
    word_at,
)
from fastgen.kernels.hashing import WIDEN, stage_key
from fastgen.kernels.jit import allocating, helper, inlined, kernel
from fastgen.kernels.regions.bridges import Bridge, Bridges, ends_of, is_before
from fastgen.kernels.regions.chambers import open_chambers
from fastgen.kernels.regions.flooding import flood
from fastgen.kernels.regions.frames import framed, with_sides
from fastgen.kernels.regions.groups import find_groups
from fastgen.kernels.regions.runs import FLOOR
from fastgen.kernels.regions.trees import bridges_of_blocks, whole_tree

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
        bridges, _ = whole_tree(find_groups(joined, free[2] + 2), may_look_again=np.bool_(True))
        _add_bridges(joined, _Site(maps[index], free, unit), bridges)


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
    across = down = 0
    for bridge in bridges:
        across, down = max(across, abs(bridge.to_x - bridge.x)), max(down, bridge.to_y - bridge.y)
    scratch = np.empty((down + 2, across + 1), np.int32)
    for bridge in bridges:
        start, end = _best_ends(apart, site, bridge)
        _add_way(joined, site, scratch, start, end)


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
    return is_in(place, free) and not is_set(anchors, place[0], place[1])


@helper
def _add_way(joined: Bits, site: _Site, scratch: Ints, start: Cell, end: Cell) -> None:
    """Add the shortest way between two anchors. Of several, take the one that removes fewest walls.

    `scratch` has a number for each anchor of the rectangle between them, and one more row.
    """
    bits, free, unit = site
    x, y = _pushed_in(free, start)
    to_x, to_y = _pushed_in(free, end)
    across, down = abs(to_x - x) + 1, abs(to_y - y) + 1
    if across == 1 or down == 1:
        dig(joined, min(x, to_x), min(y, to_y), across, down)
        return
    dx, dy = np.sign(to_x - x), np.sign(to_y - y)
    # A step removes the walls in the column or the row that leads as the square moves. These are the first of each.
    edge_x, edge_y = x + (unit - 1) * (dx > 0), y + (unit - 1) * (dy > 0)
    # costs[j, i] is for the anchor j rows and i columns along. It is twice the walls that are removed on the way there,
    # plus 1 if the last step was level. `in_column` and `in_row` count the walls that a step to it would remove.
    costs, in_column = scratch[1:], scratch[0]
    costs[0, 0] = 0
    for i in range(1, across):
        walls = 0
        for j in range(unit):
            walls += is_set(bits, edge_x + i * dx, y + j)
        in_column[i] = walls
        costs[0, i] = (costs[0, i - 1] | 1) + 2 * in_column[i]
    for j in range(1, down):
        entered, behind = edge_y + j * dy, edge_y + (j - unit) * dy
        above, row = costs[j - 1], costs[j]
        in_row = walls_in(bits, x, entered, unit, 1)
        cost = row[0] = (above[0] & -2) + 2 * in_row
        for i in range(1, across):
            is_wall = int(is_set(bits, edge_x + i * dx, entered))
            in_column[i] += is_wall - is_set(bits, edge_x + i * dx, behind)
            in_row += is_wall - is_set(bits, edge_x + (i - unit) * dx, entered)
            cost = row[i] = min((cost | 1) + 2 * in_column[i], (above[i] & -2) + 2 * in_row)
    j, i = down - 1, across - 1  # Walk back from the end.
    while j >= 0:
        dig_cell(joined, x + i * dx, y + j * dy)
        was_level = costs[j, i] & 1
        j, i = j - 1 + was_level, i - was_level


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
    scratch = np.empty((unit + 1, unit), np.int32)
    for index in range(len(maps)):
        site = _Site(maps[index], free, unit)
        _join_strays(rejoined[index], anchors[index], framed(joined[index], across, FLOOR), across, site, scratch)
    return rejoined


@helper
def _join_strays(rejoined: Bits, anchors: Bits, joined: Bits, across: int, site: _Site, scratch: Ints) -> None:
    """`join_strays` for one map, whose `joined` is framed."""
    for y in range(len(anchors)):
        for word in range(anchors.shape[1]):
            walls = anchors[y, word]
            left, here, right = with_sides(joined, y + 1, word + 1)
            strays = ~(walls | here | left | right | joined[y, word + 1] | joined[y + 2, word + 1])
            if strays:  # One that is beside a joined anchor, or amid other anchors, surely has a step to take.
                above, below = anchors[max(y - 1, 0), word], anchors[min(y + 1, len(anchors) - 1), word]
                strays &= (above | below | sideways(ONES, walls, ONES)) & span(word, 0, across)
            for bit in ones_in(strays):
                stray = 64 * word + bit, y
                goal = _goal(anchors, joined, site.unit, stray)
                if goal != stray:
                    _add_way(rejoined, site, scratch, stray, goal)


@helper
def _goal(anchors: Bits, joined: Bits, unit: int, stray: Cell) -> Cell:
    """The nearest joined anchor, or the stray itself if it can step towards one. Its neighbour then digs.

    Of several that are equally near, it is the last in reading order. `joined` is framed.
    """
    x, y = stray
    goal, fewest, can_step = stray, 2 * unit, False
    for turn in range(2 * unit - 1):
        dy = (turn + 1) // 2 * (1 if turn & 1 else -1)  # This goes 0, 1, -1, 2, -2 and so on.
        if abs(dy) > fewest:
            break
        if not 0 <= y + dy < len(anchors):
            continue
        around = word_at(joined[y + dy + 1], x + 32)  # The stray's column is bit 32.
        for dx in (-leading_zeros(around << 31), first_one(around >> 32)):
            steps = abs(dx) + abs(dy)
            if abs(dx) < unit and steps <= fewest:
                if steps < fewest:
                    goal, fewest, can_step = (x + dx, y + dy), steps, False
                elif is_before(*goal, x + dx, y + dy):
                    goal = x + dx, y + dy
                can_step |= dx != 0 and not is_set(anchors, x + np.sign(dx), y)
                can_step |= dy != 0 and not is_set(anchors, x, y + np.sign(dy))
    return stray if can_step else goal


@inlined
def _pushed_in(free: Rectangle, anchor: Cell) -> Cell:
    """The nearest anchor within `free`. An anchor on the ring is reached from that inner neighbour."""
    return min(max(anchor[0], free[0]), free[0] + free[2] - 1), min(max(anchor[1], free[1]), free[1] + free[3] - 1)
