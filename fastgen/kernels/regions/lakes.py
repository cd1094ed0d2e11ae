"""Covering floor with an obstacle. A *lake* is a region of covered cells, and a *shore* one of the floor that is left.

Planes here follow a map's walls, so that the same helpers serve them: `dry` has zeros for the cells of the lakes.
"""

from typing import Any

import numpy as np

from fastgen.core.packing import Bits, Cells
from fastgen.kernels.arrays import Ints
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.bitwise import dig, has_floor, span
from fastgen.kernels.jit import allocating, helper, inlined, kernel
from fastgen.kernels.paths.space import Space
from fastgen.kernels.regions.crossings import cross, find_landings
from fastgen.kernels.regions.frames import framed
from fastgen.kernels.regions.runs import FLOOR, Runs, extent, find_runs, region_sizes

# A shore of fewer cells is a sliver, which is not worth a crossing. One with a corridor needs fewer.
_LEAST_SHORE = 16
_LEAST_CORRIDOR = 3


@kernel
def cover(
    covered: Bits, crossings: Bits, maps: Bits, masks: Bits, spared: Bits, width: int, parts: Any, parents: Ints
) -> None:
    """Fill `covered` with the cells that become wall, and `crossings` with those that stay floor to join the shores.

    No cell of `spared` is covered. `parts` are those of a `Space` for whole costs, and `parents` is as long as its
    lengths.
    """
    space = Space(*parts)
    dry = np.empty(maps.shape[1:], np.uint64)
    walls_after = np.empty(maps.shape[1:], np.uint64)
    corridors = np.empty(maps.shape[1:], np.uint64)
    for index in range(len(maps)):
        walls = maps[index]
        _pour(dry, corridors, framed(walls, width, FLOOR), masks[index], spared[index])
        for y in range(len(walls)):
            for word in range(walls.shape[1]):
                walls_after[y, word] = walls[y, word] | ~dry[y, word]
        shores = find_runs(walls_after, width, FLOOR)
        is_sliver = _cover_slivers(dry, shores, corridors, spared[index])
        lakes = find_runs(dry, width, FLOOR)
        landings, divides = find_landings(lakes, shores, is_sliver)
        cross(crossings[index], walls, lakes, divides, landings, shores.regions, space, parents)
        for y in range(len(walls)):
            for word in range(walls.shape[1]):
                covered[index, y, word] = ~(dry[y, word] | crossings[index, y, word])


@helper
def _pour(dry: Bits, corridors: Bits, floor: Bits, mask: Bits, spared: Bits) -> None:
    """Cover the cells of `mask` that lie in a 2x2 square of the framed `floor`, and find the `corridors`."""
    for y in range(len(dry)):
        for word in range(dry.shape[1]):
            up_left, up, up_right = _with_sides(floor, y, word + 1)
            left, here, right = _with_sides(floor, y + 1, word + 1)
            down_left, down, down_right = _with_sides(floor, y + 2, word + 1)
            broad = left & (up & up_left | down & down_left) | right & (up & up_right | down & down_right)
            leads_on = left & right | up & down | (left | right) & (up | down)
            corridors[y, word] = here & leads_on & ~broad
            dry[y, word] = ~(here & broad & mask[y, word]) | spared[y, word]


@inlined
def _with_sides(cells: Bits, y: int, word: int) -> tuple[Word, Word, Word]:
    """For each cell of a word of a framed map: its left neighbour, itself and its right neighbour."""
    here = cells[y, word]
    return here << 1 | cells[y, word - 1] >> 63, here, here >> 1 | cells[y, word + 1] << 63


@allocating
def _cover_slivers(dry: Bits, shores: Runs, corridors: Bits, spared: Bits) -> Cells:
    """Add to the lakes each small shore that lies beside one and has no `spared` cell. Returns which those are."""
    sizes = region_sizes(shores)
    is_sliver = np.zeros(shores.regions, np.bool_)
    small_runs = np.empty(len(shores.labels), np.int64)
    rows = np.empty(len(shores.labels), np.int64)
    count = 0
    for y in range(len(dry)):
        for run in range(shores.firsts[y], shores.firsts[y + 1]):
            small_runs[count], rows[count] = run, y
            count += sizes[np.uint32(shores.labels[np.uint64(run)])] < _LEAST_SHORE
    for small in range(count):
        run, y = small_runs[small], rows[small]
        shore = shores.labels[run]
        start, stop = extent(shores.ends, run)
        is_corridor = sizes[shore] >= _LEAST_CORRIDOR and _has_any(corridors, y, start, stop)
        if is_corridor or _has_any(spared, y, start, stop):
            sizes[shore] = _LEAST_SHORE
        is_sliver[shore] = sizes[shore] < _LEAST_SHORE and (is_sliver[shore] or _is_beside_lake(dry, y, start, stop))
    for small in range(count):
        run, y = small_runs[small], rows[small]
        if is_sliver[shores.labels[run]]:
            start, stop = extent(shores.ends, run)
            dig(dry, start, y, stop - start, np.int64(1))  # type: ignore[arg-type]
    return is_sliver


@inlined
def _has_any(cells: Bits, y: int, start: int, stop: int) -> bool:
    """Whether a cell is set in a run that is too short to touch three words."""
    first, last = start >> 6, (stop - 1) >> 6
    return bool(cells[y, first] & span(first, start, stop) | cells[y, last] & span(last, start, stop))


@helper
def _is_beside_lake(dry: Bits, y: int, start: int, stop: int) -> bool:
    one: Any = np.int64(1)  # A literal would have `has_floor` compiled again.
    return has_floor(dry, start - 1, y, stop - start + 2, one) or has_floor(dry, start, y - 1, stop - start, 3 * one)
