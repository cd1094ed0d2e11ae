"""Lava with bridges for maps with a ring of wall: floods label the shores, and one search finds the bridges."""

import numba
import numpy as np

ROCK, LAVA = -1, -2  # Any other label is a shore's, from 1.
COSTS = np.array([8, 4, 3, 2])


@numba.njit(cache=True)
def with_lava(floors, masks):
    """Each map's lava and bridges."""
    count, height, width = floors.shape
    lava = np.zeros((count, height * width), np.bool_)
    bridges = np.zeros((count, height * width), np.bool_)
    labels, queue, lengths, before, following = np.empty((5, height * width), np.int32)
    for index in range(count):
        floor, mask = floors[index].ravel(), masks[index].ravel()
        for cell in range(len(floor)):
            labels[cell] = ROCK if not floor[cell] else LAVA if mask[cell] and is_broad(floor, cell, width) else 0
        shores = label_shores(labels, queue, width)
        for cell in range(len(floor)):
            lava[index, cell] = labels[cell] == LAVA
        meetings = spread(labels, lava[index], lengths, before, following, width)
        meetings.sort()
        groups = np.arange(shores + 1)
        for _, cell, other in meetings:
            first, second = group_of(groups, labels[cell]), group_of(groups, labels[other])
            if first != second:
                groups[first] = second
                for end in (cell, other):
                    while lava[index, end]:
                        lava[index, end] = False
                        bridges[index, end] = True
                        end = before[end]
    return lava.reshape(floors.shape), bridges.reshape(floors.shape)


@numba.njit(inline="always")
def is_broad(floor, cell, width):
    for across in (-1, 1):
        for down in (-width, width):
            if floor[cell + across] and floor[cell + down] and floor[cell + across + down]:
                return True
    return False


@numba.njit(cache=True)
def label_shores(labels, queue, width):
    """Number the shores, and turn the slivers into lava."""
    shores = 0
    for first in range(len(labels)):
        if labels[first] == 0:
            shores += 1
            labels[first] = shores
            queue[0] = first
            head, size, is_beside_lava = 0, 1, False
            while head < size:
                cell = queue[head]
                head += 1
                for near in (cell - 1, cell + 1, cell - width, cell + width):
                    label = labels[np.uint64(near)]
                    is_beside_lava |= label == LAVA
                    if label == 0:
                        labels[np.uint64(near)] = shores
                        queue[np.uint64(size)] = near
                        size += 1
            if size < 16 and is_beside_lava:
                for cell in queue[:size]:
                    labels[cell] = LAVA
    return shores


@numba.njit(cache=True)
def spread(labels, lava, lengths, before, following, width):
    """Give each cell of lava its nearest shore's label, by a ring of buckets. Returns where two labels meet."""
    buckets = np.zeros(16, np.int32)
    meetings = [(0, 0, 0) for _ in range(0)]
    waiting = 0
    for cell in range(len(labels)):
        if labels[cell] > 0 and (lava[cell - 1] | lava[cell + 1] | lava[cell - width] | lava[cell + width]):
            lengths[cell] = 0
            following[cell], buckets[0] = buckets[0], cell
            waiting += 1
    length = 0
    while waiting:
        while buckets[length & 15]:
            cell = np.int64(buckets[length & 15])
            buckets[length & 15] = following[cell]
            waiting -= 1
            for near in (cell - width, cell + width, cell - 1, cell + 1):
                if labels[near] == LAVA:
                    labels[near], before[near] = labels[cell], cell
                    lengths[near] = length + COSTS[clearance(labels, near, width)]
                    following[near], buckets[lengths[near] & 15] = buckets[lengths[near] & 15], near
                    waiting += 1
                elif lava[near] and labels[near] != labels[cell]:
                    meetings.append((length + lengths[near], cell, near))
        length += 1
    return meetings


@numba.njit(inline="always")
def clearance(labels, cell, width):
    """How many cells, up to 3, are clear of rock in each of eight directions."""
    for reach in range(1, 4):
        for step in (1, width - 1, width, width + 1):
            if labels[cell + reach * step] == ROCK or labels[cell - reach * step] == ROCK:
                return reach - 1
    return 3


@numba.njit(inline="always")
def group_of(groups, shore):
    while groups[shore] != shore:
        groups[shore] = groups[groups[shore]]
        shore = groups[shore]
    return shore
