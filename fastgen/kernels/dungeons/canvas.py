"""A canvas with a byte a cell, on which walks are drawn before they are dug into a map.

Clearing a bit must wait for the previous change to the same word, while storing a byte waits for nothing. A small map
fits on the canvas whole. On a large map a small canvas follows the walk, and is dug into the map before each move.
"""

from typing import NamedTuple

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Bytes, Table
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import Cell
from fastgen.kernels.byte_cells import pack_drawn
from fastgen.kernels.jit import allocating, helper, inlined

LONGEST_SIDE = 768  # A map fits on the canvas if neither of its sides is longer than this.

# Digging out takes time for each word of the canvas, so a canvas pays only with enough steps for each word.
_LEAST_STEPS_A_WORD = 4
_STEPS_A_MOVE = 2048  # A walk leaves a canvas of 64 words within about this many steps.
_LONG_WALK = 2**13  # A walk of at least this many steps gets a moving canvas of 128x128, not 64x64.


class Canvas(NamedTuple):
    cells: Bytes
    width: int
    height: int
    corner: Table  # Its left and top on the map.
    packed: Bits  # Space to pack the cells into, as one long row.
    is_worth_using: bool


@allocating
def new_canvas(maps: Bits, steps: int, steps_between_jumps: int) -> Canvas:
    """A canvas for walks that take about `steps` steps on each map, and jump far away every `steps_between_jumps`."""
    height, words = maps.shape[1:]
    moving_steps_a_word = min(steps_between_jumps, _STEPS_A_MOVE) // 64
    is_worth_moving = moving_steps_a_word >= _LEAST_STEPS_A_WORD
    whole_steps_a_word = steps // (height * words)
    is_worth_holding = whole_steps_a_word >= max(moving_steps_a_word, _LEAST_STEPS_A_WORD)
    holds_map = is_worth_holding and max(height, 64 * words) <= LONGEST_SIDE
    if not holds_map:
        words = min(2 if steps_between_jumps >= _LONG_WALK else 1, words)
        height = 64 * words
    cells = np.zeros(height * words * 64, np.uint8)
    packed = np.empty((1, height * words), np.uint64)
    return Canvas(cells, 64 * words, height, np.zeros(2, np.int64), packed, holds_map or is_worth_moving)


@inlined
def holds(canvas: Canvas, box: Rectangle) -> bool:
    left, top, width, height = box
    holds_columns = 0 <= left - canvas.corner[0] <= canvas.width - width
    return holds_columns and 0 <= top - canvas.corner[1] <= canvas.height - height


@inlined
def centre_on(bits: Bits, canvas: Canvas, cell: Cell, slack: int) -> None:
    """Centre the canvas on `cell`, keeping it on the map, unless it would move no more than `slack` cells."""
    left = max(min(cell[0] - canvas.width // 2, 64 * bits.shape[1] - canvas.width), 0)
    top = max(min(cell[1] - canvas.height // 2, len(bits) - canvas.height), 0)
    if max(abs(left - canvas.corner[0]), abs(top - canvas.corner[1])) > slack:
        dig_out(bits, canvas)
        canvas.corner[0], canvas.corner[1] = left, top


@helper
def dig_out(bits: Bits, canvas: Canvas) -> None:
    """Dig what is on the canvas, and wipe it."""
    if not canvas.is_worth_using:
        return
    cells, width, height, corner, packed, _ = canvas
    left, top = corner[0], corner[1]
    pack_drawn(packed, cells, len(cells))
    words = width >> 6
    for word in range(words):
        # A word of the canvas lies across two words of the map, unless `left` is a multiple of 64.
        first = np.uint64((left >> 6) + word)
        second = np.uint64((left + 63 >> 6) + word)
        for row in range(min(height, len(bits) - top)):
            place = row * words + word
            dug = packed[0, np.uint64(place)]
            if not dug:
                continue
            y = np.uint64(top + row)
            bits[y, first] &= ~(dug << np.uint64(left & 63))
            bits[y, second] &= ~(dug >> ONE >> np.uint64(~left & 63))
            for cell in range(64):
                cells[np.uint64(64 * place + cell)] = 0
