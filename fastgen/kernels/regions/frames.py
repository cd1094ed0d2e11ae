"""Framed maps: ones for the cells of one kind, with an empty row above and below and an empty word on either side.

The frame lets a search read any cell's neighbours without a test of bounds. Cell (x, y) is bit `x + 64` of row `y + 1`.
"""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import ONE, Word
from fastgen.kernels.bitwise import first_one, last_one, span
from fastgen.kernels.jit import allocating, helper, inlined


@allocating
def framed(bits: Bits, width: int, kind: Word) -> Bits:
    """A framed map of the cells of one `kind`, which is `FLOOR` or `WALL`."""
    cells = np.zeros((len(bits) + 2, bits.shape[1] + 2), np.uint64)
    for y in range(len(bits)):
        for word in range(bits.shape[1]):
            cells[y + 1, word + 1] = bits[y, word] ^ kind
        cells[y + 1, -2] &= span(bits.shape[1] - 1, 0, width)
    return cells


@allocating
def without(cells: Bits, part: Bits) -> Bits:
    """The cells that are not in `part`, out of their frame. They are ones, as a map's walls are."""
    rest = np.empty((len(cells) - 2, cells.shape[1] - 2), np.uint64)
    for y in range(len(rest)):
        for word in range(rest.shape[1]):
            rest[y, word] = cells[y + 1, word + 1] ^ part[y + 1, word + 1]
    return rest


@inlined
def with_sides(cells: Bits, y: int, word: int) -> tuple[Word, Word, Word]:
    """Three words, which have for each cell of a word: its left neighbour, itself and its right neighbour."""
    row = cells[np.uint64(y)]
    here = row[np.uint64(word)]
    return here << 1 | row[np.uint64(word - 1)] >> 63, here, here >> 1 | row[np.uint64(word + 1)] << 63


@inlined
def first_cell(row: Bits, start: int, stop: int) -> int:
    """The x of a framed row's first cell from `start` on. It is `stop` or more if there is none before that."""
    word = start >> 6
    cells = row[np.uint64(word + 1)] >> np.uint64(start & 63)
    while not cells:
        word += 1
        start = 64 * word
        if start >= stop:
            return stop
        cells = row[np.uint64(word + 1)]
    return start + first_one(cells)


@inlined
def last_cell(row: Bits, stop: int) -> int:
    """The x of the last cell before `stop`, in a framed row that has one."""
    word = stop >> 6
    cells = row[np.uint64(word + 1)] & (ONE << np.uint64(stop & 63)) - ONE
    while not cells:
        word -= 1
        cells = row[np.uint64(word + 1)]
    return 64 * word + last_one(cells)


@helper
def touches(cells: Bits, y: int, start: int, stop: int) -> bool:
    """Whether one of the cells lies above, below or beside a run."""
    return (
        first_cell(cells[y], start, stop) < stop
        or first_cell(cells[y + 2], start, stop) < stop
        or first_cell(cells[y + 1], start - 1, stop + 1) <= stop
    )
