"""A pass of any rule, a byte a cell: for weights too large for a circuit, and for wide rules in place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Cells
from fastgen.kernels.arrays import Bytes, copy_row
from fastgen.kernels.automaton.cellwise import FEW_FLIPS, Pass
from fastgen.kernels.jit import helper, kernel

# Sums are int16 where that is enough, which halves the work.
Sums = NDArray[Any]


def one_pass(in_place: bool, cells: Cells, framed: Cells, each: Pass) -> None:
    """Run one pass on `cells`. Only a pass in place heeds locks."""
    rule = each.weights, each.flips, each.echoes
    _one_pass(cells.view(np.uint8), framed.view(np.uint8), each.locked, rule, (*each.free,), in_place, each.wraps)


@kernel
def _one_pass(
    maps: Bytes,
    framed: Bytes,
    locked: Cells,
    rule: tuple[Sums, Sums, Sums],
    free: Rectangle,
    in_place: bool,
    wraps: bool,
) -> None:
    weights, flips, echoes = rule
    left, top, width, height = free
    sums = np.empty(width, weights.dtype)
    fresh = np.empty(width, np.uint8)
    unlocked = np.empty(0, np.bool_)
    for index in range(len(maps)):
        for y in range(top, top + height):
            row = maps[index, y, left : left + width]
            _add_up(sums, framed[index], weights, left, y)
            _look_up(fresh if in_place else row, sums, flips)
            if in_place:
                locks = locked[index, y, left:] if len(locked) else unlocked
                _pass_changes_on(row, fresh, locks, sums, flips, echoes)
                _reframe(framed[index], maps[index, y], y, len(weights) // 2, wraps)


@helper
def _add_up(sums: Sums, framed: Bytes, weights: Sums, left: int, y: int) -> None:
    for x in range(len(sums)):
        sums[x] = 0
    for dy in range(len(weights)):
        for dx in range(len(weights)):
            weight = weights[dy, dx]
            cells = framed[y + dy, left + dx :]
            for x in range(len(sums) if weight else 0):
                sums[x] += weight * cells[x]


@helper
def _look_up(row: Bytes, sums: Sums, flips: Sums) -> None:
    if len(flips) > FEW_FLIPS:
        for x in range(len(row)):
            row[x] = np.searchsorted(flips, sums[x], side="right") & 1
        return
    for x in range(len(row)):
        row[x] = 0
    for flip in flips:
        for x in range(len(row)):
            row[x] ^= sums[x] >= flip


@helper
def _pass_changes_on(row: Bytes, fresh: Bytes, locks: Cells, sums: Sums, flips: Sums, echoes: Sums) -> None:
    """Update a row in place, from left to right.

    `fresh` has each cell's outcome as long as no cell before it changes. When one does, the sums of the cells that see
    it are corrected, and those cells are looked up again.
    """
    stale_until = -1
    for x in range(len(row)):
        cell = np.searchsorted(flips, sums[x], side="right") & 1 if x <= stale_until else 1 if fresh[x] else 0
        if cell != row[x] and not (len(locks) and locks[x]):
            row[x] = cell
            for echo in range(len(echoes)):
                later = x + echoes[echo, 0]
                if later < len(row):
                    sums[np.uint64(later)] += (2 * cell - 1) * echoes[echo, 1]
                    stale_until = max(stale_until, later)


@helper
def _reframe(framed: Bytes, row: Bytes, y: int, reach: int, wraps: bool) -> None:
    """Copy a finished row into `framed`. On a map that wraps, it may also show in the frame on every side."""
    height, width = len(framed) - 2 * reach, len(row)
    for image in range(y + reach, len(framed) if wraps else y + reach + 1, height):
        target = framed[image, reach:]
        copy_row(target[:width], row)
        for x in range(reach if wraps else 0):
            framed[image, x], target[width + x] = row[(x - reach) % width], row[x % width]
    for image in range(y + reach - height, -1 if wraps else y + reach, -height):
        copy_row(framed[image], framed[y + reach])
