"""Most of an open cave's largest region, found far sooner than by labelling its runs."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import ONE, Word
from fastgen.kernels.bitwise import count_ones, span
from fastgen.kernels.jit import allocating, helper, inlined

_SWEEPS = 3


@allocating
def flooded(bits: Bits, width: int) -> tuple[Bits, Bits]:
    """The floor, and some of one region of it, from near the top. Both have a frame of empty words."""
    shape = len(bits) + 2, bits.shape[1] + 2
    floor, reached = np.zeros(shape, np.uint64), np.zeros(shape, np.uint64)
    for y in range(len(bits)):
        for word in range(bits.shape[1]):
            floor[y + 1, word + 1] = ~bits[y, word] & span(word, 0, width)
    _flood(reached, floor)
    return floor, reached


@helper
def _flood(reached: Bits, floor: Bits) -> None:
    height, middle, best = len(floor) - 2, floor.shape[1] // 2, 1
    for y in range(1, min(height, 24) + 1):
        if _breadth(floor[y, middle]) > _breadth(floor[best, middle]):
            best = y
    cells = floor[best, middle]
    while cells & cells >> 1:  # down to the start of its longest run
        cells &= cells >> 1
    reached[best, middle] = cells & ~(cells - ONE)
    for sweep in range(_SWEEPS):
        for step in range(height):
            y = height - step if sweep & 1 else step + 1
            row, own, earlier = reached[y], floor[y], reached[y + 1 if sweep & 1 else y - 1]
            for word in range(1, len(row) - 1):
                beside = earlier[word - 1] & floor[y, word - 1], row[word + 1] | earlier[word + 1] & floor[y, word + 1]
                seeds = row[word] | earlier[word] | (row[word - 1] | beside[0]) >> 63 | beside[1] << 63
                row[word] = _whole_runs(seeds & own[word], own[word])


@inlined
def _breadth(cells: Word) -> int:
    return count_ones(cells & cells >> 1 & cells >> 2 & cells >> 4)


@inlined
def _whole_runs(seeds: Word, cells: Word) -> Word:
    """Adding a seed to its run carries to the run's end. In a mirror, it carries to the start."""
    upward = cells & ~(cells + seeds) | seeds
    mirrored = _mirror(cells)
    return upward | _mirror(mirrored & ~(mirrored + _mirror(seeds)))


@intrinsic  # type: ignore[untyped-decorator]
def _mirror(context: Any, word: Any) -> Any:
    return types.uint64(types.uint64), lambda _, builder, __, values: builder.bitreverse(values[0])
