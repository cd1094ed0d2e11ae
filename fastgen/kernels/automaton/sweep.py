"""In-place passes of a rule on the eight neighbours: each cell sees its earlier neighbours already updated.

A sweep runs along `lines`: the map's rows or columns, packed, with a frame round them. Each cell depends on the new
state of the one before it. So it is worked out twice, after floor and after wall, and then a word's chain of
64 such choices is solved at once.
"""

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import copy_row
from fastgen.kernels.automaton.rule_logic import any_rule, row_sum
from fastgen.kernels.bit_logic import ONE, ONES, Word, Words, add, select
from fastgen.kernels.bitwise import NOTHING, span
from fastgen.kernels.jit import allocating, helper, inlined, kernel

# The borders are numbered in the order of `BORDERS`.
WALL, FLOOR, WRAP, RING, KEEP = range(5)
_NO_TABLE = (NOTHING,) * 20  # The default rule has logic of its own.


@allocating
def framed(count: int, length: int) -> Bits:
    """Make `count` lines of wall, with a frame. Line x is `lines[x + 1, 1:-1]`."""
    return np.full((count + 2, ((length + 63) >> 6) + 2), ONES)


@kernel
def sweep_maps(
    out: Bits,
    source: Bits,
    locked: Bits,
    width: int,
    table: Bits,
    is_majority: bool,
    steps: int,
    border: int,
    by_column: bool,
) -> None:
    """Smooth each map of `source` into `out`. `locked` is empty if there are no locks."""
    count, length = (width, source.shape[1]) if by_column else (source.shape[1], width)
    lines = framed(count, length)
    outside = np.uint64(0) if border == FLOOR else ONES
    locks = framed(count, length) if len(locked) else lines[:0]
    outcomes = np.empty((2, lines.shape[1] - 2), np.uint64)
    for index in range(len(source)):
        _to_lines(lines, source[index], by_column)
        if len(locked):
            _to_lines(locks, locked[index], by_column)
        _frame(lines, length, outside, border == RING)
        for _ in range(steps):
            _sweep(lines, locks, outcomes, length, to_fixed_tuple(table, 20), is_majority, border)
        if by_column:
            from_lines(out[index], lines)
        else:
            for y in range(count):
                copy_row(out[index, y], lines[y + 1, 1:-1])
                out[index, y, -1] &= span(out.shape[2] - 1, 0, width)


@allocating
def _to_lines(lines: Bits, bits: Bits, by_column: bool) -> None:
    if by_column:
        _transpose(lines[1:-1, 1:-1], bits)
    else:
        for y in range(len(bits)):
            copy_row(lines[y + 1, 1:-1], bits[y])


@helper
def _frame(lines: Bits, length: int, outside: Word, with_ring: bool) -> None:
    """Set the frame to `outside`, and the outermost cells too if `with_ring`."""
    ring = 1 if with_ring else 0
    last = lines.shape[1] - 1
    for x in range(len(lines)):
        if ring < x < len(lines) - 1 - ring:
            for i in (0, 1, last - 1, last):
                lines[x, i] = select(span(i - 1, ring, length - ring), lines[x, i], outside)
        else:
            for i in range(last + 1):
                lines[x, i] = outside


@allocating
def from_lines(bits: Bits, lines: Bits) -> None:
    _transpose(bits, lines[1:-1, 1:-1])


@allocating
def _transpose(out: Bits, source: Bits) -> None:
    """Swap the axes of packed cells, 64x64 at a time. The spare bits of `out` are cleared."""
    block = np.empty(64, np.uint64)
    for across in range(0, len(source), 64):
        for down in range(0, len(out), 64):
            for i in range(64):
                block[i] = source[across + i, down >> 6] if across + i < len(source) else np.uint64(0)
            _transpose_block(block)
            for i in range(min(64, len(out) - down)):
                out[down + i, across >> 6] = block[i]


@helper
def _transpose_block(block: Bits) -> None:
    """Swap the two off-diagonal quarters of every square of side 64, then 32, and so on down to 2."""
    half = 32
    left_halves = ONES >> 32
    while half:
        for pair in range(32):
            upper = np.uint64(pair + (pair & -half))
            lower = upper + np.uint64(half)
            differing = (block[upper] >> half ^ block[lower]) & left_halves
            block[upper] ^= differing << half
            block[lower] ^= differing
        half >>= 1
        left_halves ^= left_halves << half


@allocating
def sweep_by_majority(lines: Bits, length: int) -> None:
    """Run one pass of the default rule over the lines, with wall outside and no locks."""
    outcomes = np.empty((2, lines.shape[1] - 2), np.uint64)
    _sweep(lines, lines[:0], outcomes, length, _NO_TABLE, True, WALL)


@helper
def _sweep(lines: Bits, locks: Bits, outcomes: Bits, length: int, table: Words, is_majority: bool, border: int) -> None:
    count = len(lines) - 2
    last = lines.shape[1] - 3
    ring = 1 if border >= RING else 0
    first_free = span(0, ring, length - ring)
    last_free = span(last, ring, length - ring)
    after_floor, after_wall = outcomes[0], outcomes[1]
    if border == WRAP:
        for x in range(count):
            _join_ends(lines[x + 1], length, lines[x + 1, 1])
        copy_row(lines[0], lines[count])
    for x in range(ring, count - ring):
        done = lines[x]
        line = lines[x + 1]
        waiting = lines[x + 2]
        before = line[0] >> 63
        # The last cell will see the first one's new state.
        if border == WRAP:
            first = _outcomes(done, line, waiting, 0, table, is_majority)
            stays = locks[x + 1, 1] if len(locks) else np.uint64(0)
            _join_ends(line, length, select(stays, line[1], first[1] if before else first[0]))
        for i in range(last + 1):
            after_floor[i], after_wall[i] = _outcomes(done, line, waiting, i, table, is_majority)
        for i, free in ((0, first_free), (last, last_free)):
            _hold(after_floor, after_wall, line, i, ~free)
        for i in range(last + 1 if len(locks) else 0):
            _hold(after_floor, after_wall, line, i, locks[x + 1, i + 1])
        for i in range(last + 1):
            line[i + 1] = word = (
                _carry_chain(after_floor[i], after_wall[i], before)
                if is_majority
                else _any_chain(after_floor[i], after_wall[i], before)
            )
            before = word >> 63
        if border == WRAP:
            _join_ends(line, length, line[1])
            if x == 0:
                copy_row(lines[count + 1], line)


@inlined
def _hold(after_floor: Bits, after_wall: Bits, line: Bits, i: int, cells: Word) -> None:
    """Make these `cells` of word `i` stay as they are, whatever comes before them."""
    after_floor[i] = select(cells, line[i + 1], after_floor[i])
    after_wall[i] = select(cells, line[i + 1], after_wall[i])


@inlined
def _join_ends(line: Bits, length: int, first_word: Word) -> None:
    """Put a line's last cell before it, and the first cell of `first_word` after it."""
    end = ONE << np.uint64(length & 63)
    line[1 + (length >> 6)] = select(end, (first_word & ONE) * end, line[1 + (length >> 6)])
    line[0] = line[1 + (length - 1 >> 6)] << np.uint64(-length & 63)


@inlined
def _outcomes(done: Bits, line: Bits, waiting: Bits, i: int, table: Words, is_majority: bool) -> tuple[Word, Word]:
    """What word `i` of a line becomes if the cell before each is floor, and if it is wall."""
    done_low, done_high = row_sum(done[i], done[i + 1], done[i + 2])
    waiting_low, waiting_high = row_sum(waiting[i], waiting[i + 1], waiting[i + 2])
    own = line[i + 1]
    after = line[i + 1] >> 1 | line[i + 2] << 63
    # The other eight cells hold `after + ones + 2 * twos + 4 * fours` walls. Five are needed after a floor, and four
    # after a wall.
    if is_majority:
        ones, carry = add(done_low, waiting_low, own)
        twos, fours = add(done_high, waiting_high, carry)
        return fours & (twos | ones | after), fours | twos & ones & after
    return (
        any_rule((own ^ after, done_low, waiting_low), (own & after, done_high, waiting_high), own, table),
        any_rule((~(own ^ after), done_low, waiting_low), (own | after, done_high, waiting_high), own, table),
    )


@inlined
def _carry_chain(after_floor: Word, after_wall: Word, before: Word) -> Word:
    """Solve a word's chain, for a rule in which a wall before a cell can only help it to be wall.

    A cell is then wall either way, or floor either way, or it follows the cell before. A carry travels through a binary
    sum in just that way, and clears the bits that it passes, so one addition solves all 64 cells:

        after_floor  1 0 0 0 0
        after_wall   1 1 1 0 1    (first cell on the left)
        result       1 1 1 0 0
    """
    follows = after_floor ^ after_wall
    return after_floor | follows & ~(after_floor + after_wall + before)


@inlined
def _any_chain(after_floor: Word, after_wall: Word, before: Word) -> Word:
    """Solve a word's chain for any rule.

    Each cell is `fixed ^ (follows & earlier)`, where `earlier` is the cell `reach` places back. Each round puts in that
    cell's own formula, which doubles the reach.
    """
    follows = after_floor ^ after_wall
    fixed = after_floor ^ follows & before
    for doubling in range(6):
        reach = 1 << doubling
        fixed ^= follows & fixed << reach
        follows &= follows << reach
    return fixed
