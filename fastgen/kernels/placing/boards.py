"""Sets of cells, as the bits of a board.

A *board* holds a small rectangle of a map, its *frame*, in one flat array with `stride` words to a row. A cell is the
index of its bit. There is a spare row above and below, and a spare bit after each row, so every cell has neighbours.
"""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.bitwise import NOTHING, first_shared, put, sideways
from fastgen.kernels.jit import helper, inlined
from fastgen.kernels.regions.flooding import UNTIL_FULL, flood_board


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


@inlined
def overlaps(board: Bits, other: Bits) -> bool:
    return first_shared(board, other) >= 0


@helper
def flood_from(board: Bits, cell: int, passable: Bits, stride: int) -> None:
    """Make `board` the region of `passable` that holds `cell`."""
    board.fill(0)
    put(board, cell)
    flood_board(board, passable, stride, UNTIL_FULL)
