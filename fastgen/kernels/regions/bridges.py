"""The shortest set of bridges that joins a map's floor regions.

A bridge joins two floor cells. Bridges are ordered by their length in cardinal steps, then by their midpoint
in reading order, then by their slope, so there is exactly one minimum tree, whatever part of a world is in
view. Each of its bridges lies between two cells whose nearest-floor zones touch, and only those are tried.

A cell's zone is one number, so that `min` picks the nearest floor and breaks ties in reading order:
`distance << shift | run << 1 | whether the run lies outside the largest region`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.kernels.arrays import Ints, Table, copy_row, with_room
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import first_one
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.regions.runs import Runs, largest, region_sizes
from fastgen.kernels.regions.union_find import spanning_tree

Zones = NDArray[Any]  # int32 for a block, which halves the work, and int64 for a grid of any size

SPARE_COLUMNS = 16
EXACT_SIDE = 1024
_STRETCH = 32


@allocating
def find_bridges(runs: Runs, width: int, zones: Zones, shift: int) -> Table:
    """Rows `(order, region, region, x, y, x, y)`. `zones` is scratch space, `SPARE_COLUMNS` wider than the map."""
    rows, recent = _find_zones(zones, runs, width, shift)
    found, count, height = np.empty((0, 7), np.int64), 0, len(runs.firsts) - 1
    for y in range(height - 1, -1, -1):
        zones[y, width] = zones[y, width - 1]
        found = with_room(found, count + 2 * width)
        count = _scan(found, count, recent, (zones[y, : width + 1], zones[min(y + 1, height - 1)], shift), (runs, rows))
    return _tree(found[:count], runs.regions)


@allocating
def cast_bridges(runs: Runs, width: int, zones: Zones, shift: int) -> Table:
    """The same set, sooner, where the order is exact. They come in another sequence, which a wide tunnel could show.

    A bridge of the tree leaves its first end's zone in that end's own row or column, whichever it follows further.
    So it is enough to look along those, from the ends of each run.
    """
    rows, recent = _find_zones(zones, runs, width, shift)
    found = np.empty((5 * len(rows), 7), np.int64)
    count = _cast(found, recent, zones[: len(runs.firsts) - 1], width, shift, (runs, rows))
    return _tree(found[:count], runs.regions)


@allocating
def _find_zones(zones: Zones, runs: Runs, width: int, shift: int) -> tuple[Ints, Ints]:
    """Returns each run's row, and an empty table of recent bridges."""
    height, main = len(runs.firsts) - 1, largest(region_sizes(runs))
    rows = np.empty(len(runs.labels), np.int32)
    for y in range(height):
        rows[runs.firsts[y] : runs.firsts[y + 1]] = y
        _zones_in_row(zones[y, : width + SPARE_COLUMNS], runs, y, main, shift)
        if y:
            _spread(zones[y, :width], zones[y - 1], 1 << shift)
    for y in range(height - 2, -1, -1):
        _spread(zones[y, :width], zones[y + 1], 1 << shift)
    return rows, np.full(64 * min(width // 16 + 1, runs.regions), -1, np.int32)


@allocating
def _tree(found: Table, regions: int) -> Table:
    chosen, count = spanning_tree(found, regions), 0
    for bridge in range(len(found)):
        copy_row(found[count], found[bridge])
        count += chosen[bridge]
    return found[:count]


@helper
def _cast(found: Table, recent: Ints, zones: Zones, width: int, shift: int, floor: tuple[Runs, Ints]) -> int:
    (runs, rows), count = floor, 0
    for run in range(len(rows)):
        y, left, right = np.int64(rows[run]), np.int64(runs.ends[2 * run]), np.int64(runs.ends[2 * run + 1] - 1)
        # A straight bridge down starts at the left end of one of its two runs, so only that end also looks up.
        for x, (met, at) in (
            (left, _ray(zones, shift, run, (left, y), (-1, 0), left)),
            (left, _ray(zones, shift, run, (left, y), (0, -1), y)),
            (left, _ray(zones, shift, run, (left, y), (0, 1), len(zones) - 1 - y)),
            (right, _ray(zones, shift, run, (right, y), (0, 1), len(zones) - 1 - y)),
            (right, _ray(zones, shift, run, (right, y), (1, 0), width - 1 - right)),
        ):
            if runs.labels[np.uint64(met)] != runs.labels[run]:
                count = _note(found, count, recent, (y, x, np.int64(runs.labels[run])), _end(floor, met, at))  # type: ignore[arg-type]
    return count


@inlined
def _ray(
    zones: Zones, shift: int, run: int, start: tuple[Any, Any], step: tuple[int, int], most: Any
) -> tuple[int, int]:
    """The first other run whose zone lies that way, and the column where it is met; or else `run` itself."""
    (x, y), (dx, dy), own, mask = start, step, 0, (1 << shift) - 1
    while True:  # a zone is left only once, so four steps can be counted without a branch
        ahead = 0
        for steps in range(1, 5):
            far = min(own + steps, most)
            ahead += (zones[np.uint64(y + far * dy), np.uint64(x + far * dx)] & mask) >> 1 == run
        own += ahead
        if ahead < 4 or own >= most:
            far = min(own + 1, most)
            return (zones[np.uint64(y + far * dy), np.uint64(x + far * dx)] & mask) >> 1, x + far * dx


@helper
def _zones_in_row(row: Zones, runs: Runs, y: int, main: int, shift: int) -> None:
    """The nearest floor within the row. Writes run over in whole vectors, and the next run overwrites them."""
    width, first, stop, one = len(row) - SPARE_COLUMNS, runs.firsts[y], runs.firsts[y + 1], 1 << shift
    if first == stop:
        row[:] = 1 << 8 * row.itemsize - 2
    start = 0
    for run in range(first, stop):
        left, right = runs.ends[2 * run], runs.ends[2 * run + 1] - 1
        end = (right + runs.ends[2 * run + 2]) // 2 + 1 if run + 1 < stop else width
        own = row.dtype.type(2 * run + (runs.labels[run] != main))
        while start < end:
            before, after = (left - start) * one + own, (start - right) * one + own
            for i in range(SPARE_COLUMNS):
                row[np.uint64(start + i)] = max(row.dtype.type(before - i * one), row.dtype.type(after + i * one), own)
            start += SPARE_COLUMNS
        start = end


@helper
def _spread(row: Zones, neighbour: Zones, one: int) -> None:
    for x in range(len(row)):
        row[x] = min(row[x], row.dtype.type(neighbour[x] + one))


@helper
def _scan(found: Table, count: int, recent: Ints, view: tuple[Zones, Zones, int], floor: tuple[Runs, Ints]) -> int:
    """Note a bridge wherever a cell's region differs from that of the cell to its right or below it."""
    row, below, shift = view
    labels, mask = floor[0].labels, (1 << shift) - 1
    for start in range(0, len(row) - 1, _STRETCH):
        cells, under = row[start : start + _STRETCH + 1], below[start:]
        minor = cells[-1]
        for i in range(len(cells) - 1):
            minor |= cells[i] | under[i]
        if not minor & 1:
            continue
        borders = np.uint64(0)  # two bits a cell, gathered first because a branch here would be unpredictable
        for i in range(len(cells) - 1):
            region = _region(labels, cells[i], mask)
            differs = (region != _region(labels, cells[i + 1], mask)) + 2 * (region != _region(labels, under[i], mask))
            borders |= np.uint64(differs) << 2 * i
        while borders:
            i, downward = first_one(borders) >> 1, first_one(borders) & 1
            here, there = cells[np.uint64(i)], under[np.uint64(i)] if downward else cells[np.uint64(i + 1)]
            a, b = (
                _end(floor, (here & mask) >> 1, start + i),
                _end(floor, (there & mask) >> 1, start + i + 1 - downward),
            )
            count = _note(found, count, recent, a, b)
            borders &= borders - ONE
    return count


@inlined
def _region(labels: Ints, zone: int, mask: int) -> int:
    return labels[np.uint64((zone & mask) >> 1)]


@inlined
def _end(floor: tuple[Runs, Ints], run: int, x: int) -> tuple[int, int, int]:
    """The row, column and region of the cell of `run` that is nearest to column `x`."""
    runs, rows = floor
    column = min(max(x, runs.ends[np.uint64(2 * run)]), runs.ends[np.uint64(2 * run + 1)] - 1)
    return np.int64(rows[np.uint64(run)]), column, np.int64(runs.labels[np.uint64(run)])  # type: ignore[return-value]


@inlined
def order_of(x: int, y: int, to_x: int, to_y: int) -> int:
    """Of a bridge whose ends are in reading order. It is exact in up to `EXACT_SIDE` cells, and beyond that wraps."""
    tie = (y + to_y & 2047) << 20 | (x + to_x & 2047) << 9 | (to_y - y & 255) << 1 | (x < to_x)
    return (to_y - y + abs(to_x - x)) << 31 | tie


@inlined
def _note(found: Table, count: int, recent: Ints, a: tuple[int, int, int], b: tuple[int, int, int]) -> int:
    """Add a bridge, or keep the better one if `recent` still knows of a bridge between the same regions."""
    (y, x, _), (to_y, to_x, _) = (a, b) if (a[0] << 32) + a[1] < (b[0] << 32) + b[1] else (b, a)
    order = order_of(x, y, to_x, to_y)
    low, high = min(a[2], b[2]), max(a[2], b[2])
    slot = np.uint64(((low * 0x9E3779B1 + high * 0x85EBCA6B) & 0xFFFFFFFF) * len(recent) >> 32)
    index = recent[slot]
    if index < 0 or found[index, 1] != low or found[index, 2] != high:
        index = recent[slot] = count
        count += 1
    elif found[index, 0] <= order:
        return count
    found[index, 0], found[index, 1], found[index, 2] = order, low, high
    found[index, 3], found[index, 4], found[index, 5], found[index, 6] = x, y, to_x, to_y
    return count
