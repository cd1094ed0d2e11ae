"""The dungeon that is nothing but random walks."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.core.random_streams import State, below, first_state
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Table
from fastgen.kernels.bitwise import Cell, dig_cell, fill_solid
from fastgen.kernels.dungeons.canvas import dig_out, new_canvas
from fastgen.kernels.dungeons.wandering import enter, new_guides, wander
from fastgen.kernels.hashing import LAYOUT, stage_key
from fastgen.kernels.jit import inlined, kernel

_RESTARTS = 2**16  # About this many cells at most are remembered as places to restart from.
_CANDIDATES = 32  # Each restart chooses among this many cells.


@kernel
def walk_dungeons(maps: Bits, width: int, keys: Keys, walks: int, length: int, restart: bool, paths: Table) -> None:
    """Dig a dungeon into each map. `paths` is `wandering.PATHS`."""
    height = maps.shape[1]
    inside = 1, 1, width - 2, height - 2
    centre = width // 2, height // 2
    # A walk is taken in legs of a multiple of 16 steps. The end of each is remembered, as `y << 32 | x`.
    leg = min(16 * (walks * length // (16 * _RESTARTS) + 1), length)
    visited = np.empty(walks * -(-length // leg), np.int64)
    candidates = np.empty(_CANDIDATES, np.int64)
    canvas = new_canvas(maps, walks * length, length if restart else walks * length)
    guides = new_guides(paths)
    for index in range(len(maps)):
        bits = maps[index]
        fill_solid(bits, width)
        dig_cell(bits, centre[0], centre[1])
        pen = enter(bits, canvas, guides, inside, centre)
        state = first_state(stage_key(keys[index], LAYOUT))
        count = 0
        for _ in range(walks):
            cell = centre[0] - 1, centre[1] - 1  # The pen starts inside the ring of wall.
            if restart and count:
                cell, state = _restart(visited[:count], candidates, state, width, height)
            steps = length
            while steps > 0:
                cell, pen, state = wander(bits, canvas, guides, pen, state, cell, min(leg, steps))
                visited[np.uint64(count)] = (cell[1] + 1 << 32) + cell[0] + 1
                count += 1
                steps -= leg
        dig_out(bits, canvas)


@inlined
def _restart(visited: Table, candidates: Table, state: State, width: int, height: int) -> tuple[Cell, State]:
    """Choose where a walk restarts: of some random floor cells, the one that is nearest to a random spot.

    A plain random choice would pile the walks up on one side. The result counts from the corner of the pen.
    """
    goal_x, state = below(state, width)
    goal_y, state = below(state, height)
    for first in range(0, _CANDIDATES, 4):
        for offset in range(4):  # After four draws, the stream's four words are back in their own registers.
            pick, state = below(state, len(visited))
            candidates[first + offset] = visited[np.uint64(pick)]
    # A score has the distance in its high bits and the index in its low bits, so one vectorised `min` finds both.
    halves = candidates.view(np.int32)  # This has each candidate's x, and then its y.
    least = 2**62
    for index in range(_CANDIDATES):
        across, down = np.int32(halves[2 * index] - goal_x), np.int32(halves[2 * index + 1] - goal_y)
        distance = np.int64(np.uint32(abs(across) + abs(down)))
        least = min(least, distance * _CANDIDATES | index)  # type: ignore[assignment]
    best = least % _CANDIDATES
    return (halves[2 * best] - 1, halves[2 * best + 1] - 1), state
