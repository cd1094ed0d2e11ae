"""A gate and its key for connected maps with a ring of wall. The likeliest sites are tried in turn, each by a flood."""

import numba
import numpy as np

from benchmarks.peers.paths import fill_field


@numba.njit(cache=True)
def gated(floors):
    """A row for each map: the start, the exit, the gate's first and last cells, and the key. A lack is 0."""
    count, height, width = floors.shape
    made = np.zeros((count, 5), np.int64)
    found = np.empty(height * width, np.int32)
    queue = np.empty(height * width, np.uint32)
    for index in range(count):
        floor = floors[index].ravel()
        last = np.count_nonzero(floor) - 1
        fill_field(found, floor, queue, np.argmax(floor), 0, width)
        start = np.int64(queue[last])
        fill_field(found, floor, queue, start, 0, width)
        way = traced(found, np.int64(queue[last]), width)
        made[index, :2] = start, way[-1]
        fair = found[queue[last * 3 // 5]]
        made[index, 2:] = gate_and_key(floor, way, fair, found, queue, width)
    return made


@numba.njit(cache=True)
def traced(found, cell, width):
    way = np.empty(found[cell] + 1, np.int64)
    for length in range(len(way) - 1, -1, -1):
        way[length] = cell
        for step in (-1, 1, -width, width):
            if found[cell + step] == length - 1:
                cell += step
                break
    return way


@numba.njit(cache=True)
def gate_and_key(floor, way, fair, seen, queue, width):
    """Try the sites outward from the step `fair`. Each flood marks `seen` with a higher number, but below wall's."""
    for cell in range(len(seen)):
        seen[cell] = 0 if floor[cell] else 2**30
    steps = np.zeros(len(floor), np.int32)
    steps[way] = np.arange(len(way))
    is_bypassed = np.zeros(len(way), np.bool_)
    mark = 0
    for step in np.argsort(np.abs(np.arange(1, len(way) - 1) - fair)) + 1:
        if is_bypassed[step]:
            continue
        along = width if abs(way[step] - way[step - 1]) == 1 else 1
        first = last = way[step]
        while floor[first - along]:
            first -= along
        while floor[last + along]:
            last += along
        if last - first > 2 * along:
            continue
        mark += 1
        seen[first : last + 1 : along] = mark
        rejoined = leak(seen, mark, queue, steps, way[step - 1], width)
        is_bypassed[step:rejoined] = True
        if not rejoined:
            mark += 1
            seen[first : last + 1 : along] = mark
            return first, last, farthest_from(way[:step], seen, mark, queue, width)
    return 0, 0, 0


@numba.njit(cache=True)
def leak(seen, mark, queue, steps, source, width):
    """Flood in eight directions, until a step of the way that comes later than `source`. Returns that step, or 0."""
    queue[0] = source
    seen[source] = mark
    head, tail = 0, 1
    while head < tail:
        here = queue[head]
        head += 1
        if steps[here] > steps[source]:
            return steps[here]
        for step in (-1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1):
            near = np.uint32(here + step)
            if seen[near] < mark:
                seen[near] = mark
                queue[tail] = near
                tail += 1
    return 0


@numba.njit(cache=True)
def farthest_from(sources, seen, mark, queue, width):
    head, tail = 0, len(sources)
    queue[:tail] = sources
    seen[sources] = mark
    while head < tail:
        here = queue[head]
        head += 1
        for step in (-1, 1, -width, width):
            near = np.uint32(here + step)
            if seen[near] < mark:
                seen[near] = mark
                queue[tail] = near
                tail += 1
    return np.int64(queue[tail - 1])
