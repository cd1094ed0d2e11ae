"""Counts that describe a map."""

from typing import Any

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import add
from fastgen.kernels.bitwise import count_ones, has_cell, is_set
from fastgen.kernels.hashing import hash_at
from fastgen.kernels.jit import helper, kernel
from fastgen.kernels.paths.queues import NO_LIMIT, cardinal
from fastgen.kernels.paths.search import farthest
from fastgen.kernels.paths.space import NO_GOAL, Space, add_source, prepare
from fastgen.kernels.paths.strips import cell_at, put
from fastgen.kernels.regions.runs import FLOOR, Runs, find_runs, largest, region_sizes

_PLACE, _AVOIDED, _FREE = range(3)


@kernel
def measure(out: Table, maps: Bits, width: int, plain: Any) -> None:
    """Fill a row of `out` for each map.

    It holds the floor cells, the regions, the size of the largest, the start (x, y), the exit (x, y), the distance
    between those, the dead ends and the digest.
    """
    space = Space(*plain)
    for index in range(len(maps)):
        bits = maps[index]
        row = out[index]
        runs = find_runs(bits, width, FLOOR)
        if runs.regions:
            sizes = region_sizes(runs)
            main = largest(sizes)
            row[0] = sizes.sum()
            row[1] = runs.regions
            row[2] = sizes[main]
            x, y = _first_cell(runs, main)
            row[3], row[4], _ = farthest(space, bits, width, x, y)
            row[5], row[6], row[7] = farthest(space, bits, width, row[3], row[4])
            row[8] = _dead_ends(space.floor, len(bits) + 2)
        row[9] = digest_of(bits, width)


@kernel
def far_ends(
    out: Table, maps: Bits, width: int, origins: Table, places: Table, firsts: Table, avoided: Bits, plain: Any
) -> None:
    """Find the farthest cell from each map's origin that is neither a place nor avoided.

    Map i's `places` begin at `firsts[i]`. `avoided` has no rows if no cell is.
    """
    space = Space(*plain)
    height = maps.shape[1]
    taken = np.empty(len(space.floor), np.uint64)
    for index in range(len(maps)):
        taken[:] = 0
        for place in places[firsts[index] : firsts[index + 1]]:
            put(taken, cell_at(place[0], place[1], height))
        x, y, _ = farthest(space, maps[index], width, origins[index, 0], origins[index, 1])
        if _freedom(taken, avoided[index], x, y, height) != _FREE:
            prepare(space, maps[index], width)
            count = add_source(space, 0, cell_at(origins[index, 0], origins[index, 1], height))
            cardinal(space, space.lengths, count, np.int64(NO_GOAL), np.int64(NO_LIMIT))  # type: ignore[arg-type]
            x, y = _freest_and_farthest(space, width, taken, avoided[index], x, y)
        out[index, 0], out[index, 1] = x, y


@helper
def _freedom(taken: Bits, avoided: Bits, x: int, y: int, height: int) -> int:
    """How well a cell suits an end. Where none is free, one that is only avoided is better than a place."""
    if has_cell(taken, cell_at(x, y, height)):
        return _PLACE
    return _AVOIDED if len(avoided) and is_set(avoided, x, y) else _FREE


@helper
def _freest_and_farthest(space: Space, width: int, taken: Bits, avoided: Bits, x: int, y: int) -> tuple[int, int]:
    """The best cell that the last search reached, other than its source. It is `(x, y)` unless another is better."""
    height = space.height
    best = _freedom(taken, avoided, x, y, height), space.lengths[cell_at(x, y, height)]
    for row in range(height):
        for column in range(width):
            cell = cell_at(column, row, height)
            if has_cell(space.floor, cell) and not has_cell(space.unseen, cell) and space.lengths[cell]:
                merit = _freedom(taken, avoided, column, row, height), space.lengths[cell]
                if merit > best:
                    best, x, y = merit, column, row
    return x, y


@helper
def _first_cell(runs: Runs, region: int) -> tuple[Any, int]:
    run = y = 0
    while runs.labels[run] != region:
        run += 1
    while runs.firsts[y + 1] <= run:
        y += 1
    return np.int64(runs.ends[2 * run]), y


@helper
def _dead_ends(floor: Bits, rows: int) -> int:
    """Count the floor cells with exactly one floor neighbour. `floor` is laid out as `strips` describes."""
    count = 0
    for i in range(rows, len(floor) - rows):
        cells = floor[i]
        # Add up three neighbours. A cell counts if fewer than two of those are floor, and the sum of all four is odd.
        odd, two = add(floor[i - 1], floor[i + 1], cells << 1 | floor[i - rows] >> 63)
        count += count_ones(cells & ~two & (odd ^ (cells >> 1 | floor[i + rows] << 63)))
    return count


@helper
def digest_of(bits: Bits, width: int) -> np.int64:
    """A hash of a map's size and cells."""
    digest = hash_at(np.uint64(width), len(bits))
    for y in range(len(bits)):
        for word in range(bits.shape[1]):
            digest = hash_at(digest ^ bits[y, word], 1)
    return np.int64(digest)
