"""Connecting a map that has locked walls.

The tree is found as if nothing were locked, and each tunnel that spares the locked walls is dug as usual. For each of
the other bridges, a search finds the cheapest way round, in a box that grows until it holds one.
"""

import math
from typing import NamedTuple

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Ints, Table
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.bitwise import dig, has_floor, is_set, span
from fastgen.kernels.hashing import hash_at
from fastgen.kernels.jit import allocating, helper, inlined, kernel
from fastgen.kernels.paths.cheapest import Prices, cheapest
from fastgen.kernels.paths.search import trace
from fastgen.kernels.paths.space import NO_GOAL, Space, add_goal, add_source, costed_space, set_cost
from fastgen.kernels.paths.strips import cell_at, place_of
from fastgen.kernels.regions.bridges import Bridges, ends_of
from fastgen.kernels.regions.runs import FLOOR, Runs, extent, find_runs, region_sizes, run_from
from fastgen.kernels.regions.trees import whole_tree
from fastgen.kernels.regions.tunnels import MEANDER, Cell, Site, dig_tunnel, free_corners, mouth, whole_site
from fastgen.kernels.regions.union_find import counting, join, root

# A cell costs from `_SOFTEST` to `_HARDEST` to dig, and `_SQUEEZE` more where a wide tunnel would have to narrow.
_SOFTEST, _HARDEST, _SQUEEZE = 4, 13, 240

_FIRST_MARGIN = 6  # The first box has so many cells on each side of its bridge.
_PATIENCE = 40  # A way may cost this much for each cell of the margin. A dearer one waits, as a larger box may beat it.


class _Ground(NamedTuple):
    """A map in which tunnels are being dug."""

    bits: Bits
    site: Site
    allowed: Bits  # It is clear only at locked walls, so that `has_floor` finds those.
    trial: Bits  # It has just the locked walls, and tunnels are tried out in it.


@kernel
def connect_round_locks(maps: Bits, locked: Bits, width: int, passage: int, keys: Keys, frees_corners: bool) -> Table:
    """Connect each map that can be. Returns the x and y of a cell that is sealed off in each, or -1 if it has none."""
    sealed = np.empty((len(maps), 2), np.int64)
    for index in range(len(maps)):
        bits = maps[index]
        site = whole_site(width, len(bits), passage, keys[index])
        if frees_corners:
            free_corners(bits, locked[index], site)
        bridges = whole_tree(bits, width)
        sealed[index, 0], sealed[index, 1] = _sealed_end(bits, locked[index], width, bridges)
        if sealed[index, 0] >= 0:
            continue
        locked_walls = bits & locked[index]
        ground = _Ground(bits, site, ~locked_walls, locked_walls)
        blocked = _dig_clear_tunnels(ground, bits.copy(), bridges)
        if blocked:
            _go_round(ground, bridges[:blocked])
    return sealed


@allocating
def _sealed_end(bits: Bits, locked: Bits, width: int, bridges: Bridges) -> Cell:
    """If locked walls and the ring keep a bridge's ends apart, the end on the smaller side. Otherwise (-1, -1)."""
    fixed_walls = bits.copy()
    for y in range(1, len(bits) - 1):
        for word in range(bits.shape[1]):
            fixed_walls[y, word] &= locked[y, word] | ~span(word, 1, width - 1)
    parts = find_runs(fixed_walls, width, FLOOR)
    if parts.regions > 1:
        for bridge in bridges:
            start, end = ends_of(bridge)
            one, other = parts.labels[run_from(parts, *start)], parts.labels[run_from(parts, *end)]
            if one != other:
                sizes = region_sizes(parts)
                return start if sizes[one] < sizes[other] else end
    return -1, -1


@helper
def _dig_clear_tunnels(ground: _Ground, undug: Bits, bridges: Bridges) -> int:
    """Dig the tunnels that spare the locked walls. Move the other bridges to the front, and return their count."""
    blocked = 0
    for bridge in bridges:
        start, end = ends_of(bridge)
        if not _dig_if_clear(ground, mouth(undug, ground.site, *start), mouth(undug, ground.site, *end)):
            bridges[blocked] = bridge
            blocked += 1
    return blocked


@helper
def _dig_if_clear(ground: _Ground, start: Cell, end: Cell) -> bool:
    """Dig the usual tunnel unless it would open a locked wall, and return whether it was dug."""
    bits, site, allowed, trial = ground
    left, top, width, height = _box_round(site, start, end, MEANDER + site.passage)
    opened = np.uint64(0)
    if has_floor(allowed, left, top, width, height):
        dig_tunnel(trial, site, start, end)
        for y in range(top, top + height):
            for word in range(left >> 6, (left + width + 63) >> 6):
                opened |= ~allowed[y, word] ^ trial[y, word]
                trial[y, word] = ~allowed[y, word]
    if not opened:
        dig_tunnel(bits, site, start, end)
    return not opened


@inlined
def _box_round(site: Site, one: Cell, other: Cell, margin: int) -> Rectangle:
    """The rectangle that holds two cells and a margin round them, as far as it lies in the map."""
    _, _, width, height = site.held
    left, right = max(min(one[0], other[0]) - margin, 0), min(max(one[0], other[0]) + margin + 1, width)
    top, bottom = max(min(one[1], other[1]) - margin, 0), min(max(one[1], other[1]) + margin + 1, height)
    return left, top, right - left, bottom - top


@allocating
def _go_round(ground: _Ground, bridges: Bridges) -> None:
    """For each bridge, join the groups of regions at its ends to their neighbours until they are one group.

    All bridges try a small box first, since a short way for one may spare another a long search.
    """
    runs = find_runs(ground.bits, ground.site.held[2], FLOOR)
    groups = counting(runs.regions)
    margin = _FIRST_MARGIN
    # A group whose search has failed waits for the next margin. Otherwise a long wall would cost a search a bridge.
    failed_at = np.zeros(runs.regions, np.int64)
    is_done = False
    while not is_done:
        is_done = True
        for bridge in bridges:
            start, end = ends_of(bridge)
            one, other = runs.labels[run_from(runs, *start)], runs.labels[run_from(runs, *end)]
            box = _box_round(ground.site, start, end, margin)
            limit = math.inf if box == ground.site.held else float(_PATIENCE * margin)
            while True:
                group, other_group = root(groups, one), root(groups, other)
                if group == other_group or failed_at[group] == failed_at[other_group] == margin:
                    break
                if failed_at[group] == margin:
                    group = other_group
                way = _cheapest_way(ground, runs, groups, group, box, limit)
                if len(way):
                    join(groups, group, runs.labels[run_from(runs, *way[0])])
                    _dig_way(ground, way)
                else:
                    failed_at[group] = margin
                    is_done = False
        margin *= 2


@allocating
def _cheapest_way(ground: _Ground, runs: Runs, groups: Ints, group: int, box: Rectangle, limit: float) -> list[Cell]:
    """The cells of the cheapest way within the box from other floor to the group's, or none if it is too dear."""
    left, top, width, height = box
    space = costed_space(width, height)
    _open_cells(space, ground, box)
    sources = _mark_floor(space, runs, groups, group, box)
    a_source = space.queue[0]
    goal = cheapest(space, sources, Prices(0.0, float(_SOFTEST), float(_HARDEST + _SQUEEZE)), limit)
    way = [(left, top)][:0]  # It is empty, but numba can tell what it will hold.
    if goal != NO_GOAL:
        for cell in trace(space, goal, a_source, 0.0):
            x, y = place_of(cell, height)
            way.append((left + x, top + y))
    return way


@helper
def _open_cells(space: Space, ground: _Ground, box: Rectangle) -> None:
    """Give a cost to each cell of the box that is floor or may be dug."""
    left, top, width, height = box
    _, _, map_width, map_height = ground.site.held
    for y in range(top, top + height):
        for x in range(left, left + width):
            may_dig = 0 < x < map_width - 1 and 0 < y < map_height - 1 and is_set(ground.allowed, x, y)
            if may_dig or not is_set(ground.bits, x, y):
                set_cost(space, cell_at(x - left, y - top, height), float(_hardness(ground, x, y)))


@helper
def _mark_floor(space: Space, runs: Runs, groups: Ints, group: int, box: Rectangle) -> int:
    """Make sources of the group's floor in the box, and goals of all other floor. Returns the count of sources."""
    left, top, width, height = box
    sources = 0
    for y in range(top, top + height):
        for run in range(run_from(runs, left, y), runs.firsts[y + 1]):
            start, stop = extent(runs.ends, run)
            if start >= left + width:
                break
            is_own = root(groups, runs.labels[run]) == group
            for x in range(max(start, left), min(stop, left + width)):
                if is_own:
                    sources = add_source(space, sources, cell_at(x - left, y - top, height))
                else:
                    add_goal(space, cell_at(x - left, y - top, height))
    return sources


@inlined
def _hardness(ground: _Ground, x: int, y: int) -> int:
    """The cost of digging a cell. Random lumps of 2x2 cells make the way bend."""
    _, _, passage, key = ground.site
    lump: Word = np.int64(hash_at(key, y >> 1 << 32 | x >> 1) >> 62)
    is_tight = passage > 1 and has_floor(ground.allowed, x - passage // 2, y - passage // 2, passage, passage)
    return _SOFTEST + lump * lump + _SQUEEZE * is_tight


@allocating
def _dig_way(ground: _Ground, way: list[Cell]) -> None:
    """Dig the usual tunnel between a way's ends if that is clear, or else follow the way from mouth to mouth."""
    start, end = mouth(ground.bits, ground.site, *way[0]), mouth(ground.bits, ground.site, *way[-1])
    if not _dig_if_clear(ground, start, end):
        for x, y in way:
            _brush(ground, x, y)
        _brush_towards(ground, way[0], start)
        _brush_towards(ground, way[-1], end)


@helper
def _brush_towards(ground: _Ground, cell: Cell, end: Cell) -> None:
    """Dig from a cell towards `end`, as far as nothing is in the way."""
    x, y = cell
    while _brush(ground, x, y) and (x, y) != end:
        x, y = (x + (1 if end[0] > x else -1), y) if x != end[0] else (x, y + (1 if end[1] > y else -1))


@helper
def _brush(ground: _Ground, x: int, y: int) -> bool:
    """Dig the largest square that fits round a cell, as nearly centred as can be, and return whether one does.

    The square must hold no locked wall, or it could open cells beyond that wall.
    """
    _, _, width, height = ground.site.held
    for side in range(ground.site.passage, 0, -1):
        for turn in range(side * side):
            left, top = x - _from_middle(turn % side, side), y - _from_middle(turn // side, side)
            is_inside = 0 < left < width - side and 0 < top < height - side
            if is_inside and not has_floor(ground.allowed, left, top, side, side):
                dig(ground.bits, left, top, side, side)
                return True
    return False


@inlined
def _from_middle(turn: int, count: int) -> int:
    """As `turn` counts up, give each number below `count`, starting in the middle and going outward by turns."""
    return count // 2 + (-(turn + 1) // 2 if turn & 1 else turn // 2)
