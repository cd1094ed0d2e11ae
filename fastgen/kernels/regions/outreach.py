"""The same bridges as `bridges` finds, sooner where one region holds most of the floor.

That region is flooded, and only the rest is labelled. Each other region looks outward for its shortest bridge, and
joins what it meets. The shortest bridge out of any group of regions is in the minimum tree, so their order is free.
"""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Ints, Table
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import count_ones, first_one, last_one, span
from fastgen.kernels.jit import allocating, helper, inlined
from fastgen.kernels.regions.bridges import order_of
from fastgen.kernels.regions.flooding import flooded
from fastgen.kernels.regions.runs import WALL, Runs, find_runs
from fastgen.kernels.regions.union_find import counting, root

Bridge = tuple[int, int, int, int, int]  # its order, then the x and y of its own end and of the other


@helper
def is_open(bits: Bits, width: int) -> bool:
    """Whether there is enough floor for this search to be the faster one."""
    walls = rows = 0
    for y in range(0, len(bits), 7):
        rows += 1
        for word in range(bits.shape[1]):
            walls += count_ones(bits[y, word])
    return walls < 0.42 * rows * width


@allocating
def reach_out(bits: Bits, width: int, longest: int) -> tuple[Table, bool]:
    """The tree's bridges of up to `longest` steps, as `find_bridges` gives them, and whether those are all."""
    height, words = bits.shape
    (floor, main), rest = flooded(bits, width), np.empty_like(bits)
    for y in range(height):
        for word in range(words):
            rest[y, word] = floor[y + 1, word + 1] ^ main[y + 1, word + 1]
    runs = find_runs(rest, width, WALL)
    # Group 0 is the flooded region, and group i + 1 starts as region i. Each group has a chain of its runs.
    groups, chains = counting(runs.regions + 1), np.full((3, runs.regions + 1), -1, np.int32)
    links = np.empty((len(runs.labels), 2), np.int32)
    _chain_runs(groups, chains, links, runs, main)
    found, waiting = np.empty((runs.regions, 7), np.int64), counting(2 * runs.regions + 1)
    count, is_whole = _join_all(found, waiting, (groups, chains, links), runs, (bits, floor, main), longest)
    return found[:count], is_whole


@helper
def _chain_runs(groups: Ints, chains: Ints, links: Ints, runs: Runs, main: Bits) -> None:
    """A chain is its first run, its last, and whether it is queued. A link is a run's row and the next run.

    What touches the flooded region joins it.
    """
    for y in range(len(runs.firsts) - 1):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            group, start, stop = runs.labels[run] + 1, runs.ends[2 * run], runs.ends[2 * run + 1]
            links[run, 0], links[run, 1] = y, chains[0, group]
            chains[0, group], chains[1, group] = run, run if chains[1, group] < 0 else chains[1, group]
            if groups[group] and (
                _first_floor(main[y], start, stop) < stop
                or _first_floor(main[y + 2], start, stop) < stop
                or _first_floor(main[y + 1], start - 1, stop + 1) <= stop
            ):
                groups[group] = 0


@helper
def _join_all(
    found: Table,
    waiting: Ints,
    state: tuple[Ints, Ints, Ints],
    runs: Runs,
    views: tuple[Bits, Bits, Bits],
    longest: int,
) -> tuple[int, bool]:
    """A group that has grown goes to the back of the queue, so each run is searched only a few times."""
    (groups, chains, links), (bits, floor, main) = state, views
    count, turn, queued, alone = 0, 0, runs.regions + 1, 0
    while turn + 1 < queued:
        turn += 1
        group = waiting[turn]
        chains[2, group] = 0
        if groups[group] != group:
            continue
        _toggle(floor, chains[0, group], links, runs)
        order, x, y, to_x, to_y = _shortest_bridge(chains[0, group], links, runs, bits, floor, longest)
        _toggle(floor, chains[0, group], links, runs)
        if to_x < 0:
            alone += 1
            continue
        other = (
            0
            if _first_floor(main[to_y + 1], to_x, to_x + 1) == to_x
            else root(groups, _region_at(runs, to_x, to_y) + 1)
        )
        if (to_y, to_x) < (y, x):
            x, y, to_x, to_y = to_x, to_y, x, y
        row = found[count]
        row[0], row[1], row[2], row[3], row[4], row[5], row[6] = order, group, other, x, y, to_x, to_y
        count += 1
        groups[group] = other
        if other:
            links[chains[1, other], 1], chains[1, other] = chains[0, group], chains[1, group]
            if not chains[2, other]:
                waiting[queued], chains[2, other] = other, -1
                queued += 1
    return count, alone == 0


@helper
def _toggle(floor: Bits, run: int, links: Ints, runs: Runs) -> None:
    """Hide a group from its own search, or bring it back."""
    while run >= 0:
        start, stop = runs.ends[2 * run], runs.ends[2 * run + 1]
        for word in range(start >> 6, (stop + 63) >> 6):
            floor[links[run, 0] + 1, word + 1] ^= span(word, start, stop)
        run = links[run, 1]


@helper
def _shortest_bridge(run: int, links: Ints, runs: Runs, bits: Bits, floor: Bits, longest: int) -> Bridge:
    best, height, width = ((longest + 1 << 31) - 1, -1, -1, -1, -1), len(bits), 64 * bits.shape[1]
    while run >= 0:
        y, left, right = links[run, 0], runs.ends[2 * run], runs.ends[2 * run + 1] - 1
        rise = 0
        while rise <= best[0] >> 31:
            for to_y in range(y - rise, y + rise + 1, max(2 * rise, 1)):
                if 0 <= to_y < height:
                    slack, row = (best[0] >> 31) - rise, floor[to_y + 1]
                    start, stop = max(left - slack, 0), min(right + slack + 1, width)
                    to_x = _first_floor(row, start, stop)
                    if to_x < left:
                        best = _better(best, left, y, _last_floor(row, left), to_y)
                        to_x = _first_floor(row, left, stop)
                    if to_x < stop:
                        best = _better(best, min(to_x, right), y, to_x, to_y)
            rise += 1
        run = links[run, 1]
    return best


@inlined
def _better(best: Bridge, x: int, y: int, to_x: int, to_y: int) -> Bridge:
    order = order_of(x, y, to_x, to_y) if (y, x) < (to_y, to_x) else order_of(to_x, to_y, x, y)
    return (order, x, y, to_x, to_y) if order < best[0] else best


@inlined
def _first_floor(row: Bits, start: int, stop: int) -> int:
    """In a framed row. It gives `stop` or more if there is none before that."""
    word = start >> 6
    cells = row[np.uint64(word + 1)] >> np.uint64(start & 63)
    while not cells:
        word += 1
        start = 64 * word
        if start >= stop:
            return stop
        cells = row[np.uint64(word + 1)]
    return start + first_one(cells)


@inlined
def _last_floor(row: Bits, stop: int) -> int:
    """The last before `stop`, in a framed row that has one."""
    word = stop >> 6
    cells = row[np.uint64(word + 1)] & (ONE << np.uint64(stop & 63)) - ONE
    while not cells:
        word -= 1
        cells = row[np.uint64(word + 1)]
    return 64 * word + last_one(cells)


@inlined
def _region_at(runs: Runs, x: int, y: int) -> int:
    run = runs.firsts[y]
    while runs.ends[2 * run + 1] <= x:
        run += 1
    return runs.labels[run]
