"""Searches with a queue, buckets or a heap, on maps with a ring of wall."""

import heapq

import numba
import numpy as np

from benchmarks.peers.regions import opencv_labels


@numba.njit(cache=True)
def queue_distances(floor, x, y):
    """-1 where there is no way. The ring of wall spares it any test of bounds."""
    width = floor.shape[1]
    unseen = floor.copy().ravel()
    found = np.full(floor.size, -1, np.int32)
    queue = np.empty(floor.size, np.uint32)
    head = 0
    tail = 1
    queue[0] = y * width + x
    found[queue[0]] = 0
    unseen[queue[0]] = False
    while head < tail:
        here = queue[head]
        head += 1
        farther = found[here] + 1
        for step in (-1, 1, -width, width):
            near = np.uint32(here + step)
            if unseen[near]:
                unseen[near] = False
                found[near] = farther
                queue[tail] = near
                tail += 1
    return found.reshape(floor.shape)


def tcod_distances(costs, start):
    """A wall costs 0."""
    import tcod.path

    found = tcod.path.maxarray(costs.shape, np.int32)
    found[start[1], start[0]] = 0
    return tcod.path.dijkstra2d(found, costs, 1, 0, out=found)


@numba.njit(cache=True)
def fill_field(found, floor, queue, start, goal, width):
    """Walls start as -1 and floor as -2. It stops at the goal, if that is a cell."""
    for i in range(len(found)):
        found[i] = -2 if floor[i] else -1
    head = 0
    tail = 1
    queue[0] = start
    found[start] = 0
    while head < tail and queue[head] != goal:
        here = queue[head]
        head += 1
        farther = found[here] + 1
        for step in (-1, 1, -width, width):
            near = np.uint32(here + step)
            if found[near] == -2:
                found[near] = farther
                queue[tail] = near
                tail += 1


@numba.njit(cache=True)
def queue_fields(floors, starts):
    """Every floor cell is reached in these maps."""
    found = np.empty(floors.shape, np.int32)
    queue = np.empty(floors[0].size, np.uint32)
    width = floors.shape[2]
    for i in range(len(floors)):
        fill_field(found[i].ravel(), floors[i].ravel(), queue, starts[i, 1] * width + starts[i, 0], 0, width)
    return found


@numba.njit(cache=True)
def queue_paths(floors, starts, goals):
    found = np.empty(floors[0].size, np.int32)
    queue = np.empty(floors[0].size, np.uint32)
    width = floors.shape[2]
    cells = np.empty(floors.size, np.uint32)
    counts = np.empty(len(floors), np.int64)
    total = 0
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


@numba.njit(cache=True)
def farthest(floor, queue, start):
    width = floor.shape[1]
    unseen = floor.copy().ravel()
    head = 0
    tail = 1
    queue[0] = start
    unseen[start] = False
    while head < tail:
        here = queue[head]
        head += 1
        for step in (-1, 1, -width, width):
            near = np.uint32(here + step)
            if unseen[near]:
                unseen[near] = False
                queue[tail] = near
                tail += 1
    return queue[tail - 1]


@numba.njit(cache=True)
def two_searches(floors):
    """It takes the floor to be one region."""
    queue = np.empty(floors[0].size, np.uint32)
    ends = np.empty((len(floors), 2), np.uint32)
    for index, floor in enumerate(floors):
        ends[index, 0] = farthest(floor, queue, floor.argmax())
        ends[index, 1] = farthest(floor, queue, ends[index, 0])
    return ends


@numba.njit(cache=True)
def dijkstra(floor, x, y):
    width = floor.shape[1]
    free = floor.ravel()
    found = np.full(floor.size, np.inf)
    heap = [(0.0, y * width + x)]
    found[y * width + x] = 0
    while heap:
        length, here = heapq.heappop(heap)
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)):
            near = here + dx + dy * width
            farther = length + (2**0.5 if dx and dy else 1)
            if farther < found[near] and free[near] and free[here + dx] and free[here + dy * width]:
                found[near] = farther
                heapq.heappush(heap, (farther, near))
    return found.reshape(floor.shape)


@numba.njit(cache=True)
def ring_fields(found, costs, starts):
    """Dial's search for each map, with a linked list for each of 256 buckets. A wall costs 0, and its result is -1."""
    width = costs.shape[2]
    nexts = np.empty(costs[0].size, np.uint32)
    firsts = np.zeros(256, np.uint32)
    for i in range(len(costs)):
        lengths = found[i].ravel()
        lengths[:] = -1
        unseen = costs[i].copy().ravel()
        start = firsts[0] = starts[i, 1] * width + starts[i, 0]
        nexts[start] = lengths[start] = unseen[start] = 0
        length = 0
        waiting = 1
        while waiting:
            here = firsts[length & 255]
            firsts[length & 255] = 0
            while here:
                waiting -= 1
                for step in (-1, 1, -width, width):
                    near = np.uint32(here + step)
                    if unseen[near]:
                        farther = lengths[near] = length + unseen[near]
                        unseen[near] = 0
                        nexts[near] = firsts[farther & 255]
                        firsts[farther & 255] = near
                        waiting += 1
                here = nexts[here]
            length += 1
    return found


@numba.njit(cache=True)
def heap_fields(found, costs, starts):
    """A binary heap in two arrays, which each cell enters once, as its first offer is its best. A wall costs 0."""
    width = costs.shape[2]
    keys = np.empty(costs[0].size + 2)
    cells = np.empty(len(keys), np.uint32)
    one = np.uint64(1)
    for i in range(len(costs)):
        lengths, own = found[i].ravel(), costs[i].ravel()
        lengths[:] = np.inf
        unseen = own > 0
        start = cells[1] = starts[i, 1] * width + starts[i, 0]
        keys[1] = lengths[start] = unseen[start] = 0
        count = one
        while count:
            length, here = keys[1], cells[1]
            key, cell = keys[count], cells[count]
            count -= one
            hole = one
            while hole + hole <= count:
                child = hole + hole + np.uint64(keys[hole + hole + one] < keys[hole + hole])
                if keys[child] >= key:
                    break
                keys[hole], cells[hole] = keys[child], cells[child]
                hole = child
            keys[hole], cells[hole] = key, cell
            for step in (-1, 1, -width, width):
                near = np.uint32(here + step)
                if unseen[near]:
                    unseen[near] = False
                    farther = lengths[near] = length + own[near]
                    hole = count = count + one
                    while hole > one and keys[hole >> one] > farther:
                        keys[hole], cells[hole] = keys[hole >> one], cells[hole >> one]
                        hole >>= one
                    keys[hole], cells[hole] = farther, near
    return found


def pairs_by_label(floor, count):
    """More draws than needed, less those that are walls or apart."""
    labels = opencv_labels(floor).ravel()
    drawn = np.random.default_rng(7).integers(0, floor.size, (2, 8 * count))
    return drawn[:, (labels[drawn[0]] == labels[drawn[1]]) & (labels[drawn[0]] > 0)][:, :count]
