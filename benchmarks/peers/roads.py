"""Roads between towns, on maps with a ring of wall."""

import numba
import numpy as np

ONE = np.uint64(1)


@numba.njit(cache=True)
def road_trees(costs, towns, town_starts):
    """Prim's tree, from one search that goes on from each town that it reaches. A wall costs 0."""
    count, height, width = costs.shape
    roads = np.zeros((count, height * width), np.bool_)
    lengths = np.empty(height * width)
    parents = np.empty(height * width, np.uint32)
    is_waiting = np.zeros(height * width, np.bool_)
    keys = np.empty(8 * height * width)
    cells = np.empty(len(keys), np.uint32)
    for index in range(count):
        own = towns[town_starts[index] : town_starts[index + 1]]
        for x, y in own:
            is_waiting[y * width + x] = True
        lengths[:] = np.inf
        left = len(own)
        for x, y in own:
            if is_waiting[y * width + x]:
                cells[1] = parents[y * width + x] = y * width + x
                keys[1] = lengths[y * width + x] = 0
                left = grow(roads[index], costs[index].ravel(), width, lengths, parents, is_waiting, left, keys, cells)
    return roads.reshape(costs.shape)


@numba.njit(cache=True)
def grow(road, costs, width, lengths, parents, is_waiting, left, keys, cells):
    """Join the towns of one region, from the cell in the binary heap. Returns how many towns are left."""
    count = ONE
    while count and left:
        length, here = keys[1], cells[1]
        key, cell = keys[count], cells[count]
        count -= ONE
        hole = ONE
        while hole + hole <= count:
            child = hole + hole + np.uint64(keys[hole + hole + ONE] < keys[hole + hole])
            if keys[child] >= key:
                break
            keys[hole], cells[hole] = keys[child], cells[child]
            hole = child
        keys[hole], cells[hole] = key, cell
        if length > lengths[here]:
            continue
        if is_waiting[here]:
            paint(road, width, parents, here)
            is_waiting[here] = False
            length = lengths[here] = 0.0
            parents[here] = here
            left -= 1
        for dy in range(-1, 2):
            for dx in range(-1, 2):
                near = np.uint32(here + dx + dy * width)
                farther = length + costs[near] * (2**0.5 if dx and dy else 1)
                is_better = costs[near] and farther < lengths[near]
                if is_better and costs[np.uint32(here + dx)] and costs[np.uint32(here + dy * width)]:
                    lengths[near] = farther
                    parents[near] = here
                    hole = count = count + ONE
                    while hole > ONE and keys[hole >> ONE] > farther:
                        keys[hole], cells[hole] = keys[hole >> ONE], cells[hole >> ONE]
                        hole >>= ONE
                    keys[hole], cells[hole] = farther, near
    return left


@numba.njit(cache=True)
def paint(road, width, parents, cell):
    while parents[cell] != cell:
        road[cell] = road[cell - cell % width + parents[cell] % width] = True
        cell = parents[cell]
    road[cell] = True
