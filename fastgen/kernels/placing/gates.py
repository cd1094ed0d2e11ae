"""Choosing a gate among the sites on the way from the start to the exit, and a cell for its key.

Every gate lies across that way, so the gates come in an order, and cut the floor into *sections*. A key lies before its
own gate, where only earlier gates can bar it. That is why they can always be opened in turn.
"""

from typing import Any, NamedTuple

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.bitwise import fill_cell, is_set, ones_in
from fastgen.kernels.jit import allocating, helper, inlined, kernel
from fastgen.kernels.paths.queues import NO_LIMIT, cardinal
from fastgen.kernels.paths.space import NO_GOAL, Space, add_source, prepare
from fastgen.kernels.paths.strips import cell_at, place_of
from fastgen.kernels.placing.gate_sites import Row, cell_of, find_sites, is_floor, row_at
from fastgen.kernels.regions.runs import FLOOR, find_runs, region_sizes, run_from

NO_WAY, NO_SITE, NO_KEY = 0, -1, -2  # In place of a gate's length, these say why a map has none.

_WELL_OFF = 5  # A key lies at least so many steps from the way, unless that way is short.


class _Level(NamedTuple):
    walls: Bits
    width: int
    taken: Bits  # These cells are places or are locked.
    rooms: Bits
    gates: Bits  # These are the earlier gates.
    keys: Table  # These are their keys.


@kernel
def place_gates(lengths: Table, cells: Table, levels: Any, ways: Table, first_steps: Table, plain: Any) -> None:
    """Find each map's gate's length, and in `cells` its key and then its gate.

    `levels` has the fields of `_Level` for the whole batch, and then the index of each map's first key. `ways` has a
    shortest way from each map's start to its exit, and `first_steps` says where each begins.
    """
    maps, width, taken, rooms, gates, keys, first_keys = levels
    space = Space(*plain)
    for index in range(len(maps)):
        own_keys = keys[first_keys[index] : first_keys[index + 1]]
        level = _Level(maps[index], width, taken[index], rooms[index], gates[index], own_keys)
        way = ways[first_steps[index] : first_steps[index + 1]]
        lengths[index] = _place_gate(cells[index], space, level, way) if len(way) else NO_WAY


@allocating
def _place_gate(out: Table, space: Space, level: _Level, way: Table) -> int:
    """Write the key's cell and then the gate's to `out`. Returns the gate's length, or `NO_SITE` or `NO_KEY`."""
    sites = find_sites(level.walls, level.width, way)
    floor_before = _floor_before(level, way, sites)
    best = last = best_section = best_merit = 0
    section = section_end = 0  # These are the steps at which the site's section begins and ends.
    for step in sites:
        while section_end < step:
            section, section_end = section_end, _next_gate(level, way, section_end)
        row = row_at(level.walls, level.width, way, step)
        if _is_free(level, row):
            before, after = floor_before[step] - floor_before[section], floor_before[section_end] - floor_before[step]
            # Merit peaks when 60% of the section's floor is before the site, and falls faster for less than for more.
            merit = min(3 * before, before + 3 * after) * _appeal(level, row)
            if merit > best_merit:
                best, best_section, best_merit = step, section, merit
            last = step
    if not best:
        return NO_SITE
    least_seclusion = min(1 + len(way) // 10, _WELL_OFF)
    # If the best site's section has no good cell for a key, the last site has the most floor to choose from.
    for step, first in ((best, best_section), (last, 0)):
        row = row_at(level.walls, level.width, way, step)
        shut = level.walls | level.gates if first else level.walls.copy()  # This keeps a key in its section.
        _shut(shut, row)
        prepare(space, shut, level.width)
        if _hide_key(out[0], space, level, way[first:step]) >= least_seclusion:
            for index in range(row.length):
                out[1 + index, 0], out[1 + index, 1] = cell_of(row, index)
            return row.length
    return NO_KEY


@allocating
def _floor_before(level: _Level, way: Table, sites: Table) -> Table:
    """About how much floor lies before each step of the way: that of the regions met so far, with all sites shut."""
    shut = level.walls.copy()
    for step in sites:
        _shut(shut, row_at(level.walls, level.width, way, step))
    runs = find_runs(shut, level.width, FLOOR)
    uncounted = region_sizes(runs)
    floor_before = np.empty(len(way), np.int64)
    total = 0
    for step in range(len(way)):
        floor_before[step] = total
        if is_set(shut, way[step, 0], way[step, 1]):
            total += 1
        else:
            region = runs.labels[run_from(runs, way[step, 0], way[step, 1])]
            total += uncounted[region]
            uncounted[region] = 0
    return floor_before


@inlined
def _next_gate(level: _Level, way: Table, step: int) -> int:
    """The next step of the way that is on an earlier gate, or else its last."""
    step += 1
    while step < len(way) - 1 and not is_set(level.gates, way[step, 0], way[step, 1]):
        step += 1
    return step


@helper
def _is_free(level: _Level, row: Row) -> bool:
    """Whether none of the row's cells is taken, or touches an earlier gate, with which it would look like one."""
    for index in range(row.length):
        x, y = cell_of(row, index)
        if is_set(level.taken, x, y):
            return False
    right, bottom = cell_of(row, row.length - 1)
    for y in range(max(row.y - 1, 0), min(bottom + 2, len(level.walls))):
        for x in range(max(row.x - 1, 0), min(right + 2, level.width)):
            if is_set(level.gates, x, y):
                return False
    return True


@helper
def _appeal(level: _Level, row: Row) -> int:
    """How much a row looks like a place for a gate. A door is best, and then a short row with floor on both sides."""
    is_clear = True
    is_door = False
    for side in (-1, 1):
        faces_room = True
        for index in range(row.length):
            x, y = cell_of(row, index)
            near_x, near_y = x + side * row.dy, y + side * row.dx
            is_open = is_floor(level.walls, level.width, near_x, near_y)
            is_clear &= is_open
            faces_room &= is_open and is_set(level.rooms, near_x, near_y) and not is_set(level.rooms, x, y)
        is_door |= faces_room
    return (12 - row.length) * (2 if is_clear else 1) * (4 if is_door else 1)


@helper
def _shut(walls: Bits, row: Row) -> None:
    for index in range(row.length):
        fill_cell(walls, *cell_of(row, index))


@helper
def _hide_key(out: Table, space: Space, level: _Level, way: Table) -> int:
    """Find the free cell that is farthest from this part of the way and from other keys, and return how far it is."""
    count = 0
    for step in range(len(way)):
        count = add_source(space, count, cell_at(way[step, 0], way[step, 1], space.height))
    if not count:
        return 0
    farthest, distance = cardinal(space, space.lengths, count, np.int64(NO_GOAL), np.int64(NO_LIMIT))  # type: ignore[arg-type]
    out[0], out[1] = place_of(farthest, space.height)
    best = _seclusion(level, out[0], out[1], distance)
    if best == distance:  # The farthest cell is free and no key is nearer to it, so no other can beat it.
        return best
    for y in range(space.height):
        for word in range(level.walls.shape[1]):
            first = cell_at(64 * word, y, space.height)
            for bit in ones_in(space.floor[first >> 6] & ~space.unseen[first >> 6]):
                x = 64 * word + bit
                seclusion = _seclusion(level, x, y, np.int64(space.lengths[first + bit]))  # type: ignore[arg-type]
                if seclusion > best:
                    best, out[0], out[1] = seclusion, x, y
    return best


@inlined
def _seclusion(level: _Level, x: int, y: int, distance: int) -> int:
    """A cell's `distance` from the way, or from another key if that is nearer. It is 0 if the cell is taken."""
    for key in range(len(level.keys)):
        distance = min(distance, abs(x - level.keys[key, 0]) + abs(y - level.keys[key, 1]))
    return 0 if is_set(level.taken, x, y) else distance
