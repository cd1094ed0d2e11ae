"""Outlines, traced from the runs of floor. Each end of a run is an upright edge, known by its index in `Runs.ends`.

West ends have even indices, and east ends odd ones. A ring goes up west ends and down east ends, and passes from one
edge to the next along the line between two rows.
"""

import numpy as np
from numpy.typing import NDArray

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Ints, Table, rising_order
from fastgen.kernels.jit import helper, inlined, kernel
from fastgen.kernels.regions.runs import FLOOR, Runs, find_runs, run_rows

Points = NDArray[np.float64]

_TRACED = -1  # This replaces an edge's entry in `following`, once the edge is part of a ring.
_FAR = 2**40  # This x lies beyond every edge.


@kernel
def trace(points: Points, starts: Table, firsts: Table, maps: Bits, width: int, is_square: bool) -> None:
    """Trace each map's rings. Ring i is `points[starts[i]:starts[i + 1]]`, and a map's rings begin at its `firsts`."""
    rings = starts[0] = firsts[0] = 0
    for index in range(len(maps)):
        runs = find_runs(maps[index], width, FLOOR)
        following = np.empty(len(runs.ends), np.int32)
        for line in range(len(runs.firsts)):
            _link(following, runs, line, is_square)
        rows = run_rows(runs)
        for run in rising_order(runs.labels):  # A region's runs stay in reading order, so its outer ring comes first.
            edge, y = 2 * run, rows[np.uint64(run)]
            if following[np.uint64(edge)] != _TRACED:
                starts[rings + 1] = _follow(points, starts[rings], following, runs.ends, edge, y, is_square)
                rings += 1
        firsts[index + 1] = rings


@helper
def _link(following: Ints, runs: Runs, line: int, is_square: bool) -> None:
    """Fill in `following`, which gives each edge the next in its ring, for the line above row `line`.

    The edges that touch that line pair up in order of x. A ring arrives by one of a pair, and leaves by the other.
    """
    firsts = runs.firsts
    upper = 2 * firsts[max(line - 1, 0)]
    middle = 2 * firsts[line]
    stop = 2 * firsts[min(line + 1, len(firsts) - 1)]
    lower = middle
    earlier = 0
    for taken in range(stop - upper):
        upper_x = runs.ends[np.uint64(upper)] if upper < middle else _FAR
        lower_x = runs.ends[np.uint64(lower)] if lower < stop else _FAR
        # Where two runs meet at a corner, the one that ends goes first, which keeps them apart. But a square ring
        # may not touch itself, so it passes between the walls there if both runs are of one region.
        is_upper = upper_x < lower_x + (upper & 1)
        if is_square & (upper_x == lower_x) & (upper ^ lower) & 1:
            is_upper ^= runs.labels[upper >> 1] == runs.labels[lower >> 1]
        edge = upper if is_upper else lower
        if taken & 1:
            comes, leaves = (edge, earlier) if (edge & 1) == is_upper else (earlier, edge)
            following[np.uint64(comes)] = leaves
        upper = upper + is_upper
        lower = lower + 1 - is_upper
        earlier = edge


@helper
def _follow(points: Points, count: int, following: Ints, ends: Ints, start: int, y: int, is_square: bool) -> int:
    """Add the ring of the edge `start`, and return the new count of points."""
    edge = start
    x = ends[start]
    first_way = way = np.sign(ends[following[start]] - x)
    while True:
        after = following[np.uint64(edge)]
        following[np.uint64(edge)] = _TRACED
        line = y + (edge & 1)
        after_x = ends[np.uint64(after)]
        way_in = way
        way = int(after_x > x) - int(after_x < x)
        if is_square:
            count = _add(points, _add(points, count, x, line, way != 0), after_x, line, way != 0)
        else:  # An edge's middle is left out if the edges before and after it are parallel, as the three are in line.
            is_long = abs(after_x - x) > 1
            turns_back = (edge ^ after) & 1 != 0
            count = _add(points, count, x, y + 0.5, way != way_in)
            count = _add(points, count, x + way / 2, line, is_long | turns_back)
            count = _add(points, count, after_x - way / 2, line, is_long)
        edge = after
        x = after_x
        y = line - 1 + (after & 1)
        if edge == start:
            return _add(points, count, x, y + 0.5, (way != first_way) & (not is_square))


@inlined
def _add(points: Points, count: int, x: float, y: float, is_kept: bool) -> int:
    """Add a point if `is_kept`, and return the new count. It is written either way, to save an unpredictable branch."""
    points[np.uint64(count), 0], points[np.uint64(count), 1] = x, y
    return count + is_kept
