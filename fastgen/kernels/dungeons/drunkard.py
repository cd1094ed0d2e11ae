"""The dungeon that is nothing but random walks."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.core.random_streams import State, below, first_state
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Table
from fastgen.kernels.bitwise import fill_solid
from fastgen.kernels.dungeons.wandering import dig_out, new_canvas, wander
from fastgen.kernels.hashing import LAYOUT, stage_key
from fastgen.kernels.jit import inlined, kernel

_RESTARTS = 2**16  # about the most cells that are remembered as places to restart from


@inlined
def _restart(visited: Table, state: State, width: int, height: int) -> tuple[int, int, State]:
    """Of some random floor cells, the nearest to a random spot. A plain pick would pile walks on one side."""
    goal_x, state = below(state, width)
    goal_y, state = below(state, height)
    best, nearest = 0, width + height
    for _ in range(32):
        pick, state = below(state, len(visited))
        distance = abs(visited[np.uint64(pick), 0] - goal_x) + abs(visited[np.uint64(pick), 1] - goal_y)
        best, nearest = (pick, distance) if distance < nearest else (best, nearest)
    return visited[best, 0], visited[best, 1], state


@kernel
def walk_dungeons(maps: Bits, width: int, keys: Keys, walks: int, length: int, restart: bool) -> None:
    height = maps.shape[1]
    inside, centre = (1, 1, width - 2, height - 2), (width // 2, height // 2)
    leg = min(16 * (walks * length // (16 * _RESTARTS) + 1), length)
    visited = np.empty((walks * -(-length // leg), 2), np.int64)
    jumps_far = restart and max(width, height) > 64
    canvas = new_canvas(length if jumps_far else walks * length, min(width, height))
    for index in range(len(maps)):
        bits = maps[index]
        fill_solid(bits, width)
        state, count = first_state(stage_key(keys[index], LAYOUT)), 0
        for _ in range(walks):
            x, y = centre
            if restart and count:
                x, y, state = _restart(visited[:count], state, width, height)
            for done in range(0, length, leg):
                x, y, state = wander(bits, canvas, state, (x, y), min(leg, length - done), inside)
                visited[count, 0], visited[count, 1] = x, y
                count += 1
        dig_out(bits, canvas)
