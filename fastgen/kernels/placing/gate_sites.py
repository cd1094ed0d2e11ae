"""The sites for a gate along a way: short rows of floor, from wall to wall, that no other way goes round.

If the walls at a row's two ends are one 4-connected region, then they and the row make a closed ring, which not even a
diagonal step can slip through. A shortest way meets a straight row only once. So if it crosses such a row, the start
is on one side of the ring and the exit on the other, and no site needs a search of its own.
"""

from typing import NamedTuple

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.bitwise import is_set
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.regions.culling import mark_on_edge
from fastgen.kernels.regions.runs import WALL, Runs, find_runs, run_from

MAX_LENGTH = 3
_OUTSIDE = -1  # This labels all that lies beyond the map, and each region of wall that touches it.


class Row(NamedTuple):
    x: int
    y: int
    dx: int  # The step from each cell to the next is (1, 0) or (0, 1).
    dy: int
    length: int


@allocating
def find_sites(walls: Bits, width: int, way: Table) -> Table:
    """The steps of a shortest `way` that enter a site. `row_at` gives the site's cells."""
    runs = find_runs(walls, width, WALL)
    labels = np.arange(runs.regions)
    mark_on_edge(labels, _OUTSIDE, runs, width)
    sites = np.empty(len(way), np.int64)
    count = 0
    for step in range(1, len(way) - 1):
        row = row_at(walls, width, way, step)
        if row.length <= MAX_LENGTH and _is_crossed(row, way, step):
            first = _wall_label(labels, runs, width, row.x - row.dx, row.y - row.dy)
            last = _wall_label(labels, runs, width, row.x + row.length * row.dx, row.y + row.length * row.dy)
            sites[count] = step
            count += first == last
    return sites[:count]


@helper
def row_at(walls: Bits, width: int, way: Table, step: int) -> Row:
    """The row of floor that lies across a step of the way. One that is too long for a gate is not measured in full."""
    x, y = way[step, 0], way[step, 1]
    dx, dy = abs(y - way[step - 1, 1]), abs(x - way[step - 1, 0])
    length = 1
    while length <= MAX_LENGTH and is_floor(walls, width, x - dx, y - dy):
        x, y = x - dx, y - dy
        length += 1
    while length <= MAX_LENGTH and is_floor(walls, width, x + length * dx, y + length * dy):
        length += 1
    return Row(x, y, dx, dy, length)


@inlined
def cell_of(row: Row, index: int) -> tuple[int, int]:
    return row.x + index * row.dx, row.y + index * row.dy


@inlined
def is_floor(walls: Bits, width: int, x: int, y: int) -> bool:
    return 0 <= x < width and 0 <= y < len(walls) and not is_set(walls, x, y)


@inlined
def _is_crossed(row: Row, way: Table, step: int) -> bool:
    """Whether the way, which enters the row at this step, leaves it on the other side."""
    axis = row.dx  # The way crosses a level row along y, and an upright one along x.
    for later in range(step + 1, len(way)):
        if way[later, axis] != way[step, axis]:
            return bool(way[later, axis] != way[step - 1, axis])
    return False


@helper
def _wall_label(labels: Table, runs: Runs, width: int, x: int, y: int) -> int:
    if 0 <= x < width and 0 <= y < len(runs.firsts) - 1:
        return int(labels[runs.labels[run_from(runs, x, y)]])
    return _OUTSIDE
