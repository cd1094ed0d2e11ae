"""The walls as triangles. A run of wall, together with the identical runs straight below it, makes one block.

The sweep goes along each line between two rows, and puts a post wherever a block has a corner. A block's top joins
all the posts on its north and south edges, so no post lies in the middle of a triangle's edge, where it would crack.
Post p has the vertices 2p, at the top, and 2p + 1, on the ground. Triangles run anticlockwise, seen from outside.
"""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Floats, Ints, Table
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import ones_in
from fastgen.kernels.jit import helper, inlined, kernel

_UPPER, _LOWER, _BOTH = 1, 2, 3  # Which of the two cells above and below a line are wall.


@kernel
def build(vertices: Floats, triangles: Ints, starts: Table, maps: Bits, height: float) -> None:
    """Build each map's mesh. A triangle numbers its vertices from the first of its own map.

    `starts` gets where each map's part starts, in one row for the vertices and one for the triangles.
    """
    width = 64 * maps.shape[2]
    changes = np.empty(width + 2, np.int64)
    north_edges = np.empty((width, 2), np.int32)
    for index in range(len(maps)):
        bits = maps[index]
        made = 0, 0
        for y in range(len(bits) + 1):
            count = _list_changes(changes, bits, y)
            made = _sweep(vertices, triangles, made, north_edges, changes[:count], y, height)
        starts[0, index + 1], starts[1, index + 1] = starts[0, index] + made[0], starts[1, index] + made[1]
        vertices, triangles = vertices[made[0] :], triangles[made[1] :]


@helper
def _list_changes(out: Table, bits: Bits, y: int) -> int:
    """List each x at which row y - 1 or row y changes, and return their count.

    An entry is `4 * x`, plus `_UPPER` and `_LOWER` for the rows that are wall from there on.
    """
    count = 0
    upper = lower = np.uint64(0)
    for word in range(bits.shape[1] + 1):
        upper_before, lower_before = upper >> 63, lower >> 63
        upper = bits[y - 1, word] if y > 0 and word < bits.shape[1] else np.uint64(0)
        lower = bits[y, word] if y < len(bits) and word < bits.shape[1] else np.uint64(0)
        changes = upper ^ (upper << 1 | upper_before) | lower ^ (lower << 1 | lower_before)
        for x in ones_in(changes):
            out[np.uint64(count)] = 4 * (64 * word + x) + np.int64(upper >> x & ONE | (lower >> x & ONE) << 1)
            count += 1
    return count


@helper
def _sweep(
    vertices: Floats, triangles: Ints, made: tuple[int, int], north_edges: Ints, changes: Table, y: int, height: float
) -> tuple[int, int]:
    """Close the blocks that end on a line, and open those that begin there.

    `north_edges[x]` holds the first and the last post of the open block whose west side is at x.
    """
    post, count = made
    walls = north_east = opened_x = opened = index = 0
    while index < len(changes):
        before = walls
        x = changes[index] >> 2
        walls = changes[index] & _BOTH
        index += 1
        # If both rows have the same run, its block just goes on.
        if before == 0 and walls == _BOTH and changes[index] & _BOTH == 0:
            walls = 0
            index = index + 1
            continue
        _put(vertices, _put(vertices, post, (x, height, y)), (x, 0.0, y))
        if before & _UPPER:
            count = _put(triangles, count, (north_east, post - 2, post))
        if before == _UPPER:
            count = _side(triangles, count, post - 2, post)
        elif before == _LOWER:
            count = _side(triangles, count, post, post - 2)
        if walls & ~before & _UPPER:
            north_west, north_east = north_edges[np.uint64(x), 0], north_edges[np.uint64(x), 1]
            count = _side(triangles, count, north_west, post)
            for north in range(north_west, north_east, 2):
                count = _put(triangles, count, (north, post, north + 2))
        elif before & ~walls & _UPPER:
            count = _side(triangles, count, post, north_east)
        if walls & ~before & _LOWER:
            opened_x = x
            opened = post
        elif before & ~walls & _LOWER:
            north_edges[np.uint64(opened_x), 0], north_edges[np.uint64(opened_x), 1] = opened, post
        post += 2
    return post, count


@inlined
def _side(triangles: Ints, count: int, left: int, right: int) -> int:
    """Add the upright face between two posts. `left` and `right` are as seen from outside."""
    return _put(triangles, _put(triangles, count, (left, left + 1, right)), (right, left + 1, right + 1))


@inlined
def _put(rows: Floats | Ints, row: int, three: tuple[float, float, float]) -> int:
    rows[np.uint64(row), 0], rows[np.uint64(row), 1], rows[np.uint64(row), 2] = three
    return row + 1
