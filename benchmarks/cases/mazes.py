"""Mazes, beside a depth-first search on bytes."""

from functools import partial

import numba
import numpy as np

import fastgen
from benchmarks.case import Race, race
from benchmarks.cases.playable import one_region


@numba.njit(error_model="numpy")
def byte_mazes(count, width, height):
    """With a stack, xorshift, no branch for a neighbour, and a margin in place of bounds checks."""
    stride, state = width + 2, np.uint64(0x9E3779B97F4A7C15)
    grids = np.zeros((count, (height + 2) * stride), np.uint8)
    stack, open_steps = np.empty(width * height // 4 + 1, np.uint32), np.empty(4, np.int64)
    for grid in grids:
        for y in range(1, height + 1):
            grid[y * stride + 1 : y * stride + 1 + width] = 1
        here, depth = 2 * stride + 2, 0
        grid[here] = 0
        while True:
            found = 0
            for step in (1, stride, -1, -stride):
                open_steps[np.uint64(found)] = step
                found += grid[np.uint64(here + 2 * step)]
            if found:
                state ^= state << np.uint64(13)
                state ^= state >> np.uint64(7)
                state ^= state << np.uint64(17)
                step = open_steps[(state >> np.uint64(32)) * np.uint64(found) >> np.uint64(32)]
                stack[np.uint64(depth)] = here
                depth += found > 1
                grid[np.uint64(here + step)] = grid[np.uint64(here + 2 * step)] = 0
                here += 2 * step
            elif depth:
                depth -= 1
                here = np.int64(stack[np.uint64(depth)])
            else:
                break
    return grids.reshape(count, height + 2, stride)[:, 1:-1, 1:-1]


def is_tree(made):
    floor = made.floor
    return one_region(made) and (floor[1:] & floor[:-1]).sum() + (floor[:, 1:] & floor[:, :-1]).sum() == floor.sum() - 1


@race("maze {0}x{0}", (4096,), (402,))
def maze(side):
    ours = partial(fastgen.Maze(side, side).generate, 7, threads=1)
    return Race(ours, {"numba depth-first search on bytes": partial(byte_mazes, 1, side - 1, side - 1)}, is_tree)


@race("batch of 2,000 mazes 63x63")
def mazes():
    ours = partial(fastgen.Maze(63, 63).batch, range(2000), threads=1)
    peers = {"numba depth-first search on bytes": partial(byte_mazes, 2000, 63, 63)}
    return Race(ours, peers, lambda made: all(map(is_tree, made[::100])))
