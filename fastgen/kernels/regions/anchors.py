"""Where a square unit fits. An anchor is such a place, named by the square's top left cell.

The anchors of a map form a map of their own, `unit - 1` smaller each way, with floor for an anchor. Its outermost ring
is the squares that touch the map's ring. So any code that joins floor without digging the ring can join anchors too.
"""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import copy_row
from fastgen.kernels.bit_logic import ONE, low_bits
from fastgen.kernels.bitwise import count_ones, dig, first_one, span
from fastgen.kernels.fields.planes import dilate
from fastgen.kernels.jit import helper, kernel
from fastgen.kernels.regions.tunnels import is_walled_in


@kernel
def find_anchors(anchors: Bits, maps: Bits, across: int, unit: int) -> None:
    """Fill `anchors`, which is `across` cells wide, with the anchors of each map."""
    blocked = np.empty(maps.shape[1:], np.uint64)
    for index in range(len(maps)):
        copy_row(blocked.reshape(-1), maps[index].reshape(-1))
        dilate(blocked, unit - 1, unit - 1, 0, 0)  # A wall blocks every square that would cover it.
        for y in range(anchors.shape[1]):
            for word in range(anchors.shape[2]):
                anchors[index, y, word] = blocked[y, word]
            anchors[index, y, -1] &= low_bits((across - 1) % 64 + 1)


@kernel
def open_squares(maps: Bits, anchors: Bits, joined: Bits, unit: int) -> bool:
    """Make room for the unit at each anchor that only `joined` has. Returns whether there was any."""
    has_dug = False
    for index in range(len(maps)):
        bits = maps[index]
        for y in range(anchors.shape[1]):
            for word in range(anchors.shape[2]):
                new = anchors[index, y, word] & ~joined[index, y, word]
                while new:
                    start = first_one(new)
                    later = new & new + (ONE << np.uint64(start))  # The carry clears the first run of anchors.
                    dig(bits, 64 * word + start, y, count_ones(new ^ later) + unit - 1, unit)
                    new = later
                    has_dug = True
    return has_dug


@helper
def walls_in(bits: Bits, x: int, y: int, width: int, height: int) -> int:
    walls = 0
    for word in range(x >> 6, (x + width + 63) >> 6):
        for row in range(y, y + height):
            walls += count_ones(bits[row, word] & span(word, x, x + width))
    return walls


@kernel
def first_cornered(anchors: Bits, across: int, x: int, y: int) -> int:
    """The first map in which the anchor in the corner (x, y) is walled in and is not the only one, or else -1."""
    for index in range(len(anchors)):
        bits = anchors[index]
        down = anchors.shape[1]
        if is_walled_in(bits, x, y) and walls_in(bits, 0, 0, across, down) < across * down - 1:
            return index
    return -1
