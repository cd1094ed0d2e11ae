"""The minimum tree by a scan of every cell, which takes the same time however long the bridges are.

Each floor cell has a zone: the cells that are nearest to it. Each bridge of the tree lies between two cells whose zones
touch, so only those are tried. A cell's zone is one number, so that `min` picks the nearest floor and breaks ties in
reading order: `distance << 32 | the run that the floor lies in`.
"""

from typing import NamedTuple

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Ints, Table, with_room
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import ones_in
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.regions.bridges import Bridges, is_before, keep_tree, new_bridges, order_of, place_bridge
from fastgen.kernels.regions.runs import FLOOR, PLACES, Runs, find_runs, run_rows
from fastgen.kernels.regions.union_find import counting

_STEP = 1 << 32  # Adding this to a zone adds one to its distance.
_NO_FLOOR = 1 << 62
_VECTOR = 16  # So many zones are written at a time.
_STRETCH = 32  # So many cells are compared at a time.

# A bridge here may be of any length, so its order has less room for the midpoint, which only breaks ties.
_COORDINATE_BITS = 11


class _Row(NamedTuple):
    zones: Table
    regions: Ints  # This has each zone's region. The last is repeated, so that every cell has one to its right.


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
    # Going down, each cell finds the nearest floor in its own row or above. Going up, it learns of the floor below.
    zones = np.empty((height, width + _VECTOR), np.int64)
    rows = run_rows(runs)
    for y in range(height):
        _zones_in_row(zones[y], runs, y)
        if y:
            _spread(zones[y, :width], zones[y - 1])
    regions = np.empty((2, width + 1), np.int32)  # Even rows use the first, and odd rows the second.
    recent = np.full(64 * min(width // 16 + 1, runs.regions), -1, np.int32)
    count = 0
    for y in range(height - 1, -1, -1):
        next_y = min(y + 1, height - 1)
        row, below = _Row(zones[y], regions[y & 1]), _Row(zones[next_y], regions[next_y & 1])
        _settle(row, below.zones, runs.labels)
        found = with_room(found, count + 2 * width)
        count = _scan_row(found, count, recent, row, below, runs, rows)
    return found[: keep_tree(found[:count], counting(runs.regions))]


@helper
def _zones_in_row(row: Table, runs: Runs, y: int) -> None:
    """Give each cell the zone of the nearest floor in its row.

    Zones are written a whole vector at a time, and the next run overwrites any excess.
    """
    first, stop = runs.firsts[y], runs.firsts[y + 1]
    if first == stop:
        row[:] = _NO_FLOOR
    start = 0
    for run in range(first, stop):
        left, right = runs.ends[2 * run], runs.ends[2 * run + 1] - 1
        # The run is the nearest up to half way to the next one.
        end = (right + runs.ends[2 * run + 2]) // 2 + 1 if run + 1 < stop else len(row) - _VECTOR
        for x in range(start, end, _VECTOR):
            before, after = (left - x) * _STEP + run, (x - right) * _STEP + run
            for i in range(_VECTOR):
                row[np.uint64(x + i)] = max(before - i * _STEP, after + i * _STEP, run)
        start = end


@helper
def _spread(row: Table, neighbour: Table) -> None:
    for x in range(len(row)):
        row[x] = min(row[x], neighbour[x] + _STEP)


@helper
def _settle(row: _Row, below: Table, labels: Ints) -> None:
    """Give a row its final zones, from the final ones `below` it, and look up their regions."""
    _spread(row.zones[: len(row.regions) - 1], below)
    for x in range(len(row.regions) - 1):
        row.regions[x] = labels[_run_of(row.zones[x])]
    row.regions[-1] = row.regions[-2]


@helper
def _scan_row(found: Bridges, count: int, recent: Ints, row: _Row, below: _Row, runs: Runs, rows: Ints) -> int:
    """Note a bridge wherever a cell's region differs from that of the cell to its right or below it."""
    for start in range(0, len(row.regions) - 1, _STRETCH):
        here, beside, under = row.regions[start:], row.regions[start + 1 : start + 1 + _STRETCH], below.regions[start:]
        # A branch for each cell would be unpredictable, so the borders are first gathered as bits.
        rightward = downward = np.uint32(0)
        for i in range(len(beside)):
            rightward = np.uint32(rightward | (PLACES[i] if here[i] != beside[i] else np.uint32(0)))
            downward = np.uint32(downward | (PLACES[i] if here[i] != under[i] else np.uint32(0)))
        for i in ones_in(np.uint64(rightward | downward)):
            x = start + i
            end = _end(runs, rows, row.zones[x], x)
            if rightward & PLACES[i]:
                count = _note(found, count, recent, end, _end(runs, rows, row.zones[x + 1], x + 1))
            if downward & PLACES[i]:
                count = _note(found, count, recent, end, _end(runs, rows, below.zones[x], x))
    return count


@inlined
def _run_of(zone: int) -> np.uint64:
    return np.uint64(zone & _STEP - 1)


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
