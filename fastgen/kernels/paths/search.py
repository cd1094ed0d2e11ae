"""Distances and shortest paths, for each map of a batch.

`diagonal` is as in `Prices`. `costs` are `[map, y, x]`, or one array for all maps, or empty if every cell costs 1.
"""

import math
from typing import Any

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table, with_room
from fastgen.kernels.bitwise import has_cell, ones_in, take
from fastgen.kernels.byte_cells import spread_word
from fastgen.kernels.jit import allocating, helper, kernel
from fastgen.kernels.paths import wave
from fastgen.kernels.paths.cheapest import Prices, cheapest, cost_of
from fastgen.kernels.paths.queues import NO_LIMIT, cardinal
from fastgen.kernels.paths.space import (
    LEAST_COST,
    MAX_SPREAD,
    MOST_COST,
    NO_GOAL,
    Numbers,
    Space,
    add_goal,
    add_source,
    add_sources,
    prepare,
)
from fastgen.kernels.paths.strips import DOWN, beside, cell_at, place_of

_BY_QUEUE = -1  # `_search` returns this when the distances are in `lengths`, and not in the planes of `wave`.

# These are the steps back along a way, best first. `_AHEAD` is on the axis along which the start is further off, and
# `_ASIDE` is on the other. In both, 1 is towards the start.
_AHEAD = np.array([1, 0, 0, -1, 1, 1, -1, -1])
_ASIDE = np.array([0, 1, -1, 0, 1, -1, 1, -1])


@kernel
def fields(
    out: Numbers, maps: Bits, costs: Numbers, points: Table, masks: Bits, diagonal: float, no_way: float, plain: Any
) -> int:
    """Fill `out` with the distances from each map's `points`, and from its mask unless `masks` is empty.

    Each mask gains the cells that were reached. Returns the first map whose costs will not do, or -1.
    """
    space = Space(*plain)
    _, height, width = out.shape
    for index in range(len(maps)):
        prepare(space, maps[index], width)
        count = 0
        for point in points[index]:
            count = add_source(space, count, cell_at(point[0], point[1], height))
        if len(masks):
            count = add_sources(space, count, masks[index])
        prices = load_costs(space, costs, index, diagonal)
        if not prices.least:
            return index
        _write_out(out[index], space, _search(space, count, np.int64(NO_GOAL), prices), out.dtype.type(no_way))  # type: ignore[arg-type]
        if len(masks):
            _write_reached(masks[index], space)
    return -1


@kernel
def within(masks: Bits, maps: Bits, width: int, limit: int, plain: Any) -> None:
    """Add to each map's mask the cells that are at most `limit` cardinal steps from it."""
    space = Space(*plain)
    for index in range(len(maps)):
        prepare(space, maps[index], width)
        cardinal(space, space.lengths[:0], add_sources(space, 0, masks[index]), np.int64(NO_GOAL), limit)  # type: ignore[arg-type]
        _write_reached(masks[index], space)


@kernel
def ways(
    starts: Table, maps: Bits, costs: Numbers, width: int, ends: Table, owners: Table, diagonal: float, plain: Any
) -> Table:
    """The cells of all the shortest ways, end to end. `starts` gets the index at which each way begins.

    A row of `ends` is a start and a goal, in the map that `owners` names. If that map's costs will not do, the way's
    entry in `starts` is -1, and no more are found.
    """
    space = Space(*plain)
    height = maps.shape[1]
    found = np.empty((len(ends) * (width + height), 2), np.int64)
    total = 0
    for index in range(len(ends)):
        prepare(space, maps[owners[index]], width)
        start = cell_at(ends[index, 0], ends[index, 1], height)
        goal = cell_at(ends[index, 2], ends[index, 3], height)
        count = add_source(space, 0, start)
        prices = load_costs(space, costs, owners[index], diagonal)
        if not prices.least:
            starts[index] = -1
            break
        add_goal(space, goal)
        steps = _search(space, count, goal, prices)
        take(space.goals, goal)
        if has_cell(space.floor, goal) and not has_cell(space.unseen, goal):
            count = _walk_back(space, goal, start, diagonal, steps)
            total += count
            found = with_room(found, total)
            for i in range(count):
                found[total - 1 - i, 0], found[total - 1 - i, 1] = place_of(space.queue[i], height)
        starts[index + 1] = total
    return found[:total]


@helper
def load_costs(space: Space, costs: Numbers, index: int, diagonal: float) -> Prices:
    """Copy the costs of a map's floor into the space, and close the cells that cost `inf`, unless they are sources.

    If the costs will not do, the `least` of the result is 0.
    """
    if not len(costs):
        return Prices(diagonal, 1.0, 1.0)
    own = costs[index % len(costs)]
    least, most = MOST_COST, LEAST_COST
    are_in_range = True
    for y in range(len(own)):
        for left in range(0, own.shape[1], 64):
            first = cell_at(left, y, len(own))
            cells = space.floor[first >> 6]
            if isinstance(own[0, 0], np.uint8):
                # Bytes are copied many at a time. Only a 0 on the floor can be wrong with them.
                spread_word(space.row, 0, cells, 0)
                given, target = own[y, left : left + 64], space.costs[first:]
                zeros = np.uint8(0)
                for x in range(len(given)):
                    target[x] = given[x]
                    zeros = np.uint8(zeros | space.row[x] & (given[x] == 0))
                least, most = min(least, 1.0 - zeros), 255.0
                continue
            for x in ones_in(cells):
                cost = space.costs[np.uint64(first + x)] = own[y, np.uint64(left + x)]
                if least <= cost <= most:
                    continue
                if cost != math.inf:
                    are_in_range &= LEAST_COST <= cost <= MOST_COST
                    least, most = min(least, cost), max(most, cost)
                elif take(space.unseen, first + x):
                    take(space.floor, first + x)
                    take(space.unmet, first + x)
    return Prices(diagonal, least if are_in_range and most <= MAX_SPREAD * least else 0.0, most)


@helper
def _search(space: Space, count: int, goal: int, prices: Prices) -> int:
    """Search from the queue's `count` sources. Returns the steps that `wave` took, or `_BY_QUEUE`."""
    if prices.diagonal or len(space.costs):
        cheapest(space, count, prices, math.inf)
        return _BY_QUEUE
    rows = space.height + 2  # The frame's strip comes first, so a map one word wide is in the next `rows` words.
    if count == 1 and space.planes.shape[1] and wave.suits(space.floor[rows : 2 * rows]):
        start = space.queue[0]
        end = (goal >> 6) - rows if goal else 0, goal & 63
        steps = wave.spread(space.planes, space.unseen[rows : 2 * rows], ((start >> 6) - rows, start & 63), end)
        if steps != wave.TOO_FAR:
            return steps
    if count:
        cardinal(space, space.lengths, count, goal, np.int64(NO_LIMIT))  # type: ignore[arg-type]
    return _BY_QUEUE


@helper
def _write_reached(mask: Bits, space: Space) -> None:
    for y in range(len(mask)):
        for word in range(mask.shape[1]):
            in_strips = np.uint64(cell_at(64 * word, y, len(mask)) >> 6)
            mask[y, word] = space.floor[in_strips] ^ space.unseen[in_strips]


@helper
def _write_out(out: Numbers, space: Space, steps: int, no_way: Any) -> None:
    """Copy the distances of the last search into plain rows. `steps` is what `_search` returned."""
    height, width = out.shape
    row = space.row
    # Sixteen rows of a strip's lengths fill a page of memory.
    for top in range(0, height, 16):
        for left in range(0, width, 64):
            for y in range(top, min(top + 16, height)):
                cell = cell_at(left, y, height)
                target = out[y, left : left + 64]
                if steps != _BY_QUEUE:
                    wave.decode_row(row, space.planes, y + 1, steps)
                spread_word(row, 64, space.floor[cell >> 6] ^ space.unseen[cell >> 6], 0)
                reached = row[64:]
                lengths = space.lengths[cell:]
                if steps != _BY_QUEUE:
                    for x in range(len(target)):
                        length = out.dtype.type(row[x])
                        target[x] = length if reached[x] else no_way
                else:
                    for x in range(len(target)):
                        length = out.dtype.type(lengths[x])
                        target[x] = length if reached[x] else no_way


@allocating
def trace(space: Space, goal: int, start: int, diagonal: float) -> Table:
    """After `cheapest`, the cells of a way from `goal` back to a source. They last until the next search."""
    return space.queue[: _walk_back(space, goal, start, diagonal, _BY_QUEUE)]


@helper
def _walk_back(space: Space, goal: int, start: int, diagonal: float, steps: int) -> int:
    """Put in the queue the cells of a shortest way, from `goal` back to a source, and count them.

    Among steps that are equally good, it takes the one that heads for `start`. `steps` is what `_search` returned.
    """
    height, floor, lengths = space.height, space.floor, space.lengths
    start_x, start_y = place_of(start, height)
    x, y = place_of(goal, height)
    cell = space.queue[0] = goal
    count = 1
    second_digits = space.planes[1]
    while lengths[cell] > 0 if steps == _BY_QUEUE else cell != start:
        across = 1 if x < start_x else -1
        down = 1 if y < start_y else -1
        is_level = abs(x - start_x) > abs(y - start_y)
        for step in range(8):
            ahead, aside = _AHEAD[np.uint64(step)], _ASIDE[np.uint64(step)]
            dx, dy = across * (ahead if is_level else aside), down * (aside if is_level else ahead)
            near = beside(cell, dx, height) + DOWN * dy
            if not has_cell(floor, near) or has_cell(space.unseen, near):
                continue
            if steps != _BY_QUEUE:
                # A neighbour is one step nearer or further, and those two lengths differ in their second binary digit.
                if has_cell(second_digits, near - (height + 2) * DOWN) == (steps - count & 2 != 0):
                    break
            elif lengths[near] + cost_of(space, cell) * (1 if step < 4 else diagonal) == lengths[cell] and (
                step < 4 or has_cell(floor, beside(cell, dx, height)) & has_cell(floor, cell + DOWN * dy)
            ):
                break
        x += dx
        y += dy
        cell = space.queue[np.uint64(count)] = near
        count += 1
    return count
