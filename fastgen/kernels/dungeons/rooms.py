"""A room in each piece, and corridors that go straight out of one room, along a lane, and straight into another.

One corridor crosses each cut, which joins all the rooms. More may cross it as loops, between rooms that face each
other's middle. So no side of a room has two doors, and a corridor comes near a room's wall only to go through it.
"""

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.bitwise import dig, fill_solid, ones_in
from fastgen.kernels.dungeons.ovals import dig_oval
from fastgen.kernels.dungeons.passages import dig_corridor, middle
from fastgen.kernels.dungeons.pieces import (
    ACROSS,
    DOWN,
    NEITHER,
    UNCUT,
    Piece,
    RoomStyle,
    cut_of,
    facing,
    half_of,
    room_in,
    share_of,
)
from fastgen.kernels.hashing import LAYOUT, hash_at, stage_key
from fastgen.kernels.jit import helper, inlined, kernel

Listed = tuple[Table, Table, Table]
_ROOMS, _DOORS, _LINKS = range(3)  # These are the tables of `Listed`.
PlainStyle = tuple[int, int, int, int, int, int, int]

# No piece lies under more cuts than this, since each takes at least a quarter off a side of up to 2**54.
_DEEPEST = 320

# `path` is a stack of the cuts that lead to the current piece, a row each. Columns 0 to 4 hold the piece that was cut.
_AXIS = 5
_AT = 6  # Where the cut's lane starts.
_AFTER = 7  # Where its lane stops.
_CROSSING = 8  # The place along its lane at which a corridor must cross it.
_UNFINISHED = 9  # The nearest earlier row whose second half is still to be visited, or 0.
_LANES = 10  # Four columns hold the `_Lanes` round the piece.
_WAITING = 14  # Five columns hold the `_Room` at the crossing in the first half, until the second half needs it.
_COLUMNS = 19

# Before the cuts, four rows stand for the dungeon's edges. A spare row takes what is written only to save a branch.
_SPARE = 4
_FIRST_CUT = 5

_LEFT_AND_TOP = 0b0101  # A set of sides has a bit for each, in the order of `_Lanes`.

_Lanes = tuple[int, int, int, int]  # The rows of `path` for the nearest cut or edge to the left, right, top and bottom.
_Room = tuple[Rectangle, Word]  # A room, and the key of its piece.


@kernel
def room_dungeons(
    maps: Bits, area: Rectangle, space: Rectangle, keys: Keys, plain: PlainStyle, listed: Listed, starts: Table
) -> None:
    """Dig `area` of each map, and list the marks in or near it. Map i's rows of `listed[k]` start at `starts[k, i]`."""
    path = np.empty((_FIRST_CUT + _DEEPEST, _COLUMNS), np.int64)
    for side in range(4):
        axis = side >> 1
        path[side, _AT] = path[side, _AFTER] = space[axis] + (side & 1) * space[2 + axis]
        path[side, _CROSSING] = -(2**62)
    counts = np.zeros(3, np.int64)
    for index in range(len(maps)):
        fill_solid(maps[index], area[2])
        root = Piece(space[0], space[1], space[2], space[3], stage_key(keys[index], LAYOUT))
        _descend(maps[index], area, root, RoomStyle(*plain), path, listed, counts)
        for kind in range(3):
            starts[kind, index + 1] = counts[kind]


@helper
def _descend(
    bits: Bits, area: Rectangle, piece: Piece, style: RoomStyle, path: Table, listed: Listed, counts: Table
) -> None:
    """Dig, depth first, each piece that touches `area`, or whose lanes or neighbouring rock do."""
    depth = _FIRST_CUT
    unfinished = 0
    lanes = 0, 1, 2, 3
    while True:
        axis, at, rock = cut_of(piece, style)
        if rock != NEITHER:
            piece = half_of(piece, axis, at, 1 - rock, style)
            continue
        if axis == UNCUT:
            _dig_piece(bits, area, piece, lanes, style, path, listed, counts)
            if not unfinished:
                return
            depth = unfinished
            half = 1
            row = path[np.uint64(depth)]
            unfinished = row[_UNFINISHED]
            piece = _piece_in(row)
            axis = row[_AXIS]
            at = row[_AT]
            lanes = _four_in(row, _LANES)
        else:
            start, length = (area[0], area[2]) if axis == ACROSS else (area[1], area[3])
            half = 0 if start < at + style.corridor else 1
            row = path[np.uint64(depth)]
            row[0], row[1], row[2], row[3], row[4] = piece
            row[_AXIS], row[_AT], row[_AFTER] = axis, at, at + style.corridor
            row[_CROSSING] = _crossing(piece, axis)
            row[_LANES], row[_LANES + 1], row[_LANES + 2], row[_LANES + 3] = lanes
            row[_UNFINISHED] = unfinished
            unfinished = depth if (half == 0) & (start + length > at) else unfinished
        side = 2 * axis + 1 - half
        lanes = (
            depth if side == 0 else lanes[0],
            depth if side == 1 else lanes[1],
            depth if side == 2 else lanes[2],
            depth if side == 3 else lanes[3],
        )
        piece = half_of(piece, axis, at, half, style)
        depth += 1


@inlined
def _crossing(piece: Piece, axis: int) -> int:
    """The place along a cut's lane at which a corridor must cross it."""
    start, length = (piece.y, piece.height) if axis == ACROSS else (piece.x, piece.width)
    return start + (length >> 3) + share_of(length - (length >> 2), hash_at(piece.key, 3), 0)


@inlined
def _four_in(row: Table, first: int) -> Rectangle:
    return row[first], row[first + 1], row[first + 2], row[first + 3]


@inlined
def _piece_in(row: Table) -> Piece:
    return Piece(row[0], row[1], row[2], row[3], np.uint64(row[4]))


@inlined
def _dig_piece(
    bits: Bits,
    area: Rectangle,
    piece: Piece,
    lanes: _Lanes,
    style: RoomStyle,
    path: Table,
    listed: Listed,
    counts: Table,
) -> None:
    """Dig and list the room of an uncut piece, and its corridors."""
    room = room_in(piece, style)
    key = piece.key
    _list(listed[_ROOMS], counts, _ROOMS, room)
    if style.is_walked:
        dig_oval(bits, area, room, key)
    else:
        dig(bits, room[0] - area[0], room[1] - area[1], room[2], room[3])
    # Inside `area`, the rooms across each lane are sure to be visited too, so only one end need dig a corridor.
    is_inside = _is_inside(area, 0, path, lanes[0], lanes[1]) & _is_inside(area, 1, path, lanes[2], lanes[3])
    needed = _claim_crossings(path, lanes, (room, key))
    sides = _sides_to_try(lanes, needed, key, style, is_inside)
    for side in ones_in(np.uint64(sides)):
        axis = side >> 1
        half = ~side & 1
        before, after = _lanes_on(lanes, axis)
        cut = path[np.uint64(before if half else after)]
        if is_inside and needed >> side & 1:
            other = _four_in(cut, _WAITING), np.uint64(cut[_WAITING + 4])
        else:
            is_joined, other = _look_across(cut, half, room, _stretch(path, lanes, axis), style)
            if not is_joined:
                continue
        first, first_key = other if half else (room, key)
        second = room if half else other[0]
        doors = dig_corridor(bits, area, (first, second), (axis, cut[_AT]), hash_at(first_key, 4), style)
        _list(listed[_DOORS], counts, _DOORS, doors[0])
        _list(listed[_DOORS], counts, _DOORS, doors[1])
        _list(listed[_LINKS], counts, _LINKS, (first[0], first[1], second[0], second[1]))


@inlined
def _is_inside(area: Rectangle, axis: int, path: Table, before: int, after: int) -> bool:
    """Whether a piece lies within `area` along an axis, together with the lanes at those two rows."""
    start, stop = path[np.uint64(before), _AT], path[np.uint64(after), _AFTER]
    return (area[axis] <= start) & (stop <= area[axis] + area[2 + axis])


@inlined
def _lanes_on(lanes: _Lanes, axis: int) -> tuple[int, int]:
    """The lanes before and after a piece along an axis. Indexing the tuple by `axis` would compile to branches."""
    return (lanes[0], lanes[1]) if axis == ACROSS else (lanes[2], lanes[3])


@inlined
def _stretch(path: Table, lanes: _Lanes, axis: int) -> tuple[int, int]:
    """Where a piece's share of a lane starts and stops, for a cut along that axis."""
    before, after = _lanes_on(lanes, 1 - axis)
    return path[np.uint64(before), _AFTER], path[np.uint64(after), _AFTER]


@inlined
def _claim_crossings(path: Table, lanes: _Lanes, own: _Room) -> int:
    """Give a bit for each side of this room at which a cut must be crossed.

    If the room is in the cut's first half, note it in the cut's row, for the room across the lane to find.
    """
    needed = 0
    for side in range(4):
        start, stop = _stretch(path, lanes, side >> 1)
        crossing = path[np.uint64(lanes[side]), _CROSSING]
        is_needed = (start <= crossing) & (crossing < stop)
        needed |= is_needed << side
        if side & 1:
            row = path[np.uint64(lanes[side] if is_needed else _SPARE)]
            row[_WAITING], row[_WAITING + 1], row[_WAITING + 2], row[_WAITING + 3] = own[0]
            row[_WAITING + 4] = own[1]
    return needed


@inlined
def _sides_to_try(lanes: _Lanes, needed: int, key: Word, style: RoomStyle, is_inside: bool) -> int:
    """Give a bit for each side from which this room may have to dig. Bit logic avoids unpredictable branches.

    A crossing is dug from its second room, and a loop from its first. If either may lie outside, it is dug from both.
    """
    cuts = 0
    for side in range(4):
        cuts |= (lanes[side] >= _FIRST_CUT) << side
    loops = cuts & ~needed & (_wants_loop(key, ACROSS, style) << 1 | _wants_loop(key, DOWN, style) << 3)
    return loops | (needed & _LEFT_AND_TOP if is_inside else needed | cuts & _LEFT_AND_TOP)


@inlined
def _look_across(
    cut: Table, half: int, room: Rectangle, stretch: tuple[int, int], style: RoomStyle
) -> tuple[bool, _Room]:
    """Find the room that faces this one, which is in that `half` of a cut, and whether a corridor joins them."""
    axis, crossing = cut[_AXIS], cut[_CROSSING]
    start, stop = stretch
    is_needed = start <= crossing < stop
    along = crossing if is_needed else middle(room, 1 - axis)
    other_half = half_of(_piece_in(cut), axis, cut[_AT], 1 - half, style)
    other, other_start, other_stop = facing(other_half, axis, 1 - half, along, style)
    other_room = room_in(other, style)
    is_loop = (
        not other_start <= crossing < other_stop
        and start <= middle(other_room, 1 - axis) < stop
        and (not half or _wants_loop(other.key, axis, style))
    )
    return is_needed or is_loop, (other_room, other.key)


@inlined
def _wants_loop(key: Word, axis: int, style: RoomStyle) -> bool:
    return share_of(2**16, hash_at(key, 3), axis) < style.loops


@inlined
def _list(table: Table, counts: Table, kind: int, row: Rectangle) -> None:
    place = np.uint64(counts[kind])
    table[place, 0], table[place, 1], table[place, 2], table[place, 3] = row
    counts[kind] += 1
