"""Drawing a maze's cells from the exits of its nodes. A node has a byte, with a bit for each side that is open."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Bytes, copy_row
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.bitwise import span
from fastgen.kernels.byte_cells import pack_drawn
from fastgen.kernels.dungeons.maze_walkers import EAST, SOUTH, WEST, Layout
from fastgen.kernels.jit import helper, inlined


@helper
def draw_narrow(bits: Bits, width: int, exits: Bytes, layout: Layout) -> None:
    """Draw passages one cell wide. A node gives two bits of a row: the cell to its west, and then its own."""
    columns, rows, stride = layout
    last = columns >> 5
    groups = (columns + 3) >> 2
    in_bytes = bits.view(np.uint8)
    for row in range(1, rows + 1):
        through = in_bytes[2 * row - 1]
        below = in_bytes[2 * row]
        ways = exits[row * stride + 1 :][: 4 * groups].view(np.uint32)
        for group in range(groups):
            through[group] = _every_other_bit(ways[group], WEST) ^ 0x55
            below[group] = _every_other_bit(ways[group], SOUTH) << 1 ^ 0xFF
        # The last group of four nodes may have run on into the ring.
        for y in range(2 * row - 1, 2 * row + 1):
            bits[y, last] = bits[y, last] & span(last, 0, 2 * columns) | span(last, 2 * columns, width)


@inlined
def _every_other_bit(four: Word, side: int) -> Word:
    """Whether each of four nodes, a byte each, is open to that side. One product gathers the four bits.

    .......d .......c .......b .......a  ->  .d.c.b.a
    """
    return np.uint32((four >> side & 0x01010101) * 0x01041040) >> 24


@helper
def draw_wide(bits: Bits, width: int, exits: Bytes, layout: Layout, corridor: int, line: Bytes) -> None:
    """Draw wider passages, centred in the map. Each row is first drawn in `line`, with a byte a cell."""
    columns, rows, stride = layout
    pitch = corridor + 1
    left, top = (width + 1 - columns * pitch) // 2, (len(bits) + 1 - rows * pitch) // 2
    cells = line[left : left + columns * pitch]
    for row in range(rows):
        y = top + row * pitch
        ways = exits[(row + 1) * stride + 1 :][:columns]
        cells[:] = 0
        _put_walls(cells[corridor:], pitch, ways, EAST)
        pack_drawn(bits[y : y + 1], line, width)
        for down in range(1, corridor):
            copy_row(bits[y + down], bits[y])
        cells[:] = 1
        for across in range(corridor):
            _put_walls(cells[across:], pitch, ways, SOUTH)
        pack_drawn(bits[y + corridor : y + pitch], line, width)


@inlined
def _put_walls(cells: Bytes, pitch: int, exits: Bytes, side: int) -> None:
    for x in range(len(exits)):
        cells[np.uint64(x * pitch)] = ~exits[x] & 1 << side
