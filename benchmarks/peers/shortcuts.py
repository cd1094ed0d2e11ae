"""Shortcuts, as a capable user would dig them in numba."""

import numpy as np
from numba import njit


@njit(cache=True)
def _is_near(floor, width, start, goal, detour, seen, stamp, queue):
    """A breadth-first search that stops at the goal, and skips cells from which the goal is too far."""
    goal_y, goal_x = divmod(goal, width)
    queue[0, 0], queue[0, 1], queue[0, 2] = start, start % width, start // width
    seen[start] = stamp
    head, tail = 0, 1
    for steps in range(1, detour + 1):
        first, head = head, tail
        for index in range(first, head):
            cell, x, y = queue[index, 0], queue[index, 1], queue[index, 2]
            if abs(x - goal_x) + abs(y - goal_y) > detour - steps + 1:
                continue
            for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                near = np.uint64(cell + dx + dy * width)
                if floor[near] and seen[near] != stamp:
                    seen[near] = stamp
                    queue[tail, 0], queue[tail, 1], queue[tail, 2] = near, x + dx, y + dy
                    tail += 1
        if seen[goal] == stamp:
            return True
    return False


@njit(cache=True)
def dig_straight_shortcuts(floors, detour, reach):
    """List the gaps, which may slant by a cell, and try them shortest first. The maps have a ring of wall."""
    _, height, width = floors.shape
    seen = np.zeros(height * width, np.int32)
    queue = np.empty((2 * (detour + 1) ** 2, 3), np.int32)
    gaps = np.empty((reach, 2 * height * width, 3), np.int32)
    stamp = 0
    for level in range(len(floors)):
        floor = floors[level].reshape(-1)
        counts = np.zeros(reach, np.int64)
        for y in range(1, height - 1):
            for x in range(1, width - 1):
                cell = y * width + x
                if not floor[cell]:
                    continue
                for step, aside, room in ((1, width, width - 2 - x), (width, 1, height - 2 - y)):
                    if floor[cell + step]:
                        continue
                    for drift in (0, aside, -aside):
                        if drift and (floor[cell + drift] or floor[cell + drift + step]):
                            continue
                        for length in range(1, min(reach + 1, room)):
                            ahead = cell + (length + 1) * step
                            if floor[ahead] or floor[ahead + drift]:
                                if not (drift and floor[ahead]):
                                    index = counts[length - 1]
                                    gaps[length - 1, index, 0] = cell
                                    gaps[length - 1, index, 1] = step
                                    gaps[length - 1, index, 2] = drift
                                    counts[length - 1] += 1
                                break
        for length in range(1, reach + 1):
            for index in range(counts[length - 1]):
                start, step, drift = gaps[length - 1, index]
                ahead = start + (length + 1) * step
                stamp += 1
                if not _is_near(floor, width, start, ahead + drift, detour, seen, stamp, queue):
                    floor[start:ahead:step] = True
                    floor[ahead - step + drift] = True
    return floors
