"""Drawing pairs of cells evenly, among those that reach each other and are far enough apart.

A pair is drawn from the cells that are still in the running, and turned down if too close. Its search then also rules
out every cell that is too central to be in any pair, so a hopeless task ends soon.
"""

from typing import Any, NamedTuple

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.hashing import PAIRS, hash_at, stage_key
from fastgen.kernels.jit import allocating, helper, inlined, kernel
from fastgen.kernels.paths.measures import digest_of
from fastgen.kernels.paths.queues import NO_LIMIT, cardinal
from fastgen.kernels.paths.space import NO_GOAL, Space, add_source, prepare
from fastgen.kernels.paths.strips import cell_at
from fastgen.kernels.regions.runs import FLOOR, Runs, find_runs, region_sizes

_CALL_WORDS = 2**17  # One call searches about this many words of cells, so that Ctrl-C is prompt.

# A table of regions has three rows: where each one's cells start, how many are still in the running, and its weight.
# A region weighs as much as it has pairs. The weights are a Fenwick tree, with their total in entry 0.
_FIRST, _COUNT, _WEIGHT = range(3)


class Progress(NamedTuple):
    """How far `draw_pairs` has come. It holds no array, since Ctrl-C is a SystemError while numba returns one."""

    map_index: int = 0
    draws: int = 0  # Those made so far in that map.
    region_count: int = 0  # Of that map.


class _Level(NamedTuple):
    space: Space
    bits: Bits
    width: int


class _Tally(NamedTuple):
    pairs: int
    draws: int
    searches_left: int  # Before this call must return.


def lists_for(width: int, height: int) -> tuple[Table, Table]:
    """Room for a map's cells, and for as many regions as a checkerboard has. Most of the second is never touched."""
    return np.empty(width * height, np.int64), np.empty(3 * (width * height // 2 + 2), np.int64)


@kernel
def draw_pairs(
    out: Table,
    found: Table,
    maps: Bits,
    width: int,
    key: int,
    least: int,
    plain: Any,
    lists: tuple[Table, Table],
    progress: tuple[int, int, int],
) -> tuple[int, int, int]:
    """Draw some more pairs. Call it again with its result, and the same arrays, until that is past the last map.

    That result and `progress` are a `Progress`, as a plain tuple.
    `out[map, pair]` is a start and a goal. `found` gets how many each map had, up to the first that has too few.
    """
    space = Space(*plain)
    cells, room = lists
    first, draws, region_count = progress
    searches = 1 + _CALL_WORDS // (maps.shape[1] * maps.shape[2])
    for index in range(first, len(maps)):
        bits = maps[index]
        if not draws:
            runs = find_runs(bits, width, FLOOR)
            region_count = runs.regions
            _list_cells(cells, _regions_in(room, region_count), runs)
            found[index] = 0
        regions = _regions_in(room, region_count)
        own_key = hash_at(stage_key(key, PAIRS), digest_of(bits, width))
        so_far = _Tally(found[index], draws, searches)
        level = _Level(space, bits, width)
        found[index], draws, searches = _draw(out[index], cells, regions, own_key, least, level, so_far)
        if not searches:
            return index, draws, region_count
        if found[index] < out.shape[1]:
            break
        draws = 0
    return len(maps), 0, 0


@allocating
def _regions_in(room: Table, count: int) -> Table:
    return room[: 3 * (count + 1)].reshape(3, count + 1)


@allocating
def _list_cells(cells: Table, regions: Table, runs: Runs) -> None:
    """List the cells region by region, each as `y << 32 | x`, and fill in the table of `regions`."""
    sizes = region_sizes(runs)
    total = 0
    for region in range(runs.regions + 1):
        regions[_COUNT, region] = regions[_WEIGHT, region] = 0
    for region in range(runs.regions):
        regions[_FIRST, region] = total
        total += sizes[region]
    for y in range(len(runs.firsts) - 1):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            region = runs.labels[run]
            start = runs.ends[2 * run]
            listed = cells[regions[_FIRST, region] + regions[_COUNT, region] :]
            length = runs.ends[2 * run + 1] - start
            for x in range(length):
                listed[x] = (y << 32) + start + x
            regions[_COUNT, region] += length
    for region in range(runs.regions):
        _reweigh(regions, region, 0)


@inlined
def _reweigh(regions: Table, region: int, count_before: int) -> None:
    """Update a region's weight once its count has changed. Entry i sums the `i & -i` regions that end at i."""
    change = regions[_COUNT, region] * (regions[_COUNT, region] - 1) - count_before * (count_before - 1)
    entry = region + 1
    regions[_WEIGHT, 0] += change
    while entry < regions.shape[1]:
        regions[_WEIGHT, entry] += change
        entry += entry & -entry


@inlined
def _pair_number(regions: Table, number: int) -> tuple[int, int, int]:
    """The region that holds the pair with this `number`, and the indexes of its two cells in that region."""
    region = 0
    stride = 1
    while 2 * stride < regions.shape[1]:
        stride *= 2
    while stride:
        if region + stride < regions.shape[1] and regions[_WEIGHT, region + stride] <= number:
            region += stride
            number -= regions[_WEIGHT, region]
        stride >>= 1
    start, goal = divmod(number, regions[_COUNT, region] - 1)
    return region, start, goal + (goal >= start)


@helper
def _draw(out: Table, cells: Table, regions: Table, key: Word, least: int, level: _Level, so_far: _Tally) -> _Tally:
    """Draw pairs in one map, until there are enough or this call has searched enough."""
    count, draws, searches = so_far
    while count < len(out) and regions[_WEIGHT, 0] and searches:
        draws += 1
        region, first, second = _pair_number(regions, np.int64(hash_at(key, draws) % np.uint64(regions[_WEIGHT, 0])))  # type: ignore[arg-type]
        size = regions[_COUNT, region]
        running = cells[regions[_FIRST, region] : regions[_FIRST, region] + size]
        x = running[first] & 0xFFFFFFFF
        y = running[first] >> 32
        to_x = running[second] & 0xFFFFFFFF
        to_y = running[second] >> 32
        is_plainly_far = abs(x - to_x) + abs(y - to_y) >= least
        searches -= not is_plainly_far
        if is_plainly_far or _search(running[first], running[second], level) >= least:
            out[count, 0], out[count, 1], out[count, 2], out[count, 3] = x, y, to_x, to_y
            running[max(first, second)] = running[size - 1]
            running[min(first, second)] = running[size - 2]
            count += 1
            regions[_COUNT, region] = size - 2
        else:
            regions[_COUNT, region] = _rule_out(running, least, level)
        _reweigh(regions, region, size)
    return _Tally(count, draws, searches)


@inlined
def _length(level: _Level, cell: int) -> int:
    return level.space.lengths[cell_at(cell & 0xFFFFFFFF, cell >> 32, len(level.bits))]


@helper
def _search(start: int, goal: int, level: _Level) -> int:
    """The steps from `start` to `goal`. It searches the whole region, because `_rule_out` needs every length."""
    space, bits, width = level
    prepare(space, bits, width)
    count = add_source(space, 0, cell_at(start & 0xFFFFFFFF, start >> 32, len(bits)))
    cardinal(space, space.lengths, count, np.int64(NO_GOAL), np.int64(NO_LIMIT))  # type: ignore[arg-type]
    return _length(level, goal)


@helper
def _rule_out(running: Table, least: int, level: _Level) -> int:
    """Drop the cells that the last search shows to be hopeless. Returns how many are left."""
    farthest = left = 0
    for i in range(len(running)):
        farthest = max(farthest, _length(level, running[i]))
    # No two cells are further apart than the way between them that passes the start.
    for i in range(len(running)):
        running[left] = running[i]
        left += _length(level, running[i]) + farthest >= least
    return left
