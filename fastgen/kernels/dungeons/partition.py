"""Binary space partitioning, breadth first."""

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import Rectangle
from fastgen.core.random_streams import State, below, coin
from fastgen.kernels.arrays import Table
from fastgen.kernels.jit import inlined, kernel


@kernel
def partition(rooms: Table, state: State, space: Rectangle, least: tuple[int, int], cover: bool) -> tuple[int, State]:
    """Cut `space` into `rooms`, and return their count. `rooms` has enough rows even if all are of the least size."""
    left, top, width, height = space
    min_width, min_height = least
    # The queue is used in a circle. Waiting pieces do not overlap, so there are no more of them than of rooms.
    queue = np.empty((len(rooms) + 1, 4), np.int32)
    head = count = 0
    tail = _enqueue(queue, 0, (0, 0, width, height), least)
    while head != tail:
        at = np.uint64(head)
        x, y, width, height = queue[at, 0], queue[at, 1], queue[at, 2], queue[at, 3]
        head = 0 if head + 1 == len(queue) else head + 1
        prefer_y, state = coin(state)
        wide, tall = width >> 1 >= min_width, height >> 1 >= min_height
        if not (wide | tall):
            at = np.uint64(count)
            rooms[at, 0], rooms[at, 1], rooms[at, 2], rooms[at, 3] = left + x, top + y, width, height
            count += 1
            continue
        across_y = tall & (prefer_y | (not wide))
        margin = (min_height if across_y else min_width) if cover else 1
        cut, state = below(state, (height if across_y else width) - 2 * margin + 1)
        dx, dy = (0, cut + margin) if across_y else (cut + margin, 0)
        tail = _enqueue(queue, tail, (x, y, width if across_y else dx, dy if across_y else height), least)
        tail = _enqueue(queue, tail, (x + dx, y + dy, width - dx, height - dy), least)
    return count, state


@inlined
def _enqueue(queue: NDArray[np.int32], tail: int, piece: Rectangle, least: tuple[int, int]) -> int:
    """Add a piece to the queue, and return the new tail. A piece that is too thin for a room is dropped.

    Such a piece would draw no random numbers, so dropping it early changes nothing.
    """
    at = np.uint64(tail)
    queue[at, 0], queue[at, 1], queue[at, 2], queue[at, 3] = piece
    tail += (piece[2] >= least[0]) & (piece[3] >= least[1])
    return 0 if tail == len(queue) else tail
