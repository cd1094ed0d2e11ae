"""The outward search: each group of regions but the main one looks for its shortest bridge, and joins what it meets.

The shortest bridge out of any group is in the minimum tree, so it does not matter which group looks first.
"""

from typing import NamedTuple

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Ints, Table
from fastgen.kernels.bit_logic import low_bits
from fastgen.kernels.bitwise import word_at
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.regions.blocks import LONGEST_BRIDGE
from fastgen.kernels.regions.bridges import Bridges, is_before, last_order, length_in, order_of, place_bridge
from fastgen.kernels.regions.frames import first_cell, last_cell
from fastgen.kernels.regions.groups import Groups, group_at
from fastgen.kernels.regions.runs import Runs, extent, flip_run
from fastgen.kernels.regions.union_find import counting


class _Way(NamedTuple):
    """A bridge from the cell (x, y) of the group that is looking, to other floor."""

    order: int
    x: int
    y: int
    to_x: int
    to_y: int


class _Chains(NamedTuple):
    """Each group's runs, as a linked list that ends in -1. The first two fields are by group, and the rest by run."""

    heads: Table
    tails: Table
    nexts: Table
    rows: Table


@allocating
def reach_out(found: Bridges, groups: Groups, main: int, needs_all: np.bool_) -> tuple[int, bool]:
    """Put the bridges of under `LONGEST_BRIDGE` steps in `found`. Returns their count, and whether they join all.

    If the caller `needs_all`, it gives up at the first group that has no such bridge.
    """
    floor, runs, parents = groups.floor, groups.runs, groups.parents
    chains = _chained(parents, main, runs.firsts, runs.labels)
    others = floor.copy()  # This is all the floor but that of the group that is looking.
    # A group that has grown goes to the back of the queue, so each run is searched only a few times.
    queue = counting(2 * runs.regions)
    has_looked = np.zeros(runs.regions, np.int32)
    queued = runs.regions
    count = turn = 0
    is_whole = True
    while turn < queued and (is_whole or not needs_all):
        group = queue[turn]
        turn += 1
        if parents[group] != group or group == main:
            continue
        has_looked[group] = True
        _toggle(others, chains, group, runs)
        _, x, y, to_x, to_y = _shortest_way(floor, others, chains, group, runs)
        _toggle(others, chains, group, runs)
        if to_x < 0:
            is_whole = False
            continue
        other = parents[group] = group_at(groups, to_x, to_y)
        if is_before(to_x, to_y, x, y):
            x, y, to_x, to_y = to_x, to_y, x, y
        place_bridge(found[count], x, y, to_x, to_y)
        count += 1
        if other != main:
            chains.nexts[chains.tails[other]] = chains.heads[group]
            chains.tails[other] = chains.tails[group]
            if has_looked[other]:
                has_looked[other] = False
                queue[queued] = other
                queued += 1
    return count, is_whole


@allocating
def _chained(parents: Ints, main: int, firsts: Ints, labels: Ints) -> _Chains:
    heads = np.full(len(parents), -1, np.int64)
    tails = np.empty(len(parents), np.int64)
    nexts = np.empty(len(labels), np.int64)
    rows = np.empty(len(labels), np.int64)
    for y in range(len(firsts) - 1):
        for run in range(firsts[y], firsts[y + 1]):
            group = parents[np.uint32(labels[np.uint32(run)])]
            if group != main:
                if heads[group] < 0:
                    tails[group] = run
                rows[run] = y
                nexts[run] = heads[group]
                heads[group] = run
    return _Chains(heads, tails, nexts, rows)


@helper
def _toggle(floor: Bits, chains: _Chains, group: int, runs: Runs) -> None:
    """Hide a group from its own search, or bring it back."""
    run = chains.heads[group]
    while run >= 0:
        flip_run(floor[chains.rows[run] + 1, 1:], runs, run)
        run = chains.nexts[run]


@helper
def _shortest_way(floor: Bits, others: Bits, chains: _Chains, group: int, runs: Runs) -> _Way:
    """Look at the rows ever further above and below each run, as far as the best bridge so far would reach."""
    height, width = len(floor) - 2, 64 * (floor.shape[1] - 2)
    best = _Way(last_order(LONGEST_BRIDGE - 1), -1, -1, -1, -1)
    run = chains.heads[group]
    while run >= 0:
        y = chains.rows[run]
        left, after = extent(runs.ends, run)
        right = after - 1
        for step in (-1, 1):
            # `columns` has a bit for each cell of the run that has only wall between it and this row. Once none has,
            # other floor is nearer to whatever lies beyond, so the search ends. A run of over 64 cells keeps looking.
            columns = low_bits(after - left)
            for to_y in range(y if step < 0 else y + 1, -1 if step < 0 else height, step):
                slack = length_in(best.order) - abs(to_y - y)
                if slack < 0:
                    break
                row = others[to_y + 1]
                start, stop = max(left - slack, 0), min(after + slack, width)
                to_x = first_cell(row, start, stop)
                if to_x < left:
                    best = _better(best, left, y, last_cell(row, left), to_y)
                    to_x = first_cell(row, left, stop)
                if to_x < stop:
                    best = _better(best, min(to_x, right), y, to_x, to_y)
                if to_y != y and right - left < 64:
                    columns &= ~word_at(floor[to_y + 1], left + 64)
                    if not columns:
                        break
        run = chains.nexts[run]
    return best


@inlined
def _better(best: _Way, x: int, y: int, to_x: int, to_y: int) -> _Way:
    order = order_of(x, y, to_x, to_y) if is_before(x, y, to_x, to_y) else order_of(to_x, to_y, x, y)
    return _Way(order, x, y, to_x, to_y) if order < best.order else best
