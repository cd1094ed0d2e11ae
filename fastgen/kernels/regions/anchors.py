"""Where a square unit fits. An anchor is such a place, named by the square's top left cell.

The anchors of a map form a map of their own, `unit - 1` smaller each way, with floor for an anchor. Its outermost ring
is the squares that touch the map's ring. So any code that joins floor without digging the ring can join anchors too.
"""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import copy_row
from fastgen.kernels.bit_logic import low_bits
from fastgen.kernels.bitwise import NOTHING, count_floor
from fastgen.kernels.fields.planes import dilate
from fastgen.kernels.jit import kernel
from fastgen.kernels.regions.tunnels import is_walled_in


@kernel
def find_anchors(anchors: Bits, maps: Bits, across: int, unit: int) -> None:
    """Fill `anchors`, which is `across` cells wide, with the anchors of each map."""
    blocked = np.empty(maps.shape[1:], np.uint64)
    for index in range(len(maps)):
        copy_row(blocked.reshape(-1), maps[index].reshape(-1))
        dilate(blocked, unit - 1, unit - 1, 0, 0)  # A wall blocks every square that would cover it.
        for y in range(anchors.shape[1]):
            copy_row(anchors[index, y], blocked[y])
            anchors[index, y, -1] &= low_bits((across - 1) % 64 + 1)


@kernel
def open_squares(maps: Bits, anchors: Bits, joined: Bits, unit: int) -> bool:
    """Make room for the unit at each anchor that only `joined` has. Returns whether there was any."""
    has_dug = False
    for index in range(len(maps)):
        squares = np.zeros(maps.shape[1:], np.uint64)
        new = NOTHING
        for y in range(anchors.shape[1]):
            for word in range(anchors.shape[2]):
                squares[y, word] = anchors[index, y, word] & ~joined[index, y, word]
                new |= squares[y, word]
        if new:
            has_dug = True
            dilate(squares, 0, 0, unit - 1, unit - 1)
            bits = maps[index]
            for i in range(bits.size):  # An array expression would take a second longer to compile.
                bits.flat[i] &= ~squares.flat[i]
    return has_dug


@kernel
def first_cornered(anchors: Bits, across: int, x: int, y: int) -> int:
    """The first map in which the anchor in the corner (x, y) is walled in and is not the only one, or else -1."""
    for index in range(len(anchors)):
        bits = anchors[index]
        if is_walled_in(bits, x, y) and count_floor(bits, across) > 1:
            return index
    return -1
