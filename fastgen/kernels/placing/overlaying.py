"""Putting one map on part of another, and filling in the rooms and corridors that the seam between them has broken.

A cell is *loose* if it may be filled: it is not locked, and lies in no room that is kept. *Lost floor* is floor of
one of the two maps that is wall in the result. A row of `ends` is a dead end, as `_list_dead_end` writes it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table, copy_row, with_room
from fastgen.kernels.bit_logic import ONES, Word, select
from fastgen.kernels.bitwise import NOTHING, clip, dig, fill_cell, is_set, ones_in, sideways, span
from fastgen.kernels.jit import allocating, helper, inlined, kernel

# What becomes of a room: it lies wholly in the other map's part, partly in its own, or wholly in its own.
HIDDEN, CUT, KEPT = range(3)


class Side(NamedTuple):
    """The lower maps or the upper ones. A kernel is given its fields as a plain tuple."""

    walls: Bits
    rooms: Table
    starts: Table  # This has the index of each map's first row of `rooms`.
    fates: NDArray[np.uint8]  # The kernel writes here what becomes of each room.
    corridor: int  # This is the width of their corridors, or 0 if they have none.


@kernel
def coverable(out: Bits, mask: Bits, walls: Bits, inside: Rectangle) -> None:
    """Fill `out` with the cells of `mask`, less the walls on the map's ring, which lies round `inside`."""
    for index in range(len(out)):
        cells, own, below = out[index], mask[index], walls[index]
        copy_row(cells.reshape(-1), own.reshape(-1))
        clip(cells, *inside)
        for i in range(cells.size):
            cells.flat[i] |= own.flat[i] & ~below.flat[i]


@kernel
def overlay(out: Bits, covered: Bits, locked: Bits, held: Rectangle, sides: Any, longest_stub: int) -> None:
    """Fill `out` with the upper maps where `covered` is set, and with the lower ones elsewhere.

    Rooms that the seam cuts become wall, and so do up to `longest_stub` cells of each corridor that is left leading
    nowhere. Cells that are `locked` stay. That may have no rows.
    """
    lower, upper = Side(*sides[0]), Side(*sides[1])
    girth = max(lower.corridor, upper.corridor)
    loose = np.empty(out.shape[1:], np.uint64)
    for index in range(len(out)):
        walls, cover, locks = out[index], covered[index], locked[index]
        below, above = lower.walls[index], upper.walls[index]
        for i in range(walls.size):
            walls.flat[i] = select(cover.flat[i], above.flat[i], below.flat[i])
            loose.flat[i] = ONES
        for i in range(locks.size):
            loose.flat[i] = ~locks.flat[i]
        _fill_cut_rooms(walls, loose, cover, lower, index, held, False)
        _fill_cut_rooms(walls, loose, cover, upper, index, held, True)
        if girth:
            _keep_corridors(loose, cover, held[2], lower.corridor > 0, upper.corridor > 0)
            _fill_stubs(walls, loose, _cut_ends(walls, loose, cover, below, above, girth), girth, longest_stub)


@helper
def _fill_cut_rooms(
    walls: Bits, loose: Bits, cover: Bits, side: Side, index: int, held: Rectangle, is_upper: bool
) -> None:
    """Settle the fate of each room of one side, and fill what shows of the cut ones.

    Rooms may overlap, so a first pass takes all the kept ones out of `loose`, and only a second one fills.
    """
    left, top, width, height = held
    rooms = side.rooms
    flip = NOTHING if is_upper else ONES  # This turns `cover` into the side's own part.
    for filling in (False, True):
        for room in range(side.starts[index], side.starts[index + 1]):
            if filling and side.fates[room] != CUT:
                continue
            x, y, across, down = rooms[room, 0] - left, rooms[room, 1] - top, rooms[room, 2], rooms[room, 3]
            right, bottom = min(x + across, width), min(y + down, height)
            shown = NOTHING
            # An upper room that sticks out of the planes counts as cut, since the map's edge may be what cuts it.
            hidden = ONES if is_upper and (min(x, y) < 0 or right < x + across or bottom < y + down) else NOTHING
            for word in range(max(x, 0) >> 6, (right + 63) >> 6):
                cells = span(word, x, right)
                for row in range(max(y, 0), bottom):
                    at = np.uint64(row), np.uint64(word)
                    own = (cover[at] ^ flip) & cells
                    shown |= own
                    hidden |= own ^ cells
                    if filling:
                        walls[at] |= own & loose[at]
            side.fates[room] = HIDDEN if not shown else CUT if hidden else KEPT
            if side.fates[room] == KEPT:
                dig(loose, x, y, across, down)


@helper
def _keep_corridors(loose: Bits, cover: Bits, width: int, in_lower: bool, in_upper: bool) -> None:
    """Leave loose only the cells of a side that has corridors, and that have all four neighbours in the plane."""
    lower, upper = ONES if in_lower else NOTHING, ONES if in_upper else NOTHING
    for i in range(loose.size):
        loose.flat[i] &= select(cover.flat[i], upper, lower)
    clip(loose, 1, 1, width - 2, len(loose) - 2)


@allocating
def _cut_ends(walls: Bits, loose: Bits, cover: Bits, below: Bits, above: Bits, girth: int) -> Table:
    """The dead ends that have wall beside them where their own map had floor."""
    ends = np.empty((0, 4), np.int64)
    count = 0
    for y in range(1, len(walls) - 1):
        most = count + 64 * walls.shape[1]
        if most > len(ends):  # `with_room` tests this too, but calling it for every row slows a batch.
            ends = with_room(ends, most)
        for word in range(walls.shape[1]):
            floor = loose[y, word] & ~walls[y, word]
            if not floor:
                continue
            in_upper = _beside_lost_floor(walls, above, y, word)
            cells = floor & select(cover[y, word], in_upper, _beside_lost_floor(walls, below, y, word))
            for bit in ones_in(cells):
                count += _list_dead_end(walls, loose, 64 * word + bit, y, girth, ends, count)
    return ends[:count]


@inlined
def _beside_lost_floor(walls: Bits, own: Bits, y: int, word: int) -> Word:
    """The cells of a word that lie beside the lost floor of the map `own`. At the plane's edge it may name too many."""
    before = _lost_floor(walls, own, y, max(word - 1, 0))
    after = _lost_floor(walls, own, y, min(word + 1, walls.shape[1] - 1))
    upright = _lost_floor(walls, own, y - 1, word) | _lost_floor(walls, own, y + 1, word)
    return sideways(before, _lost_floor(walls, own, y, word), after) | upright


@inlined
def _lost_floor(walls: Bits, own: Bits, y: int, word: int) -> Word:
    at = np.uint64(y), np.uint64(word)
    return walls[at] & ~own[at]


@helper
def _fill_stubs(walls: Bits, loose: Bits, ends: Table, girth: int, rounds: int) -> None:
    """Fill the dead ends, then those that this leaves, and so on.

    All the ends of a round are found before any is filled, so a cell depends only on those within a fixed distance.
    """
    count = len(ends)
    for _ in range(rounds):
        if not count:
            return
        for end in range(count):
            x, y, length, upright = ends[end, 0], ends[end, 1], ends[end, 2], ends[end, 3]
            for i in range(length):
                fill_cell(walls, x + i * (1 - upright), y + i * upright)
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


@inlined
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
