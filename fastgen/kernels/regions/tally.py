"""Counting a map's floor a band at a time."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.bitwise import walls_in
from fastgen.kernels.jit import kernel
from fastgen.kernels.regions.runs import FLOOR, find_runs, region_sizes
from fastgen.kernels.regions.union_find import counting, join, root

_FLOOR_CELLS, _REGIONS, _LARGEST = range(3)  # These are the items of `totals`.
_FIRST_RUN, _SIZE = range(2)  # These are the columns of `carried`.


@kernel
def tally_band(totals: Table, bits: Bits, width: int, carried: Table) -> Table:
    """Add a band of rows to `totals`, which are the floor cells, the regions and the largest region's size.

    The band's first row is the last of the band before. `carried` has two numbers for each run of that row: the first
    of its runs that is in the same region, and that region's size. The same is returned for this band's last row.
    """
    runs = find_runs(bits, width, FLOOR)
    sizes = region_sizes(runs)
    parents = counting(runs.regions)
    totals[_FLOOR_CELLS] += sizes.sum()
    totals[_REGIONS] += runs.regions
    for run in range(len(carried)):  # The band before has counted these runs, and may have found that they are joined.
        length = runs.ends[2 * run + 1] - runs.ends[2 * run]
        is_first = carried[run, _FIRST_RUN] == run
        totals[_FLOOR_CELLS] -= length
        totals[_REGIONS] -= is_first + join(parents, runs.labels[run], runs.labels[carried[run, _FIRST_RUN]])
        sizes[runs.labels[run]] += carried[run, _SIZE] * is_first - length
    for region in range(runs.regions):
        if root(parents, region) != region:
            sizes[root(parents, region)] += sizes[region]
            sizes[region] = 0
    for size in sizes:
        totals[_LARGEST] = max(totals[_LARGEST], size)
    last = runs.firsts[len(bits) - 1]
    onward = np.empty((len(runs.labels) - last, 2), np.int64)
    firsts = np.full(runs.regions, -1)
    for run in range(len(onward)):
        region = root(parents, runs.labels[last + run])
        if firsts[region] < 0:
            firsts[region] = run
        onward[run, _FIRST_RUN], onward[run, _SIZE] = firsts[region], sizes[region]
    return onward


@kernel
def count_walls(out: Table, bits: Bits, top: int, side: int) -> None:
    """Add up the walls of each square of `side` cells. `top` is the first row's place within its square."""
    for y in range(len(bits)):
        counts = out[(top + y) // side]
        for square in range(len(counts)):
            left = square * side
            counts[square] += walls_in(bits, left, y, min(side, 64 * bits.shape[1] - left), 1)
