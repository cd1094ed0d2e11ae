"""A chain of straight corridors between the nodes of a lattice, with walked rooms on some of them."""

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import CARDINAL
from fastgen.core.packing import Bits
from fastgen.core.random_streams import State, below, draw, first_state
from fastgen.core.seeds import Keys
from fastgen.kernels.bitwise import dig, fill_solid
from fastgen.kernels.dungeons.wandering import Canvas, dig_out, new_canvas, wander
from fastgen.kernels.hashing import LAYOUT, ROOMS, stage_key
from fastgen.kernels.jit import helper, inlined, kernel

Exits = NDArray[np.uint8]  # for each node, a bit for each cardinal direction in which a corridor leaves it

_STEPS = np.array(CARDINAL)


@kernel
def corridor_dungeons(maps: Bits, width: int, keys: Keys, chain: tuple[int, int], rooms: tuple[float, int]) -> None:
    """`chain` is the number of corridors and their length; `rooms` is their share and their steps."""
    corridors, length = chain
    (left, across), (top, down) = _lattice(width, length), _lattice(maps.shape[1], length)
    canvas = new_canvas(rooms[1], length)
    for index in range(len(maps)):
        bits = maps[index]
        fill_solid(bits, width)
        exits = np.zeros((down, across), np.uint8)
        _lay_chain(exits, first_state(stage_key(keys[index], LAYOUT)), corridors)
        state = first_state(stage_key(keys[index], ROOMS))
        for row in range(down):
            for column in range(across):
                x, y, ways = left + column * length, top + row * length, exits[row, column]
                dig(bits, x, y, length + 1 if ways & 2 else 0, 1)
                dig(bits, x, y, 1, length + 1 if ways & 1 else 0)
                chance, state = draw(state)
                if ways and (ways & ways - 1 == 0 or chance < rooms[0] * 2**32):
                    state = _walk_room(bits, canvas, width, state, (x, y), (length - 1) // 2, rooms[1])
        dig_out(bits, canvas)


@helper
def _lattice(side: int, length: int) -> tuple[int, int]:
    """The first node and the number of nodes along a side, with space for rooms at the ends if it can be had."""
    spans = max((side - 3 - length // 2) // length, min((side - 3) // length, 1))
    return (side - spans * length) // 2, spans + 1


@helper
def _lay_chain(exits: Exits, state: State, corridors: int) -> None:
    """Mostly head for a node that has no corridor yet, and turn back only where nothing else fits."""
    row, column, back = exits.shape[0] // 2, exits.shape[1] // 2, 0
    for _ in range(corridors):
        fitting = fresh = 0
        for way in range(4):
            x, y = column + _STEPS[way, 0], row + _STEPS[way, 1]
            if 0 <= x < exits.shape[1] and 0 <= y < exits.shape[0]:
                fitting |= 1 << way
                fresh |= (exits[y, x] == 0) << way
        whim, state = below(state, 8)
        way, state = _any_of(state, fresh if fresh and whim else (fitting & ~back) or fitting)
        exits[row, column] |= 1 << way
        column, row, back = column + _STEPS[way, 0], row + _STEPS[way, 1], 1 << (way ^ 2)
        exits[row, column] |= back


@inlined
def _any_of(state: State, ways: int) -> tuple[int, State]:
    skipped, state = below(state, (ways & 1) + (ways >> 1 & 1) + (ways >> 2 & 1) + (ways >> 3))
    for _ in range(skipped):
        ways &= ways - 1
    return 0 if ways & 1 else 1 if ways & 2 else 2 if ways & 4 else 3, state


@inlined
def _walk_room(
    bits: Bits, canvas: Canvas, width: int, state: State, centre: tuple[int, int], radius: int, steps: int
) -> State:
    """Several short walks from the centre make a rounder room than one long one."""
    x, y = centre
    radius = max(radius, 1)
    left, top = max(x - radius, 1), max(y - radius, 1)
    box = left, top, min(x + radius + 1, width - 1) - left, min(y + radius + 1, len(bits) - 1) - top
    leg = radius * radius // 2 + 6
    for done in range(0, steps, leg):
        state = wander(bits, canvas, state, centre, min(leg, steps - done), box)[2]
    return state
