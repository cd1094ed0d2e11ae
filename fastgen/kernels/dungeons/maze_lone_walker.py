"""A walker that digs a small maze by itself. It makes the same moves as it would among the six of `maze_walkers`.

With no other walker's steps to overlap, a step should wait for as few loads as it can. So each node keeps a mask of its
dug neighbours, and the masks of all four next nodes are loaded before the step is chosen. The way back is a stack,
`trail`, which is quicker to read than pointers from node to node.
"""

import numpy as np

from fastgen.kernels.arrays import Bytes, Table
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.dungeons.maze_walkers import (
    ALL_SIDES,
    BACK,
    CHOICE_BITS,
    EAST,
    MULTIPLIER,
    NORTH,
    SOUTH,
    WEST,
    Layout,
)
from fastgen.kernels.jit import helper, inlined

_SHUT_IN = ALL_SIDES << CHOICE_BITS  # A mask is held shifted, so that adding a choice gives the index of a move.


@helper
def walk_alone(nodes: Bytes, layout: Layout, moves: Table, here: int, state: Word, masks: Bytes, trail: Table) -> None:
    """Dig from the root `here`. `masks` and `trail` are space to work in, with a place for each node."""
    stride = layout.stride
    _mask_ring(masks, layout)
    mask = np.int64(masks[here])
    trail[0] = 0  # This corner of the ring is never shut in, so it ends the last way back.
    depth = 1
    while depth:
        east = _add_to_mask(masks, here + 1, WEST)
        south = _add_to_mask(masks, here + stride, NORTH)
        west = _add_to_mask(masks, here - 1, EAST)
        north = _add_to_mask(masks, here - stride, SOUTH)
        if mask != _SHUT_IN:
            trail[np.uint64(depth)] = here
            depth += 1
            move = moves[np.uint64(mask) + (state >> np.uint64(64 - CHOICE_BITS))]
            state *= MULTIPLIER
            here += move >> 8
            nodes[np.uint64(here)] = move & 0xFF
            # `move & BACK` is 16 times the side that leads back, so it picks the new node's mask out of this word.
            mask = (west | north << 16 | east << 32 | south << 48) >> (move & BACK) & 0xFF
            continue
        while mask == _SHUT_IN:
            depth -= 1
            here = trail[np.uint64(depth)]
            mask = np.int64(masks[np.uint64(here)])
            state *= MULTIPLIER  # A step back uses up a choice too.


@inlined
def _mask_ring(masks: Bytes, layout: Layout) -> None:
    """Start the masks afresh, with only the ring counting as dug."""
    columns, rows, stride = layout
    for node in range(len(masks)):
        masks[node] = 0
    for column in range(1, columns + 1):
        _add_to_mask(masks, stride + column, NORTH)
        _add_to_mask(masks, rows * stride + column, SOUTH)
    for row in range(1, rows + 1):
        _add_to_mask(masks, row * stride + 1, WEST)
        _add_to_mask(masks, row * stride + columns, EAST)


@inlined
def _add_to_mask(masks: Bytes, node: int, side: int) -> Word:
    mask = np.int64(masks[np.uint64(node)]) | 1 << side + CHOICE_BITS
    masks[np.uint64(node)] = mask
    return mask
