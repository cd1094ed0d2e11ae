"""Unity's `string.GetHashCode` and `System.Random`, and the cave script that draws from them."""

import numpy as np
from numpy.typing import NDArray

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Ints, copy_row
from fastgen.kernels.automaton.sweep import framed, from_lines, sweep_by_majority
from fastgen.kernels.byte_cells import pack_drawn
from fastgen.kernels.jit import allocating, helper, inlined, kernel

LAG = 55  # The state of `System.Random` is its last 55 draws.
LARGEST = 2**31 - 1
SCRIPT_STEPS = 5

_DRAWS_AT_ONCE = 2048


@kernel
def hash_strings(out: Ints, units: NDArray[np.uint16]) -> None:
    """The hash of each NUL-terminated string of UTF-16 code units."""
    index = length = 0
    even = odd = 5381  # The units at even and at odd positions have a hash each.
    for unit in units:
        if unit == 0:
            out[index] = even + odd * 1566083941
            index += 1
            length = 0
            even = odd = 5381
        else:
            even, odd = (even, odd * 33 ^ unit) if length & 1 else (even * 33 ^ unit, odd)
            length += 1


@kernel
def seed_draws(draws: Ints, seed: np.int32) -> None:
    """Fill the first 55 places of `draws` with the state that `System.Random(seed)` starts from."""
    older = 161803398 - abs(max(int(seed), -LARGEST))
    newer = 1
    draws[LAG - 1] = older
    for i in range(1, LAG):
        draws[21 * i % LAG - 1] = newer
        older, newer = newer, int(_difference(older, newer))
    for _ in range(4):
        for i in range(LAG):
            draws[i] = _difference(draws[i], draws[(i + 31) % LAG])


@kernel
def extend_draws(draws: Ints) -> None:
    """Fill all places after the first 55. A draw is the one 55 before it, less the one 34 before."""
    # No draw depends on another of the same 32, so the inner loop can be vectorised.
    for start in range(0, len(draws) - LAG, 32):
        fresh = draws[start + LAG : start + LAG + 32]
        far = draws[start:]
        near = draws[start + 21 :]
        for i in range(len(fresh)):
            fresh[i] = _difference(far[i], near[i]) - (np.int32(far[i] - near[i]) == LARGEST)


@inlined
def _difference(a: int, b: int) -> np.int32:
    wrapped = np.int32(a - b)
    return np.int32(wrapped + LARGEST) if wrapped < 0 else wrapped


@kernel
def script_lines(width: int, height: int, seed: np.int32, percent: int, steps: int | np.int64) -> Bits:
    """The Unity script's cave after so many `steps`, as the lines that `sweep` works on."""
    lines = framed(width, height)
    if width > 2 and height > 2:
        _random_fill(lines[2:-2, 1:-1], height, seed, np.int32(-(-percent * LARGEST // 100)))
    for _ in range(steps):
        sweep_by_majority(lines, height)
    return lines


@kernel
def script_caves(out: Bits, width: int, seeds: Ints, percent: int) -> None:
    for index, seed in enumerate(seeds):
        from_lines(out[index], script_lines(width, out.shape[1], seed, percent, np.int64(SCRIPT_STEPS)))


@allocating
def _random_fill(inner_lines: Bits, height: int, seed: np.int32, threshold: np.int32) -> None:
    """Draw walls in the order in which the script does. Its `Next(0, 100) < percent` is `draw < threshold`."""
    each = height - 2
    lines_at_once = min(max(_DRAWS_AT_ONCE // each, 1), len(inner_lines))
    draws = np.empty(LAG + lines_at_once * each, np.int32)
    flags = np.ones(64 * inner_lines.shape[1], np.uint8)
    seed_draws(draws, seed)
    for first in range(0, len(inner_lines), lines_at_once):
        extend_draws(draws)
        for x in range(min(lines_at_once, len(inner_lines) - first)):
            _compare(flags[1 : 1 + each], draws[LAG + x * each :], threshold)
            pack_drawn(inner_lines[first + x : first + x + 1], flags, len(flags))
        copy_row(draws[:LAG], draws[-LAG:])


@helper
def _compare(flags: NDArray[np.uint8], draws: Ints, threshold: np.int32) -> None:
    for i in range(len(flags)):
        flags[i] = draws[i] < threshold
