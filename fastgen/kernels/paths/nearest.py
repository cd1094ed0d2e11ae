"""The way between each cell and the nearest of many places, in eight directions."""

import math

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table, copy_row
from fastgen.kernels.bitwise import ones_in, put, take
from fastgen.kernels.jit import helper, inlined
from fastgen.kernels.paths.cheapest import Prices, Trails, cheapest, cost_of, survey
from fastgen.kernels.paths.space import Space, add_source, add_sources, forget
from fastgen.kernels.paths.strips import cell_at, place_of
from fastgen.kernels.stopping import stop_if_failed

DIAGONAL = math.sqrt(2)

X, Y, CELL, REGION = range(4)  # A place is a row with these columns.

# With more cells and places than these, the fronts of one search from them all would not stay in the CPU's cache.
_MOST_CELLS_AT_ONCE = 2**16
_MOST_PLACES_AT_ONCE = 16

_SQUARE_SIDE = 64  # Each row of a square is one word.
_LONGEST_LIMIT = 512  # A square's search goes at most so many cells beyond it.


@helper
def list_places(out: Table, space: Space, mask: Bits) -> int:
    """List the cells of a mask that can be entered, in reading order, and count them."""
    count = add_sources(space, 0, mask)
    for index in range(count):
        cell = out[index, CELL] = space.queue[index]
        out[index, X], out[index, Y] = place_of(cell, space.height)
        put(space.unseen, cell)
    return count


@helper
def search_from(space: Space, trails: Trails, prices: Prices, places: Table) -> None:
    """Search all that the places can reach. A cell's origin is the index of its nearest place."""
    copy_row(space.unseen, space.floor)
    copy_row(space.unmet, space.floor)
    cells, usual_cost = survey(space)
    if cells > _MOST_CELLS_AT_ONCE and len(places) > _MOST_PLACES_AT_ONCE:
        # Nearly every cell is within this cost of a place. Any limit gives cheapest ways, but this one is the fastest.
        limit = min(1.4 * math.sqrt(cells / len(places)) * usual_cost, _LONGEST_LIMIT * prices.least)
        trails = Trails(trails.parents, trails.origins, trails.is_backward, True)
        _search_by_squares(space, trails, prices, places, limit)
        count = _queue_beyond(space, limit)
    else:
        count = 0
        for index in range(len(places)):
            count = add_place(space, trails, count, places, index)
    cheapest(space, count, prices, math.inf, trails)


@inlined
def add_place(space: Space, trails: Trails, count: int, places: Table, index: int) -> int:
    """`add_source` for a search with trails."""
    cell = trails.parents[places[index, CELL]] = places[index, CELL]
    trails.origins[cell] = index
    space.lengths[cell] = cost_of(space, cell) * trails.is_backward
    return add_source(space, count, cell)


@helper
def _search_by_squares(space: Space, trails: Trails, prices: Prices, places: Table, limit: float) -> None:
    """Find all lengths up to `limit`, from one square's places at a time. Each search improves on the earlier ones.

    On a large map, one search from all places at once would wait for memory at every cell.
    """
    space.lengths[:] = math.inf
    stop = 0
    while stop < len(places):
        start = stop
        right = 0
        while stop < len(places) and places[stop, Y] < places[start, Y] + _SQUARE_SIDE:
            right = max(right, places[stop, X] + 1)
            stop += 1
        for left in range(0, right, _SQUARE_SIDE):
            count = 0
            for index in range(start, stop):
                if left <= places[index, X] < left + _SQUARE_SIDE:
                    count = add_place(space, trails, count, places, index)
            cheapest(space, count, prices, limit, trails)
            for y in range(places[start, Y], places[stop - 1, Y] + 1):
                forget(space, cell_at(left, y, space.height))
        stop_if_failed()


@helper
def _queue_beyond(space: Space, limit: float) -> int:
    """Mark the cells within `limit` as seen. Queue those that were met beyond it, and return how many they are."""
    count = 0
    for word in range(len(space.floor)):
        for bit in ones_in(space.floor[word]):
            cell = 64 * word + bit
            if space.lengths[np.uint64(cell)] <= limit:
                take(space.unseen, cell)
            elif space.lengths[np.uint64(cell)] < math.inf:
                space.queue[count] = cell
                count += 1
    return count
