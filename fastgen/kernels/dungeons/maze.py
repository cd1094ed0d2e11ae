"""Mazes: walkers dig a tree of nodes, some of its dead ends are opened, and it is drawn."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Bytes, Table
from fastgen.kernels.bit_logic import ONE, Word
from fastgen.kernels.bitwise import count_ones, fill_solid, first_one
from fastgen.kernels.dungeons.maze_drawing import draw_narrow, draw_wide
from fastgen.kernels.dungeons.maze_lone_walker import walk_alone
from fastgen.kernels.dungeons.maze_walkers import (
    BACK,
    BACK_SHIFT,
    DUG,
    EAST,
    NORTH,
    SOUTH,
    STOP,
    WALKERS,
    WEST,
    Layout,
    moves_for,
    plant,
    walk,
    walk_together,
)
from fastgen.kernels.hashing import MAZE, hash_at, stage_key
from fastgen.kernels.jit import helper, inlined, kernel

_MOST_NODES_ALONE = 2**16  # A larger maze is shared among all the walkers.
# Up to this many small mazes are dug faster one after another than by six walkers that take turns.
_MOST_LONE_WALKERS = 4


@kernel
def mazes(maps: Bits, size: tuple[int, int], keys: Keys, corridor: int, loops: float) -> None:
    """Dig a maze into each map. Small mazes are dug six at a time, and lie one after another in `nodes`."""
    columns, rows = (size[0] - 1) // (corridor + 1), (size[1] - 1) // (corridor + 1)
    # Rows are padded, since at a stride near a power of two they would push each other out of the cache.
    stride = columns + 2 + columns // 32
    each = (rows + 2) * stride
    together = WALKERS if columns * rows <= _MOST_NODES_ALONE else 1
    spare = min(together, len(maps)) * each  # Spare walkers wait here, after the last maze.
    padded = np.full(spare + 3 * stride, DUG | STOP, np.uint8)
    nodes = padded[stride:]
    around = padded[stride + 1 :], padded[2 * stride :], padded[stride - 1 :], padded
    exits = np.zeros(each, np.uint8)
    line = np.full(size[0] + 63, 1, np.uint8)
    masks = np.zeros(each if together > 1 else 0, np.uint8)  # These two are for a lone walker.
    trail = np.empty(len(masks), np.int64)
    moves = moves_for(stride)
    offsets = np.array([1, stride, -1, -stride])
    layout = Layout(columns, rows, stride)
    places = np.empty(WALKERS, np.int64)
    states = np.empty(WALKERS, np.uint64)
    roots = np.empty(WALKERS, np.int64)
    for first in range(0, len(maps), together):
        count = min(together, len(maps) - first)
        for walker in range(WALKERS):
            key = stage_key(keys[first + walker % count], MAZE)
            places[walker] = spare
            states[walker] = hash_at(key, 2 + walker // together) | ONE
            if walker < count:
                places[walker] = roots[walker] = plant(nodes, walker * each, layout, hash_at(key, 0))
        if together == 1:
            walk_together(nodes, around, moves, (places, states), offsets)
        elif count <= _MOST_LONE_WALKERS:
            for walker in range(count):
                corner = walker * each
                walk_alone(nodes[corner:], layout, moves, roots[walker] - corner, states[walker], masks, trail)
        else:
            walk(nodes, around, moves, (places, states), 2 * columns * rows)
        for walker in range(count):
            nodes[roots[walker]] = 0  # The root points back to no other node.
            _find_exits(exits, nodes[walker * each :], layout)
            if loops:
                _open_dead_ends(exits, offsets, hash_at(stage_key(keys[first + walker], MAZE), 1), loops)
            fill_solid(maps[first + walker], size[0])
            if corridor == 1:
                draw_narrow(maps[first + walker], size[0], exits, layout)
            else:
                draw_wide(maps[first + walker], size[0], exits, layout, corridor, line)


@helper
def _find_exits(exits: Bytes, nodes: Bytes, layout: Layout) -> None:
    """Give each node a bit for each of its sides that is open. The nodes of the ring get none."""
    columns, rows, stride = layout
    for start in range(stride + 1, (rows + 1) * stride, stride):
        out = exits[start : start + columns]
        own = nodes[start:]
        east = nodes[start + 1 :]
        south = nodes[start + stride :]
        west = nodes[start - 1 :]
        north = nodes[start - stride :]
        for x in range(len(out)):
            across = _exit(own[x], east[x], EAST) | _exit(own[x], west[x], WEST)
            out[x] = across | _exit(own[x], south[x], SOUTH) | _exit(own[x], north[x], NORTH)


@inlined
def _exit(node: int, neighbour: int, side: int) -> int:
    """The bit for one side of a node, which is open if either of the two nodes was dug from the other."""
    leads_there = node & (DUG | BACK) == DUG | side << BACK_SHIFT
    leads_here = neighbour & (DUG | BACK) == DUG | (side ^ 2) << BACK_SHIFT
    return (leads_there | leads_here) << side


@helper
def _open_dead_ends(exits: Bytes, offsets: Table, key: Word, share: float) -> None:
    """Open that `share` of the dead ends.

    Digging straight on is preferred, since it makes a longer loop. Digging into another dead end is the last resort.
    """
    for here in range(len(exits)):
        if count_ones(np.uint64(exits[here])) != 1:
            continue
        random = int(np.int64(hash_at(key, here) >> 11))
        if random >= share * 2.0**53:
            continue
        ahead = first_one(np.uint64(exits[here])) ^ 2
        turn = 1 + (random & 2)
        best = ahead
        most = 0
        for side in (ahead, ahead ^ turn, ahead ^ turn ^ 2):
            ways = min(count_ones(np.uint64(exits[here + offsets[side]])), 2)
            if ways > most:
                best = side
                most = ways
        if most:
            exits[here] |= 1 << best
            exits[here + offsets[best]] |= 1 << (best ^ 2)
