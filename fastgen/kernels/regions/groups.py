"""A map's floor as groups, each of which starts as one region and can be joined to others.

In an open cave, one region has most of the runs. A flood sets most of that region aside, so that few runs are labelled.
"""

from typing import NamedTuple

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Ints
from fastgen.kernels.bit_logic import ONE, Word
from fastgen.kernels.bitwise import NOTHING, first_one, first_shared, is_set, take
from fastgen.kernels.jit import allocating, inlined
from fastgen.kernels.regions.culling import mark_touching
from fastgen.kernels.regions.flooding import OPEN, flood_main_region, wall_share
from fastgen.kernels.regions.frames import framed, without
from fastgen.kernels.regions.runs import FLOOR, WALL, Runs, find_runs, largest, run_from
from fastgen.kernels.regions.union_find import counting, root

NO_FLOOD = -1


class Groups(NamedTuple):
    bits: Bits
    width: int
    floor: Bits  # This is the floor as it was when the groups were found. It is framed, and so is `flooded`.
    flooded: Bits  # This part of the floor has no runs.
    runs: Runs
    parents: Ints  # A union-find of the runs' regions. A group is named by its root.
    flooded_region: int  # The region of which the flood is a part, or `NO_FLOOD`.


@allocating
def find_groups(bits: Bits, width: int) -> Groups:
    floor = framed(bits, width, FLOOR)
    flooded = np.zeros(floor.shape, np.uint64)
    has_flooded = 1 - wall_share(bits, width) > OPEN and flood_main_region(flooded, floor)
    if has_flooded:
        cells = flooded.reshape(-1)
        take(cells, first_shared(cells, cells))  # With a run at its first cell, the region keeps its place in order.
    else:
        flooded = np.zeros(floor.shape, np.uint64)
    return _grouped(bits, width, floor, flooded, has_flooded)


@allocating
def regrouped(groups: Groups) -> Groups:
    """The groups of a map that has since been dug. Its flood still lies in one region, so that is kept."""
    bits, width = groups.bits, groups.width
    return _grouped(bits, width, framed(bits, width, FLOOR), groups.flooded, groups.flooded_region != NO_FLOOD)


@allocating
def _grouped(bits: Bits, width: int, floor: Bits, flooded: Bits, has_flooded: bool) -> Groups:
    runs = find_runs(without(floor, flooded), width, WALL)
    parents = counting(runs.regions)
    flooded_region = NO_FLOOD
    if has_flooded:  # What the flood has left of its own region is labelled as several, which all touch the flood.
        is_touching = np.zeros(runs.regions, np.int64)
        mark_touching(is_touching, 1, runs, flooded)
        flooded_region = largest(is_touching)  # This is the first of them.
        for region in range(runs.regions):
            parents[region] = flooded_region if is_touching[region] else region
    return Groups(bits, width, floor, flooded, runs, parents, flooded_region)


@inlined
def group_at(groups: Groups, x: int, y: int) -> int:
    """The group of a floor cell."""
    _, _, _, flooded, runs, parents, flooded_region = groups
    return root(parents, flooded_region if is_set(flooded, x + 64, y + 1) else runs.labels[run_from(runs, x, y)])


@inlined
def cells_of(groups: Groups, group: int, y: int, word: int, within: Word) -> Word:
    """A group's cells in one word of the map, as far as they lie `within` one stretch of it."""
    _, _, floor, flooded, runs, parents, flooded_region = groups
    cells = flooded[y + 1, word + 1] & within
    rest = floor[y + 1, word + 1] & within & ~cells
    if cells and root(parents, flooded_region) != group:
        cells = NOTHING
    run = run_from(runs, 64 * word + first_one(within), y)
    while rest:
        later = rest & rest + (rest & ~(rest - ONE))  # Adding the first cell carries through its run, and clears that.
        cells |= (rest ^ later) * np.uint64(root(parents, runs.labels[np.uint64(run)]) == group)
        rest = later
        run += 1
    return cells
