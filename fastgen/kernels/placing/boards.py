"""Sets of cells as boards, which `stencils` describes. A row has `stride` words, and a cell is a bit's index."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import ONE, Word
from fastgen.kernels.bitwise import NOTHING, first_one, sideways
from fastgen.kernels.jit import helper, inlined
from fastgen.kernels.regions.flooding import UNTIL_FULL, flood_board


@inlined
def add_cell(board: Bits, cell: int) -> None:
    board[np.uint64(cell >> 6)] |= ONE << np.uint64(cell & 63)


@inlined
def cells_from(plane: Bits, x: int, y: int) -> Word:
    """The 64 cells that start at `x`, in a row that the plane has. Those beyond the row's words are clear."""
    row, first, shift = np.uint64(y), x >> 6, np.uint64(x & 63)
    low = plane[row, np.uint64(first)] if 0 <= first < plane.shape[1] else NOTHING
    high = plane[row, np.uint64(first + 1)] if 0 <= first + 1 < plane.shape[1] else NOTHING
    return low >> shift | high << ONE << (np.uint64(63) - shift)


@inlined
def beside(board: Bits, word: int) -> Word:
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
def clear(board: Bits) -> None:
    for word in range(len(board)):
        board[word] = NOTHING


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
    clear(board)
    add_cell(board, cell)
    flood_board(board, passable, stride, UNTIL_FULL)
