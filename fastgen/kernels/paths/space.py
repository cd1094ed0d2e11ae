"""The arrays that a search works in, and how a kernel sets one up. Cells are numbered as `strips` describes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Bytes, Table, copy_row
from fastgen.kernels.bitwise import ones_in, put, take
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.paths import wave
from fastgen.kernels.paths.strips import cell_at, lay_out

Numbers = NDArray[Any]

NO_GOAL = 0  # This cell is in the frame of wall, so no search reaches it.
LEAST_COST, MOST_COST = 2.0**-500, 2.0**500  # Between these, no length overflows.
MAX_SPREAD = 100_000  # A map's highest finite cost may be this many times its lowest.
_MAX_BUCKETS = 2**19 + 64  # `cheapest` needs a ring of 2**19 at that spread, and a spare bucket.


class Space(NamedTuple):
    """What a search works in, kept from one map to the next. Python hands it to a kernel as a plain tuple.

    Costs are bytes and lengths are uint32 where steps are cardinal and costs are whole. Otherwise both are float64.
    """

    height: int
    floor: Bits  # The cells that may be entered.
    unseen: Bits  # The floor whose length is not yet final.
    unmet: Bits  # The floor that `cheapest` may put in a bucket. Narrow buckets of whole costs use only `unseen`.
    goals: Bits  # `cheapest` stops at the first of these.
    lengths: Numbers
    costs: Numbers  # It is empty if every cell costs 1.
    queue: Table
    offers: NDArray[np.uint32]  # The cells that `cheapest` is about to put in buckets.
    firsts: NDArray[np.uint32]  # Each bucket's first cell, or 0.
    filled: Bits  # A bit for each bucket that has a cell.
    nexts: NDArray[np.uint32]  # The next cell in each waiting cell's bucket, or 0. Whole costs may use `lengths`.
    planes: Bits  # Only `wave` uses these.
    row: Bytes  # For one word of cells, this has 64 bytes of distances and then 64 that say which were reached.


@allocating
def new_space(width: int, height: int, length_type: Any, cost_type: Any, has_costs: bool, has_buckets: bool) -> Space:
    """Large maps should get theirs in Python, where numpy asks for huge pages. Most of each list is never touched."""
    words = ((width + 63 >> 6) + 2) * (height + 2)
    bits = np.zeros((4, words), np.uint64)
    return Space(
        height=height,
        floor=bits[0],
        unseen=bits[1],
        unmet=bits[2],
        goals=bits[3],
        lengths=np.empty(64 * words, length_type),
        costs=np.empty(64 * words * has_costs, cost_type),
        queue=np.empty(width * height + 4, np.int64),
        offers=np.empty((4 * width * height + 4) * has_buckets, np.uint32),  # Each neighbour may offer a cell.
        firsts=np.empty(_MAX_BUCKETS * has_buckets, np.uint32),
        filled=np.empty(_MAX_BUCKETS // 64 * has_buckets, np.uint64),
        nexts=np.empty(64 * words * has_buckets, np.uint32),
        planes=np.zeros((wave.PLANES, height + 3 if width <= 64 and height < 2**wave.DIGITS else 0), np.uint64),
        row=np.empty(128, np.uint8),
    )


@allocating
def costed_space(width: int, height: int) -> Space:
    """A space for `cheapest`, in which every cell is closed until `set_cost` opens it."""
    return new_space(width, height, np.float64, np.float64, True, True)


@helper
def prepare(space: Space, bits: Bits, width: int) -> None:
    """Load a map for a new search, with all of its floor unseen."""
    lay_out(space.floor, bits, width)
    copy_row(space.unseen, space.floor)
    if len(space.offers):
        copy_row(space.unmet, space.floor)


@inlined
def set_cost(space: Space, cell: int, cost: float) -> None:
    """Open a cell, at a finite cost for entering it."""
    space.costs[cell] = cost
    put(space.floor, cell)
    put(space.unseen, cell)
    put(space.unmet, cell)


@inlined
def add_goal(space: Space, cell: int) -> None:
    put(space.goals, cell)


@inlined
def add_source(space: Space, count: int, cell: int) -> int:
    """Add an open cell to the `count` sources that the queue holds, and return how many it holds then."""
    space.queue[count] = cell
    return count + take(space.unseen, cell)


@inlined
def add_sources(space: Space, count: int, mask: Bits) -> int:
    """`add_source` for each open cell of a mask, in reading order."""
    for y in range(len(mask)):
        for word in range(mask.shape[1]):
            first = cell_at(64 * word, y, len(mask))
            for bit in ones_in(mask[y, word]):
                count = add_source(space, count, first + bit)
    return count


@helper
def forget(space: Space, source: int) -> None:
    """Undo a search in eight directions that began in this cell's word, but for its lengths."""
    strip = space.height + 2
    space.offers[0] = source >> 6
    count = int(space.unmet[source >> 6] != space.floor[source >> 6])
    while count:
        count -= 1
        word = np.int64(space.offers[count])
        for middle in (word - strip, word, word + strip):
            for near in (middle - 1, middle, middle + 1):
                if space.unmet[near] != space.floor[near]:
                    space.unseen[near] = space.unmet[near] = space.floor[near]
                    space.offers[count] = near
                    count += 1
