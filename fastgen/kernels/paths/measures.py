"""Counts that describe a map."""

from typing import Any

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import add
from fastgen.kernels.bitwise import count_ones
from fastgen.kernels.hashing import hash_at
from fastgen.kernels.jit import helper, kernel
from fastgen.kernels.paths.search import farthest
from fastgen.kernels.paths.space import Space
from fastgen.kernels.regions.runs import FLOOR, Runs, find_runs, largest, region_sizes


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
def far_ends(out: Table, maps: Bits, width: int, starts: Table, plain: Any) -> None:
    """Find a cell in each map that is as far from its start as any."""
    for index in range(len(maps)):
        out[index, 0], out[index, 1], _ = farthest(
            Space(*plain), maps[index], width, starts[index, 0], starts[index, 1]
        )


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
