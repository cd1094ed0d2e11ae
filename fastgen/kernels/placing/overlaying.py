"""Putting one map on part of another, and filling in the rooms and corridors that the seam between them has broken."""

from typing import Any, NamedTuple

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits, Cells
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import ONE, ONES, select
from fastgen.kernels.bitwise import NOTHING, count_ones, dig, fill_solid, first_one, has_floor, is_set, sideways
from fastgen.kernels.jit import helper, inlined, kernel


class Side(NamedTuple):
    """The lower maps or the upper ones. A kernel is given its fields as a plain tuple."""

    walls: Bits
    rooms: Table
    starts: Table  # This has the index of each map's first row of `rooms`.
    is_kept: Cells  # The kernel says here which rooms are whole.
    corridor: int  # This is the width of their corridors, or 0 if they have none.


@kernel
def overlay(
    out: Bits,
    covered: Bits,
    locked: Bits,
    held: Rectangle,
    below: tuple[Any, ...],
    above: tuple[Any, ...],
    longest_stub: int,
) -> None:
    """Fill `out` with the upper maps where `covered` is set, and with the lower ones elsewhere.

    Rooms that the seam cuts become wall, and so do up to `longest_stub` cells of each corridor that is left leading
    nowhere. Cells that are `locked` stay. That may have no rows.
    """
    lower, upper = Side(*below), Side(*above)
    _, _, width, height = held
    planes = np.empty((5, height, out.shape[2]), np.uint64)
    everywhere, inside, loose, uncovered, scratch = planes[0], planes[1], planes[2], planes[3], planes[4]
    fill_solid(everywhere, width)
    fill_solid(inside, width)
    dig(inside, 1, 1, width - 2, height - 2)
    for i in range(inside.size):
        inside.flat[i] ^= everywhere.flat[i]
    girth = max(lower.corridor, upper.corridor)
    ends = np.empty((64, 4), np.int64)
    for index in range(len(out)):
        walls, cover = out[index], covered[index]
        _join(walls, cover, lower.walls[index], upper.walls[index], uncovered)
        _copy_unlocked(loose, everywhere, locked[index])
        _fill_cut_rooms(walls, loose, uncovered, lower, index, held, False, scratch)
        _fill_cut_rooms(walls, loose, cover, upper, index, held, True, scratch)
        if girth:
            _keep_corridors(loose, inside, cover, lower.corridor > 0, upper.corridor > 0)
            count = _mark_cut_cells(scratch, walls, loose, cover, lower.walls[index], upper.walls[index])
            if count > len(ends):
                ends = np.empty((2 * count, 4), np.int64)
            _fill_stubs(walls, loose, scratch, ends, girth, longest_stub)


@helper
def _join(walls: Bits, cover: Bits, lower: Bits, upper: Bits, uncovered: Bits) -> None:
    for i in range(walls.size):
        walls.flat[i] = select(cover.flat[i], upper.flat[i], lower.flat[i])
        uncovered.flat[i] = ~cover.flat[i]


@helper
def _copy_unlocked(loose: Bits, everywhere: Bits, locked: Bits) -> None:
    for i in range(loose.size):
        loose.flat[i] = everywhere.flat[i]
    for i in range(locked.size):
        loose.flat[i] &= ~locked.flat[i]


@helper
def _fill_cut_rooms(
    walls: Bits, loose: Bits, part: Bits, side: Side, index: int, held: Rectangle, edge_cuts: bool, intact: Bits
) -> None:
    """Fill one side's rooms that are not wholly in its `part` of a map, and take the others out of `loose`."""
    left, top, width, height = held
    rooms = side.rooms
    if side.starts[index] == side.starts[index + 1]:
        return
    for i in range(intact.size):
        intact.flat[i] = ONES
    for room in range(side.starts[index], side.starts[index + 1]):
        x, y, across, down = rooms[room, 0] - left, rooms[room, 1] - top, rooms[room, 2], rooms[room, 3]
        crosses_edge = min(x, y) < 0 or x + across > width or y + down > height
        side.is_kept[room] = not (edge_cuts and crosses_edge) and not has_floor(part, x, y, across, down)
        dig(loose if side.is_kept[room] else intact, x, y, across, down)
    for i in range(walls.size):
        walls.flat[i] |= ~intact.flat[i] & part.flat[i] & loose.flat[i]


@helper
def _keep_corridors(loose: Bits, inside: Bits, cover: Bits, in_lower: bool, in_upper: bool) -> None:
    """Leave only the cells of a side that has corridors. Those at the edge go too, so that each has four neighbours."""
    lower, upper = ONES if in_lower else NOTHING, ONES if in_upper else NOTHING
    for i in range(loose.size):
        loose.flat[i] &= inside.flat[i] & select(cover.flat[i], upper, lower)


@helper
def _mark_cut_cells(cut: Bits, walls: Bits, loose: Bits, cover: Bits, lower: Bits, upper: Bits) -> int:
    """Set and count the loose floor cells that have a wall beside them where their own map had floor."""
    count = 0
    for y in range(len(walls)):
        for word in range(walls.shape[1]):
            cells = loose[y, word] & ~walls[y, word]
            if cells:
                in_upper, in_lower = cells & cover[y, word], cells & ~cover[y, word]
                cells = in_upper and in_upper & _beside_lost_floor(walls, upper, y, word)
                cells |= in_lower and in_lower & _beside_lost_floor(walls, lower, y, word)
                count += count_ones(cells)
            cut[y, word] = cells
    return count


@inlined
def _beside_lost_floor(walls: Bits, own: Bits, y: int, word: int) -> Bits:
    before = walls[y, word - 1] & ~own[y, word - 1] if word else NOTHING
    after = walls[y, word + 1] & ~own[y, word + 1] if word + 1 < walls.shape[1] else NOTHING
    upright = walls[y - 1, word] & ~own[y - 1, word] | walls[y + 1, word] & ~own[y + 1, word]
    return sideways(before, walls[y, word] & ~own[y, word], after) | upright


@helper
def _fill_stubs(walls: Bits, loose: Bits, cut: Bits, ends: Table, girth: int, rounds: int) -> None:
    """Fill the dead ends at the `cut` cells, then those that this leaves, and so on.

    All the ends of a round are found before any is filled, so a cell depends only on those within a fixed distance.
    """
    count = 0
    for y in range(len(cut)):
        for word in range(cut.shape[1]):
            cells = cut[y, word]
            while cells:
                count += _list_dead_end(walls, loose, 64 * word + first_one(cells), y, girth, ends, count)
                cells &= cells - ONE
    for _ in range(rounds):
        if not count:
            return
        for end in range(count):
            x, y, length, upright = ends[end, 0], ends[end, 1], ends[end, 2], ends[end, 3]
            for i in range(length):
                column = x + i * (1 - upright)
                walls[np.uint64(y + i * upright), np.uint64(column >> 6)] |= ONE << np.uint64(column & 63)
        filled, count = count, 0
        for end in range(filled):
            count += _list_next_end(walls, loose, girth, ends, end, count)


@inlined
def _list_next_end(walls: Bits, loose: Bits, girth: int, ends: Table, end: int, row: int) -> bool:
    """Write to `ends[row]` the first dead end beside the filled `ends[end]`, and say whether there is one."""
    x, y, length, dy = ends[end, 0], ends[end, 1], ends[end, 2], ends[end, 3]
    dx = 1 - dy
    for i in range(2 * length):
        along, aside = i >> 1, 2 * (i & 1) - 1
        next_x, next_y = x + along * dx + aside * dy, y + along * dy + aside * dx
        if not is_set(walls, next_x, next_y) and _list_dead_end(walls, loose, next_x, next_y, girth, ends, row):
            return True
    return False


@helper
def _list_dead_end(walls: Bits, loose: Bits, x: int, y: int, girth: int, ends: Table, row: int) -> bool:
    """If this floor cell is in a dead end, write that to `ends[row]` as x, y, length and whether it is upright.

    A dead end is a straight run of at most `girth` loose cells, with wall at both its ends and all along one side:

        ####
        #xx#
        #..#
    """
    if not is_set(loose, x, y):
        return False
    for dy in range(2):
        dx = 1 - dy
        first_x, first_y, length = x, y, 1
        while length < girth and _is_loose_floor(walls, loose, first_x - dx, first_y - dy):
            first_x, first_y, length = first_x - dx, first_y - dy, length + 1
        while length < girth and _is_loose_floor(walls, loose, first_x + length * dx, first_y + length * dy):
            length += 1
        if is_set(walls, first_x - dx, first_y - dy) & is_set(walls, first_x + length * dx, first_y + length * dy):
            openings = _openings(walls, first_x - dy, first_y - dx, dx, dy, length)
            if openings + _openings(walls, first_x + dy, first_y + dx, dx, dy, length) <= 1:
                ends[row, 0], ends[row, 1], ends[row, 2], ends[row, 3] = first_x, first_y, length, dy
                return True
    return False


@inlined
def _is_loose_floor(walls: Bits, loose: Bits, x: int, y: int) -> bool:
    return is_set(loose, x, y) and not is_set(walls, x, y)


@inlined
def _openings(walls: Bits, x: int, y: int, dx: int, dy: int, length: int) -> int:
    """How many stretches of floor a line of cells has."""
    count = 0
    was_wall = True
    for i in range(length):
        is_wall = is_set(walls, x + i * dx, y + i * dy)
        count += was_wall and not is_wall
        was_wall = is_wall
    return count
