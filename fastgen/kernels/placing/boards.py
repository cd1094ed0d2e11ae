"""Sets of cells, as the bits of a plane or of a board.

A *board* holds a small rectangle of a map, its *frame*, in one flat array with `stride` words to a row. A cell is the
index of its bit. There is a spare row above and below, and a spare bit after each row, so every cell has neighbours.
"""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import ONE, Word, select
from fastgen.kernels.bitwise import NOTHING, dig, first_one, sideways, span
from fastgen.kernels.jit import helper, inlined
from fastgen.kernels.paths.strips import put
from fastgen.kernels.regions.flooding import UNTIL_FULL, flood_board


@inlined
def fill_cell(plane: Bits, x: int, y: int) -> None:
    plane[np.uint64(y), np.uint64(x >> 6)] |= ONE << np.uint64(x & 63)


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


@inlined
def cells_from(plane: Bits, x: int, y: int) -> Word:
    """The 64 cells that start at `x`, in a row that the plane has. Those beyond the row's words are clear."""
    row, first, shift = np.uint64(y), x >> 6, np.uint64(x & 63)
    low = plane[row, np.uint64(first)] if 0 <= first < plane.shape[1] else NOTHING
    high = plane[row, np.uint64(first + 1)] if 0 <= first + 1 < plane.shape[1] else NOTHING
    return low >> shift | high << ONE << (np.uint64(63) - shift)


@helper
def paint(plane: Bits, cells: Bits, x: int, y: int, value: Word) -> None:
    """Lay `cells` on the plane with their corner at `(x, y)`, and copy `value`'s bits to those that they cover."""
    for word in range(max(x >> 6, 0), min((x + 63 >> 6) + cells.shape[1], plane.shape[1])):
        for row in range(max(y, 0), min(y + len(cells), len(plane))):
            at = np.uint64(row), np.uint64(word)
            plane[at] = select(cells_from(cells, 64 * word - x, row - y), value, plane[at])


@inlined
def beside(board: Bits, word: int) -> Word:
    """The cells of a word that lie left or right of a set one."""
    return sideways(board[np.uint64(word - 1)], board[np.uint64(word)], board[np.uint64(word + 1)])


@inlined
def above_or_below(board: Bits, word: int, stride: int) -> Word:
    return board[np.uint64(word - stride)] | board[np.uint64(word + stride)]


@inlined
def around(board: Bits, word: int, stride: int) -> Word:
    """The cells of a word that are set, or touch a set one, if only at a corner."""
    here = _column(board, word, stride)
    before = _column(board, word - 1, stride) if word > stride else NOTHING
    after = _column(board, word + 1, stride) if word + 1 < len(board) - stride else NOTHING
    return here | sideways(before, here, after)


@inlined
def _column(board: Bits, word: int, stride: int) -> Word:
    return board[np.uint64(word)] | above_or_below(board, word, stride)


@helper
def first_shared(board: Bits, other: Bits) -> int:
    """The first cell that both have, or -1."""
    for word in range(len(board)):
        shared = board[word] & other[word]
        if shared:
            return 64 * word + first_one(shared)
    return -1


@inlined
def overlaps(board: Bits, other: Bits) -> bool:
    return first_shared(board, other) >= 0


@helper
def flood_from(board: Bits, cell: int, passable: Bits, stride: int) -> None:
    """Make `board` the region of `passable` that holds `cell`."""
    board.fill(0)
    put(board, cell)
    flood_board(board, passable, stride, UNTIL_FULL)
