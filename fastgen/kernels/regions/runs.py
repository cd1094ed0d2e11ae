"""4-connected regions, found by joining runs of packed cells to the runs above them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Ints
from fastgen.kernels.bit_logic import ONE, ONES, Word, low_bits
from fastgen.kernels.bitwise import count_ones, first_one, span
from fastgen.kernels.jit import allocating, helper, inlined, kernel
from fastgen.kernels.regions.union_find import counting, join

FLOOR, WALL = ONES, np.uint64(0)  # what turns that kind of cell into ones
_PLACES = 1 << np.arange(32, dtype=np.uint32)


class Runs(NamedTuple):
    """Stretches of one kind of cell, in reading order. Run i is from `ends[2 * i]` up to `ends[2 * i + 1]`."""

    firsts: Ints  # row y has the runs from firsts[y] up to firsts[y + 1]
    ends: Ints
    labels: Ints  # from 0, in the order in which regions first appear
    regions: int


@allocating
def find_runs(bits: Bits, width: int, kind: Word) -> Runs:
    count = _count_runs(bits, width, kind)
    firsts, ends = np.empty(len(bits) + 1, np.int32), np.empty(2 * count, np.int32)
    labels = counting(count)
    firsts[0] = 0
    for y in range(len(bits)):
        firsts[y + 1] = _list_runs(ends, firsts[y], bits[y], width, kind)
        if y:
            _join_rows(labels, bits[y - 1 : y + 1], width, kind, (firsts[y - 1], firsts[y]))
    regions = 0
    for run in range(count):  # a parent comes before its children, so it is already numbered
        is_root = labels[run] == run
        labels[run] = regions if is_root else labels[np.uint32(labels[run])]
        regions += is_root
    return Runs(firsts, ends, labels, regions)


@inlined
def _cells(row: Bits, word: int, width: int, kind: Word) -> Word:
    return (row[word] ^ kind) & low_bits(width - 64 * word)


@inlined
def _changes(row: Bits, word: int, width: int, kind: Word, before: Word) -> tuple[Word, Word]:
    """The cells that differ from their left neighbour, and the word's last cell."""
    cells = _cells(row, word, width, kind)
    return cells ^ (cells << 1 | before), cells >> 63


@helper
def _count_runs(bits: Bits, width: int, kind: Word) -> int:
    count = 0
    for y in range(len(bits)):
        before = np.uint64(0)
        for word in range(bits.shape[1]):
            changes, before = _changes(bits[y], word, width, kind, before)
            count += count_ones(changes)
        count += before != 0
    return count // 2


@kernel
def most_runs(maps: Bits, width: int) -> int:
    """A bound on the runs of floor and on those of wall, which differ by at most one a row."""
    count = 0
    for index in range(len(maps)):
        count += _count_runs(maps[index], width, WALL) + maps.shape[1]
    return count


@helper
def _list_runs(ends: Ints, first: int, row: Bits, width: int, kind: Word) -> int:
    end, before = 2 * first, np.uint64(0)
    for word in range(len(row)):
        changes, before = _changes(row, word, width, kind, before)
        while changes:
            ends[np.uint64(end)] = 64 * word + first_one(changes)
            changes &= changes - ONE
            end += 1
    if before:
        ends[end] = width
    return (end + 1) // 2


@helper
def _join_rows(parents: Ints, rows: Bits, width: int, kind: Word, firsts: tuple[int, int]) -> None:
    """Join two runs wherever an overlap starts. The run at a cell is found by counting starts up to it."""
    upper_run, lower_run = firsts[0] - 1, firsts[1] - 1
    upper_before = lower_before = np.uint64(0)
    for word in range(rows.shape[1]):
        upper, lower = _cells(rows[0], word, width, kind), _cells(rows[1], word, width, kind)
        upper_starts, lower_starts = (
            upper & ~(upper << 1 | upper_before),
            lower & ~(lower << 1 | lower_before),
        )
        overlaps = upper & lower & (upper_starts | lower_starts)
        while overlaps:
            so_far = overlaps ^ overlaps - ONE
            join(
                parents,
                upper_run + count_ones(upper_starts & so_far),
                lower_run + count_ones(lower_starts & so_far),
            )
            overlaps &= ~so_far
        upper_run, lower_run = upper_run + count_ones(upper_starts), lower_run + count_ones(lower_starts)
        upper_before, lower_before = upper >> 63, lower >> 63


@allocating
def region_sizes(runs: Runs) -> NDArray[np.int64]:
    sizes = np.zeros(runs.regions, np.int64)
    for run in range(len(runs.labels)):
        sizes[np.uint32(runs.labels[run])] += runs.ends[2 * run + 1] - runs.ends[2 * run]
    return sizes


@helper
def largest(sizes: NDArray[np.int64]) -> int:
    best = 0
    for label in range(len(sizes)):
        if sizes[label] > sizes[best]:
            best = label
    return best


@kernel
def label(out: Ints, counts: NDArray[np.int64], maps: Bits) -> None:
    for index in range(len(maps)):
        counts[index] = _label(out[index], maps[index])


@allocating
def _label(out: Ints, bits: Bits) -> int:
    """Number the floor regions from 1. Most floor is one region, so all of it is first painted as that one."""
    runs = find_runs(bits, out.shape[1], FLOOR)
    main = largest(region_sizes(runs))
    for y in range(len(bits)):
        _paint_floor(out[y], bits[y].view(np.uint32), np.int32(main + 1))
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            if runs.labels[run] != main:
                for x in range(runs.ends[2 * run], runs.ends[2 * run + 1]):
                    out[y, np.uint32(x)] = runs.labels[run] + 1
    return runs.regions


@helper
def _paint_floor(row: Ints, halves: NDArray[np.uint32], value: np.int32) -> None:
    for half in range(len(row) // 32):
        cells = halves[half]
        for x in range(32):
            row[32 * half + x] = 0 if cells & _PLACES[x] else value
    for x in range(len(row) & -32, len(row)):
        row[x] = 0 if halves[x >> 5] & _PLACES[x & 31] else value


@kernel
def cull(maps: Bits, locked: Bits, width: int, min_floor: int, min_wall: int) -> None:
    """A region that holds a locked cell stays. Without locks, `locked` has no rows."""
    for index in range(len(maps)):
        bits = maps[index]
        if min_wall > 1:
            runs = find_runs(bits, width, WALL)
            sizes = region_sizes(runs)
            _keep_edge_regions(sizes, runs, width, min_wall)
            _flip_small(bits, locked[index], runs, sizes, min_wall)
        if min_floor > 1:
            runs = find_runs(bits, width, FLOOR)
            _flip_small(bits, locked[index], runs, region_sizes(runs), min_floor)


@helper
def _keep_edge_regions(sizes: NDArray[np.int64], runs: Runs, width: int, enough: int) -> None:
    height = len(runs.firsts) - 1
    for y in range(height):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            if y == 0 or y == height - 1 or runs.ends[2 * run] == 0 or runs.ends[2 * run + 1] == width:
                sizes[runs.labels[run]] = enough


@helper
def _flip_small(bits: Bits, locked: Bits, runs: Runs, sizes: NDArray[np.int64], least: int) -> None:
    for y in range(len(locked)):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            start, stop = runs.ends[2 * run], runs.ends[2 * run + 1]
            for word in range(start >> 6, (stop + 63) >> 6):
                if locked[y, word] & span(word, start, stop):
                    sizes[runs.labels[run]] = least
    for y in range(len(bits)):
        for run in range(runs.firsts[y], runs.firsts[y + 1]):
            if sizes[np.uint32(runs.labels[np.uint32(run)])] < least:
                start, stop = runs.ends[2 * run], runs.ends[2 * run + 1]
                for word in range(start >> 6, (stop + 63) >> 6):
                    bits[y, word] ^= span(word, start, stop)
