"""Dropping small regions. A flood first sets aside cells that are surely in large ones, so few runs are labelled."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.jit import allocating, helper, kernel
from fastgen.kernels.regions.flooding import OPEN, flood, wall_share
from fastgen.kernels.regions.frames import framed, touches, without
from fastgen.kernels.regions.runs import FLOOR, WALL, Runs, extent, find_runs, flip_run, overlaps, region_sizes


@kernel
def cull(maps: Bits, locked: Bits, width: int, min_floor: int, min_wall: int) -> None:
    """Flip the regions that are too small, unless they hold a locked cell. Without locks, `locked` has no rows."""
    for index in range(len(maps)):
        for kind, least in ((WALL, min_wall), (FLOOR, min_floor)):
            if least > 1:
                _cull(maps[index], locked[index], width, kind, least)


@allocating
def _cull(bits: Bits, locked: Bits, width: int, kind: Word, least: int) -> None:
    """Flip the regions of one `kind` that have under `least` cells. A region is spared by giving it that size."""
    side = int(np.sqrt(least - 1)) + 1  # A solid square with this side is too large to cull.
    share = wall_share(bits, width) if kind == WALL else 1 - wall_share(bits, width)
    if share > min(0.4 + side / 80, OPEN):  # With fewer cells such squares are rare, and a flood would not pay.
        cells = framed(bits, width, kind)
        large = np.zeros(cells.shape, np.uint64)
        _seed_squares(large, cells, side)
        flood(large, cells, 2)
        runs = find_runs(without(cells, large), width, WALL)
        sizes = region_sizes(runs)
        mark_touching(sizes, least, runs, large)  # The flood stops early, so these are parts of large regions.
    else:
        runs = find_runs(bits, width, kind)
        sizes = region_sizes(runs)
    if kind == WALL:
        mark_on_edge(sizes, least, runs, width)
    _keep_locked(sizes, least, runs, locked)
    flip_small(bits, runs, sizes, least)


@helper
def _seed_squares(seeds: Bits, cells: Bits, side: int) -> None:
    """Mark the top left cell of some solid squares that lie within a word. Both maps are framed."""
    for top in range(1, len(cells) - side if side <= 64 else 0, side // 2):
        for word in range(1, cells.shape[1] - 1):
            tops = cells[top, word]
            for y in range(top + 1, top + side):  # This leaves the cells that head a solid column.
                tops &= cells[np.uint64(y), np.uint64(word)]
            for _ in range(side - 1):  # This leaves the first of `side` such columns in a row.
                tops &= tops >> 1
            seeds[top, word] = tops


@helper
def mark_touching(table: Table, value: int, runs: Runs, cells: Bits) -> None:
    """In a table by region, raise to `value` each region that touches one of the framed `cells`."""
    for y in range(len(runs.firsts) - 1):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            region = np.uint32(runs.labels[np.uint32(run)])
            if table[region] < value and touches(cells, y, *extent(runs.ends, run)):
                table[region] = value


@helper
def mark_on_edge(table: Table, value: int, runs: Runs, width: int) -> None:
    """In a table by region, give `value` to each region that touches the edge of the map."""
    height = len(runs.firsts) - 1
    for y in range(height):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            if y == 0 or y == height - 1 or runs.ends[2 * run] == 0 or runs.ends[2 * run + 1] == width:
                table[runs.labels[run]] = value


@helper
def _keep_locked(sizes: Table, least: int, runs: Runs, locked: Bits) -> None:
    for y in range(len(locked)):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            if overlaps(locked[y], runs, run):
                sizes[runs.labels[run]] = least


@helper
def flip_small(bits: Bits, runs: Runs, sizes: Table, least: int) -> None:
    for y in range(len(bits)):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            if sizes[np.uint32(runs.labels[np.uint32(run)])] < least:
                flip_run(bits[y], runs, run)
