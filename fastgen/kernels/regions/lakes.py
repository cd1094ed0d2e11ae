"""Covering floor with an obstacle. A *lake* is a region of covered cells, and a *shore* one of the floor that is left.

The plane `dry` has zeros for the cells of the lakes, as a map has for its floor, so that the same helpers serve both.
"""

from typing import Any

import numpy as np

from fastgen.core.packing import Bits, Cells
from fastgen.kernels.arrays import Ints
from fastgen.kernels.jit import allocating, helper
from fastgen.kernels.paths.space import Space
from fastgen.kernels.regions.crossings import cross, dividing_lakes
from fastgen.kernels.regions.frames import framed, touches, with_sides
from fastgen.kernels.regions.runs import FLOOR, Runs, extent, find_runs, flip_run, overlaps, region_sizes
from fastgen.kernels.stopping import is_large, stop_if_failed, stoppable_kernel

# A shore of fewer cells is a sliver, which is not worth a crossing. One with a corridor needs fewer.
_LEAST_SHORE = 16
_LEAST_CORRIDOR = 3


@stoppable_kernel
def cover(
    covered: Bits, crossings: Bits, maps: Bits, masks: Bits, spared: Bits, width: int, parts: Any, parents: Ints
) -> None:
    """Fill `covered` with the cells that become wall, and `crossings` with those that stay floor to join the shores.

    No cell of `spared` is covered. `parts` are those of a `Space` for whole costs, and `parents` is as long as its
    lengths.
    """
    space = Space(*parts)
    for index in range(len(maps)):
        _cover(covered[index], crossings[index], maps[index], masks[index], spared[index], width, space, parents)
        if is_large(maps[index]):
            stop_if_failed()


@allocating
def _cover(
    covered: Bits, crossings: Bits, walls: Bits, mask: Bits, spared: Bits, width: int, space: Space, parents: Ints
) -> None:
    floor = framed(walls, width, FLOOR)
    dry, corridors = np.empty_like(walls), np.empty_like(walls)
    _pour(dry, corridors, floor, mask, spared)
    shores = find_runs(walls | ~dry, width, FLOOR)
    is_sliver = _cover_slivers(dry, framed(dry, width, FLOOR), shores, corridors, spared)
    lakes = dividing_lakes(find_runs(dry, width, FLOOR), shores, is_sliver, len(dry[0]))
    cross(crossings, walls, floor, lakes, shores, space, parents)
    for y in range(len(walls)):
        for word in range(len(walls[y])):
            covered[y, word] = ~(dry[y, word] | crossings[y, word])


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
def _cover_slivers(dry: Bits, wet: Bits, shores: Runs, corridors: Bits, spared: Bits) -> Cells:
    """Add to the lakes each small shore that lies beside one and has no `spared` cell. Returns which those are.

    `wet` is a framed map of the lakes.
    """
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
                is_sliver[shore] = touches(wet, y, *extent(shores.ends, run))
    for y in range(len(dry)):
        for run in range(shores.firsts[y], shores.firsts[y + 1]):
            if is_sliver[np.uint32(shores.labels[np.uint32(run)])]:
                flip_run(dry[y], shores, run)
    return is_sliver
