"""A random walk that digs.

Clearing a bit waits for the last step in the same word, and storing a byte waits for nothing. So in the open a walk is
drawn on a small canvas of bytes, four steps at a time. The canvas follows the walk, and is dug out whenever it moves.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import CARDINAL, Rectangle
from fastgen.core.packing import Bits
from fastgen.core.random_streams import State, draw
from fastgen.kernels.arrays import Bytes, Table
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import dig_cell
from fastgen.kernels.dungeons.packing import pack
from fastgen.kernels.jit import allocating, helper, inlined

_SIDE = 64
_HALF = _SIDE // 2
_REACH = _HALF - 5  # from the middle, of a cell whose next four steps are on the canvas


def _four_steps(picks: int) -> tuple[int, ...]:
    """The four places on the canvas, from the start; then the last place and the first, as x and y."""
    cells = np.cumsum([CARDINAL[picks >> shift & 3] for shift in (0, 2, 4, 6)], axis=0)
    return *cells @ (1, _SIDE), *cells[-1], *cells[0]


_FOURS = np.array([_four_steps(picks) for picks in range(256)], np.int16).ravel()
_LAST, _FIRST, _COLUMNS = 4, 6, 8


class Canvas(NamedTuple):
    cells: Bytes
    middle: Table  # its x and y on the map, or 0 and 0 while it is on none
    rows: Bits  # to pack the cells into
    fours: NDArray[np.int16]  # a copy, since a loop builds a constant's address anew on each turn
    is_worth_using: bool


@allocating
def new_canvas(steps: int, side: int) -> Canvas:
    """For walks that take so many steps between jumps off the canvas, in a box whose shorter side is `side`."""
    cells, middle, rows = np.zeros(_SIDE * _SIDE, np.uint8), np.zeros(2, np.int64), np.empty((_SIDE, 1), np.uint64)
    return Canvas(cells, middle, rows, _FOURS.copy(), steps >= 256 and side >= 20)


@inlined
def wander(
    bits: Bits, canvas: Canvas, state: State, start: tuple[int, int], steps: int, box: Rectangle
) -> tuple[int, int, State]:
    """A cardinal walk, 16 steps to a draw. A step out of `box` is not taken. After a map's last, call `dig_out`."""
    (x, y), (left, top, width, height), (cells, middle, _, fours, _) = start, box, canvas
    dig_cell(bits, x, y)
    done, corner, across, down = 0, 0, (0, 0), (0, 0)
    while done < steps:
        if canvas.is_worth_using:
            _follow(bits, canvas, x, y)
            across, down = _open_span(middle[0], left, width), _open_span(middle[1], top, height)
            corner = (middle[1] - _HALF) * _SIDE + middle[0] - _HALF
        rest = 0  # steps of the last draw that the canvas could not take
        while done < steps and not rest:
            picks, state = draw(state)
            rest, done = min(steps - done, 16), done + 16
            while rest >= 4 and _is_in(x, across) and _is_in(y, down):
                here, four = y * _SIDE + x - corner, fours[(picks & 255) * _COLUMNS :]
                for step in range(4):
                    cells[np.uint64(here + four[step])] = 1
                x, y, picks, rest = x + four[_LAST], y + four[_LAST + 1], picks >> 8, rest - 4
        x, y = _dig_steps(bits, fours, (x, y), picks, rest, box)
    return x, y, state


@inlined
def _dig_steps(
    bits: Bits, fours: NDArray[np.int16], start: tuple[int, int], picks: int, steps: int, box: Rectangle
) -> tuple[int, int]:
    """One at a time, and straight into the map."""
    (x, y), (left, top, width, height) = start, box
    for _ in range(steps):
        first = np.uint64((picks & 3) * _COLUMNS + _FIRST)
        to_x, to_y, picks = x + fours[first], y + fours[first + ONE], picks >> 2
        x, y = to_x if _is_in(to_x, (left, width)) else x, to_y if _is_in(to_y, (top, height)) else y
        dig_cell(bits, x, y)
    return x, y


@helper
def dig_out(bits: Bits, canvas: Canvas) -> None:
    """Dig what is on the canvas, and take it off the map."""
    cells, middle, rows = canvas[:3]
    if not middle[0]:
        return
    pack(rows, cells, _SIDE)
    left, top = middle[0] - _HALF, middle[1] - _HALF
    first, second = np.uint64(left >> 6), np.uint64((left + _SIDE - 1) >> 6)
    for y in range(top, min(top + _SIDE, len(bits))):
        row = rows[np.uint64(y - top), 0]
        bits[np.uint64(y), first] &= ~(row << np.uint64(left & 63))
        bits[np.uint64(y), second] &= ~(row >> ONE >> np.uint64(~left & 63))
    for cell in range(len(cells)):
        cells[cell] = 0
    middle[0] = middle[1] = 0


@inlined
def _follow(bits: Bits, canvas: Canvas, x: int, y: int) -> None:
    """It stays within the map's words, so on a small map it never moves."""
    x, y = max(min(x, 64 * bits.shape[1] - _HALF), _HALF), max(min(y, len(bits) - _HALF), _HALF)
    if max(abs(x - canvas.middle[0]), abs(y - canvas.middle[1])) > _REACH:
        dig_out(bits, canvas)
        canvas.middle[0], canvas.middle[1] = x, y


@inlined
def _open_span(middle: int, start: int, length: int) -> tuple[int, int]:
    """Along one axis, the start and the length of the cells from which four steps leave neither canvas nor box."""
    first = max(middle - _REACH, start + 4)
    return first, max(min(middle + _REACH + 1, start + length - 4) - first, 0)


@inlined
def _is_in(place: int, span: tuple[int, int]) -> bool:
    return np.uint64(place - span[0]) < np.uint64(span[1])  # type: ignore[return-value]
