"""Starts and exits, figures, pairs and single ways."""

import heapq
from functools import partial

import cv2
import numba
import numpy as np

import fastgen
from benchmarks.case import Race, race
from benchmarks.cases.datasets import queue_paths
from benchmarks.cases.playable import queue_distances

SIZES = (2500, 1700), (47, 31)


def cave(width, height):
    return fastgen.Cave(width, height, connect=True).generate(3)


@numba.njit(cache=True)
def farthest(floor, queue, start):
    width, unseen, head, tail, queue[0] = floor.shape[1], floor.copy().ravel(), 0, 1, start
    unseen[start] = False
    while head < tail:
        here, head = queue[head], head + 1
        for step in (-1, 1, -width, width):
            near = np.uint32(here + step)
            if unseen[near]:
                unseen[near], queue[tail] = False, near
                tail += 1
    return queue[tail - 1]


@numba.njit(cache=True)
def two_searches(floors):
    """It takes the floor to be one region."""
    queue, ends = np.empty(floors[0].size, np.uint32), np.empty((len(floors), 2), np.uint32)
    for index, floor in enumerate(floors):
        ends[index, 0] = farthest(floor, queue, floor.argmax())
        ends[index, 1] = farthest(floor, queue, ends[index, 0])
    return ends


@numba.njit(cache=True)
def dijkstra(floor, x, y):
    width, free, found = floor.shape[1], floor.ravel(), np.full(floor.size, np.inf)
    heap, found[y * width + x] = [(0.0, y * width + x)], 0
    while heap:
        length, here = heapq.heappop(heap)
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)):
            near, farther = here + dx + dy * width, length + (2**0.5 if dx and dy else 1)
            if farther < found[near] and free[near] and free[here + dx] and free[here + dy * width]:
                found[near] = farther
                heapq.heappush(heap, (farther, near))
    return found.reshape(floor.shape)


def pairs_by_label(floor, count):
    """More draws than needed, less those that are walls or apart."""
    labels = cv2.connectedComponents(floor.view(np.uint8), connectivity=4)[1].ravel()
    drawn = np.random.default_rng(7).integers(0, floor.size, (2, 8 * count))
    return drawn[:, (labels[drawn[0]] == labels[drawn[1]]) & (labels[drawn[0]] > 0)][:, :count]


@race("endpoints {}x{}", *SIZES)
def far_ends(width, height):
    level = cave(width, height)

    def are_far_apart(ends):
        return (found := queue_distances(level.floor, *ends[0]))[ends[1].yx] == found.max()

    peers = {"two numba queues": partial(two_searches, level.floor[None])}
    return Race(partial(fastgen.endpoints, level), peers, are_far_apart)


@race("metrics of 3,000 caves 47x31")
def figures():
    batch = fastgen.Cave(47, 31, connect=True).batch(range(3000))
    return Race(
        partial(fastgen.metrics, batch, threads=1),
        {"two numba queues": partial(two_searches, batch.floor)},
        lambda made: np.allclose(made["floor_share"], batch.floor.mean(axis=(1, 2))),
    )


@race("shortest path across {}x{}", *SIZES)
def one_way(width, height):
    ends = fastgen.endpoints(level := cave(width, height))
    peer = partial(queue_paths, level.floor[None], *(np.array([[*each]]) for each in ends))
    ours = partial(fastgen.shortest_path, level, *ends)
    return Race(ours, {"numba queue": peer}, lambda made: len(made) == peer()[1][0])


@race("octile distances {}x{}", (900, 700), (47, 31))
def octile(width, height):
    start = fastgen.endpoints(level := cave(width, height))[0]
    peer = partial(dijkstra, level.floor, *start)
    ours = partial(fastgen.distances, level, start, metric="octile")
    return Race(ours, {"numba heap": peer}, lambda made: np.allclose(made, peer()))


@race("{2} pairs in {0}x{1}", (2500, 1700, 1000), (47, 31, 10))
def pairs(width, height, count):
    level = cave(width, height)
    return Race(
        partial(fastgen.sample_pairs, level, count, seed=7),
        {"OpenCV's labels": partial(pairs_by_label, level.floor, count)},
        lambda made: all(level.floor[y, x] for x, y in np.concatenate(made)),
    )
