"""A room in each piece, and corridors that go straight out of one room, along a lane, and straight into another.

Every cut is crossed once, which joins all the rooms. It may also be crossed between two rooms that face each other's
middle. So no side of a room has two doors, and no corridor comes near a room's wall but to go through it.
"""

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Table
from fastgen.kernels.bitwise import dig, fill_solid
from fastgen.kernels.dungeons.ovals import dig_oval
from fastgen.kernels.dungeons.passages import dig_corridor, middle
from fastgen.kernels.dungeons.pieces import (
    ACROSS,
    NEITHER,
    UNCUT,
    Piece,
    Style,
    cut_of,
    facing,
    half_of,
    room_in,
    share_of,
)
from fastgen.kernels.hashing import LAYOUT, hash_at, stage_key
from fastgen.kernels.jit import helper, inlined, kernel

Listed = tuple[Table, Table, Table]  # rooms, doors and links
PlainStyle = tuple[int, int, int, int, int, int, int]

_DEEPEST = 320  # cuts, each of which takes at least a quarter off a side of up to 2**54

# A row of the path down to a piece: a cut piece, where its lane starts, its axis, and its lanes.
_AT, _AXIS, _LANES = 5, 6, 7
_Lanes = tuple[int, int, int, int]  # the rows of the nearest cuts to the left, right, top and bottom, or -1


@kernel
def room_dungeons(
    maps: Bits, area: Rectangle, space: Rectangle, keys: Keys, plain: PlainStyle, listed: Listed, starts: Table
) -> None:
    """Dig `area` of each dungeon, and list at least all that touches it. Row k of `starts` is for `listed[k]`."""
    path, counts = np.empty((_DEEPEST, _LANES + 5), np.int64), np.zeros(3, np.int64)
    for index in range(len(maps)):
        fill_solid(maps[index], area[2])
        root = space[0], space[1], space[2], space[3], stage_key(keys[index], LAYOUT)
        _descend(maps[index], area, root, Style(*plain), path, listed, counts)
        for kind in range(3):
            starts[kind, index + 1] = counts[kind]


@helper
def _descend(
    bits: Bits, area: Rectangle, piece: Piece, style: Style, path: Table, listed: Listed, counts: Table
) -> None:
    """Visit each piece that touches `area`, counting the rock and the lanes round it."""
    depth, lanes = 0, (-1, -1, -1, -1)
    while True:
        axis, at, rock = cut_of(piece, style)
        if rock != NEITHER:
            piece = half_of(piece, axis, at, 1 - rock, style)
            continue
        if axis == UNCUT:
            _dig_piece(bits, area, piece, lanes, style, path, listed, counts)
            depth -= 1
            while depth >= 0 and not path[depth, -1]:
                depth -= 1
            if depth < 0:
                return
            half, piece, row = 1, _piece_in(path, depth), path[depth]
            axis, at, lanes = row[_AXIS], row[_AT], (row[_LANES], row[_LANES + 1], row[_LANES + 2], row[_LANES + 3])
        else:
            half, row = 0 if area[axis] < at + style.corridor else 1, path[depth]
            row[0], row[1], row[2], row[3], row[4] = piece
            row[_AT], row[_AXIS] = at, axis
            row[_LANES], row[_LANES + 1], row[_LANES + 2], row[_LANES + 3] = lanes
        path[depth, -1] = half == 0 and area[axis] + area[2 + axis] > at  # whether its second half is still to come
        side = 2 * axis + 1 - half
        lanes = (
            depth if side == 0 else lanes[0],
            depth if side == 1 else lanes[1],
            depth if side == 2 else lanes[2],
            depth if side == 3 else lanes[3],
        )
        piece, depth = half_of(piece, axis, at, half, style), depth + 1


@inlined
def _piece_in(path: Table, depth: int) -> Piece:
    return path[depth, 0], path[depth, 1], path[depth, 2], path[depth, 3], np.uint64(path[depth, 4])


@inlined
def _dig_piece(
    bits: Bits, area: Rectangle, piece: Piece, lanes: _Lanes, style: Style, path: Table, listed: Listed, counts: Table
) -> None:
    room = room_in(piece, style)
    _list(listed[0], counts, 0, room)
    if style.is_walked:
        dig_oval(bits, area, room, piece[4])
    else:
        dig(bits, room[0] - area[0], room[1] - area[1], room[2], room[3])
    # A corridor is dug from its left or upper room, and from the other one too if that first one may lie outside.
    is_inside = _is_inside(area, 0, lanes[0], lanes[1], path, style.corridor) and _is_inside(
        area, 1, lanes[2], lanes[3], path, style.corridor
    )
    for side in range(4):
        if lanes[side] >= 0 and (side & 1 or not is_inside):
            ends = (lanes[2], lanes[3]) if side < 2 else (lanes[0], lanes[1])
            start = path[ends[0], _AT] + style.corridor if ends[0] >= 0 else -(2**62)
            stop = path[ends[1], _AT] + style.corridor if ends[1] >= 0 else 2**62
            _cross(bits, area, (piece, start, stop), room, (lanes[side], 1 - (side & 1)), style, path, listed, counts)


@inlined
def _is_inside(area: Rectangle, axis: int, before: int, after: int, path: Table, lane: int) -> bool:
    """Whether a piece lies within `area` along an axis, as far as the lanes at those two rows or the dungeon's edge."""
    start = path[before, _AT] if before >= 0 else path[0, axis]
    stop = path[after, _AT] + lane if after >= 0 else path[0, axis] + path[0, 2 + axis]
    return area[axis] <= start and stop <= area[axis] + area[2 + axis]


@inlined
def _cross(
    bits: Bits,
    area: Rectangle,
    own: tuple[Piece, int, int],
    room: Rectangle,
    lane: tuple[int, int],
    style: Style,
    path: Table,
    listed: Listed,
    counts: Table,
) -> None:
    """Dig the corridor across a lane, if this side of the room has one. `lane` is its row, and the room's half."""
    (piece, start, stop), (depth, half) = own, lane
    cut, at, axis = _piece_in(path, depth), path[depth, _AT], path[depth, _AXIS]
    origin, length = (cut[1], cut[3]) if axis == ACROSS else (cut[0], cut[2])
    crossing = origin + (length >> 3) + share_of(length - (length >> 2), hash_at(cut[4], 3), 0)
    is_needed = start <= crossing < stop
    if not (is_needed or half or _wants_loop(piece, axis, style)):
        return
    along = crossing if is_needed else middle(room, 1 - axis)
    other, other_start, other_stop = facing(half_of(cut, axis, at, 1 - half, style), axis, 1 - half, along, style)
    other_room = room_in(other, style)
    if not is_needed and (
        other_start <= crossing < other_stop
        or not start <= middle(other_room, 1 - axis) < stop
        or (half and not _wants_loop(other, axis, style))
    ):
        return
    first, second, key = (other_room, room, other[4]) if half else (room, other_room, piece[4])
    doors = dig_corridor(bits, area, (first, second), (axis, at), hash_at(key, 4), style)
    _list(listed[1], counts, 1, doors[0])
    _list(listed[1], counts, 1, doors[1])
    _list(listed[2], counts, 2, (first[0], first[1], second[0], second[1]))


@inlined
def _wants_loop(piece: Piece, axis: int, style: Style) -> bool:
    return share_of(2**16, hash_at(piece[4], 3), axis) < style.loops


@inlined
def _list(table: Table, counts: Table, kind: int, row: Rectangle) -> None:
    place = np.uint64(counts[kind])
    table[place, 0], table[place, 1], table[place, 2], table[place, 3] = row
    counts[kind] += 1
