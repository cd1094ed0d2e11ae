"""The cheapest crossings that join the shores of lakes again.

One search spreads from every shore at once, so each cell of a lake learns its way to the nearest shore. Where the ways
to two shores meet lies a crossing. These are taken from the cheapest up, each only if its shores are still apart.
"""

from typing import Any

import numpy as np

from fastgen.core.packing import Bits, Cells
from fastgen.kernels.arrays import Ints, Table, copy_row, rising_order
from fastgen.kernels.bitwise import fill_cell, has_cell, is_set, ones_in
from fastgen.kernels.fields.planes import dilate
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.paths.cheapest import Prices, cheapest
from fastgen.kernels.paths.space import Space, add_goal, add_source, set_cost
from fastgen.kernels.paths.strips import DOWN, beside, cell_at, neighbours, place_of
from fastgen.kernels.regions.frames import with_sides
from fastgen.kernels.regions.runs import Runs, extent, flip_run, run_from, runs_across
from fastgen.kernels.regions.union_find import join, root
from fastgen.kernels.stopping import is_large, is_stopping

# A cell costs this much if the rock is 1, 2, 3 or more cells away. That keeps a crossing in the middle of a cavern.
_COSTS = np.array([8, 4, 3, 2], np.uint8)

# A meeting is two neighbouring cells whose ways lead to different shores. A table of them has these columns.
_CELL, _OTHER, _PRICE = range(3)


@allocating
def dividing_lakes(lakes: Runs, shores: Runs, is_sliver: Cells, words: int) -> Bits:
    """A framed map of the lakes that have several shores. No other needs a crossing."""
    height = len(lakes.firsts) - 1
    last_shores = np.full(lakes.regions, -1, np.int64)
    shore_counts = np.zeros(lakes.regions, np.int64)  # Counting stops once a lake has two.
    for y in range(height):
        for run in range(lakes.firsts[y], lakes.firsts[y + 1]):
            lake = np.uint32(lakes.labels[np.uint32(run)])
            if shore_counts[lake] > 1:
                continue
            start, stop = extent(lakes.ends, run)
            for row, reach in ((max(y - 1, 0), 0), (y, 1), (min(y + 1, height - 1), 0)):
                for near in range(*runs_across(shores, row, max(start - reach, 0), stop + reach)):
                    shore = shores.labels[np.uint64(near)]
                    if shore != last_shores[lake] and not is_sliver[shore]:
                        last_shores[lake] = shore
                        shore_counts[lake] += 1
    cells = np.zeros((height + 2, words + 2), np.uint64)
    for y in range(height):
        for run in range(lakes.firsts[y], lakes.firsts[y + 1]):
            if shore_counts[np.uint32(lakes.labels[np.uint32(run)])] > 1:
                flip_run(cells[y + 1, 1:], lakes, run)
    return cells


@allocating
def cross(crossings: Bits, walls: Bits, floor: Bits, lakes: Bits, shores: Runs, space: Space, parents: Ints) -> None:
    """Set the cells of the `crossings`. `floor` and `lakes` are framed.

    `parents` becomes a union-find of cells, with a set for each shore.
    """
    sources = _open_landings(space, parents, floor, lakes, shores, np.zeros(shores.regions, np.int64))
    if not sources or (is_large(walls) and is_stopping()):
        return
    opened = sources + _open_lakes(space, lakes, _near_rock(walls))
    cheapest(space, sources, Prices(0.0, float(_COSTS[-1]), float(_COSTS[0])), np.inf, is_stoppable=is_large(walls))
    if is_large(walls) and is_stopping():
        return
    meetings = np.empty((2 * opened, 3), np.int64)
    meetings = meetings[: _list_meetings(meetings, space, parents)]
    for meeting in rising_order(meetings[:, _PRICE]):
        cell, other = meetings[meeting, _CELL], meetings[meeting, _OTHER]
        if root(parents, cell) != root(parents, other):
            _lay(crossings, space, parents, cell)
            _lay(crossings, space, parents, other)
            join(parents, cell, other)
    for word in range(len(space.floor)):  # This closes every cell, ready for the next map.
        space.floor[word] = space.unseen[word] = space.unmet[word] = space.goals[word] = 0


@helper
def _open_landings(space: Space, parents: Ints, floor: Bits, lakes: Bits, shores: Runs, heads: Table) -> int:
    """Make sources of the cells beside lakes, and count them. Those of one shore share a parent, kept in `heads`."""
    count: int = np.int64(0)  # type: ignore[assignment]
    for y in range(space.height):
        for word in range(lakes.shape[1] - 2):
            left, here, right = with_sides(lakes, y + 1, word + 1)
            landings = (left | right | lakes[y, word + 1] | lakes[y + 2, word + 1]) & floor[y + 1, word + 1] & ~here
            for bit in ones_in(landings):
                x = 64 * word + bit
                cell, shore = cell_at(x, y, space.height), shores.labels[run_from(shores, x, y)]
                parents[cell] = heads[shore] = heads[shore] or cell
                set_cost(space, cell, _COSTS[-1])
                count = add_source(space, count, cell)
    return count


@helper
def _open_lakes(space: Space, lakes: Bits, near_rock: Bits) -> int:
    """Open the cells of the lakes, and count them."""
    count = 0
    for y in range(space.height):
        for word in range(lakes.shape[1] - 2):
            for bit in ones_in(lakes[y + 1, word + 1]):
                x = 64 * word + bit
                clear_rings = 0
                for ring in range(len(_COSTS) - 1):
                    clear_rings += not is_set(near_rock[ring], x, y)
                set_cost(space, cell_at(x, y, space.height), _COSTS[clear_rings])
                count += 1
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
def _list_meetings(meetings: Table, space: Space, parents: Ints) -> int:
    """Put each cell in the set of its nearest shore, and list where two sets meet. Returns how many it lists."""
    cells = space.queue  # The search is over, so its queue is free.
    count = 0
    for word in range(len(space.floor)):
        for bit in ones_in(space.floor[word]):
            cell = cells[count] = 64 * word + bit
            if space.lengths[cell]:
                parents[cell] = _shoreward(space, cell)
            count += 1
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


@inlined
def _shoreward(space: Space, cell: int) -> int:
    """The next cell on the way to the nearest shore. Ties always go the same way, which keeps crossings straight."""
    best, least = cell, space.lengths[np.uint64(cell)]
    for near in neighbours(cell, space.height):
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
        fill_cell(crossings, *place_of(cell, space.height))
        add_goal(space, cell)  # The search is over, so its goals can record the cells that are laid.
        for near in neighbours(cell, space.height):
            if near != previous and has_cell(space.goals, near) and root(parents, near) == root(parents, cell):
                return
        previous, cell = cell, _shoreward(space, cell)
