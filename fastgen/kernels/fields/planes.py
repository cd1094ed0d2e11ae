"""Drawing on planes of bits."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.jit import helper, inlined, kernel


@kernel
def spread(planes: Bits, reach: int) -> None:
    """Set every cell that is within `reach` of a set one, along x and y alike."""
    for index in range(len(planes)):
        dilate(planes[index], reach, reach, reach, reach)


@helper
def dilate(plane: Bits, left: int, up: int, right: int, down: int) -> None:
    """Grow each set cell into a rectangle that reaches so far each way. Spare bits may be set too.

    The rounds add copies that are shifted by 1, 2, 4 and so on, which leaves no gap, even at an edge.
    """
    words = plane.reshape(-1)
    grown = 0
    while grown < max(left, up, right, down):
        shift = min(grown + 1, 63)
        # Each loop runs in the direction in which it reads only words that it has not changed yet.
        if left > grown:
            _add_leftwards(plane, np.uint64(min(shift, left - grown)))
        if right > grown:
            _add_rightwards(plane, np.uint64(min(shift, right - grown)))
        if up > grown:
            below = words[min(shift, up - grown) * plane.shape[1] :]
            for i in range(len(below)):
                words[i] |= below[i]
        if down > grown:
            below = words[min(shift, down - grown) * plane.shape[1] :]
            for i in range(len(below) - 1, -1, -1):
                below[np.uint64(i)] |= words[np.uint64(i)]
        grown += shift


@inlined
def _add_leftwards(plane: Bits, shift: Word) -> None:
    for y in range(len(plane)):
        row = plane[y]
        for i in range(len(row) - 1):
            row[i] |= row[i] >> shift | row[np.uint64(i + 1)] << (np.uint64(64) - shift)
        row[-1] |= row[-1] >> shift


@inlined
def _add_rightwards(plane: Bits, shift: Word) -> None:
    for y in range(len(plane)):
        row = plane[y]
        for i in range(len(row) - 1, 0, -1):
            row[np.uint64(i)] |= row[np.uint64(i)] << shift | row[np.uint64(i - 1)] >> (np.uint64(64) - shift)
        row[0] |= row[0] << shift
