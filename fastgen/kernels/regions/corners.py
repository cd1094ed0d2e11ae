"""The few short bridges that can be in the minimum tree, found by bit logic on the outline of the floor.

A bridge is not in the tree if better bridges, or steps along the floor, lead from one of its ends to the other. A
shorter bridge is better, and so is one of the same length whose midpoint is higher, or level and further left. That
rules out nearly every cell as an end, by tests that work on 64 cells at once. About one bridge is left for each run.

Here a framed map is one long row of words. A cell's place counts bits along it, so the cell below is `stride` further.
A cell's neighbours are named by the compass, with north up.
"""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import ONE, low_bits
from fastgen.kernels.bitwise import count_ones, first_one, leading_zeros, word_at
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.regions.bridges import Bridges, new_bridges, order_of, place_bridge
from fastgen.kernels.regions.frames import with_sides
from fastgen.kernels.regions.runs import Runs, run_from

# A bridge of up to this length spans at most 64 columns, so one word shows them, and it cannot cross the frame.
MOST_REACH = 63

# Each plane marks some floor cells: the east ends of level bridges, the south ends of upright ones, and four kinds of
# corner, which are named for the direction in which their slanted bridges leave.
_LEVEL_ENDS, _UPRIGHT_ENDS, _SOUTH_EAST, _SOUTH_WEST, _NORTH_EAST, _NORTH_WEST = range(6)


@allocating
def short_bridges(floor: Bits, runs: Runs, reach: int) -> Bridges:
    """Some bridges of up to `reach` steps, and among them all such bridges of the tree. `floor` is framed."""
    words = floor.ravel()
    stride = 64 * floor.shape[1]
    planes = np.zeros((6, len(words)), np.uint64)
    _mark_ends(planes, floor, np.zeros((2, floor.shape[1]), np.uint64))
    levels = _places(planes[_LEVEL_ENDS])
    uprights = _places(planes[_UPRIGHT_ENDS])
    falling = _places(planes[_SOUTH_EAST])
    rising = _places(planes[_NORTH_EAST])
    # Each row holds the places of a bridge's two ends, in reading order.
    pairs = np.empty((len(levels) + len(uprights) + reach * (len(falling) + len(rising)), 2), np.int64)
    count = _look_west(pairs, levels, words, reach)
    count += _look_north(pairs[count:], uprights, words, stride, reach)
    count += _look_aslant(pairs[count:], falling, planes[_NORTH_WEST], stride, reach)
    count += _look_aslant(pairs[count:], rising, planes[_SOUTH_WEST], -stride, reach)
    found = new_bridges(count)
    _describe(found, pairs, runs, stride)
    return found


@helper
def _mark_ends(planes: Bits, floor: Bits, shafts: Bits) -> None:
    """Fill the planes. `shafts` is two empty rows of scratch space."""
    for y in range(1, len(floor) - 1):
        for word in range(1, floor.shape[1] - 1):
            # Each of these words says, for 64 cells, whether that neighbour of the cell is floor.
            north_west, north, north_east = with_sides(floor, y - 1, word)
            west, here, east = with_sides(floor, y, word)
            south = floor[np.uint64(y + 1), np.uint64(word)]
            starts, stops = here & ~west, here & ~east
            column = np.uint64(word)
            index = np.uint64(y * floor.shape[1] + word)

            # A slanted bridge needs walls on the two sides that it leaves by, or a step there would shorten it. The
            # last term rules out a corner whose own floor goes on diagonally upward, as near to the other end.
            planes[_SOUTH_EAST, index] = stops & ~south & ~(north_east & north)
            planes[_SOUTH_WEST, index] = starts & ~south & ~(north_west & north)
            planes[_NORTH_EAST, index] = stops & ~north & ~(north_west & west)
            planes[_NORTH_WEST, index] = starts & ~north & ~(north_east & east)

            # Floor just above a level bridge would have better bridges to both its ends, so the bridge lies in `rock`.
            # And if both its ends had floor above them, the bridge one row higher would be better.
            # Adding a one to the first cell of a stretch of rock carries to the cell after it, which is the east end.
            # A stretch that began in the word before is always kept, since its west end is out of sight.
            rock = ~(here | north)
            from_any = rock + (west | ONE)
            from_roofed = rock + (west & ~north_west | ONE)  # These begin at a west end that has a wall above it.
            planes[_LEVEL_ENDS, index] = starts & ~north_west & (from_roofed | from_any & ~north)

            # A shaft is a column of wall below a floor cell, which an upright bridge would follow. Floor beside it,
            # below its first cell, would have better bridges to both its ends. And unless one end starts a run, the
            # bridge one column to the west would be better.
            under_any, under_start = shafts[0, column], shafts[1, column]
            planes[_UPRIGHT_ENDS, index] = under_start & here | under_any & starts
            clear = ~(west | here | east)
            shafts[0, column] = under_any & clear | north & ~here
            shafts[1, column] = under_start & clear | north & ~north_west & ~here


@allocating
def _places(plane: Bits) -> Table:
    """List the places of a plane's cells, and clear the plane.

    Each pass takes one cell from each word that has any left. A loop over each word's cells would end unpredictably.
    """
    total = 0
    for word in range(len(plane)):
        total += count_ones(plane[word])
    places = np.empty(total, np.int64)
    busy = np.empty(len(plane), np.int64)  # Its first `waiting` items are the words that still have cells.
    waiting = 0
    for word in range(len(plane)):
        busy[np.uint64(waiting)] = word
        waiting += plane[word] != 0
    count = 0
    while waiting:
        turns = waiting
        waiting = 0
        for turn in range(turns):
            word = busy[turn]
            cells = plane[np.uint64(word)]
            places[np.uint64(count + turn)] = 64 * word + first_one(cells)
            cells &= cells - ONE
            plane[np.uint64(word)] = cells
            busy[np.uint64(waiting)] = word
            waiting += cells != 0
        count += turns
    return places


@helper
def _look_west(pairs: Table, ends: Table, floor: Bits, reach: int) -> int:
    """Pair the east ends of level bridges with the nearest floor in their rows. Returns the count of pairs."""
    count = 0
    for end in ends:
        length = leading_zeros(word_at(floor, end - 64)) + 1
        pairs[np.uint64(count), 0], pairs[np.uint64(count), 1] = end - length, end
        count += length <= reach
    return count


@helper
def _look_north(pairs: Table, ends: Table, floor: Bits, stride: int, reach: int) -> int:
    """Pair the bottoms of shafts with their tops. Returns the count of pairs."""
    count = 0
    for end in ends:
        word = (end - 2 * stride) >> 6
        cell = ONE << np.uint64(end & 63)
        while not floor[np.uint64(word)] & cell:
            word -= stride >> 6
        start = 64 * word + (end & 63)
        pairs[np.uint64(count), 0], pairs[np.uint64(count), 1] = start, end
        count += end - start <= reach * stride
    return count


@helper
def _look_aslant(pairs: Table, corners: Table, facing: Bits, step: int, reach: int) -> int:
    """Pair corners with those that face them from the east, in the rows that `step` leads to. Returns the count."""
    count = 0
    for corner in corners:
        # Of the columns to the east, `near` has those within reach in this row. `unhidden` has those before any corner
        # that was met: that one has shorter bridges to both ends of any that would pass it.
        near = unhidden = low_bits(reach - 1)
        place = corner + 1
        for _ in range(reach - 1):
            place += step
            if np.uint64(place >> 6) >= np.uint64(len(facing) - 1):  # A negative place wraps round, and ends it too.
                break
            seen = word_at(facing, place) & near & unhidden
            near >>= ONE
            if seen:
                other = place + first_one(seen)
                pairs[np.uint64(count), 0], pairs[np.uint64(count), 1] = min(corner, other), max(corner, other)
                count += 1
                unhidden = ~seen & seen - ONE
    return count


@helper
def _describe(found: Bridges, pairs: Table, runs: Runs, stride: int) -> None:
    """Fill in the ends, the regions and the order of the bridge between each pair of places."""
    for index in range(len(found)):
        x, y = _cell_at(pairs[index, 0], stride)
        to_x, to_y = _cell_at(pairs[index, 1], stride)
        bridge = found[index]
        bridge.region = runs.labels[np.uint64(run_from(runs, x, y))]
        bridge.other_region = runs.labels[np.uint64(run_from(runs, to_x, to_y))]
        bridge.order = order_of(x, y, to_x, to_y)
        place_bridge(bridge, x, y, to_x, to_y)


@inlined
def _cell_at(place: int, stride: int) -> tuple[int, int]:
    row = np.int64(np.uint64(place) // np.uint64(stride))
    return place - row * stride - 64, row - 1  # type: ignore[return-value]
