"""Bit counting, and single cells, words and rectangles of a packed map, for the kernels of every folder."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import ONE, ONES, Word, low_bits, select
from fastgen.kernels.jit import helper, inlined

Cell = tuple[int, int]  # Its x and y.

NOTHING = np.uint64(0)


@intrinsic  # type: ignore[untyped-decorator]
def count_ones(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


@inlined
def first_one(word: Word) -> int:
    """The position of the lowest set bit. Subtracting one sets just the clear bits below it, which are counted."""
    return count_ones(~word & word - ONE)


@intrinsic  # type: ignore[untyped-decorator]
def leading_zeros(context: Any, word: Any) -> Any:
    """The number of clear bits above the highest set one, or 64 if there is none."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctlz(values[0], cgutils.false_bit)


@inlined
def ones_in(word: Word) -> Iterator[int]:
    """The position of each set bit, lowest first."""
    while word:
        yield first_one(word)
        word &= word - ONE


@inlined
def last_one(word: Word) -> int:
    return 63 - leading_zeros(word)


@inlined
def has_cell(words: Bits, cell: int) -> bool:
    """Whether a bit is set, in a flat array whose first word has cells 0 to 63, its second 64 to 127, and so on."""
    return words[np.uint64(cell >> 6)] >> np.uint64(cell & 63) & ONE != 0


@inlined
def put(cells: Bits, cell: int) -> None:
    cells[np.uint64(cell >> 6)] |= ONE << np.uint64(cell & 63)


@inlined
def take(cells: Bits, cell: int) -> bool:
    """Clear a cell's bit, and return whether it was set."""
    there = has_cell(cells, cell)
    cells[np.uint64(cell >> 6)] &= ~(ONE << np.uint64(cell & 63))
    return there


@helper
def first_shared(cells: Bits, other: Bits) -> int:
    """The first cell that two flat arrays both have, or -1."""
    for word in range(len(cells)):
        shared = cells[word] & other[word]
        if shared:
            return 64 * word + first_one(shared)
    return -1


@inlined
def is_set(bits: Bits, x: int, y: int) -> bool:
    """Whether the bit of a cell is set. The cell must lie within the rows."""
    return bits[np.uint64(y), np.uint64(x >> 6)] >> np.uint64(x & 63) & ONE != 0


@inlined
def dig_cell(bits: Bits, x: int, y: int) -> None:
    bits[np.uint64(y), np.uint64(x >> 6)] &= ~(ONE << np.uint64(x & 63))


@inlined
def fill_cell(plane: Bits, x: int, y: int) -> None:
    plane[np.uint64(y), np.uint64(x >> 6)] |= ONE << np.uint64(x & 63)


@inlined
def sideways(before: Word, here: Word, after: Word) -> Word:
    """The cells of a word that lie left or right of a set one, given the words on either side too."""
    return here << ONE | before >> np.uint64(63) | here >> ONE | after << np.uint64(63)


@inlined
def word_at(words: Bits, place: int) -> Word:
    """The 64 bits of a row from any bit on. The second word is shifted twice, since a shift of 64 is undefined."""
    word = np.uint64(place >> 6)
    shift = np.uint64(place & 63)
    return words[word] >> shift | words[word + ONE] << ONE << np.uint64(63) - shift


@inlined
def cells_from(plane: Bits, x: int, y: int) -> Word:
    """The 64 cells that start at `x`, in a row that the plane has. Those beyond the row's words are clear."""
    row, first, shift = np.uint64(y), x >> 6, np.uint64(x & 63)
    low = plane[row, np.uint64(first)] if 0 <= first < plane.shape[1] else NOTHING
    high = plane[row, np.uint64(first + 1)] if 0 <= first + 1 < plane.shape[1] else NOTHING
    return low >> shift | high << ONE << (np.uint64(63) - shift)


@inlined
def span(word: int, start: int, stop: int) -> Word:
    """The cells from `start` up to `stop` that lie in a row's `word`."""
    return low_bits(stop - 64 * word) & ~low_bits(start - 64 * word)


@inlined
def is_in(cell: Cell, area: Rectangle) -> bool:
    return is_within(cell[0] - area[0], area[2]) and is_within(cell[1] - area[1], area[3])


@inlined
def is_within(place: int, length: int) -> bool:
    """Whether `0 <= place < length`. One comparison does it, since a negative place is huge when unsigned."""
    return np.uint64(place) < np.uint64(length)  # type: ignore[return-value]


@helper
def dig(bits: Bits, x: int, y: int, width: int, height: int) -> None:
    """Make floor of a rectangle, as far as it lies in `bits`."""
    for word in range(max(x >> 6, 0), min((x + width + 63) >> 6, bits.shape[1])):
        kept = ~span(word, x, x + width)
        for row in range(max(y, 0), min(y + height, len(bits))):
            bits[np.uint64(row), np.uint64(word)] &= kept


@inlined
def fill(plane: Bits, x: int, y: int, width: int, height: int) -> None:
    """Set the cells of a rectangle, as far as it lies in the plane."""
    for word in range(max(x >> 6, 0), min((x + width + 63) >> 6, plane.shape[1])):
        cells = span(word, x, x + width)
        for row in range(max(y, 0), min(y + height, len(plane))):
            plane[np.uint64(row), np.uint64(word)] |= cells


@helper
def clip(plane: Bits, x: int, y: int, width: int, height: int) -> None:
    """Clear the cells outside a rectangle, spare bits too."""
    across, down = 64 * plane.shape[1], len(plane)
    dig(plane, 0, 0, across, y)
    dig(plane, 0, y + height, across, down - y - height)
    dig(plane, 0, 0, x, down)
    dig(plane, x + width, 0, across - x - width, down)


@helper
def paint(plane: Bits, cells: Bits, x: int, y: int, value: Word) -> None:
    """Lay `cells` on the plane with their corner at `(x, y)`, and copy `value`'s bits to those that they cover."""
    for word in range(max(x >> 6, 0), min((x + 63 >> 6) + cells.shape[1], plane.shape[1])):
        for row in range(max(y, 0), min(y + len(cells), len(plane))):
            at = np.uint64(row), np.uint64(word)
            plane[at] = select(cells_from(cells, 64 * word - x, row - y), value, plane[at])


@helper
def has_floor(bits: Bits, x: int, y: int, width: int, height: int) -> bool:
    """Whether any cell of a rectangle is floor, as far as it lies in `bits`."""
    for word in range(max(x >> 6, 0), min((x + width + 63) >> 6, bits.shape[1])):
        cells = span(word, x, x + width)
        for row in range(max(y, 0), min(y + height, len(bits))):
            if ~bits[row, word] & cells:
                return True
    return False


@helper
def walls_in(bits: Bits, x: int, y: int, width: int, height: int) -> int:
    """How many cells of a rectangle are wall. It must lie within the rows."""
    walls = 0
    for word in range(x >> 6, (x + width + 63) >> 6):
        for row in range(y, y + height):
            walls += count_ones(bits[np.uint64(row), np.uint64(word)] & span(word, x, x + width))
    return walls


@helper
def count_floor(bits: Bits, width: int) -> int:
    floor = width * len(bits)
    for y in range(len(bits)):
        for word in range(bits.shape[1]):
            floor -= count_ones(bits[y, word])
    return floor


@helper
def fill_solid(bits: Bits, width: int) -> None:
    """Make every cell wall, and clear the spare bits."""
    for y in range(len(bits)):
        for word in range(bits.shape[1] - 1):
            bits[y, word] = ONES
        bits[y, -1] = span(bits.shape[1] - 1, 0, width)
