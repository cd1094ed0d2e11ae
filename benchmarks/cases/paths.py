"""Distances, paths and metrics, on one large map and on many small ones."""

from functools import partial

import numpy as np

import fastgen
from benchmarks.case import Peer, Race, race
from benchmarks.peers import OPENCV
from benchmarks.peers.paths import (
    dijkstra,
    heap_fields,
    pairs_by_label,
    queue_distances,
    queue_fields,
    queue_paths,
    ring_fields,
    tcod_distances,
    two_searches,
)

QUEUE = "numba queue"
RING = "numba buckets"
HEAP = "numba heap"
TCOD = Peer("tcod", ("tcod",))
FILLS = [0.45, 0.55]
KINDS = {
    "cave": lambda: fastgen.Cave(64, 64, connect=True),
    "maze": lambda: fastgen.Maze(64, 64),
    "rooms": lambda: fastgen.RoomDungeon(64, 64),
}


def cave(side, fill=0.45):
    return fastgen.Cave(side, side, fill=fill, connect=True).generate(7)


@race("`distances` over a cave 4096x4096", QUEUE, side=4096, fill=FILLS, gated=False)
@race("`distances` over a cave 2000x2000", QUEUE, side=2000, fill=FILLS, quick=True)
@race("`distances` over a cave 1024x1024", QUEUE, TCOD, side=1024, fill=FILLS, with_tcod=True)
def distances(side, fill, with_tcod=False):
    start = fastgen.endpoints(level := cave(side, fill))[0]
    peers = [queue := partial(queue_distances, level.floor, *start)]
    if with_tcod:
        peers.append(partial(tcod_distances, level.floor.view(np.uint8), (*start,)))
    ours = partial(fastgen.distances, level, start)
    return Race(ours, peers, lambda made: np.array_equal(np.where(np.isinf(made), -1, made), queue()))


@race("octile `distances` over a cave 1024x1024", HEAP, fill=FILLS)
def octile(fill):
    start = fastgen.endpoints(level := cave(1024, fill))[0]
    peer = partial(dijkstra, level.floor, *start)
    ours = partial(fastgen.distances, level, start, metric="octile")
    return Race(ours, [peer], lambda made: np.allclose(made, peer()))


def costed_problems(side, count, draw):
    """Caves, a start in each, and costs that are 0 in the walls. `draw` takes a generator and a shape."""
    batch = fastgen.Cave(side, side, connect=True).batch(range(count))
    costs = draw(np.random.default_rng(7), batch.shape) * batch.floor
    return batch, fastgen.sample_pairs(batch, seed=7)[0][:, 0].copy(), costs


@race("`distances` with whole costs, cave 4096x4096", RING, TCOD, side=4096, count=1, most=[9, 255], gated=False)
@race("`distances` with whole costs, cave 1024x1024", RING, TCOD, side=1024, count=1, most=[9, 255])
@race("`distances` with whole costs, 500 caves 64x64", RING, TCOD, side=64, count=500, most=[9, 255])
def whole_costs(side, count, most):
    batch, starts, costs = costed_problems(side, count, lambda rng, shape: rng.integers(1, most + 1, shape, np.uint8))

    def ring():
        return ring_fields(np.empty(batch.shape, np.int32), costs, starts)

    ours = partial(fastgen.distances, batch, starts, cost=costs, dtype=np.int32, threads=1)
    peers = [ring, lambda: list(map(tcod_distances, costs, starts))]
    return Race(ours, peers, lambda made: np.array_equal(made, ring()))


@race("`distances` with fractional costs, cave 4096x4096", HEAP, side=4096, count=1, most=[9, 255], gated=False)
@race("`distances` with fractional costs, cave 1024x1024", HEAP, side=1024, count=1, most=[9, 255])
@race("`distances` with fractional costs, 500 caves 64x64", HEAP, side=64, count=500, most=[9, 255])
def fractional_costs(side, count, most):
    batch, starts, costs = costed_problems(side, count, lambda rng, shape: rng.uniform(1, most, shape))

    def heap():
        return heap_fields(np.empty(batch.shape), costs, starts)

    ours = partial(fastgen.distances, batch, starts, cost=costs, threads=1)
    return Race(ours, [heap], lambda made: np.array_equal(made, heap()))


@race("`endpoints` of a cave 1024x1024", QUEUE, fill=FILLS)
def far_ends(fill):
    level = cave(1024, fill)

    def are_far_apart(ends):
        found = queue_distances(level.floor, *ends[0])
        return found[ends[1].yx] == found.max()

    return Race(partial(fastgen.endpoints, level), [partial(two_searches, level.floor[None])], are_far_apart)


@race("`shortest_path` across a cave 1024x1024", QUEUE, fill=FILLS, quick=True)
def one_way(fill):
    ends = fastgen.endpoints(level := cave(1024, fill))
    peer = partial(queue_paths, level.floor[None], *(np.array([[*each]]) for each in ends))
    return Race(partial(fastgen.shortest_path, level, *ends), [peer], lambda made: len(made) == peer()[1][0])


@race("1,000 `sample_pairs` in a cave 2000x2000", OPENCV)
def pairs():
    level = cave(2000)

    def are_on_floor(made):
        x, y = np.concatenate(made).T
        return level.floor[y, x].sum() == 2000

    peer = partial(pairs_by_label, level.floor, 1000)
    return Race(partial(fastgen.sample_pairs, level, 1000, seed=7), [peer], are_on_floor)


def problems(kind):
    """A batch, and a start and a goal in each of its maps."""
    batch = KINDS[kind]().batch(range(5000))
    return batch, *(each[:, 0].copy() for each in fastgen.sample_pairs(batch, seed=7))


@race("int32 `distances` in 5,000 maps 64x64", QUEUE, kind=list(KINDS))
def fields(kind):
    batch, starts, _ = problems(kind)
    ours = partial(fastgen.distances, batch, starts, dtype=np.int32, threads=1)
    peer = partial(queue_fields, batch.floor, starts)
    return Race(ours, [peer], lambda made: np.array_equal(made, peer()))


@race("`shortest_path` in 5,000 maps 64x64", QUEUE, kind=list(KINDS))
def paths(kind):
    batch, starts, goals = problems(kind)
    ours = partial(fastgen.shortest_path, batch, starts, goals, threads=1)
    peer = partial(queue_paths, batch.floor, starts, goals)
    return Race(ours, [peer], lambda made: np.array_equal(np.diff(made.starts), peer()[1]))


@race("`metrics` of 3,000 caves 47x31", QUEUE)
def figures():
    batch = fastgen.Cave(47, 31, connect=True).batch(range(3000))
    return Race(
        partial(fastgen.metrics, batch, threads=1),
        [partial(two_searches, batch.floor)],
        lambda made: np.allclose(made["floor_share"], batch.floor.mean(axis=(1, 2))) and all(made["regions"] == 1),
    )
