"""Bridges, their order, and the minimum tree among some of them.

A bridge joins two floor cells. Bridges are ordered by their length in cardinal steps, then by their midpoint in
reading order, then by their slope. So a map has exactly one minimum tree, however it is searched for.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.kernels.arrays import Ints, Table
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.regions.union_find import counting, join

# The cell (x, y) comes before (to_x, to_y) in reading order. Only `keep_tree` needs the order and the two regions.
_COLUMNS = "region", "other_region", "x", "y", "to_x", "to_y"
_BRIDGE = np.dtype([("order", np.int64), *((name, np.int32) for name in _COLUMNS)], align=True)
Bridge = Any
Bridges = NDArray[Any]

# An order packs all that sorts bridges into one number. The midpoint is in half cells, so sides may be 2**22 long.
#
#     length (8 bits) | midpoint's y (23) | midpoint's x (23) | rows that it spans (8) | whether it leads right (1)
_COORDINATE_BITS = 23
_SLOPE_BITS = 9
_LENGTH_SHIFT = 2 * _COORDINATE_BITS + _SLOPE_BITS
_NO_ORDER = 2**63 - 1


class _Edges(NamedTuple):
    """The bridges that may yet be in the tree, each with the two groups that it would join."""

    indexes: Ints
    orders: Table
    ones: Ints
    others: Ints


@inlined
def order_of(x: int, y: int, to_x: int, to_y: int, coordinate_bits: int = _COORDINATE_BITS) -> int:
    """One number that sorts bridges. The ends are in reading order."""
    kept = (1 << coordinate_bits) - 1
    length = to_y - y + abs(to_x - x)
    midpoint = ((y + to_y) & kept) << coordinate_bits | (x + to_x) & kept
    slope = ((to_y - y) & 255) << 1 | (x < to_x)
    return (length << (2 * coordinate_bits) | midpoint) << _SLOPE_BITS | slope


@inlined
def is_before(x: int, y: int, to_x: int, to_y: int) -> bool:
    """Whether the first cell comes before the second in reading order."""
    return (y << 32) + x < (to_y << 32) + to_x


@inlined
def last_order(length: int) -> int:
    """The greatest order that a bridge of this length could have."""
    return ((length + 1) << _LENGTH_SHIFT) - 1


@inlined
def length_in(order: int) -> int:
    return order >> _LENGTH_SHIFT


@inlined
def place_bridge(bridge: Bridge, x: int, y: int, to_x: int, to_y: int) -> None:
    bridge.x = x
    bridge.y = y
    bridge.to_x, bridge.to_y = to_x, to_y


@inlined
def ends_of(bridge: Bridge) -> tuple[Any, Any]:
    """A bridge's two ends as points of int64, which is what kernels count in."""
    return (np.int64(bridge.x), np.int64(bridge.y)), (np.int64(bridge.to_x), np.int64(bridge.to_y))


@allocating
def new_bridges(count: int) -> Bridges:
    return np.empty(count, _BRIDGE)


@allocating
def keep_tree(bridges: Bridges, groups: Ints) -> int:
    """Move the bridges of the minimum tree to the front, in their present sequence, and return their count.

    `groups` starts with each region on its own, and ends with the first region of each one's group. In each of
    Borůvka's rounds every group takes its best bridge, so nothing is sorted.
    """
    size = len(bridges)
    edges = _Edges(counting(size), np.empty(size, np.int64), np.empty(size, np.int32), np.empty(size, np.int32))
    for index in range(size):
        edges.orders[index] = bridges[index].order
        edges.ones[index] = bridges[index].region
        edges.others[index] = bridges[index].other_region
    is_chosen = np.zeros(size, np.int32)
    best = np.empty(len(groups), np.int64)
    undecided = size
    while undecided:
        undecided = _keep_between_groups(edges, undecided, groups)
        _take_best(is_chosen, best, edges, undecided, groups)
    count = 0
    for index in range(size):
        bridges[np.uint64(count)] = bridges[index]
        count += is_chosen[index]
    return count


@helper
def _keep_between_groups(edges: _Edges, count: int, groups: Ints) -> int:
    """Of the first `count` edges, move those that still lie between two groups to the front, and count them."""
    indexes, orders, ones, others = edges
    # A parent comes before its children, so by their turn it already points at the root.
    for region in range(len(groups)):
        groups[region] = groups[np.uint32(groups[region])]
    for edge in range(count):
        ones[edge], others[edge] = groups[np.uint32(ones[edge])], groups[np.uint32(others[edge])]
    kept = 0
    for edge in range(count):
        one, other = ones[edge], others[edge]
        slot = np.uint64(kept)  # Every edge is copied, to spare a branch. The next overwrites one that is dropped.
        indexes[slot], orders[slot], ones[slot], others[slot] = indexes[edge], orders[edge], one, other
        kept += one != other
    return kept


@helper
def _take_best(is_chosen: Ints, best: Table, edges: _Edges, count: int, groups: Ints) -> None:
    """Join each group to another by the best of its edges."""
    indexes, orders, ones, others = edges
    for group in range(len(best)):
        best[group] = _NO_ORDER
    for edge in range(count):
        one = np.uint32(ones[edge])
        other = np.uint32(others[edge])
        order = orders[edge]
        best[one], best[other] = min(best[one], order), min(best[other], order)
    for edge in range(count):
        one = np.uint32(ones[edge])
        other = np.uint32(others[edge])
        order = orders[edge]
        if (best[one] == order) | (best[other] == order):
            # Of edges with equal orders, a group takes only the first: its `best` is changed so that no other matches.
            best[one] -= best[one] == order
            best[other] -= best[other] == order
            is_chosen[np.uint32(indexes[edge])] = join(groups, np.int64(one), np.int64(other))  # type: ignore[arg-type]
