"""The way between each cell and the nearest of many places, in eight directions."""

import math

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table, copy_row
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import count_ones, first_one
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.paths.cheapest import Prices, Trails, cheapest_with, cost_of
from fastgen.kernels.paths.space import Space, add_source
from fastgen.kernels.paths.strips import cell_at, take

DIAGONAL = math.sqrt(2)

X, Y, CELL, REGION = range(4)  # A place is a row with these columns.

# With more cells and places than these, the fronts of one search from them all would not stay in the CPU's cache.
_MOST_CELLS_AT_ONCE = 2**16
_MOST_PLACES_AT_ONCE = 16

_SQUARE_SIDE = 64
_LONGEST_LIMIT = 512  # A square's search goes at most so many cells beyond it.


@allocating
def open_cells(space: Space, mask: Bits) -> Table:
    """The cells of a mask that can be entered, as places in reading order."""
    places = np.empty((0, 4), np.int64)
    for is_listing in (False, True):  # The first pass only counts them.
        count = 0
        for y in range(len(mask)):
            for word in range(mask.shape[1]):
                first = cell_at(64 * word, y, len(mask))
                cells = mask[y, word] & space.floor[first >> 6]
                while cells:
                    if is_listing:
                        x = first_one(cells)
                        places[count, X], places[count, Y], places[count, CELL] = 64 * word + x, y, first + x
                    cells &= cells - ONE
                    count += 1
        if not is_listing:
            places = np.empty((count, 4), np.int64)
    return places


@helper
def search_from(space: Space, trails: Trails, prices: Prices, places: Table) -> None:
    """Search all that the places can reach. A cell's origin is the index of its nearest place."""
    copy_row(space.unseen, space.floor)
    copy_row(space.unmet, space.floor)
    cells, usual_cost = _survey(space)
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
    cheapest_with(space, count, prices, math.inf, trails)


@inlined
def _survey(space: Space) -> tuple[int, float]:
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
            cheapest_with(space, count, prices, limit, trails)
            _forget_around(space, left, places[start, Y], int(limit / prices.least) + 2)


@inlined
def _forget_around(space: Space, left: int, top: int, reach: int) -> None:
    """Undo a square's search, but for its lengths. `forget` would miss a word that only a diagonal step improved."""
    margin = reach + 64
    rows = space.height + 2
    for x in range(max(left - margin, 0), min(left + _SQUARE_SIDE + margin, 64 * (len(space.floor) // rows - 2)), 64):
        for y in range(max(top - margin, 0), min(top + _SQUARE_SIDE + margin, space.height)):
            word = cell_at(x, y, space.height) >> 6
            space.unseen[word] = space.unmet[word] = space.floor[word]


@helper
def _queue_beyond(space: Space, limit: float) -> int:
    """Mark the cells within `limit` as seen. Queue those that were met beyond it, and return how many they are."""
    count = 0
    for word in range(len(space.floor)):
        cells = space.floor[word]
        while cells:
            cell = 64 * word + first_one(cells)
            cells &= cells - ONE
            if space.lengths[np.uint64(cell)] <= limit:
                take(space.unseen, cell)
            elif space.lengths[np.uint64(cell)] < math.inf:
                space.queue[count] = cell
                count += 1
    return count
