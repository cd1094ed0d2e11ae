"""The binary partition of a room dungeon into pieces, each of which is cut again or holds one room.

A piece's cut follows from its own key, so a window need visit only the pieces that it touches. A cut leaves a lane
between its two halves, as wide as a corridor. One half may stay solid rock, and then only the other is used.
"""

from typing import NamedTuple

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.hashing import hash_at
from fastgen.kernels.jit import helper, inlined

ACROSS, DOWN, UNCUT = range(3)  # A cut divides a piece's width or its height, or there is none.
NEITHER = 2  # The half that stays rock is 0, 1 or this.


class Piece(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    key: Word


class RoomStyle(NamedTuple):
    """A room dungeon's parameters. Kernels are called with them as a plain tuple, which is far quicker."""

    min_room: int
    max_room: int
    margin: int
    corridor: int
    is_walked: int
    rock: int  # This and `loops` are chances, out of 2**16.
    loops: int


@inlined
def share_of(total: int, key: Word, field: int) -> int:
    """A random number below `total`. `key` holds four draws of 16 bits, and `field` picks one, from the low end."""
    drawn = int(np.int64(key >> 16 * field & 0xFFFF))
    return (total >> 16) * drawn + ((total & 0xFFFF) * drawn >> 16)  # The whole product could overflow.


@inlined
def cut_of(piece: Piece, style: RoomStyle) -> tuple[int, int, int]:
    """How a piece is cut: the axis, where the lane starts, and which half is rock."""
    x, y, width, height, key = piece
    least, most = style.min_room + 2 * style.margin, style.max_room + 2 * style.margin
    can_across = width >= 2 * least + style.corridor
    can_down = height >= 2 * least + style.corridor
    # A piece that is only a little larger than the largest room often stays whole, which is what makes halls.
    if not (can_across or can_down) or max(width, height) <= most + share_of(most >> 1, key, 0):
        return UNCUT, 0, NEITHER
    is_down = can_down and (not can_across or height + share_of(height >> 1, key, 0) > width + (width >> 2))
    start, length, breadth = (y, height, width) if is_down else (x, width, height)
    shortest = max(least, length >> 2)
    first = shortest + share_of(length - style.corridor - 2 * shortest + 1, key, 1)
    rock = NEITHER
    if breadth <= 2 * most:
        half = np.int64(key >> 63)
        side = length - style.corridor - first if half else first
        other = length - style.corridor - side
        draws = np.int64(key >> 32 & 0xFFFF), np.int64(key >> 47 & 0xFFFF)
        if draws[0] < _rock_chance(side, breadth, most, style.rock):
            rock = half  # type: ignore[assignment]
        elif draws[1] < _rock_chance(other, breadth, most, style.rock):
            rock = 1 - half  # type: ignore[assignment]
    return DOWN if is_down else ACROSS, start + first, rock


@inlined
def _rock_chance(length: int, breadth: int, most: int, chance: int) -> int:
    """The chance that a half is rock. One that would hold two or four pieces needs each of them to be rock."""
    chance = chance * chance >> 16 if length > most else chance
    return 0 if length > 2 * most else chance * chance >> 16 if breadth > most else chance


@inlined
def half_of(piece: Piece, axis: int, at: int, half: int, style: RoomStyle) -> Piece:
    x, y, width, height, key = piece
    after = at + style.corridor
    key = hash_at(key, half + 1)
    if axis == ACROSS:
        return Piece(after, y, x + width - after, height, key) if half else Piece(x, y, at - x, height, key)
    return Piece(x, after, width, y + height - after, key) if half else Piece(x, y, width, at - y, key)


@helper
def facing(piece: Piece, axis: int, half: int, along: int, style: RoomStyle) -> tuple[Piece, int, int]:
    """Find the uncut piece in one `half` of a cut that is nearest to a place `along` the cut's lane.

    Returns it, with the start and the stop of the stretch of lane that it faces.
    """
    start, stop = -(2**62), 2**62
    while True:
        inner, at, rock = cut_of(piece, style)
        if inner == UNCUT:
            return piece, start, stop
        if rock != NEITHER:
            chosen = 1 - rock
        elif inner == axis:
            chosen = 1 - half
        else:
            chosen = 1 if along >= at + style.corridor else 0
            start, stop = (at + style.corridor, stop) if chosen else (start, at + style.corridor)
        piece = half_of(piece, inner, at, chosen, style)


@inlined
def room_in(piece: Piece, style: RoomStyle) -> Rectangle:
    x, y, width, height, key = piece
    key = hash_at(key, 0)
    across, down = _room_side(width, key, 0, style), _room_side(height, key, 1, style)
    x += style.margin + share_of(width - 2 * style.margin - across + 1, key, 2)
    y += style.margin + share_of(height - 2 * style.margin - down + 1, key, 3)
    return x, y, across, down


@inlined
def _room_side(side: int, key: Word, field: int, style: RoomStyle) -> int:
    """Draw the length of a room's side. It is most often near the longest that fits, since most pieces are small."""
    longest = min(side - 2 * style.margin, style.max_room)
    return longest - share_of(share_of(longest - style.min_room + 2, key, field), key, field)
