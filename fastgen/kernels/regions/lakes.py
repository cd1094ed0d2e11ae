"""Covering floor with an obstacle. A *lake* is a region of covered cells, and a *shore* one of the floor that is left.

The plane `dry` has zeros for the cells of the lakes, as a map has for its floor, so that the same helpers serve both.
"""

from typing import Any

import numpy as np

from fastgen.core.packing import Bits, Cells
from fastgen.kernels.arrays import Ints
from fastgen.kernels.bitwise import has_floor
from fastgen.kernels.jit import allocating, helper, kernel
from fastgen.kernels.paths.space import Space
from fastgen.kernels.regions.crossings import cross, dividing_lakes
from fastgen.kernels.regions.frames import framed, with_sides
from fastgen.kernels.regions.runs import FLOOR, Runs, extent, find_runs, flip_run, overlaps, region_sizes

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
        floor = framed(walls, width, FLOOR)
        _pour(dry, corridors, floor, masks[index], spared[index])
        for y in range(len(walls)):
            for word in range(walls.shape[1]):
                walls_after[y, word] = walls[y, word] | ~dry[y, word]
        shores = find_runs(walls_after, width, FLOOR)
        is_sliver = _cover_slivers(dry, shores, corridors, spared[index])
        lakes = dividing_lakes(find_runs(dry, width, FLOOR), shores, is_sliver, maps.shape[2])
        cross(crossings[index], walls, floor, lakes, shores, space, parents)
        for y in range(len(walls)):
            for word in range(walls.shape[1]):
                covered[index, y, word] = ~(dry[y, word] | crossings[index, y, word])


@helper
def _pour(dry: Bits, corridors: Bits, floor: Bits, mask: Bits, spared: Bits) -> None:
    """Cover the cells of `mask` that lie in a 2x2 square of the framed `floor`, and find the `corridors`."""
    for y in range(len(dry)):
        for word in range(dry.shape[1]):
            up_left, up, up_right = with_sides(floor, y, word + 1)
            left, here, right = with_sides(floor, y + 1, word + 1)
            down_left, down, down_right = with_sides(floor, y + 2, word + 1)
            broad = left & (up & up_left | down & down_left) | right & (up & up_right | down & down_right)
            leads_on = left & right | up & down | (left | right) & (up | down)
            corridors[y, word] = here & leads_on & ~broad
            dry[y, word] = ~(here & broad & mask[y, word]) | spared[y, word]


@allocating
def _cover_slivers(dry: Bits, shores: Runs, corridors: Bits, spared: Bits) -> Cells:
    """Add to the lakes each small shore that lies beside one and has no `spared` cell. Returns which those are."""
    sizes = region_sizes(shores)
    is_sliver = np.zeros(shores.regions, np.bool_)
    for y in range(len(dry)):
        for run in range(shores.firsts[y], shores.firsts[y + 1]):
            shore = np.uint32(shores.labels[np.uint32(run)])
            if sizes[shore] >= _LEAST_SHORE:
                continue
            is_corridor = sizes[shore] >= _LEAST_CORRIDOR and overlaps(corridors[y], shores, run)
            if is_corridor or overlaps(spared[y], shores, run):
                sizes[shore], is_sliver[shore] = _LEAST_SHORE, False
            elif not is_sliver[shore]:
                is_sliver[shore] = _is_beside_lake(dry, y, *extent(shores.ends, run))
    for y in range(len(dry)):
        for run in range(shores.firsts[y], shores.firsts[y + 1]):
            if is_sliver[np.uint32(shores.labels[np.uint32(run)])]:
                flip_run(dry[y], shores, run)
    return is_sliver


@helper
def _is_beside_lake(dry: Bits, y: int, start: int, stop: int) -> bool:
    one: Any = np.int64(1)  # A literal would have `has_floor` compiled again.
    return has_floor(dry, start - 1, y, stop - start + 2, one) or has_floor(dry, start, y - 1, stop - start, 3 * one)
