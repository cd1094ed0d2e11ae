"""4-connected regions, found by joining runs of packed cells to the runs above them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Ints, Table
from fastgen.kernels.bit_logic import ONE, ONES, Word, low_bits
from fastgen.kernels.bitwise import count_ones, first_one, ones_in, span
from fastgen.kernels.jit import allocating, helper, inlined, kernel
from fastgen.kernels.regions.union_find import join

# The two kinds of cell. In `word ^ kind`, the cells of that kind are ones.
FLOOR = ONES
WALL = np.uint64(0)

# `_list_ends` writes this many ends of runs at a time. Few words of a cave have more.
_AT_ONCE = 12
PLACES = 1 << np.arange(32, dtype=np.uint32)  # A loop that looks its bits up here vectorises.


class Runs(NamedTuple):
    """Stretches of one kind of cell, in reading order. Run i is from `ends[2 * i]` up to `ends[2 * i + 1]`."""

    firsts: Ints  # Row y has the runs from firsts[y] up to firsts[y + 1].
    ends: Ints
    labels: Ints  # This is each run's region. They count from 0, in the order in which they first appear.
    regions: int
    changes: Bits  # It has a bit for each of the `ends`. A row's last may lie just beyond the map, in a further word.
    before: Table  # For each word of `changes`, this is how many ends come earlier in the map.


@allocating
def find_runs(bits: Bits, width: int, kind: Word) -> Runs:
    """Find the runs of one `kind` of cell, which is `FLOOR` or `WALL`, and the region of each."""
    firsts, changes, before = _find_changes(bits, width, kind)
    count = firsts[-1]
    ends = np.empty(2 * count + _AT_ONCE, np.int32)
    labels = np.empty(count, np.int32)
    _list_ends(ends, changes, before)
    regions = _label_runs(labels, firsts, ends, changes, before)
    return Runs(firsts, ends[: 2 * count], labels, regions, changes, before)


@inlined
def extent(ends: Ints, run: int) -> tuple[Any, Any]:
    """A run's start and stop. They are int64, since a function is compiled again for each type that it is given."""
    return np.int64(ends[np.uint64(2 * run)]), np.int64(ends[np.uint64(2 * run + 1)])


@inlined
def run_from(runs: Runs, x: int, y: int) -> int:
    """The run that holds a cell of the map, or else the next run in reading order."""
    return _ends_up_to(runs.changes[np.uint64(y)], runs.before[np.uint64(y)], x) >> 1


@inlined
def runs_across(runs: Runs, y: int, start: int, stop: int) -> tuple[int, int]:
    """The range of the runs of a row that have a cell from `start` up to `stop`, which is at most the width + 1."""
    return _across(runs.changes[np.uint64(y)], runs.before[np.uint64(y)], start, stop)


@inlined
def flip_run(row: Bits, runs: Runs, run: int) -> None:
    start, stop = extent(runs.ends, run)
    for word in range(start >> 6, (stop + 63) >> 6):
        row[np.uint64(word)] ^= span(word, start, stop)


@inlined
def overlaps(row: Bits, runs: Runs, run: int) -> bool:
    """Whether `row` has a set bit at any cell of a run."""
    start, stop = extent(runs.ends, run)
    found = np.uint64(0)
    for word in range(start >> 6, (stop + 63) >> 6):
        found |= row[np.uint64(word)] & span(word, start, stop)
    return found != 0


@allocating
def _find_changes(bits: Bits, width: int, kind: Word) -> tuple[Ints, Bits, Table]:
    """The `firsts`, `changes` and `before` of `Runs`."""
    last = width // 64
    firsts = np.empty(len(bits) + 1, np.int32)
    changes = np.empty((len(bits), last + 1), np.uint64)
    before = np.empty(changes.shape, np.int64)
    ends = 0
    for y in range(len(bits)):
        firsts[y] = ends >> 1
        previous = np.uint64(0)
        for word in range(last + 1):
            cells = bits[y, min(word, bits.shape[1] - 1)] ^ kind
            if word == last:
                cells &= low_bits(width & 63)
            changes[y, word] = changed = cells ^ (cells << 1 | previous >> 63)  # These differ from the cell before.
            before[y, word] = ends
            ends += count_ones(changed)
            previous = cells
    firsts[len(bits)] = ends >> 1
    return firsts, changes, before


@helper
def _list_ends(ends: Ints, changes: Bits, before: Table) -> None:
    """Ends are written several at a time, since their number is unpredictable. The next word overwrites the excess."""
    for y in range(len(changes)):
        for word in range(changes.shape[1]):
            left = changes[y, word]
            end = before[y, word]
            while left:
                for i in range(_AT_ONCE):
                    ends[np.uint64(end + i)] = 64 * word + first_one(left)
                    left &= left - ONE
                end += _AT_ONCE


@helper
def _label_runs(labels: Ints, firsts: Ints, ends: Ints, changes: Bits, before: Table) -> int:
    """Join each run to those that it touches in the row above, then number the regions. Returns their count."""
    for run in range(firsts[min(1, len(changes))]):
        labels[run] = run
    for y in range(1, len(changes)):
        above, counts = changes[y - 1], before[y - 1]
        for batch in range(firsts[y], firsts[y + 1], 64):
            # For now, `labels` holds the parents of a union-find. Each run takes the parent of the first run above that
            # it touches, or is its own. The few that touch more are noted in `forks`, so that this loop has no branch.
            forks = np.uint64(0)
            for run in range(batch, min(batch + 64, firsts[y + 1])):
                first, stop = _across(above, counts, *extent(ends, run))
                labels[np.uint64(run)] = run
                labels[np.uint64(run)] = labels[np.uint64(first if first < stop else run)]
                forks |= np.uint64(stop - first > 1) << np.uint64(run - batch)
            for fork in ones_in(forks):
                run = batch + fork
                first, stop = _across(above, counts, *extent(ends, run))
                for other in range(first + 1, stop):
                    join(labels, run, other)
    # Each run copies the label of its parent, which came earlier. A root is its own parent, so it keeps the new number.
    regions = 0
    for run in range(len(labels)):
        parent = labels[run]
        labels[run] = regions
        labels[run] = labels[np.uint32(parent)]
        regions += parent == run
    return regions


@inlined
def _across(changes: Bits, before: Table, start: int, stop: int) -> tuple[int, int]:
    """`runs_across`, for the row whose `changes` and `before` are given.

    Half the number of ends up to a column, rounded down, counts the runs that are over by then. Rounded up, it counts
    those that have begun.
    """
    return _ends_up_to(changes, before, start) >> 1, (_ends_up_to(changes, before, stop - 1) + 1) >> 1


@inlined
def _ends_up_to(changes: Bits, before: Table, x: int) -> int:
    """How many ends the map has up to column `x` of a row, inclusive. The shift drops those after it."""
    word = np.uint64(x >> 6)
    return before[word] + count_ones(changes[word] << np.uint64(~x & 63))


@kernel
def most_runs(maps: Bits, width: int) -> int:
    """A bound on the runs of floor and on those of wall, which differ by at most one a row."""
    count = 0
    for index in range(len(maps)):
        firsts, _, _ = _find_changes(maps[index], width, WALL)
        count += firsts[-1] + maps.shape[1]
    return count


@allocating
def region_sizes(runs: Runs) -> NDArray[np.int64]:
    sizes = np.zeros(runs.regions, np.int64)
    for run in range(len(runs.labels)):
        sizes[np.uint32(runs.labels[run])] += runs.ends[2 * run + 1] - runs.ends[2 * run]
    return sizes


@allocating
def run_rows(runs: Runs) -> Ints:
    """The y of each run."""
    rows = np.empty(len(runs.labels), np.int32)
    for y in range(len(runs.firsts) - 1):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            rows[np.uint64(run)] = y
    return rows


@helper
def largest(sizes: NDArray[np.int64]) -> int:
    best = 0
    for label in range(len(sizes)):
        if sizes[label] > sizes[best]:
            best = label
    return best


@kernel
def label(out: Ints, counts: Table, maps: Bits) -> None:
    """Number the floor regions from 1. Most floor is one region, so all of it is first painted as that one."""
    for index in range(len(maps)):
        runs = find_runs(maps[index], out.shape[2], FLOOR)
        counts[index] = runs.regions
        main = largest(region_sizes(runs))
        for y in range(maps.shape[1]):
            _paint_floor(out[index, y], maps[index, y].view(np.uint32), np.int32(main + 1))
            for run in range(runs.firsts[y], runs.firsts[y + 1]):
                if runs.labels[run] != main:
                    for x in range(runs.ends[2 * run], runs.ends[2 * run + 1]):
                        out[index, y, np.uint32(x)] = runs.labels[run] + 1


@helper
def _paint_floor(row: Ints, halves: NDArray[np.uint32], value: np.int32) -> None:
    for half in range(len(row) // 32):
        cells = halves[half]
        for x in range(32):
            row[32 * half + x] = 0 if cells & PLACES[x] else value
    for x in range(len(row) & -32, len(row)):
        row[x] = 0 if halves[x >> 5] & PLACES[x & 31] else value
