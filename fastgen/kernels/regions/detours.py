"""Connecting a map that has locked walls.

The tree is found as if nothing were locked, and each tunnel that spares the locked walls is dug as usual. For each of
the other bridges, a search finds the cheapest way round, in a box that grows until it holds one.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Table, copy_row
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.bitwise import NOTHING, Cell, dig, has_floor, ones_in, span
from fastgen.kernels.hashing import hash_at
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.paths.cheapest import Prices, cheapest
from fastgen.kernels.paths.search import trace
from fastgen.kernels.paths.space import NO_GOAL, Space, add_source, costed_space
from fastgen.kernels.paths.strips import DOWN, cell_at, place_of
from fastgen.kernels.regions.bridges import Bridges, ends_of
from fastgen.kernels.regions.frames import with_sides
from fastgen.kernels.regions.groups import Groups, cells_of, find_groups, group_at, regrouped
from fastgen.kernels.regions.runs import FLOOR, find_runs, region_sizes, run_from
from fastgen.kernels.regions.trees import whole_tree
from fastgen.kernels.regions.tunnels import Site, dig_tunnel, free_corners, is_walled_in, meander, mouth, whole_site
from fastgen.kernels.regions.union_find import join
from fastgen.kernels.stopping import CELLS_BETWEEN_CHECKS, is_large, is_stopping, stop_if_failed, stoppable_kernel

# A cell costs from `_SOFTEST` to `_HARDEST` to dig, and `_SQUEEZE` more where a wide tunnel would have to narrow.
_SOFTEST, _HARDEST, _SQUEEZE = 4, 13, 240

_FIRST_MARGIN = 6  # The first box has so many cells on each side of its bridge.
_PATIENCE = 40  # A way may cost this much for each cell of the margin. A dearer one waits, as a larger box may beat it.
_DOUBTFUL_MARGIN = 4 * _FIRST_MARGIN  # Before searching this far, it pays to make sure that there is a way at all.
_SMALL_BOX = 40  # The searches in boxes of up to this side share their memory.

_NOWHERE = -1, -1


class _Ground(NamedTuple):
    """A map in which tunnels are being dug."""

    bits: Bits
    site: Site
    allowed: Bits  # It is clear only at locked walls, so that `has_floor` finds those.
    saved: Bits  # This keeps the cells round a tunnel that may have to be undone.


@stoppable_kernel
def connect_round_locks(
    sealed: Table, maps: Bits, locked: Bits, width: int, passage: int, keys: Keys, frees_corners: bool
) -> None:
    """Connect each map that can be. `sealed` gets the x and y of a cell that is sealed off in each, or else -1."""
    for index in range(len(maps)):
        bits = maps[index]
        site = whole_site(width, len(bits), passage, keys[index])
        if frees_corners:
            free_corners(bits, locked[index], site)
        sealed[index, 0], sealed[index, 1] = _connect(bits, locked[index], site)
        if is_large(bits):
            stop_if_failed()


@allocating
def _connect(bits: Bits, locked: Bits, site: Site) -> Cell:
    """Connect one map, or else leave it as it was and return a cell that is sealed off."""
    undug = bits.copy()
    ground = _Ground(bits, site, ~(bits & locked), np.empty_like(bits))
    groups = find_groups(bits, site.held[2])
    bridges, _ = whole_tree(groups, may_look_again=np.bool_(False))
    if not _has_walled_in_corner(bits, site.held[2]):  # A tunnel to one would seem clear, though it stops short.
        bridges = bridges[: _dig_clear_tunnels(ground, undug, bridges)]
    if not len(bridges) or (is_large(bits) and is_stopping()):
        return _NOWHERE
    sealed = _go_round(ground, regrouped(groups), bridges)
    if sealed != _NOWHERE:
        copy_row(bits.reshape(-1), undug.reshape(-1))
    return sealed


@helper
def _has_walled_in_corner(bits: Bits, width: int) -> bool:
    corners = 0
    for x in (0, width - 1):
        for y in (0, len(bits) - 1):
            corners += is_walled_in(bits, x, y)
    return corners > 0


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
    """Dig the usual tunnel, but undo it if it opens a locked wall. Returns whether it stays."""
    bits, site, allowed, saved = ground
    left, top, width, height = _box_round(site, start, end, meander(start, end) + site.passage)
    if not has_floor(allowed, left, top, width, height):
        dig_tunnel(bits, site, start, end)
        return True
    box = slice(top, top + height), slice(left >> 6, (left + width + 63) >> 6)
    cells, may_open = bits[box], allowed[box]
    for word in range(cells.shape[1]):
        copy_row(saved[:height, word], cells[:, word])
    dig_tunnel(bits, site, start, end)
    opened = NOTHING
    for word in range(cells.shape[1]):
        for y in range(height):
            opened |= ~(may_open[y, word] | cells[y, word])
    if opened:
        for word in range(cells.shape[1]):
            copy_row(cells[:, word], saved[:height, word])
    return not opened


@inlined
def _box_round(site: Site, one: Cell, other: Cell, margin: int) -> Rectangle:
    """The rectangle that holds two cells and a margin round them, as far as it lies in the map."""
    _, _, width, height = site.held
    left, right = _reach(one[0], other[0], margin, width)
    top, bottom = _reach(one[1], other[1], margin, height)
    return left, top, right - left, bottom - top


@inlined
def _reach(one: int, other: int, margin: int, side: int) -> tuple[int, int]:
    """One axis of `_box_round`. A wide tunnel's mouth may lie beyond the map, and then counts as on its edge."""
    return max(min(one, other, side - 1) - margin, 0), min(max(one, other, 0) + margin + 1, side)


@allocating
def _go_round(ground: _Ground, groups: Groups, bridges: Bridges) -> Cell:
    """Join the floor at the two ends of each bridge, or else return a cell that is sealed off.

    All bridges try a small box first, since a short way for one may spare another a long search.
    """
    margin: Any = np.int64(_FIRST_MARGIN)
    sealed = _NOWHERE
    while sealed == _NOWHERE:
        if _search_near(ground, groups, bridges, margin):
            break
        margin *= 2
        if margin == _DOUBTFUL_MARGIN:
            sealed = _sealed_end(ground, bridges)
    return sealed


@allocating
def _sealed_end(ground: _Ground, bridges: Bridges) -> Cell:
    """If locked walls and the ring keep a bridge's ends apart, the end on the smaller side."""
    fixed_walls = np.empty_like(ground.bits)
    for y in range(len(fixed_walls)):
        for word in range(fixed_walls.shape[1]):
            fixed_walls[y, word] = ~_passable(ground, y, word)
    parts = find_runs(fixed_walls, ground.site.held[2], FLOOR)
    sizes = region_sizes(parts)
    for bridge in bridges:
        start, end = ends_of(bridge)
        one, other = parts.labels[run_from(parts, *start)], parts.labels[run_from(parts, *end)]
        if one != other:
            return start if sizes[one] < sizes[other] else end
    return _NOWHERE


@inlined
def _passable(ground: _Ground, y: int, word: int) -> Word:
    """The cells of a word that are floor or may be dug."""
    _, _, width, height = ground.site.held
    inside_ring = span(word, 1, width - 1) if 0 < y < height - 1 else NOTHING
    return ~ground.bits[y, word] | ground.allowed[y, word] & inside_ring


@allocating
def _search_near(ground: _Ground, groups: Groups, bridges: Bridges, margin: int) -> bool:
    """Join the groups at each bridge's ends to their neighbours until they are one. Returns whether work is over."""
    # A group whose search has failed waits for the next margin. Otherwise a long wall would cost a search a bridge.
    has_failed = np.zeros(len(groups.parents), np.bool_)
    small_space = costed_space(_SMALL_BOX + 64, _SMALL_BOX)
    is_done = True
    unchecked_cells = 0
    for bridge in bridges:
        start, end = ends_of(bridge)
        box = left, _, width, height = _box_round(ground.site, start, end, margin)
        limit = math.inf if box == ground.site.held else float(_PATIENCE * margin)
        while True:
            group, other = group_at(groups, *start), group_at(groups, *end)
            if group == other or (has_failed[group] and has_failed[other]):
                break
            if has_failed[group]:
                group = other
            if max(width, height) <= _SMALL_BOX:
                is_joined = _join_nearest(ground, groups, group, box, limit, small_space)
            else:
                is_joined = _join_nearest(ground, groups, group, box, limit, costed_space(left % 64 + width, height))
            if not is_joined:
                has_failed[group] = True
                is_done = False
            unchecked_cells += width * height
            if unchecked_cells > CELLS_BETWEEN_CHECKS:
                unchecked_cells = 0
                if is_large(ground.bits) and is_stopping():
                    return True
    return is_done


@helper
def _join_nearest(ground: _Ground, groups: Groups, group: int, box: Rectangle, limit: float, space: Space) -> bool:
    """Dig the cheapest way within the box from the group to other floor, unless it costs over `limit`."""
    sources = _load_box(space, ground, groups, group, box)
    _price_box(space, ground, box)
    a_source = space.queue[0]  # Among equal steps, `trace` takes the one towards this.
    prices = Prices(0.0, float(_SOFTEST), float(_HARDEST + _SQUEEZE))
    goal = cheapest(space, sources, prices, limit, is_stoppable=is_large(ground.bits))
    if goal == NO_GOAL:
        return False
    way = trace(space, goal, a_source, 0.0)
    first, last = _place_in(box, space, way[0]), _place_in(box, space, way[-1])
    join(groups.parents, group, group_at(groups, *first))
    start, end = mouth(ground.bits, ground.site, *first), mouth(ground.bits, ground.site, *last)
    if not _dig_if_clear(ground, start, end):  # The usual tunnel looks better, so the way itself is the last resort.
        for cell in way:
            _brush(ground, *_place_in(box, space, cell))
        _brush_towards(ground, first, start)
        _brush_towards(ground, last, end)
    return True


@inlined
def _cell_in(box: Rectangle, space: Space, x: int, y: int) -> int:
    """A cell's number in the space. That starts at a multiple of 64 columns, so that its words match the map's."""
    return cell_at(x - (box[0] & -64), y - box[1], space.height)


@inlined
def _place_in(box: Rectangle, space: Space, cell: int) -> Cell:
    x, y = place_of(cell, space.height)
    return (box[0] & -64) + x, box[1] + y


@helper
def _load_box(space: Space, ground: _Ground, groups: Groups, group: int, box: Rectangle) -> int:
    """Open the box's cells, with the group's floor as sources and other floor as goals. Returns how many sources."""
    left, top, width, height = box
    for word in range(len(space.floor)):
        space.floor[word] = space.unseen[word] = space.unmet[word] = space.goals[word] = 0
    sources = 0
    for y in range(top, top + height):
        for word in range(left >> 6, (left + width + 63) >> 6):
            inside = span(word, left, left + width)
            own = cells_of(groups, group, y, word, inside)
            west, floor, east = with_sides(groups.floor, y + 1, word + 1)
            # No way starts amid the group's floor, so that stays closed. The top row is kept for its first source.
            north, south = groups.floor[y, word + 1] if y > top else NOTHING, groups.floor[y + 2, word + 1]
            amid = own & west & east & north & south
            first = _cell_in(box, space, 64 * word, y)
            slot = np.uint64(first >> 6)
            space.floor[slot] = space.unseen[slot] = space.unmet[slot] = _passable(ground, y, word) & inside & ~amid
            space.goals[slot] = floor & inside & ~own
            for bit in ones_in(own ^ amid):
                sources = add_source(space, sources, first + bit)
    return sources


@helper
def _price_box(space: Space, ground: _Ground, box: Rectangle) -> None:
    """Set the cost of digging each cell. Random lumps of 2x2 cells make the way bend."""
    left, top, width, height = box
    _, _, passage, key = ground.site
    for x in range(left & -2, left + width, 2):
        for y in range(top & -2, top + height, 2):  # A lump that juts out of the box lies on closed cells.
            lump: Word = np.int64(hash_at(key, y >> 1 << 32 | x >> 1) >> 62)
            for offset in (0, 1, DOWN, DOWN + 1):
                space.costs[np.uint64(_cell_in(box, space, x, y) + offset)] = _SOFTEST + lump * lump
    if passage > 1:
        for y in range(top, top + height):
            for x in range(left, left + width):
                if has_floor(ground.allowed, x - passage // 2, y - passage // 2, passage, passage):
                    space.costs[_cell_in(box, space, x, y)] += _SQUEEZE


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
