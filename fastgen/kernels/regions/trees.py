"""The minimum tree of bridges, of a whole map or block by block.

The outward search of `outreach` finds a bridge of any length, but it is slow for each run that it starts from. So it
gets a head start. In an open cave, a flood sets most of the floor aside. In a dense one, `corners` first gives the
short bridges, which are nearly all.
"""

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Ints
from fastgen.kernels.jit import allocating, helper
from fastgen.kernels.regions.blocks import BLOCK, MARGIN
from fastgen.kernels.regions.bridges import Bridges, keep_tree, new_bridges, place_bridge, with_room_for
from fastgen.kernels.regions.corners import MOST_REACH, short_bridges
from fastgen.kernels.regions.flooding import OPEN, flood_main_region, wall_share
from fastgen.kernels.regions.frames import framed, touches, without
from fastgen.kernels.regions.outreach import reach_out
from fastgen.kernels.regions.runs import FLOOR, WALL, Runs, extent, find_runs
from fastgen.kernels.regions.union_find import counting
from fastgen.kernels.regions.zones import scan_for_tree

_MOST = 0.85  # With this share of the runs in one region, the outward search alone is quicker.


@allocating
def whole_tree(bits: Bits, width: int) -> Bridges:
    """The tree's bridges, however long they are."""
    bridges, is_whole = find_tree(bits, width)
    return bridges if is_whole else scan_for_tree(bits, width)


@allocating
def find_tree(bits: Bits, width: int) -> tuple[Bridges, bool]:
    """The tree's bridges of under `LONGEST_BRIDGE` steps, in no set sequence, and whether those join all the floor."""
    floor = framed(bits, width, FLOOR)
    walls = wall_share(bits, width)
    flooded = np.zeros(floor.shape, np.uint64)
    has_flooded = 1 - walls > OPEN and flood_main_region(flooded, floor)
    if not has_flooded:
        flooded = np.zeros(floor.shape, np.uint64)
    runs = find_runs(without(floor, flooded), width, WALL)
    # Regions that are joined form a group, which is named by one of them. The flood counts as one more region.
    groups = counting(runs.regions + 1)
    tree = new_bridges(0)
    count = 0
    if has_flooded:
        main = runs.regions
        _join_to_flood(groups, runs, flooded)
    elif runs.regions < 2:
        return tree, True
    else:
        main, share = _main_group(groups, runs)
        if share < _MOST:
            tree = short_bridges(floor, runs.labels, _likely_reach(runs, walls * width * len(bits)))
            count = keep_tree(tree, groups)
            if count == runs.regions - 1:
                return tree[:count], True
            main, _ = _main_group(groups, runs)
    tree = with_room_for(tree, runs.regions)
    added, is_whole = reach_out(tree[count:], groups, main, runs, floor, flooded)
    return tree[: count + added], is_whole


@helper
def _likely_reach(runs: Runs, walls: float) -> int:
    """A length that few bridges of the tree exceed. This fits caves of every fill, and changes only the time.

    It goes by the gap between runs that a typical wall lies in, which in an even cave is twice the mean gap. A sample
    of gaps shows if some parts of the map are much more solid than that.
    """
    sampled = squares = 1
    for run in range(1, len(runs.labels), len(runs.labels) // 512 + 7):
        gap = min(max(runs.ends[2 * run] - runs.ends[2 * run - 1], 0), 400)
        sampled += gap
        squares += gap * gap
    typical = max(2 * walls / len(runs.labels), squares / sampled, 4.0)
    return min(int(1.95 * np.sqrt(typical)), MOST_REACH)


@helper
def _join_to_flood(groups: Ints, runs: Runs, flooded: Bits) -> None:
    """The flood stops early, so some of the other regions are only the parts of its own that it did not reach."""
    for y in range(len(runs.firsts) - 1):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            region = runs.labels[run]
            start, stop = extent(runs.ends, run)
            if groups[region] == region and touches(flooded, y, start, stop):
                groups[region] = runs.regions


@allocating
def _main_group(groups: Ints, runs: Runs) -> tuple[int, float]:
    """The group with most runs, and its share of them. A sample will do, since these change only the time."""
    counts = np.zeros(len(groups), np.int32)
    step = len(runs.labels) // 512 + 3
    main = most = 0
    for run in range(0, len(runs.labels), step):
        group = groups[runs.labels[run]]
        counts[group] += 1
        if counts[group] > most:
            main = group
            most = counts[group]
    return main, step * most / len(runs.labels)


@allocating
def bridges_of_blocks(bits: Bits, held: Rectangle, blocks: Rectangle) -> Bridges:
    """The bridges whose midpoints lie in the area `blocks`, with their ends counted from the corner of `held`.

    `bits` holds the area `held`.
    """
    held_x, held_y, width, height = held
    first_x, first_y = blocks[0] - held_x, blocks[1] - held_y
    owned = new_bridges(0)
    count = 0
    for top in range(first_y, min(first_y + blocks[3], height), BLOCK):
        for left in range(first_x, min(first_x + blocks[2], width), BLOCK):
            view_x, view_y = max(left - MARGIN, 0), max(top - MARGIN, 0)
            right = min(left + BLOCK + MARGIN, width)
            view = bits[view_y : top + BLOCK + MARGIN, view_x >> 6 : (right + 63) >> 6].copy()
            tree, _ = find_tree(view, right - view_x)
            owned = with_room_for(owned, count + len(tree))
            for bridge in tree:
                x, y = view_x + bridge.x, view_y + bridge.y
                to_x, to_y = view_x + bridge.to_x, view_y + bridge.to_y
                place_bridge(owned[count], x, y, to_x, to_y)
                count += 0 <= (x + to_x) // 2 - left < BLOCK and 0 <= (y + to_y) // 2 - top < BLOCK
    return owned[:count]
