"""The cheapest crossings that join the shores of lakes again.

One search spreads from every shore at once, so each cell of a lake learns its way to the nearest shore. Where the ways
to two shores meet lies a crossing. These are taken from the cheapest up, each only if its shores are still apart.
"""

from typing import Any

import numpy as np

from fastgen.core.packing import Bits, Cells
from fastgen.kernels.arrays import Ints, Table, copy_row
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import first_one, has_cell, is_set
from fastgen.kernels.fields.planes import dilate
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.paths.cheapest import Prices, cheapest
from fastgen.kernels.paths.space import Space, add_goal, add_source, set_cost
from fastgen.kernels.paths.strips import DOWN, beside, cell_at, place_of
from fastgen.kernels.regions.runs import Runs, extent
from fastgen.kernels.regions.union_find import join, root

# A cell costs this much if the rock is 1, 2, 3 or more cells away. That keeps a crossing in the middle of a cavern.
_COSTS = np.array([8, 4, 3, 2], np.uint8)

# A landing is a stretch of one row of a shore that lies beside a lake. A table of them has these columns.
_LAKE, _SHORE, _Y, _START, _STOP = range(5)
# A meeting is two neighbouring cells whose ways lead to different shores. A table of them has these columns.
_CELL, _OTHER, _PRICE = range(3)


@allocating
def find_landings(lakes: Runs, shores: Runs, is_sliver: Cells) -> tuple[Table, Cells]:
    """The landings, and for each lake whether it has several shores."""
    # The runs of two rows touch fewer times than there are runs, and a run has two ends.
    landings = np.empty((4 * len(lakes.labels) + 2 * len(shores.labels) + 1, 5), np.int64)
    landings = landings[: _list_landings(landings, lakes, shores, is_sliver)]
    last_shores = np.full(lakes.regions, -1, np.int64)
    divides = np.zeros(lakes.regions, np.bool_)
    for landing in range(len(landings)):
        lake, shore = landings[landing, _LAKE], landings[landing, _SHORE]
        divides[lake] |= 0 <= last_shores[lake] != shore
        last_shores[lake] = shore
    return landings, divides


@helper
def _list_landings(landings: Table, lakes: Runs, shores: Runs, is_sliver: Cells) -> int:
    """Walk along each row of the lakes beside each row of the shores that can touch it. Returns how many it lists."""
    height = len(lakes.firsts) - 1
    count = 0
    for y in range(height):
        for row in range(max(y - 1, 0), min(y + 2, height)):
            run: Any = np.int64(lakes.firsts[y])
            near: Any = np.int64(shores.firsts[row])
            while run < lakes.firsts[y + 1] and near < shores.firsts[row + 1]:
                start, stop = extent(lakes.ends, run)
                near_start, near_stop = extent(shores.ends, near)
                left, right = max(start - (row == y), near_start), min(stop + (row == y), near_stop)
                shore = shores.labels[np.uint64(near)]
                landing = landings[np.uint64(count)]
                landing[_LAKE], landing[_SHORE] = lakes.labels[np.uint64(run)], shore
                landing[_Y], landing[_START], landing[_STOP] = row, left, right
                count += (left < right) & (not is_sliver[np.uint32(shore)])
                # The run that ends first can touch nothing further on.
                is_lake_over = stop < near_stop
                run += is_lake_over
                near += not is_lake_over
    return count


@allocating
def cross(
    crossings: Bits, walls: Bits, lakes: Runs, divides: Cells, landings: Table, shores: int, space: Space, parents: Ints
) -> None:
    """Set the cells of the `crossings`. `parents` becomes a union-find of cells, with a set for each shore."""
    sources = _open_landings(space, parents, landings, divides, np.zeros(shores, np.int64))
    if not sources:
        return
    opened = sources + _open_lakes(space, lakes, divides, _near_rock(walls))
    cheapest(space, sources, Prices(0.0, float(_COSTS[-1]), float(_COSTS[0])), np.inf)
    meetings = np.empty((2 * opened, 3), np.int64)
    meetings = meetings[: _list_meetings(meetings, space, parents)]
    for meeting in _cheapest_first(meetings):
        cell, other = meetings[meeting, _CELL], meetings[meeting, _OTHER]
        if root(parents, cell) != root(parents, other):
            _lay(crossings, space, parents, cell)
            _lay(crossings, space, parents, other)
            join(parents, cell, other)
    for word in range(len(space.floor)):  # This closes every cell, ready for the next map.
        space.floor[word] = space.unseen[word] = space.unmet[word] = space.goals[word] = 0


@helper
def _open_landings(space: Space, parents: Ints, landings: Table, divides: Cells, heads: Table) -> int:
    """Make sources of the landings that matter, and count them. Those of one shore share a parent, kept in `heads`."""
    count: int = np.int64(0)  # type: ignore[assignment]
    for landing in landings:
        if not divides[landing[_LAKE]]:
            continue
        shore = landing[_SHORE]
        for x in range(landing[_START], landing[_STOP]):
            cell = cell_at(x, landing[_Y], space.height)
            if not has_cell(space.floor, cell):
                heads[shore] = heads[shore] or cell
                parents[cell] = heads[shore]
                set_cost(space, cell, _COSTS[-1])
                count = add_source(space, count, cell)
    return count


@allocating
def _near_rock(walls: Bits) -> Bits:
    """Three planes: of the cells within 1, 2 and 3 of a wall."""
    near_rock = np.empty((len(_COSTS) - 1, *walls.shape), np.uint64)
    step: Any = np.int64(1)
    for ring in range(len(near_rock)):
        copy_row(near_rock[ring].reshape(-1), (near_rock[ring - 1] if ring else walls).reshape(-1))
        dilate(near_rock[ring], step, step, step, step)
    return near_rock


@helper
def _open_lakes(space: Space, lakes: Runs, divides: Cells, near_rock: Bits) -> int:
    """Open the cells of the lakes that have several shores, and count them."""
    count = 0
    for y in range(space.height):
        for run in range(lakes.firsts[y], lakes.firsts[y + 1]):
            if divides[lakes.labels[run]]:
                start, stop = extent(lakes.ends, run)
                count += stop - start
                for x in range(start, stop):
                    clear_rings = 0
                    for ring in range(len(_COSTS) - 1):
                        clear_rings += not is_set(near_rock[ring], x, y)
                    set_cost(space, cell_at(x, y, space.height), _COSTS[clear_rings])
    return count


@helper
def _list_meetings(meetings: Table, space: Space, parents: Ints) -> int:
    """Put each cell in the set of its nearest shore, and list where two sets meet. Returns how many it lists."""
    cells = space.queue  # The search is over, so its queue is free.
    count = 0
    for word in range(len(space.floor)):
        rest = space.floor[word]
        while rest:
            cell = cells[count] = 64 * word + first_one(rest)
            if space.lengths[cell]:
                parents[cell] = _shoreward(space, cell)
            count += 1
            rest &= rest - ONE
    for cell in cells[:count]:
        parents[cell] = root(parents, cell)
    found = 0
    for cell in cells[:count]:
        for other in (beside(cell, 1, space.height), cell + DOWN):
            if has_cell(space.floor, other) and parents[other] != parents[cell]:
                meetings[found, _CELL] = cell
                meetings[found, _OTHER] = other
                meetings[found, _PRICE] = space.lengths[cell] + space.lengths[other]
                found += 1
    return found


@allocating
def _cheapest_first(meetings: Table) -> Table:
    """The order of the meetings by price. It is a counting sort, which is also much quicker to compile than numba's."""
    highest = 0
    for price in meetings[:, _PRICE]:
        highest = max(highest, price)
    starts = np.zeros(highest + 2, np.int64)
    for price in meetings[:, _PRICE]:
        starts[price + 1] += 1
    for price in range(highest):
        starts[price + 1] += starts[price]
    order = np.empty(len(meetings), np.int64)
    for meeting in range(len(meetings)):
        price = meetings[meeting, _PRICE]
        order[starts[price]] = meeting
        starts[price] += 1
    return order


@inlined
def _shoreward(space: Space, cell: int) -> int:
    """The next cell on the way to the nearest shore. Ties always go the same way, which keeps crossings straight."""
    best, least = cell, space.lengths[np.uint64(cell)]
    for near in _neighbours(space, cell):
        length = space.lengths[np.uint64(near)]
        is_better = has_cell(space.floor, near) & (length < least)
        best = near if is_better else best
        least = length if is_better else least
    return best


@helper
def _lay(crossings: Bits, space: Space, parents: Ints, cell: int) -> None:
    """Set the cells from `cell` to its shore. It stops beside a crossing that leads there, so none run side by side."""
    previous = cell
    while space.lengths[cell]:
        x, y = place_of(cell, space.height)
        crossings[y, x >> 6] |= ONE << np.uint64(x & 63)
        add_goal(space, cell)  # The search is over, so its goals can record the cells that are laid.
        for near in _neighbours(space, cell):
            if near != previous and has_cell(space.goals, near) and root(parents, near) == root(parents, cell):
                return
        previous, cell = cell, _shoreward(space, cell)


@inlined
def _neighbours(space: Space, cell: int) -> tuple[int, int, int, int]:
    return cell - DOWN, cell + DOWN, beside(cell, -1, space.height), beside(cell, 1, space.height)
