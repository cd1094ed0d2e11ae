"""Choosing a map's start and exit, and counting the figures that describe it."""

from typing import Any, NamedTuple

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import add
from fastgen.kernels.bitwise import count_ones, has_cell, is_set, put
from fastgen.kernels.hashing import hash_at
from fastgen.kernels.jit import allocating, helper, kernel
from fastgen.kernels.paths.queues import farthest
from fastgen.kernels.paths.space import Space
from fastgen.kernels.paths.strips import cell_at, lay_out, place_of
from fastgen.kernels.regions.runs import FLOOR, find_runs, largest, region_sizes

# A map's figures are a row with these columns, which are in the order of `analysis.ends.Measures`.
_STEPS_BETWEEN, _FLOOR_CELLS, _REGIONS, _LARGEST_REGION, _DEAD_ENDS, _DIGEST = range(6)

# These say how well a cell suits a start or an exit, from worst to best.
_PLACE, _AVOIDED, _FREE = range(3)


class _Level(NamedTuple):
    bits: Bits
    width: int
    avoided: Bits  # It has no rows if no cell is avoided.


@kernel
def measure(
    figures: Table,
    ends: Table,
    maps: Bits,
    width: int,
    places: Table,
    firsts: Table,
    avoided: Bits,
    is_counting: bool,
    plain: Any,
) -> None:
    """Choose the ends that each map lacks, and note the steps between them. If `is_counting`, count the other figures.

    `ends[map]` is a start and an exit, each `(x, y)` or else negative. Map i's `places` begin at `firsts[i]`.
    """
    space = Space(*plain)
    for index in range(len(maps)):
        level = _Level(maps[index], width, avoided[index])
        has_none = ends[index, 0, 0] < 0 and ends[index, 1, 0] < 0
        first_cell = _count(figures[index], space.floor, level.bits, width) if is_counting or has_none else 0
        if first_cell or not has_none:
            own_places = places[firsts[index] : firsts[index + 1]]
            figures[index, _STEPS_BETWEEN] = _choose_ends(ends[index], space, level, own_places, first_cell)


@helper
def _choose_ends(ends: Table, space: Space, level: _Level, places: Table, first_cell: int) -> int:
    """Fill in the ends that a map lacks. Returns the steps between them, or -1 if it had both."""
    space.goals[:] = 0  # These searches have no goals, so that plane is free to hold the places.
    for place in places:
        put(space.goals, cell_at(place[0], place[1], space.height))
    start, end = ends[0], ends[1]
    has_start, has_exit = start[0] >= 0, end[0] >= 0
    steps = -1
    if not has_start and not has_exit:
        # The farthest cell from anywhere is at one end of the region, and the farthest from there is at the other.
        cell = first_cell
        for each in (start, end):
            cell, steps = farthest(space, space.lengths[:0], level.bits, level.width, cell)
            each[0], each[1] = place_of(cell, space.height)
        has_start = _freedom(space, level, start[0], start[1]) == _FREE
        has_exit = has_start and _freedom(space, level, end[0], end[1]) == _FREE
    if not has_start:
        steps = _move_far_from(start, end, space, level)
    if not has_exit:
        steps = _move_far_from(end, start, space, level)
    return steps


@allocating
def _count(row: Table, floor: Bits, bits: Bits, width: int) -> int:
    """Fill in the figures that need no search. Returns the first cell of the largest region, or 0 if there is none."""
    row[_DIGEST] = digest_of(bits, width)
    runs = find_runs(bits, width, FLOOR)
    if not runs.regions:
        return 0
    sizes = region_sizes(runs)
    main = largest(sizes)
    row[_FLOOR_CELLS], row[_REGIONS], row[_LARGEST_REGION] = sizes.sum(), runs.regions, sizes[main]
    lay_out(floor, bits, width)
    row[_DEAD_ENDS] = _dead_ends(floor, len(bits) + 2)
    run = y = 0
    while runs.labels[run] != main:
        run += 1
    while runs.firsts[y + 1] <= run:
        y += 1
    return cell_at(np.int64(runs.ends[2 * run]), y, len(bits))  # type: ignore[arg-type]


@helper
def _move_far_from(end: Table, origin: Table, space: Space, level: _Level) -> int:
    """Put `end` on the farthest of the freest cells that `origin` reaches, and return how many steps away that is."""
    bits, width, _ = level
    source = cell_at(origin[0], origin[1], space.height)
    cell, steps = farthest(space, space.lengths[:0], bits, width, source)
    end[0], end[1] = place_of(cell, space.height)
    best: tuple[int, Any] = _freedom(space, level, end[0], end[1]), steps
    if best[0] != _FREE:
        farthest(space, space.lengths, bits, width, source)  # Only now is each cell's length worth writing.
        for y in range(space.height):
            for x in range(width):
                cell = cell_at(x, y, space.height)
                if has_cell(space.floor, cell) and not has_cell(space.unseen, cell) and cell != source:
                    merit = _freedom(space, level, x, y), np.int64(space.lengths[cell])
                    if merit > best:
                        best, end[0], end[1] = merit, x, y
    return best[1]


@helper
def _freedom(space: Space, level: _Level, x: int, y: int) -> int:
    if has_cell(space.goals, cell_at(x, y, space.height)):
        return _PLACE
    return _AVOIDED if len(level.avoided) and is_set(level.avoided, x, y) else _FREE


@helper
def _dead_ends(floor: Bits, strip: int) -> int:
    """Count the floor cells with exactly one floor neighbour, a word at a time. A strip has so many words.

    Three of the neighbours are added as binary digits. One of all four is floor in just these two cases:

        above + below + left     twos  ones     right
                 0                 0     0        1
                 1                 0     1        0
    """
    count = 0
    for word in range(strip, len(floor) - strip):
        cells = floor[word]
        left = cells << 1 | floor[word - strip] >> 63
        right = cells >> 1 | floor[word + strip] << 63
        ones, twos = add(floor[word - 1], floor[word + 1], left)
        count += count_ones(cells & ~twos & (ones ^ right))
    return count


@helper
def digest_of(bits: Bits, width: int) -> np.int64:
    """A hash of a map's size and cells."""
    digest = hash_at(np.uint64(width), len(bits))
    for y in range(len(bits)):
        for word in range(bits.shape[1]):
            digest = hash_at(digest ^ bits[y, word], 1)
    return np.int64(digest)
