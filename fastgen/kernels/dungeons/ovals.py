"""An oval room with an uneven edge, which looks like a natural chamber."""

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.bitwise import span
from fastgen.kernels.hashing import hash_at
from fastgen.kernels.jit import helper, inlined

# Half the width of a rather square oval, out of 256, at 64 heights.
_BULGE = np.array([round(256 * (1 - abs((step - 31.5) / 32) ** 2.6) ** 0.5) for step in range(64)])


@helper
def dig_oval(bits: Bits, area: Rectangle, room: Rectangle, key: Word) -> None:
    """Dig an oval with bays on each side. It is one region, since each row holds the middle column."""
    x, y, width, height = room
    middle = x + (width >> 1)
    lefts = hash_at(key, 5)
    rights = hash_at(key, 6)
    stride = 2**46 // height
    for row in range(max(y, area[1]), min(y + height, area[1] + area[3])):
        down = (2 * (row - y) + 1) * stride >> 31  # This is how far down the room the row lies, out of 2**16.
        bulge = _BULGE[np.uint64(down >> 10)] * (width + 1)
        start, stop = middle - (bulge * _bay(lefts, down) >> 17), middle + 1 + (bulge * _bay(rights, down) >> 17)
        start, stop = max(max(start, x) - area[0], 0), min(min(stop, x + width) - area[0], area[2])
        for word in range(start >> 6, (stop + 63) >> 6):
            bits[np.uint64(row - area[1]), np.uint64(word)] &= ~span(word, start, stop)


@inlined
def _bay(key: Word, down: int) -> int:
    """How much of the oval's width is kept at a height, out of 256.

    Six bytes of `key` are the depths of bays at six heights, joined by lines. Squaring them keeps most bays shallow.
    """
    knot, part = 5 * down >> 16, 5 * down & 0xFFFF
    before, after = np.int64(key >> 8 * knot & 0xFF), np.int64(key >> 8 * knot + 8 & 0xFF)
    depth = before + ((after - before) * part >> 16)
    return 280 - (depth * depth * 5 >> 11)  # type: ignore[return-value]
