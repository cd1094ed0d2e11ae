"""Counting a map's floor a band at a time."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.bitwise import count_ones, span
from fastgen.kernels.jit import kernel
from fastgen.kernels.regions.runs import FLOOR, find_runs, region_sizes
from fastgen.kernels.regions.union_find import counting, join, root


@kernel
def tally_band(totals: Table, bits: Bits, width: int, carried: Table) -> Table:
    """Add to `totals`: the floor, the regions and the largest region's size.

    The first row is the last of the band before. `carried` has a row for each of its runs: the first of them in the
    same region, and that region's size. The same is returned for this band's last row.
    """
    runs = find_runs(bits, width, FLOOR)
    sizes, parents = region_sizes(runs), counting(runs.regions)
    totals[0] += sizes.sum()
    totals[1] += runs.regions
    for run in range(len(carried)):
        length = runs.ends[2 * run + 1] - runs.ends[2 * run]
        is_first = carried[run, 0] == run
        totals[0] -= length
        totals[1] -= is_first + join(parents, runs.labels[run], runs.labels[carried[run, 0]])
        sizes[runs.labels[run]] += carried[run, 1] * is_first - length
    for region in range(runs.regions):
        if root(parents, region) != region:
            sizes[root(parents, region)] += sizes[region]
            sizes[region] = 0
    for size in sizes:
        totals[2] = max(totals[2], size)
    last = runs.firsts[len(bits) - 1]
    onward, firsts = np.empty((len(runs.labels) - last, 2), np.int64), np.full(runs.regions, -1)
    for run in range(len(onward)):
        region = root(parents, runs.labels[last + run])
        if firsts[region] < 0:
            firsts[region] = run
        onward[run, 0], onward[run, 1] = firsts[region], sizes[region]
    return onward


@kernel
def count_walls(out: Table, bits: Bits, top: int, side: int) -> None:
    """Add up the walls of each square of `side` cells. `top` is the first row's place within its square."""
    for y in range(len(bits)):
        row, counts = bits[y], out[(top + y) // side]
        for square in range(len(counts)):
            start, stop = square * side, min((square + 1) * side, 64 * len(row))
            for word in range(start >> 6, (stop + 63) >> 6):
                counts[square] += count_ones(row[np.uint64(word)] & span(word, start, stop))
