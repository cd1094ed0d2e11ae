"""Labels for many small maps, and for one large one."""

from functools import partial

import numba
import numpy as np

import fastgen
from benchmarks.case import Race, process, race
from benchmarks.cases.playable import cave, queue_distances

KINDS = {
    "caves 64x64": lambda: fastgen.Cave(64, 64, connect=True),
    "caves 32x32": lambda: fastgen.Cave(32, 32, connect=True),
    "mazes 64x64": lambda: fastgen.Maze(64, 64),
    "room dungeons 64x64": lambda: fastgen.RoomDungeon(64, 64),
}


@numba.njit(cache=True)
def fill_field(found, floor, queue, start, goal, width):
    """Walls start as -1 and floor as -2. It stops at the goal, if that is a cell."""
    for i in range(len(found)):
        found[i] = -2 if floor[i] else -1
    head, tail, queue[0], found[start] = 0, 1, start, 0
    while head < tail and queue[head] != goal:
        here, head = queue[head], head + 1
        farther = found[here] + 1
        for step in (-1, 1, -width, width):
            near = np.uint32(here + step)
            if found[near] == -2:
                found[near], queue[tail] = farther, near
                tail += 1


@numba.njit(cache=True)
def queue_fields(floors, starts):
    """Every floor cell is reached in these maps."""
    found, queue, width = np.empty(floors.shape, np.int32), np.empty(floors[0].size, np.uint32), floors.shape[2]
    for i in range(len(floors)):
        fill_field(found[i].ravel(), floors[i].ravel(), queue, starts[i, 1] * width + starts[i, 0], 0, width)
    return found


@numba.njit(cache=True)
def queue_paths(floors, starts, goals):
    found, queue, width = np.empty(floors[0].size, np.int32), np.empty(floors[0].size, np.uint32), floors.shape[2]
    cells, counts, total = np.empty(floors.size, np.uint32), np.empty(len(floors), np.int64), 0
    for i in range(len(floors)):
        here = goals[i, 1] * width + goals[i, 0]
        fill_field(found, floors[i].ravel(), queue, starts[i, 1] * width + starts[i, 0], here, width)
        counts[i] = found[here] + 1
        for length in range(found[here], -1, -1):
            cells[total + length] = here
            for step in (-1, 1, -width, width):
                if found[np.uint32(here + step)] == length - 1:
                    here += step
                    break
        total += counts[i]
    return cells[:total], counts


def problems(kind):
    batch = KINDS[kind]().batch(range(10_000))
    return batch, *(each[:, 0].copy() for each in fastgen.sample_pairs(batch, seed=7))


@race("int32 distances, 10,000 {}", *zip(KINDS, [2, 1, 1, 1], strict=True))
def fields(kind, target):
    batch, starts, _ = problems(kind)
    ours, peer = (
        partial(fastgen.distances, batch, starts, dtype=np.int32, threads=1),
        partial(queue_fields, batch.floor, starts),
    )
    return Race(ours, {"numba queue": peer}, lambda made: np.array_equal(made, peer()), target)


@race("shortest paths, 10,000 {}", *zip(KINDS, [3, 1, 1, 1], strict=True))
def paths(kind, target):
    batch, starts, goals = problems(kind)
    ours, peer = (
        partial(fastgen.shortest_path, batch, starts, goals, threads=1),
        partial(queue_paths, batch.floor, starts, goals),
    )
    return Race(ours, {"numba queue": peer}, lambda made: np.array_equal(np.diff(made.starts), peer()[1]), target)


@race("int32 distances {0}x{0}", (2000, 3), (4096, 5))
def large_field(side, target):
    start = fastgen.endpoints(level := cave(side))[0]
    ours, peer = partial(fastgen.distances, level, start, dtype=np.int32), partial(queue_distances, level.floor, *start)
    return Race(ours, {"numba queue": peer}, lambda made: np.array_equal(made, peer()), target)


@race("50,000 connected caves 64x64, each with a pair and a path")
def labelled():
    caves = partial(fastgen.Cave(64, 64, connect=True).batch, range(50_000), threads=1)

    def label():
        starts, goals = fastgen.sample_pairs(batch := caves(), seed=7, threads=1)
        return fastgen.shortest_path(batch, starts[:, 0], goals[:, 0], threads=1)

    return Race(label, {"the caves alone": caves}, lambda made: np.diff(made.starts).min() > 1, 1 / 3)


@race("one connected cave 64x64")
def single():
    recipe = fastgen.Cave(64, 64, connect=True)
    seeds, batch = iter(range(10**9)), partial(recipe.batch, range(1000), threads=1)
    return Race(
        lambda: recipe.generate(next(seeds)),
        {"its share of a batch": batch},
        lambda made: made == batch()[made.seed],
        1 / 3,
        scale=1 / 1000,
    )


MILLION = """import fastgen
for first in range(0, 10**6, 10**5):
    batch = fastgen.Cave(64, 64, connect=True).batch(range(first, first + 10**5))
"""
LABELS = """    starts, goals = fastgen.sample_pairs(batch, seed=7)
    paths = fastgen.shortest_path(batch, starts[:, 0], goals[:, 0])
"""

process("a million connected caves 64x64, in slices", MILLION, gated=False)
process("the same, each with a pair and a path", MILLION + LABELS, most_megabytes=1000, gated=False)
