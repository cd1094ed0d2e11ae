"""The length of a walk between two cells, up to a limit. The search sees only cells that so short a walk can visit."""

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import low_bits
from fastgen.kernels.bitwise import NOTHING, Cell, cells_from, has_cell, put
from fastgen.kernels.jit import helper, inlined
from fastgen.kernels.placing.boards import above_or_below, beside


def boards_for(limit: int) -> Bits:
    """The working memory of `walk_length`: a board of floor, and two that take turns to hold the cells reached."""
    return np.empty((3, (limit + 5) * (limit // 64 + 2)), np.uint64)


@helper
def walk_length(walls: Bits, width: int, start: Cell, goal: Cell, limit: int, boards: Bits) -> int:
    """The fewest steps from `start` to `goal`, or `limit + 1` if that is more than `limit`."""
    if abs(goal[0] - start[0]) + abs(goal[1] - start[1]) > limit:
        return limit + 1
    left, across = _within_walk(start[0], goal[0], limit, width)
    top, down = _within_walk(start[1], goal[1], limit, len(walls))
    frame = left, top, across, down
    stride = across // 64 + 1
    start_row, goal_row = start[1] - top + 1, goal[1] - top + 1
    goal_cell = 64 * stride * goal_row + goal[0] - left
    highest, lowest = start_row - 1, start_row + 1  # The next step can reach only these rows, and those between.
    for row in range(highest - 1, lowest + 2):
        _load_row(boards, walls, frame, stride, row)
    floor, reached, wave = boards[0], boards[1], boards[2]
    put(reached, 64 * stride * start_row + start[0] - left)
    for steps in range(1, limit + 1):
        # Rows from which the steps that are left cannot reach the goal are skipped.
        first = max(highest, goal_row - (limit - steps), 1)
        last = min(lowest, goal_row + (limit - steps), down)
        fresh = NOTHING
        for index in range((last + 1 - first) * stride):
            word = first * stride + index
            here = reached[np.uint64(word)]
            grown = (here | beside(reached, word) | above_or_below(reached, word, stride)) & floor[np.uint64(word)]
            wave[np.uint64(word)] = grown
            fresh |= grown ^ here
        if first <= goal_row <= last and has_cell(wave, goal_cell):
            return steps
        # Most walks are short, so a row is loaded only as the search comes near it.
        if _has_any(wave, highest, stride):
            highest -= 1
            _load_row(boards, walls, frame, stride, highest - 1)
        if _has_any(wave, lowest, stride):
            lowest += 1
            _load_row(boards, walls, frame, stride, lowest + 1)
        if not fresh:
            break
        reached, wave = wave, reached
    return limit + 1


@inlined
def _within_walk(start: int, goal: int, limit: int, size: int) -> tuple[int, int]:
    """The first coordinate on one axis that a walk of `limit` steps can visit, and how many it can."""
    first = max((start + goal - limit + 1) // 2, 0)
    return first, min((start + goal + limit) // 2 + 1, size) - first


@inlined
def _has_any(board: Bits, row: int, stride: int) -> bool:
    cells = NOTHING
    for word in range(stride):
        cells |= board[np.uint64(row * stride + word)]
    return cells != 0


@inlined
def _load_row(boards: Bits, walls: Bits, frame: Rectangle, stride: int, row: int) -> None:
    """Fill in a row's floor, with none of it reached. Rows count from the spare one above the frame."""
    left, top, across, down = frame
    if not 0 <= row <= down + 1:
        return
    for word in range(stride):
        index = np.uint64(row * stride + word)
        boards[1, index] = boards[2, index] = NOTHING
        if 1 <= row <= down:
            boards[0, index] = ~cells_from(walls, left + 64 * word, top + row - 1) & low_bits(across - 64 * word)
