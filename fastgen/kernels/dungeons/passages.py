"""The corridor between two rooms that face each other across a lane, and its two doors."""

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.bitwise import dig
from fastgen.kernels.dungeons.pieces import ACROSS, RoomStyle, share_of
from fastgen.kernels.jit import inlined

Pair = tuple[Rectangle, Rectangle]


@inlined
def dig_corridor(bits: Bits, area: Rectangle, rooms: Pair, lane: tuple[int, int], key: Word, style: RoomStyle) -> Pair:
    """Dig the corridor, and return its doors. It is straight wherever the rooms overlap enough.

    `lane` is the axis of the cut between the rooms, and where its lane starts.
    """
    axis, at = lane
    width = style.corridor
    left, right = _turned(rooms[0], axis), _turned(rooms[1], axis)
    top, bottom = max(left[1], right[1]), min(left[1] + left[3], right[1] + right[3])
    left_wall = left[0] + left[2]
    right_wall = right[0] - 1
    if bottom - top >= width:
        left_y = right_y = _door(top, bottom - top, width, key, 0)
        _dig_turned(bits, area, (left_wall, left_y, right_wall + 1 - left_wall, width), axis)
    else:
        left_y = _door(left[1], left[3], width, key, 0)
        right_y = _door(right[1], right[3], width, key, 1)
        _dig_turned(bits, area, (left_wall, left_y, at - left_wall, width), axis)
        _dig_turned(bits, area, (at, min(left_y, right_y), width, abs(left_y - right_y) + width), axis)
        _dig_turned(bits, area, (at, right_y, right_wall + 1 - at, width), axis)
    # A chamber does not fill its rectangle, so the corridor goes on to its middle.
    if style.is_walked:
        for room, wall, y in ((left, left_wall, left_y), (right, right_wall, right_y)):
            middle_x, middle_y = middle(room, 0), middle(room, 1)
            _dig_turned(bits, area, (min(wall, middle_x), y, abs(wall - middle_x) + 1, width), axis)
            # Only the chamber's middle column is sure to be floor.
            if axis != ACROSS:
                _dig_turned(bits, area, (middle_x, min(y, middle_y), 1, abs(y - middle_y) + 1), axis)
    return _turned((left_wall, left_y, 1, width), axis), _turned((right_wall, right_y, 1, width), axis)


@inlined
def middle(room: Rectangle, axis: int) -> int:
    return room[1] + (room[3] >> 1) if axis else room[0] + (room[2] >> 1)


@inlined
def _turned(rectangle: Rectangle, axis: int) -> Rectangle:
    """Swap x and y if the lane is level, so that one piece of code does for both axes. A second swap undoes it."""
    x, y, width, height = rectangle
    return (y, x, height, width) if axis else (x, y, width, height)


@inlined
def _door(start: int, length: int, width: int, key: Word, field: int) -> int:
    """Choose where a door starts along a wall, away from the corners if there is room."""
    corner = min((length - width) >> 1, 1 + (length >> 3))
    return start + corner + share_of(length - width - 2 * corner + 1, key, field)


@inlined
def _dig_turned(bits: Bits, area: Rectangle, rectangle: Rectangle, axis: int) -> None:
    x, y, width, height = _turned(rectangle, axis)
    dig(bits, x - area[0], y - area[1], width, height)
