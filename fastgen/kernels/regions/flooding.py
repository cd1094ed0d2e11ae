"""Flooding by sweeps down and up the rows. A few reach most of an open region, far sooner than labelling its runs."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import ONE, Word
from fastgen.kernels.bitwise import NOTHING, count_ones, sideways
from fastgen.kernels.jit import helper, inlined

# Once this share of a cave is floor, one region usually holds most of that floor.
OPEN = 0.58

UNTIL_FULL = 2**62  # This many sweeps never run out.


@helper
def wall_share(bits: Bits, width: int) -> float:
    """The share of a map's cells that are wall, judged by every seventh row."""
    walls = rows = 0
    for y in range(0, len(bits), 7):
        rows += 1
        for word in range(bits.shape[1]):
            walls += count_ones(bits[y, word])
    return walls / (rows * width)


@helper
def flood_main_region(reached: Bits, floor: Bits) -> bool:
    """Flood a framed map from a broad place near the top. Returns whether that reaches about 3/4 of the floor."""
    middle = floor.shape[1] // 2
    best = 1
    for y in range(1, min(len(floor) - 2, 24) + 1):
        if _breadth(floor[y, middle]) > _breadth(floor[best, middle]):
            best = y
    cells = floor[best, middle]
    while cells & cells >> 1:  # Every run loses its last cell, until only the starts of the longest are left.
        cells &= cells >> 1
    reached[best, middle] = cells & ~(cells - ONE)
    flood(reached, floor, 3)
    lead = 0  # This is positive if over 3/4 of the floor in every seventh row is reached.
    for y in range(1, len(floor) - 1, 7):
        for word in range(floor.shape[1]):
            lead += 4 * count_ones(reached[y, word]) - 3 * count_ones(floor[y, word])
    return lead > 0


@helper
def flood(reached: Bits, cells: Bits, sweeps: int) -> None:
    """Spread `reached` through `cells`. Both are framed maps."""
    flood_board(reached.reshape(-1), cells.reshape(-1), cells.shape[1], sweeps)


@helper
def flood_board(reached: Bits, passable: Bits, stride: int, sweeps: int) -> None:
    """Spread `reached` through the `passable` cells, until it stops growing or the sweeps run out.

    Both are flat, with `stride` words to a row. The first and last rows are empty, and so is the last bit of each row.
    """
    for sweep in range(sweeps):
        has_grown = _sweep(reached, passable, stride, -1) if sweep & 1 else _sweep(reached, passable, stride, 1)
        if not has_grown:
            return


@inlined
def _sweep(reached: Bits, passable: Bits, stride: int, step: int) -> bool:
    """Visit each word once, forwards if `step` is 1 and backwards if it is -1. Returns whether any has grown."""
    added = behind = NOTHING
    first = stride if step > 0 else len(reached) - stride - 1
    for count in range(len(reached) - 2 * stride):
        word = first + step * count
        here, own = reached[np.uint64(word)], passable[np.uint64(word)]
        if own & ~here:
            # The next word has not had its turn, so look ahead to what the row just swept will give it. Otherwise a
            # sweep would spread only to one side.
            following = np.uint64(word + step)
            ahead = reached[following] | reached[np.uint64(word + step - step * stride)] & passable[following]
            touched = reached[np.uint64(word - stride)] | reached[np.uint64(word + stride)]
            touched |= sideways(behind, here, ahead) if step > 0 else sideways(ahead, here, behind)
            fresh = touched & own & ~here
            # With one word to a row, most words gain nothing and are skipped. With more, that branch is unpredictable.
            if stride > 1 or fresh:
                here = reached[np.uint64(word)] = here | _whole_runs(touched & own, own)
                added |= fresh
        behind = here
    return added != 0


@inlined
def _breadth(cells: Word) -> int:
    """About how many of the cells start five in a row."""
    return count_ones(cells & cells >> 1 & cells >> 2 & cells >> 4)


@inlined
def _whole_runs(seeds: Word, cells: Word) -> Word:
    """The runs of `cells` that hold a seed.

    Adding a seed carries to the high end of its run, and clears the cells on the way. A mirror gives the low end.

        cells          0111100110
        seeds          0001000000
        cells + seeds  1000100110
        upward         0111000000
    """
    upward = cells & ~(cells + seeds) | seeds
    mirrored = _mirror(cells)
    return upward | _mirror(mirrored & ~(mirrored + _mirror(seeds)))


@intrinsic  # type: ignore[untyped-decorator]
def _mirror(context: Any, word: Any) -> Any:
    return types.uint64(types.uint64), lambda _, builder, __, values: builder.bitreverse(values[0])
