"""Bit counting, and single cells and rectangles of a packed map."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import ONE, ONES, Word, low_bits
from fastgen.kernels.jit import helper, inlined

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
def last_one(word: Word) -> int:
    return 63 - leading_zeros(word)


@inlined
def has_cell(words: Bits, cell: int) -> bool:
    """Whether a bit is set, in a flat array whose first word has cells 0 to 63, its second 64 to 127, and so on."""
    return words[np.uint64(cell >> 6)] >> np.uint64(cell & 63) & ONE != 0


@inlined
def is_set(bits: Bits, x: int, y: int) -> bool:
    """Whether the bit of a cell is set. The cell must lie within the rows."""
    return bits[np.uint64(y), np.uint64(x >> 6)] >> np.uint64(x & 63) & ONE != 0


@inlined
def dig_cell(bits: Bits, x: int, y: int) -> None:
    bits[np.uint64(y), np.uint64(x >> 6)] &= ~(ONE << np.uint64(x & 63))


@inlined
def sideways(before: Word, here: Word, after: Word) -> Word:
    """The cells of a word that lie left or right of a set one, given the words on either side too."""
    return here << ONE | before >> np.uint64(63) | here >> ONE | after << np.uint64(63)


@inlined
def span(word: int, start: int, stop: int) -> Word:
    """The cells from `start` up to `stop` that lie in a row's `word`."""
    return low_bits(stop - 64 * word) & ~low_bits(start - 64 * word)


@helper
def dig(bits: Bits, x: int, y: int, width: int, height: int) -> None:
    """Make floor of a rectangle, as far as it lies in `bits`."""
    for word in range(max(x >> 6, 0), min((x + width + 63) >> 6, bits.shape[1])):
        kept = ~span(word, x, x + width)
        for row in range(max(y, 0), min(y + height, len(bits))):
            bits[np.uint64(row), np.uint64(word)] &= kept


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
