"""Dijkstra's search, for steps that differ in cost. A step costs what the cell that it enters costs.

Cells wait in buckets by their length. No step reaches far ahead, so the buckets are used again in a ring. As a rule a
bucket is no wider than the cheapest step, so its cells cannot improve each other and need no order.

In a small map with dear cells, such a bucket seldom holds two cells, and the processor mispredicts every short loop
over one. The buckets are then wider, and the few cells that are settled too early are offered again.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import count_ones, first_one, has_cell, ones_in, put, take
from fastgen.kernels.byte_cells import spread_word
from fastgen.kernels.jit import helper, inlined
from fastgen.kernels.paths.queues import queue_neighbours
from fastgen.kernels.paths.space import NO_GOAL, Space
from fastgen.kernels.paths.strips import DOWN, beside, neighbours
from fastgen.kernels.stopping import CELLS_BETWEEN_CHECKS, is_stopping, stop_if_failed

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

_SMALL_SIDE = 512  # A larger map always has narrow buckets.
_WIDEST_BUCKET = 64  # A bucket spans at most so many of the cheapest steps. That bounds the work that is done again.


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


class _Ring(NamedTuple):
    """The buckets of one search, and how it steps."""

    scale: float  # There are so many buckets to a length of 1.
    last: int  # The index of the last bucket, which is one less than a power of two.
    diagonal: float
    is_wide: bool  # A cell is then offered whenever a step improves it, and not only when it is first met.


@helper
def cheapest(
    space: Space, count: int, prices: Prices, limit: float, trails: Trails | None = None, is_stoppable: bool = False
) -> int:
    """Search from the queue's `count` sources, as far as `limit`. Returns the cheapest goal, or `NO_GOAL`.

    It also fills in any `trails`, and then heeds Ctrl-C, so only a `stoppable_kernel` may give them. If it
    `is_stoppable`, it gives up once `is_stopping`.
    """
    narrow = 1.0 if _is_whole(space) else prices.least  # A narrow bucket spans this length.
    width = narrow if prices.diagonal or limit < math.inf else _bucket_width(space, narrow)
    scale = math.ldexp(1.0, 1 - math.frexp(width)[1])  # With a power of two, no rounding puts a cell in a wrong bucket.
    last = _empty_buckets(space, prices.most * max(prices.diagonal, 1.0) * scale) - 1
    for source in space.queue[:count]:
        take(space.unmet, source)
        if trails is None:
            space.lengths[source] = 0
    # Each call is compiled for its own constants, so the loop does not test them at every cell.
    if trails is None and width > narrow:
        _clear_lengths(space)
        return _drain(space, count, _Ring(scale, last, 0.0, True), limit, trails, is_stoppable)
    ring = _Ring(scale, last, 0.0 if _is_whole(space) else prices.diagonal, False)
    return _drain(space, count, ring, limit, trails, is_stoppable)


@inlined
def _drain(space: Space, count: int, ring: _Ring, limit: float, trails: Trails | None, is_stoppable: bool) -> int:
    """Put the sources in their buckets, and empty one bucket after another."""
    nearest = math.inf
    for source in space.queue[:count]:
        nearest = min(nearest, space.lengths[source])
    bucket = int(nearest * ring.scale) if count else 0
    for source in space.queue[:count]:
        _put_in_bucket(space, source, 0 if trails is None else _next_slot(space, source, bucket - 1, ring), ring)
    waiting = count
    unchecked = 0
    goal = NO_GOAL
    while waiting and goal == NO_GOAL:
        bucket = _next_filled(space.filled, bucket, ring.last)
        if bucket > limit * ring.scale:
            break
        taken, offered, goal = _step_from(space, bucket, ring, trails)
        waiting -= taken
        for i in range(offered):
            cell = _signed(space.offers[i])
            is_new = not ring.is_wide or take(space.unmet, cell)
            slot = _next_slot(space, cell, bucket, ring)
            # If it waits already, cell 0 takes its turn, in a bucket beyond the ring. That spares a branch.
            _put_in_bucket(space, cell * is_new, slot if is_new else ring.last + 1, ring)
            waiting += is_new
        unchecked += taken
        if unchecked > CELLS_BETWEEN_CHECKS:
            if trails is not None:
                stop_if_failed()
            elif is_stoppable and is_stopping():
                return NO_GOAL
            unchecked = 0
    if _links_in_lengths(space, ring):
        _give_lengths_back(space, waiting, bucket, ring)
    return goal if goal != NO_GOAL and space.lengths[goal] <= limit else NO_GOAL


@inlined
def _bucket_width(space: Space, narrow: float) -> float:
    """Wide buckets give the same lengths in another order, so they suit only a search that runs to its end."""
    side = math.sqrt(len(space.queue))
    if side > _SMALL_SIDE or space.goals.any():
        return narrow
    # About `side` cells wait at a time, and their lengths are spread over a usual cost. Narrow buckets are so quick
    # for whole costs that it pays to keep them until they are emptier.
    _, usual_cost = survey(space)
    is_sparse = side * narrow / usual_cost < (10 if _is_whole(space) else 32)
    return min(2 * usual_cost, _WIDEST_BUCKET * narrow) if is_sparse else narrow


@helper
def survey(space: Space) -> tuple[int, float]:
    """The number of open cells, and the harmonic mean of some of their costs, which a few dear cells do not sway."""
    cells = samples = 0
    inverses = 0.0
    for word in range(len(space.floor)):
        if space.floor[word]:
            cells += count_ones(space.floor[word])
            samples += 1
            inverses += 1 / cost_of(space, 64 * word + first_one(space.floor[word]))
    return cells, samples / inverses if samples else 1.0


@inlined
def _is_whole(space: Space) -> bool:
    """Whether costs are whole and steps are cardinal. numba knows this when it compiles."""
    return isinstance(space.lengths[0], np.uint32)


@inlined
def _signed(number: Any) -> int:
    """numba would leave an unsigned number unsigned in `int(number)`."""
    return np.int64(number)  # type: ignore[return-value]


@inlined
def _links_in_lengths(space: Space, ring: _Ring) -> bool:
    """Whether a waiting cell keeps the next cell of its bucket in `lengths`, and not in `nexts`.

    With whole costs, a narrow bucket's number is the length of all its cells, so they need not note it until they
    leave. A large map then has one array fewer to fetch from memory.
    """
    return _is_whole(space) and not ring.is_wide


@inlined
def _put_in_bucket(space: Space, cell: int, slot: int, ring: _Ring) -> None:
    if _links_in_lengths(space, ring):
        space.lengths[np.uint64(cell)] = space.firsts[np.uint64(slot)]
    else:
        space.nexts[np.uint64(cell)] = space.firsts[np.uint64(slot)]
    space.firsts[np.uint64(slot)] = cell
    put(space.filled, slot)


@inlined
def _open_bucket(space: Space, slot: int) -> int:
    """Mark a bucket as empty, and return its first cell."""
    cell = _signed(space.firsts[np.uint64(slot)])
    space.firsts[np.uint64(slot)] = 0
    take(space.filled, slot)
    return cell


@inlined
def _leave_bucket(space: Space, cell: int, bucket: int, ring: _Ring) -> int:
    """Take a cell out of an opened bucket. Returns the next one there, or 0."""
    if not _links_in_lengths(space, ring):
        return _signed(space.nexts[np.uint64(cell)])
    following = _signed(space.lengths[np.uint64(cell)])
    space.lengths[np.uint64(cell)] = bucket
    return following


@inlined
def _give_lengths_back(space: Space, waiting: int, bucket: int, ring: _Ring) -> None:
    """The cells that still wait when a search ends count as seen, so they need their lengths."""
    while waiting:
        bucket = _next_filled(space.filled, bucket, ring.last)
        cell = _open_bucket(space, bucket & ring.last)
        while cell:
            cell = _leave_bucket(space, cell, bucket, ring)
            waiting -= 1


@inlined
def _step_from(space: Space, bucket: int, ring: _Ring, trails: Trails | None) -> tuple[int, int, int]:
    """Empty a bucket, and list in `offers` the cells that may need one now.

    Returns how many cells it held, how many are listed, and its cheapest goal.
    """
    cell = _open_bucket(space, bucket & ring.last)
    taken = offered = settled = 0
    goal = NO_GOAL
    while cell:
        following = _leave_bucket(space, cell, bucket, ring)
        taken += 1
        if ring.diagonal and len(space.costs) and space.lengths[np.uint64(cell)] * ring.scale >= bucket + 1:
            space.offers[np.uint64(offered)] = cell  # The better way that it waited for has not come.
            offered += 1
        else:
            if ring.is_wide:
                offered = _offer_cardinal(space, offered, cell)
            elif _is_whole(space):
                offered = queue_neighbours(space.offers, offered, cell, space.unseen, space.height)
            else:
                take(space.unseen, cell)
                if ring.diagonal:
                    space.queue[np.uint64(settled)] = cell
                    settled += 1
                else:
                    offered = queue_neighbours(space.offers, offered, cell, space.unmet, space.height)
            if has_cell(space.goals, cell) and (goal == NO_GOAL or space.lengths[cell] < space.lengths[goal]):
                goal = cell
        cell = following
    if not _is_whole(space):
        for i in range(settled):
            offered = _offer_all_round(space, offered, space.queue[i], ring.diagonal, trails)
    return taken, offered, goal


@inlined
def _next_slot(space: Space, cell: int, bucket: int, ring: _Ring) -> int:
    """Where in the ring a cell that `bucket` has listed must wait.

    In four directions, the first narrow bucket to meet a cell holds its nearest neighbour, so its length is known here.
    In eight, a straight step may yet beat a diagonal one, so it waits no longer than such a step could take.
    """
    if ring.is_wide:  # Its own bucket may have passed.
        return max(int(space.lengths[np.uint64(cell)] * ring.scale), bucket) & ring.last
    if _is_whole(space):  # A bucket's cells all have one length, which is its number.
        return (bucket + _signed(space.costs[np.uint64(cell)])) & ring.last
    if not ring.diagonal:
        space.lengths[np.uint64(cell)] = _nearest_beside(space, cell) + space.costs[np.uint64(cell)]
    own = int(space.lengths[np.uint64(cell)] * ring.scale)
    if ring.diagonal and len(space.costs):  # Where all cells cost 1, no later step brings it into a lower bucket.
        own = min(own, bucket + 1 + int(cost_of(space, cell) * ring.scale))
    return own & ring.last


@inlined
def _nearest_beside(space: Space, cell: int) -> float:
    """The least length of the settled cells among these four neighbours."""
    nearest = math.inf
    for near in neighbours(cell, space.height):
        word = np.uint64(near >> 6)
        length = space.lengths[np.uint64(near)]
        is_settled = (space.floor[word] ^ space.unseen[word]) >> np.uint64(near & 63) & ONE != 0
        nearest = length if is_settled & (length < nearest) else nearest
    return nearest


@inlined
def _clear_lengths(space: Space) -> None:
    """Put the unmet floor out of reach, and the walls among it at 0, so that no step improves them."""
    far = space.lengths.dtype.type(2**32 - 1 if _is_whole(space) else math.inf)
    for word in range(len(space.floor)):
        if space.floor[word]:
            spread_word(space.row, 0, space.unmet[word], 0)
            lengths = space.lengths[64 * word :]
            for x in range(64):
                lengths[x] = far if space.row[x] else space.lengths.dtype.type(0)


@inlined
def _offer_cardinal(space: Space, offered: int, cell: int) -> int:
    """Settle a cell. Add to `offers` those of its four neighbours that it improves, and return how many that holds."""
    take(space.unseen, cell)
    put(space.unmet, cell)  # If a wide bucket has settled it too early, it may wait again.
    here = space.lengths[np.uint64(cell)]
    left, right = cell - 1, cell + 1
    if not 0 < cell & 63 < 63:
        left, right = beside(cell, -1, space.height), beside(cell, 1, space.height)
    for near in (cell - DOWN, left, right, cell + DOWN):
        there = space.lengths.dtype.type(here + space.costs[np.uint64(near)])
        known = space.lengths[np.uint64(near)]
        space.lengths[np.uint64(near)] = there if there < known else known
        space.offers[np.uint64(offered)] = near
        offered += there < known
    return offered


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
    for bit in ones_in(moves):
        way = np.uint64(bit)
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
