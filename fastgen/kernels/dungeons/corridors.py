"""A chain of straight corridors between the nodes of a lattice, with walked rooms on some of them."""

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import CARDINAL
from fastgen.core.packing import Bits
from fastgen.core.random_streams import State, below, draw, first_state
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Table
from fastgen.kernels.bitwise import Cell, dig, fill_solid
from fastgen.kernels.dungeons.canvas import Canvas, dig_out, new_canvas
from fastgen.kernels.dungeons.wandering import Guides, enter, new_guides, radiate
from fastgen.kernels.hashing import LAYOUT, ROOMS, stage_key
from fastgen.kernels.jit import helper, inlined, kernel

Exits = NDArray[np.uint8]  # Each node has a bit for each direction in `CARDINAL` in which a corridor leaves it.

_DOWN = CARDINAL.index((0, 1))
_RIGHT = CARDINAL.index((1, 0))
_OUTSIDE = 0x10  # This marks a ring of nodes round the lattice, which saves tests of its bounds.

# For each set of directions, as four bits: how many it has, and a row of directions that starts with those.
_WAY_COUNTS = np.array([ways.bit_count() for ways in range(16)])
_WAYS = np.array([sorted(range(4), key=lambda way: ~ways >> way & 1) for ways in range(16)])


@kernel
def corridor_dungeons(
    maps: Bits, width: int, keys: Keys, corridors: int, length: int, room_share: float, room_steps: int, paths: Table
) -> None:
    """Dig a dungeon into each map. `paths` is `wandering.PATHS`."""
    left, across = _lattice(width, length)
    top, down = _lattice(maps.shape[1], length)
    stride = across + 2
    exits = np.zeros((down + 2) * stride, np.uint8)
    likely_rooms = int(room_share * min(corridors, across * down)) + 1
    canvas = new_canvas(maps, likely_rooms * room_steps, room_steps)
    guides = new_guides(paths)
    for index in range(len(maps)):
        bits = maps[index]
        fill_solid(bits, width)
        _lay_chain(exits, across, down, first_state(stage_key(keys[index], LAYOUT)), corridors)
        state = first_state(stage_key(keys[index], ROOMS))
        for row in range(down):
            y = top + row * length
            first = (row + 1) * stride + 1
            nodes = exits[first : first + across]
            for column in range(across):
                ways = nodes[column]
                x = left + column * length
                if ways >> _RIGHT & 1:
                    dig(bits, x, y, length + 1, 1)
                if ways >> _DOWN & 1:
                    dig(bits, x, y, 1, length + 1)
                chance, state = draw(state)
                is_dead_end = _WAY_COUNTS[ways] == 1
                if is_dead_end | (ways != 0) & (chance < room_share * 2**32):
                    state = _walk_room(bits, canvas, guides, width, state, (x, y), (length - 1) // 2, room_steps)
        dig_out(bits, canvas)


@helper
def _lattice(side: int, length: int) -> tuple[int, int]:
    """Where the first node lies along a side, and how many there are. The ends get space for rooms if possible."""
    spans = max((side - 3 - length // 2) // length, min((side - 3) // length, 1))
    return (side - spans * length) // 2, spans + 1


@inlined
def _lay_chain(exits: Exits, across: int, down: int, state: State, corridors: int) -> None:
    """Lay the corridors end to end. Most head for a node that has none yet, and one turns back only if it must."""
    stride = across + 2
    for node in range(len(exits)):
        exits[node] = _OUTSIDE
    for row in range(1, down + 1):
        for column in range(1, across + 1):
            exits[np.uint64(row * stride + column)] = 0
    here = (down // 2 + 1) * stride + across // 2 + 1
    back = 0
    for _ in range(corridors):
        fitting = fresh = 0
        for way in range(4):
            neighbour = exits[np.uint64(here + _offset(way, stride))]
            fitting |= (neighbour != _OUTSIDE) << way
            fresh |= (neighbour == 0) << way
        whim, state = below(state, 8)
        ways = np.uint64(fresh if fresh and whim else (fitting & ~back) or fitting)
        pick, state = below(state, _WAY_COUNTS[ways])
        way = _WAYS[ways, np.uint64(pick)]
        exits[np.uint64(here)] |= 1 << way
        here += _offset(way, stride)
        back = 1 << (way ^ 2)
        exits[np.uint64(here)] |= back


@inlined
def _offset(way: int, stride: int) -> int:
    """How a node's index changes with a step in a direction.

    In `CARDINAL`, the odd directions lead across, and the last two are the opposites of the first two.
    """
    step = 1 if way & 1 else stride
    return -step if way & 2 else step


@inlined
def _walk_room(
    bits: Bits, canvas: Canvas, guides: Guides, width: int, state: State, centre: Cell, radius: int, steps: int
) -> State:
    """Dig a room by several short walks from its centre, which make it rounder than one long walk would."""
    x, y = centre
    radius = max(radius, 1)
    left, top = max(x - radius, 1), max(y - radius, 1)
    box = left, top, min(x + radius + 1, width - 1) - left, min(y + radius + 1, len(bits) - 1) - top
    pen = enter(bits, canvas, guides, box, centre)
    return radiate(bits, canvas, guides, pen, state, (x - left, y - top), steps, radius * radius // 2 + 6)
