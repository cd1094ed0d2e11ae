"""A small chamber in every square of solid rock, so that no tunnel is long and no cave is solid.

The squares lie on a slanted lattice, with small gaps between them. On an upright one, tunnels would be
denser along its lines, and the grid would show.
"""

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.bitwise import dig, has_floor
from fastgen.kernels.hashing import hash_at
from fastgen.kernels.jit import helper

_SIDE = 32
_SLANT = 5


@helper
def open_chambers(bits: Bits, undug: Bits, held: Rectangle, free: Rectangle, key: Word) -> None:
    """Dig a chamber in each solid square. `bits` holds the area `held`, and only cells in `free` may be dug.

    `undug` is a copy of `bits`, so that one chamber does not decide about the next.
    """
    width, height = min(_SIDE, free[2]), min(_SIDE, free[3])
    # Square (i, j) has its corner at (1 + _SIDE * i - _SLANT * j, 1 + _SIDE * j + _SLANT * i).
    left, right = max(held[0], free[0]) - _SIDE, min(held[0] + held[2], free[0] + free[2]) - 2
    top, bottom = max(held[1], free[1]) - _SIDE, min(held[1] + held[3], free[1] + free[3]) - 2
    # These ranges turn that formula round, to give just the squares that can touch both `held` and `free`.
    area = _SIDE**2 + _SLANT**2  # The lattice has one square for so many cells.
    for i in range((_SIDE * left + _SLANT * top) // area, (_SIDE * right + _SLANT * bottom) // area + 1):
        first = max(-((_SLANT * i - top) // _SIDE), -((right - _SIDE * i) // _SLANT))
        last = min((bottom - _SLANT * i) // _SIDE, (_SIDE * i - left) // _SLANT)
        for j in range(first, last + 1):
            x = min(max(1 + _SIDE * i - _SLANT * j, free[0]), free[0] + free[2] - width)
            y = min(max(1 + _SIDE * j + _SLANT * i, free[1]), free[1] + free[3] - height)
            if not has_floor(undug, x - held[0], y - held[1], width, height):
                chance: Word = np.int64(hash_at(hash_at(key, i), j) >> 1)
                centre = x + ((chance & 0xFFFF) * width >> 16), y + ((chance >> 16 & 0xFFFF) * height >> 16)
                _dig_chamber(bits, held, free, centre, chance >> 32)


@helper
def _dig_chamber(bits: Bits, held: Rectangle, free: Rectangle, centre: tuple[int, int], shape: int) -> None:
    """Dig a rough oval, by the random bits in `shape`. Each row holds the centre's column, so it is one region."""
    x, y = centre
    above, below = 1 + (shape & 1), 1 + (shape >> 1 & 1) + (shape >> 2 & 1)
    for row in range(max(y - above, free[1]), min(y + below + 1, free[1] + free[3])):
        shape >>= 3
        bulge = min(row - y + above, y + below - row, 1) + (row == y)
        start = max(x - bulge - (shape & 1), free[0])
        stop = min(x + 2 + bulge + (shape >> 1 & 1), free[0] + free[2])
        dig(bits, start - held[0], row - held[1], stop - start, 1)
