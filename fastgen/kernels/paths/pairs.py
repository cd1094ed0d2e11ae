"""Drawing pairs of cells evenly, among those that reach each other and are far enough apart.

A pair is drawn from the cells that are still in the running, and turned down if too close. Its search then also rules
out every cell that is too central to be in any pair, so a hopeless task ends soon.
"""

from typing import Any

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.hashing import PAIRS, hash_at, stage_key
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.paths.measures import digest_of
from fastgen.kernels.paths.queues import farthest
from fastgen.kernels.paths.space import Space
from fastgen.kernels.paths.strips import cell_at
from fastgen.kernels.regions.runs import FLOOR, extent, find_runs, region_sizes
from fastgen.kernels.stopping import stop_if_failed, stoppable_kernel

_WORDS_BETWEEN_CHECKS = 2**17  # It heeds Ctrl-C each time that it has searched about so many words of cells.
_X_BITS = 2**32 - 1

# A region is a row with these columns: where its cells start, how many are still in the running, and its weight.
# A region weighs as much as it has pairs. The weights are a Fenwick tree, with their total in row 0.
_FIRST, _COUNT, _WEIGHT = range(3)


@stoppable_kernel
def draw_pairs(
    out: Table, found: Table, maps: Bits, width: int, key: int, least: int, plain: Any, cells: Table, room: Table
) -> None:
    """Fill each `out[map, pair]` with a start and a goal, and count them in `found`, until a map has too few.

    `cells` has room for a map's cells, and `room` for one row more than it can have regions.
    """
    space = Space(*plain)
    searches_between_checks = 1 + _WORDS_BETWEEN_CHECKS // (maps.shape[1] * maps.shape[2])
    searches = 0
    for index in range(len(maps)):
        regions = room[: _list_cells(cells, room, maps[index], width)]
        own_key = hash_at(stage_key(key, PAIRS), digest_of(maps[index], width))
        draws = found[index] = 0
        while found[index] < out.shape[1]:
            if not regions[0, _WEIGHT]:
                return
            draws += 1
            number = hash_at(own_key, draws) % np.uint64(regions[0, _WEIGHT])
            region, first, second = _numbered_pair(regions, np.int64(number))  # type: ignore[arg-type]
            size = regions[region, _COUNT]
            running = cells[regions[region, _FIRST] : regions[region, _FIRST] + size]
            x, y = running[first] & _X_BITS, running[first] >> 32
            to_x, to_y = running[second] & _X_BITS, running[second] >> 32
            is_plainly_far = abs(x - to_x) + abs(y - to_y) >= least
            if not is_plainly_far:
                farthest(space, space.lengths, maps[index], width, cell_at(x, y, space.height))
                searches += 1
                if searches % searches_between_checks == 0:
                    stop_if_failed()
            if is_plainly_far or _length(space, running[second]) >= least:
                pair = out[index, found[index]]
                pair[0], pair[1], pair[2], pair[3] = x, y, to_x, to_y
                found[index] += 1
                running[max(first, second)] = running[size - 1]
                running[min(first, second)] = running[size - 2]
                regions[region, _COUNT] = size - 2
            else:
                regions[region, _COUNT] = _rule_out(running, least, space)
            _reweigh(regions, region, size)


@allocating
def _list_cells(cells: Table, room: Table, bits: Bits, width: int) -> int:
    """List the floor region by region, each cell as `y << 32 | x`. Returns how many rows of `room` the regions take."""
    runs = find_runs(bits, width, FLOOR)
    sizes = region_sizes(runs)
    regions = room[: runs.regions + 1]
    regions[:] = 0
    for region in range(runs.regions):
        regions[region + 1, _FIRST] = regions[region, _FIRST] + sizes[region]
    for y in range(len(bits)):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            region = runs.labels[run]
            start, stop = extent(runs.ends, run)
            listed = cells[regions[region, _FIRST] + regions[region, _COUNT] :]
            for x in range(stop - start):
                listed[x] = (y << 32) + start + x
            regions[region, _COUNT] += stop - start
    for region in range(runs.regions):
        _reweigh(regions, region, 0)
    return len(regions)


@inlined
def _reweigh(regions: Table, region: int, count_before: int) -> None:
    """Update a region's weight once its count has changed. Row i sums the `i & -i` regions that end at i."""
    change = regions[region, _COUNT] * (regions[region, _COUNT] - 1) - count_before * (count_before - 1)
    row = region + 1
    regions[0, _WEIGHT] += change
    while row < len(regions):
        regions[row, _WEIGHT] += change
        row += row & -row


@inlined
def _numbered_pair(regions: Table, number: int) -> tuple[int, int, int]:
    """The region that holds the pair with this `number`, and the indexes of its two cells in that region."""
    region = 0
    stride = 1
    while 2 * stride < len(regions):
        stride *= 2
    while stride:
        if region + stride < len(regions) and regions[region + stride, _WEIGHT] <= number:
            region += stride
            number -= regions[region, _WEIGHT]
        stride >>= 1
    start, goal = divmod(number, regions[region, _COUNT] - 1)
    return region, start, goal + (goal >= start)


@inlined
def _length(space: Space, cell: int) -> int:
    return space.lengths[cell_at(cell & _X_BITS, cell >> 32, space.height)]


@helper
def _rule_out(running: Table, least: int, space: Space) -> int:
    """Drop the cells that the last search shows to be hopeless. Returns how many are left."""
    longest = left = 0
    for i in range(len(running)):
        longest = max(longest, _length(space, running[i]))
    # No two cells are further apart than the way between them that passes the start.
    for i in range(len(running)):
        running[left] = running[i]
        left += _length(space, running[i]) + longest >= least
    return left
