"""The minimum tree of bridges, of a whole map or block by block.

The outward search of `outreach` finds a bridge of any length, but it is slow for each run that it starts from. So it
gets a head start. In an open cave, a flood sets most of the floor aside. In a dense one, `corners` first gives the
short bridges, which are nearly all. If those leave the floor in several large groups, it looks again, further.

The choice of head start never changes the tree. It does change the sequence of its bridges, and `detours` goes round
locks in that sequence. So it takes only the first look, and any tuning of that changes seeded maps that have locks.
"""

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Ints, copy_row, with_room
from fastgen.kernels.jit import allocating, helper
from fastgen.kernels.regions.blocks import BLOCK, MARGIN
from fastgen.kernels.regions.bridges import Bridges, keep_tree, new_bridges, place_bridge
from fastgen.kernels.regions.corners import MOST_REACH, short_bridges
from fastgen.kernels.regions.flooding import wall_share
from fastgen.kernels.regions.groups import NO_FLOOD, Groups, find_groups
from fastgen.kernels.regions.outreach import reach_out
from fastgen.kernels.regions.runs import Runs
from fastgen.kernels.regions.union_find import counting
from fastgen.kernels.regions.zones import scan_for_tree

_MOST = 0.85  # With this share of the runs in one region, the outward search alone is quicker.


@allocating
def whole_tree(groups: Groups, may_look_again: np.bool_) -> tuple[Bridges, bool]:
    """The tree's bridges, however long they are, and whether it took a scan to find them."""
    bridges, is_whole = _search_for_tree(groups, np.bool_(True), may_look_again)
    return (bridges if is_whole else scan_for_tree(groups.bits, groups.width)), not is_whole


@allocating
def _search_for_tree(groups: Groups, needs_all: np.bool_, may_look_again: np.bool_) -> tuple[Bridges, bool]:
    """The tree's bridges of under `LONGEST_BRIDGE` steps, and whether those join all the floor.

    If they do not, a caller that `needs_all` gets only some of them.
    """
    bits, width, floor, _, runs, parents, main = groups
    tree = new_bridges(0)
    count = 0
    if runs.regions < 2:
        return tree, True
    if main == NO_FLOOD:
        main, share = _main_group(parents, runs.labels)
        reach = 0
        while share < _MOST and reach < MOST_REACH and (may_look_again or not reach):
            reach = min(3 * reach // 2 if reach else _likely_reach(runs, bits, width), MOST_REACH)
            copy_row(parents, counting(runs.regions))  # Each look finds the earlier bridges again.
            tree = short_bridges(floor, runs, reach)
            count = keep_tree(tree, parents)
            if count == runs.regions - 1:
                return tree[:count], True
            main, share = _main_group(parents, runs.labels)
    tree = with_room(tree, runs.regions)
    added, is_whole = reach_out(tree[count:], groups, main, needs_all)
    return tree[: count + added], is_whole


@helper
def _likely_reach(runs: Runs, bits: Bits, width: int) -> int:
    """A length that few bridges of the tree exceed.

    The formula was fitted to caves of every fill. It takes the width of the gap between runs in which a typical wall
    cell lies. In an even cave that is twice the mean gap, and a sample of gaps shows if some parts are more solid.
    """
    sampled = squares = 1
    for run in range(1, len(runs.labels), len(runs.labels) // 512 + 7):
        gap = min(max(runs.ends[2 * run] - runs.ends[2 * run - 1], 0), 400)
        sampled += gap
        squares += gap * gap
    walls = wall_share(bits, width) * width * len(bits)
    typical = max(2 * walls / len(runs.labels), squares / sampled, 4.0)
    return int(1.95 * np.sqrt(typical))


@allocating
def _main_group(parents: Ints, labels: Ints) -> tuple[int, float]:
    """The group with most runs, and its share of them. A sample will do, since the tree is the same."""
    counts = np.zeros(len(parents), np.int32)
    step = len(labels) // 512 + 3
    main = most = 0
    for run in range(0, len(labels), step):
        group = parents[labels[run]]
        counts[group] += 1
        if counts[group] > most:
            main = group
            most = counts[group]
    return main, step * most / len(labels)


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
            tree, _ = _search_for_tree(find_groups(view, right - view_x), np.bool_(False), np.bool_(True))
            owned = with_room(owned, count + len(tree))
            for bridge in tree:
                x, y = view_x + bridge.x, view_y + bridge.y
                to_x, to_y = view_x + bridge.to_x, view_y + bridge.to_y
                place_bridge(owned[count], x, y, to_x, to_y)
                count += 0 <= (x + to_x) // 2 - left < BLOCK and 0 <= (y + to_y) // 2 - top < BLOCK
    return owned[:count]
