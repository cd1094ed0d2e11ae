"""Which places to join: the links that could be made, and the cheapest tree of them. Places are known by index.

The tree goes into a table of the caller's, which has a row for each place, since a `stoppable_kernel` holds no array.
"""

import numpy as np

from fastgen.kernels.arrays import Table, copy_row, with_room
from fastgen.kernels.bitwise import ones_in
from fastgen.kernels.jit import allocating, inlined
from fastgen.kernels.paths.cheapest import Trails, cost_of, moves_from, neighbour
from fastgen.kernels.paths.nearest import DIAGONAL, REGION, X, Y
from fastgen.kernels.paths.space import Space
from fastgen.kernels.paths.strips import DOWN
from fastgen.kernels.regions.union_find import counting, join, root

# A link is a row with these columns. Its way from the first place to the second steps from `LEFT` to `ENTERED`.
FIRST, SECOND, LEFT, ENTERED, WEIGHT = range(5)


@allocating
def tree_across_borders(tree: Table, outward: Space, inward: Space, leaving: Trails, arriving: Trails) -> int:
    """Choose among the cheapest ways between places whose surroundings touch. Returns the number of links.

    It follows one search from all the places and one to them all, since a diagonal's cost depends on its direction.
    However the places are split in two, the cheapest way across is among those. So each link is a cheapest way.
    """
    links = np.empty((8 * len(tree), 5), np.int64)
    latest = np.zeros(32 * len(tree), np.int64)  # A hash table of links. A collision only lists a pair twice.
    count = 0
    for word in range(len(inward.floor)):
        for bit in ones_in(inward.floor[word] ^ inward.unseen[word]):
            cell = 64 * word + bit
            first = np.int64(leaving.origins[np.uint64(cell)])
            moves = _unlike(arriving, cell, first) & moves_from(inward, cell)
            if moves:
                if count + 8 > len(links):
                    links = with_room(links, count + 8)
                count = _add_steps(links, count, latest, outward, inward, arriving, cell, first, moves)
    return _cheapest_tree(tree, links[:count])


@inlined
def _unlike(trails: Trails, cell: int, origin: np.int64) -> np.uint64:
    """The neighbours that may have another origin, as nine bits. At the end of a word, that is all of them."""
    unlike = np.uint64(0 if 0 < cell & 63 < 63 else 511)
    for way in range(9):
        near = cell + DOWN * (way // 3 - 1) + way % 3 - 1
        unlike |= np.uint64(trails.origins[np.uint64(near)] != origin) << np.uint64(way)
    return unlike


@inlined
def _add_steps(
    links: Table,
    count: int,
    latest: Table,
    outward: Space,
    inward: Space,
    arriving: Trails,
    cell: int,
    first: np.int64,
    moves: np.uint64,
) -> int:
    """Add or improve a link for each of these steps that leads on to another place. Returns the number of links."""
    for way in ones_in(moves):
        near = neighbour(cell, way, inward.height)
        second = np.int64(arriving.origins[np.uint64(near)])
        if second == first:
            continue
        extra = 0.0 if way & 1 else (DIAGONAL - 1) * cost_of(inward, near)
        # The bits of positive floats are in the same order as the floats.
        weight = np.float64(outward.lengths[cell] + extra + inward.lengths[near]).view(np.int64)
        slot = 32 * first + (second & 31)
        row = latest[slot]
        if row == count or links[row, FIRST] != first or links[row, SECOND] != second:
            row = latest[slot] = count
            count += 1
        elif links[row, WEIGHT] <= weight:
            continue
        copy_row(links[row], (first, second, cell, near, weight))
    return count


@allocating
def tree_within(tree: Table, places: Table, reach: int) -> int:
    """Choose links by straight distance, between places of one region that are at most `reach` apart, and count them.

    The places are in reading order. Each is linked to the nearest later one in each eighth of the circle, since the
    cheapest tree needs no other: two places in one eighth are nearer to each other than the further is to the centre.
    """
    links = np.empty((4 * len(places), 5), np.int64)
    count = 0
    nearest = np.empty(4, np.int64)
    squares = np.empty(4, np.int64)
    for first in range(len(places)):
        squares[:] = reach * reach + 1
        for second in range(first + 1, len(places)):
            dx, dy = places[second, X] - places[first, X], places[second, Y] - places[first, Y]
            if dy * dy >= max(squares[0], squares[1], squares[2], squares[3]):
                break
            eighth = 2 * (dx < 0) + (abs(dx) < dy)
            if dx * dx + dy * dy < squares[eighth] and places[first, REGION] == places[second, REGION]:
                squares[eighth] = dx * dx + dy * dy
                nearest[eighth] = second
        for eighth in range(4):
            if squares[eighth] <= reach * reach:
                links[count, FIRST], links[count, SECOND] = first, nearest[eighth]
                # Ties go by reading order, so that blocks which overlap agree on them.
                links[count, WEIGHT] = squares[eighth] * len(places) + nearest[eighth]
                count += 1
    return _cheapest_tree(tree, links[:count])


@allocating
def _cheapest_tree(tree: Table, links: Table) -> int:
    """Copy the links that join all they can at the least weight, and count them. Each round, a group takes its best."""
    groups = counting(len(tree))
    best = np.empty(len(tree), np.int64)
    count, earlier_count = 0, -1
    while count > earlier_count:
        earlier_count = count
        best[:] = -1
        for row in range(len(links)):
            ends = root(groups, links[row, FIRST]), root(groups, links[row, SECOND])
            for group in ends:
                if ends[0] != ends[1] and (best[group] < 0 or links[row, WEIGHT] < links[best[group], WEIGHT]):
                    best[group] = row
        for chosen in best:
            if chosen >= 0 and join(groups, links[chosen, FIRST], links[chosen, SECOND]):
                copy_row(tree[count], links[chosen])
                count += 1
    return count
