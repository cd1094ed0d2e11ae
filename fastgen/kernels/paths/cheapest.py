"""Dijkstra's search, for steps that differ in cost. A step costs what the cell that it enters costs.

Cells wait in buckets by their length. A bucket is no wider than the cheapest step, so its cells cannot improve each
other and need no order. No step reaches far ahead, so the buckets are used again in a ring.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import first_one, has_cell
from fastgen.kernels.jit import helper, inlined
from fastgen.kernels.paths.queues import queue_neighbours
from fastgen.kernels.paths.space import NO_GOAL, Space
from fastgen.kernels.paths.strips import DOWN, beside, put, take

# Nine bits hold the 3x3 cells round a cell:   0 1 2
#                                              3 4 5    The odd bits are the cardinal neighbours.
#                                              6 7 8
_DX = np.tile([-1, 0, 1], 3)
_OFFSETS = _DX + DOWN * np.repeat([-1, 0, 1], 3)
# For each such pattern of floor, these are the neighbours that a step may reach. A diagonal needs both cells beside it.
_MOVES = np.array(
    [
        sum(
            1 << 3 * y + x
            for y in range(3)
            for x in range(3)
            if floor >> 3 * y + x & floor >> 3 * y + 1 & floor >> 3 + x & 1 and (x, y) != (1, 1)
        )
        for floor in range(512)
    ],
    np.uint64,
)


class Prices(NamedTuple):
    """What steps may cost in one map."""

    diagonal: float  # A diagonal step costs this many times its cell's cost. It is 0 if there are no such steps.
    least: float  # No open cell costs less.
    most: float  # None costs more, and this is at most `MAX_SPREAD` times `least`.


class Trails(NamedTuple):
    """What a search in eight directions notes about each cell that it settles.

    The caller gives each source its length and parent, and those lengths are at most a step apart.
    """

    parents: NDArray[np.uint32]  # The next cell towards the source. A source is its own parent.
    origins: NDArray[np.uint32]  # The number that the caller gave to that source.
    is_backward: bool  # The ways lead to the sources. A cell's length then includes the cell's own cost.
    improves: bool  # Every open cell has a length already, and is entered only by a way that is at least as good.


@helper
def cheapest(space: Space, count: int, prices: Prices, limit: float) -> int:
    """Search from the queue's `count` sources, as far as `limit`. Returns the cheapest goal, or `NO_GOAL`."""
    return cheapest_with(space, count, prices, limit, None)


@helper
def cheapest_with(space: Space, count: int, prices: Prices, limit: float, trails: Trails | None) -> int:
    """`cheapest`, which also fills in the `trails`. numba drops the code for them if they are None."""
    # There are so many buckets to a length of 1. With a power of two, no rounding puts a cell in the wrong one.
    scale = 1.0 if _is_whole(space) else math.ldexp(1.0, 1 - math.frexp(prices.least)[1])
    last = _empty_buckets(space, prices.most * max(prices.diagonal, 1.0) * scale) - 1
    bucket = 0
    if trails is not None and count:
        bucket = int(_least_length(space, count) * scale)
    for i in range(count):
        source = space.queue[i]
        take(space.unmet, source)
        if trails is None:
            space.lengths[source] = 0
            _put_in_bucket(space, source, 0)
        else:
            _put_in_bucket(space, source, _next_bucket(space, source, bucket - 1, prices.diagonal, scale) & last)
    waiting = count
    goal = NO_GOAL
    while waiting and goal == NO_GOAL:
        bucket = _next_filled(space.filled, bucket, last)
        if bucket > limit * scale:
            break
        taken, offered, goal = _step_from(space, bucket, last, prices.diagonal, scale, trails)
        for i in range(offered):
            cell = _signed(space.offers[i])
            _put_in_bucket(space, cell, _next_bucket(space, cell, bucket, prices.diagonal, scale) & last)
        waiting += offered - taken
    return goal if goal != NO_GOAL and space.lengths[goal] <= limit else NO_GOAL


@inlined
def _least_length(space: Space, count: int) -> float:
    least = math.inf
    for i in range(count):
        least = min(least, space.lengths[space.queue[i]])
    return least


@inlined
def _is_whole(space: Space) -> bool:
    """Whether costs are whole and steps are cardinal. A bucket's cells then have one length, which is its number."""
    return isinstance(space.lengths[0], np.uint32)


@inlined
def _signed(number: Any) -> int:
    """numba would leave an unsigned number unsigned in `int(number)`."""
    return np.int64(number)  # type: ignore[return-value]


@inlined
def _put_in_bucket(space: Space, cell: int, slot: int) -> None:
    space.nexts[np.uint64(cell)] = space.firsts[np.uint64(slot)]
    space.firsts[np.uint64(slot)] = cell
    put(space.filled, slot)


@inlined
def _step_from(
    space: Space, bucket: int, last: int, diagonal: float, scale: float, trails: Trails | None
) -> tuple[int, int, int]:
    """Empty a bucket, and list in `offers` the cells that need one now.

    Returns how many cells it held, how many are listed, and its cheapest goal.
    """
    cell = _signed(space.firsts[np.uint64(bucket & last)])
    space.firsts[np.uint64(bucket & last)] = 0
    take(space.filled, bucket & last)
    taken = offered = settled = 0
    goal = NO_GOAL
    while cell:
        following = _signed(space.nexts[np.uint64(cell)])
        taken += 1
        if _is_whole(space):
            offered = queue_neighbours(space.offers, offered, cell, space.unseen, space.height)
            goal = _better_goal(space, goal, cell)
        elif diagonal and len(space.costs) and space.lengths[np.uint64(cell)] * scale >= bucket + 1:
            space.offers[np.uint64(offered)] = cell  # The better way that it waited for has not come.
            offered += 1
        else:
            take(space.unseen, cell)
            goal = _better_goal(space, goal, cell)
            if diagonal:
                space.queue[np.uint64(settled)] = cell
                settled += 1
            else:
                offered = queue_neighbours(space.offers, offered, cell, space.unmet, space.height)
        cell = following
    if not _is_whole(space):
        for i in range(settled):
            offered = _offer_all_round(space, offered, space.queue[i], diagonal, trails)
    return taken, offered, goal


@inlined
def _better_goal(space: Space, goal: int, cell: int) -> int:
    if has_cell(space.goals, cell) and (goal == NO_GOAL or space.lengths[cell] < space.lengths[goal]):
        return cell
    return goal


@inlined
def _next_bucket(space: Space, cell: int, bucket: int, diagonal: float, scale: float) -> int:
    """Where a cell that `bucket` has listed must wait.

    In four directions, the first bucket to meet a cell holds its nearest neighbour, so its length is set here for good.
    In eight, a straight step may yet beat a diagonal one, so it waits no longer than such a step could take.
    """
    if _is_whole(space):
        length = space.lengths[np.uint64(cell)] = bucket + _signed(space.costs[np.uint64(cell)])
        return length
    if diagonal and not len(space.costs):  # Where all cells cost 1, no later step brings it into a lower bucket.
        return int(space.lengths[np.uint64(cell)])
    if diagonal:
        return min(int(space.lengths[np.uint64(cell)] * scale), bucket + 1 + int(cost_of(space, cell) * scale))
    space.lengths[np.uint64(cell)] = _nearest_beside(space, cell) + space.costs[np.uint64(cell)]
    return int(space.lengths[np.uint64(cell)] * scale)


@inlined
def _nearest_beside(space: Space, cell: int) -> float:
    """The least length of the settled cells among these four neighbours."""
    nearest = math.inf
    for near in (cell - DOWN, cell + DOWN, beside(cell, -1, space.height), beside(cell, 1, space.height)):
        word = np.uint64(near >> 6)
        length = space.lengths[np.uint64(near)]
        is_settled = (space.floor[word] ^ space.unseen[word]) >> np.uint64(near & 63) & ONE != 0
        nearest = length if is_settled & (length < nearest) else nearest
    return nearest


@inlined
def _empty_buckets(space: Space, longest_step: float) -> int:
    """Make a ring that a step across so many buckets cannot go round. Returns its size, which is a power of two."""
    buckets = 64
    while buckets < longest_step + 2:
        buckets *= 2
    space.firsts[:buckets] = 0
    space.filled[: buckets // 64] = 0
    return buckets


@inlined
def _next_filled(filled: Bits, bucket: int, last_bucket: int) -> int:
    while True:
        ahead = filled[np.uint64((bucket & last_bucket) >> 6)] >> np.uint64(bucket & 63)
        if ahead:
            return bucket + first_one(ahead)
        bucket = (bucket | 63) + 1


@inlined
def _offer_all_round(space: Space, offered: int, cell: int, diagonal: float, trails: Trails | None) -> int:
    """Step in eight directions. Add to `offers` the neighbours that were unmet, and return how many it holds."""
    here = space.lengths[np.uint64(cell)]
    aslant = here  # A diagonal step adds to this length.
    if trails is not None:
        trails.origins[np.uint64(cell)] = trails.origins[trails.parents[np.uint64(cell)]]
        if trails.is_backward:  # The walker enters this cell, so it is the one that costs more by a diagonal.
            aslant += cost_of(space, cell) * (diagonal - 1)
            diagonal = 1.0
    moves = moves_from(space, cell) & _around(space.unseen, cell, space.height)
    is_inner = 0 < cell & 63 < 63  # Its neighbours are all in its own strip.
    while moves:
        way = np.uint64(first_one(moves))
        moves &= moves - ONE
        near = cell + _OFFSETS[way] if is_inner else neighbour(cell, way, space.height)
        there = (here if way & ONE else aslant) + cost_of(space, near) * (1.0 if way & ONE else diagonal)
        known = space.lengths[np.uint64(near)]
        if trails is None:
            is_new = take(space.unmet, near)
            is_better = is_new | (there < known)
        else:
            is_unmet = has_cell(space.unmet, near)
            # A tie counts, so that a cell follows a parent whose origin has changed.
            is_better = (there <= known) | (is_unmet & (not trails.improves))
            is_new = is_unmet & is_better
            space.unmet[np.uint64(near >> 6)] ^= np.uint64(is_new) << np.uint64(near & 63)
            # Cell 0 is in the frame. Writing there spares a branch that could not be predicted.
            trails.parents[np.uint64(near * is_better)] = cell
        space.lengths[np.uint64(near)] = there if is_better else known
        space.offers[np.uint64(offered)] = near
        offered += is_new
    return offered


@inlined
def cost_of(space: Space, cell: int) -> float:
    return np.float64(space.costs[np.uint64(cell)]) if len(space.costs) else 1.0


@inlined
def moves_from(space: Space, cell: int) -> np.uint64:
    """The neighbours that a step in eight directions may reach, as nine bits."""
    return _MOVES[_around(space.floor, cell, space.height)]


@inlined
def neighbour(cell: int, way: Any, height: int) -> int:
    return beside(cell, _DX[way], height) - _DX[way] + _OFFSETS[way]


@inlined
def _around(cells: Bits, cell: int, height: int) -> np.uint64:
    """The 3x3 cells round `cell`, as nine bits."""
    word = np.uint64(cell >> 6)
    left = np.uint64(cell & 63) - ONE
    if left < 62:
        seven = np.uint64(7)
        return (
            cells[word - ONE] >> left & seven
            | (cells[word] >> left & seven) << 3
            | (cells[word + ONE] >> left & seven) << 6
        )
    around = np.uint64(0)
    for way in range(9):
        around |= np.uint64(has_cell(cells, neighbour(cell, way, height))) << way
    return around
