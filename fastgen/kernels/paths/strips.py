"""How a search holds a map: in upright strips one word wide, with a frame of wall.

The map's first 64 columns come first, row after row, and then the next 64. A cell's number is the index of its bit, and
of its length. In plain rows, each cell of a search's front would lie on a memory page of its own, which is several
times slower.
"""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.bitwise import span
from fastgen.kernels.jit import helper, inlined

DOWN = 64  # Adding this to a cell gives the one below it.


@helper
def lay_out(floor: Bits, bits: Bits, width: int) -> None:
    """Copy a map's floor into strips. `floor` has `(words + 2) * (height + 2)` words, and starts as zeros."""
    for top in range(0, len(bits), 64):
        for word in range(bits.shape[1]):
            cells = span(word, 0, width)
            first = (word + 1) * (len(bits) + 2) + 1
            for y in range(top, min(top + 64, len(bits))):
                floor[np.uint64(first + y)] = ~bits[np.uint64(y), word] & cells


@inlined
def cell_at(x: int, y: int, height: int) -> int:
    return (((x >> 6) + 1) * (height + 2) + y + 1) * DOWN + (x & 63)


@inlined
def place_of(cell: int, height: int) -> tuple[int, int]:
    strip, row = divmod(cell >> 6, height + 2)
    return 64 * (strip - 1) + (cell & 63), row - 1


@inlined
def beside(cell: int, dx: int, height: int) -> int:
    """The cell `dx` to the right, where that is -1, 0 or 1. Past the end of a word, it lies in the next strip."""
    return cell + dx + (((cell & 63) + dx) >> 6) * (height + 1) * DOWN


@inlined
def neighbours(cell: int, height: int) -> tuple[int, int, int, int]:
    return cell - DOWN, cell + DOWN, beside(cell, -1, height), beside(cell, 1, height)
