"""The minimum tree by a scan of every cell, which takes the same time however long the bridges are.

Each floor cell has a zone: the cells that are nearest to it. Each bridge of the tree lies between two cells whose zones
touch, so only those are tried. A cell's zone is one number, so that `min` picks the nearest floor and breaks ties in
reading order: `distance << 32 | run << 1 | whether the run lies outside the largest region`.
"""

from typing import NamedTuple

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Ints, Table
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import first_one
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.regions.bridges import (
    Bridges,
    is_before,
    keep_tree,
    new_bridges,
    order_of,
    place_bridge,
    with_room_for,
)
from fastgen.kernels.regions.runs import FLOOR, Runs, find_runs, largest, region_sizes
from fastgen.kernels.regions.union_find import counting

_STEP = 1 << 32  # one step of distance, in a zone
_NO_FLOOR = 1 << 62
_VECTOR = 16  # zones that are written at a time
_STRETCH = 32  # cells that are compared at a time

# A bridge here may be of any length, so its order has less room for the midpoint, which only breaks ties.
_COORDINATE_BITS = 11


class _End(NamedTuple):
    x: int
    y: int
    region: int


@allocating
def scan_for_tree(bits: Bits, width: int) -> Bridges:
    height = len(bits)
    runs = find_runs(bits, width, FLOOR)
    found = new_bridges(0)
    if runs.regions < 2:
        return found
    zones = np.empty((height, width + _VECTOR), np.int64)
    rows = np.empty(len(runs.labels), np.int32)
    _find_zones(zones, rows, runs, largest(region_sizes(runs)))
    recent = np.full(64 * min(width // 16 + 1, runs.regions), -1, np.int32)
    count = 0
    for y in range(height - 1, -1, -1):
        zones[y, width] = zones[y, width - 1]
        found = with_room_for(found, count + 2 * width)
        count = _scan_row(found, count, recent, zones[y, : width + 1], zones[min(y + 1, height - 1)], runs, rows)
    return found[: keep_tree(found[:count], counting(runs.regions))]


@helper
def _find_zones(zones: Table, rows: Ints, runs: Runs, main: int) -> None:
    """Find each cell's zone within its row, then spread the zones down and up. Each run's y goes into `rows`."""
    height, width = len(zones), zones.shape[1] - _VECTOR
    for y in range(height):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            rows[run] = y
        _zones_in_row(zones[y], runs, y, main)
        if y:
            _spread(zones[y, :width], zones[y - 1])
    for y in range(height - 2, -1, -1):
        _spread(zones[y, :width], zones[y + 1])


@helper
def _zones_in_row(row: Table, runs: Runs, y: int, main: int) -> None:
    """Give each cell the zone of the nearest floor in its row.

    Zones are written a whole vector at a time, and the next run overwrites any excess.
    """
    first, stop = runs.firsts[y], runs.firsts[y + 1]
    if first == stop:
        row[:] = _NO_FLOOR
    start = 0
    for run in range(first, stop):
        left, right = runs.ends[2 * run], runs.ends[2 * run + 1] - 1
        end = (right + runs.ends[2 * run + 2]) // 2 + 1 if run + 1 < stop else len(row) - _VECTOR
        own = 2 * run + (runs.labels[run] != main)
        for x in range(start, end, _VECTOR):
            before, after = (left - x) * _STEP + own, (x - right) * _STEP + own
            for i in range(_VECTOR):
                row[np.uint64(x + i)] = max(before - i * _STEP, after + i * _STEP, own)
        start = end


@helper
def _spread(row: Table, neighbour: Table) -> None:
    for x in range(len(row)):
        row[x] = min(row[x], neighbour[x] + _STEP)


@helper
def _scan_row(found: Bridges, count: int, recent: Ints, row: Table, below: Table, runs: Runs, rows: Ints) -> int:
    """Note a bridge wherever a cell's region differs from that of the cell to its right or below it."""
    for start in range(0, len(row) - 1, _STRETCH):
        cells = row[start : start + _STRETCH + 1]
        under = below[start:]
        minor = cells[-1]
        for i in range(len(cells) - 1):
            minor |= cells[i] | under[i]
        if not minor & 1:  # All of these zones belong to the largest region.
            continue
        # A branch for each cell would be unpredictable, so each gets two bits: for a border to its right, and below it.
        borders = np.uint64(0)
        for i in range(len(cells) - 1):
            region = runs.labels[_run_of(cells[i])]
            rightward = region != runs.labels[_run_of(cells[i + 1])]
            downward = region != runs.labels[_run_of(under[i])]
            borders |= np.uint64(rightward + 2 * downward) << 2 * i
        while borders:
            i, downward = first_one(borders) >> 1, first_one(borders) & 1
            here = _end(runs, rows, cells[np.uint64(i)], start + i)
            beyond = under[np.uint64(i)] if downward else cells[np.uint64(i + 1)]
            there = _end(runs, rows, beyond, start + i + 1 - downward)
            count = _note(found, count, recent, here, there)
            borders &= borders - ONE
    return count


@inlined
def _run_of(zone: int) -> np.uint64:
    return np.uint64((zone & _STEP - 1) >> 1)


@inlined
def _end(runs: Runs, rows: Ints, zone: int, x: int) -> _End:
    """The cell of the zone's run that is nearest to column `x`."""
    run = _run_of(zone)
    column = min(max(x, runs.ends[run + run]), runs.ends[run + run + ONE] - 1)
    return _End(column, np.int64(rows[run]), np.int64(runs.labels[run]))  # type: ignore[arg-type]


@inlined
def _note(found: Bridges, count: int, recent: Ints, one: _End, other: _End) -> int:
    """Add a bridge, or keep the better one if the hash table `recent` knows of one between the same regions."""
    if not is_before(one.x, one.y, other.x, other.y):
        one, other = other, one
    x, y, region = one
    to_x, to_y, other_region = other
    order = order_of(x, y, to_x, to_y, _COORDINATE_BITS)
    low, high = min(region, other_region), max(region, other_region)
    slot = np.uint64(((low * 0x9E3779B1 + high * 0x85EBCA6B) & 0xFFFFFFFF) * len(recent) >> 32)
    index = recent[slot]
    if index < 0 or found[index].region != low or found[index].other_region != high:
        index = recent[slot] = count
        count += 1
    elif found[index].order <= order:
        return count
    bridge = found[index]
    bridge.order = order
    bridge.region = low
    bridge.other_region = high
    place_bridge(bridge, x, y, to_x, to_y)
    return count
