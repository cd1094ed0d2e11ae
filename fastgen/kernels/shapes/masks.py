"""The walls round each cell, or round each corner of a cell, as the bits of a byte."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Bytes
from fastgen.kernels.bit_logic import ONES
from fastgen.kernels.byte_cells import spread_word
from fastgen.kernels.jit import helper, kernel


@kernel
def neighbour_masks(out: Bytes, maps: Bits, width: int, count: int, table: Bytes) -> None:
    """Fill `out` with a byte for each cell or corner, which has these bits set where there is wall:

                   7 0 1                   . 0 .                                   3 0
        `count` 8: 6 . 2        `count` 4: 3 . 1        `count` 0, round a corner: 2 1
                   5 4 3                   . 2 .

    If `table` is not empty, it gives a value to write for each mask: first 256 for floor cells, then 256 for walls.
    """
    rows = np.empty((3, 64 * maps.shape[2] + 2), np.uint8)
    for index in range(len(out)):
        _unpack(rows[0], maps[index], -1, width)
        _unpack(rows[1], maps[index], 0, width)
        above, here, below = 0, 1, 2
        for y in range(out.shape[1]):
            _unpack(rows[below], maps[index], y + 1, width)
            row = out[index, y]
            north, level, south = rows[above], rows[here], rows[below]
            if count == 8:
                for x in range(len(row)):
                    row[x] = (
                        north[x + 1] | north[x + 2] << 1 | level[x + 2] << 2 | south[x + 2] << 3
                        | south[x + 1] << 4 | south[x] << 5 | level[x] << 6 | north[x] << 7
                    )  # fmt: skip
            elif count == 4:
                for x in range(len(row)):
                    row[x] = north[x + 1] | level[x + 2] << 1 | south[x + 1] << 2 | level[x] << 3
            else:
                for x in range(len(row)):
                    row[x] = north[x + 1] | level[x + 1] << 1 | level[x] << 2 | north[x] << 3
            if len(table):
                for x in range(len(row)):
                    row[x] = table[np.uint64(level[x + 1]) << np.uint64(8) | np.uint64(row[x])]
            above, here, below = here, below, above


@helper
def _unpack(row: Bytes, bits: Bits, y: int, width: int) -> None:
    """Unpack row `y`, a byte a cell, with a wall before and after it. A row beyond the map is all wall."""
    for word in range(bits.shape[1]):
        spread_word(row, 1 + 64 * word, bits[y, word] if 0 <= y < len(bits) else ONES, 0)
    row[0] = row[1 + width] = 1
