"""Smooth noise, and the plain draws of `Chance`. They fix every user's maps; `fastgen.reference` spells out the first.

An octave is a square grid of random knots, blurred by a cubic B-spline. That curve is so near to a bell that blurring
along x and then along y favours no direction. Only operations that IEEE 754 rounds exactly are used, in a fixed
order, so every CPU gives the same bits. None is a fused multiply-add, which code for any x86-64 would have to emulate.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Floats, Table
from fastgen.kernels.hashing import FIELDS, hash_at, stage_key
from fastgen.kernels.jit import allocating, helper, kernel

_ROWS_AT_ONCE = 48  # With a power of two, the numbers of a column would crowd into a few sets of the cache.
_KNOT_MEAN = 2 * 0xFFFF
_KNOT_VARIANCE = 2.0**32 / 3


class _Axis(NamedTuple):
    """How the samples along one axis are blended from knots, four to a sample."""

    knots: Table  # The positions of all the knots that are needed.
    firsts: Table  # For each sample, where its four begin in `knots`.
    weights: Floats  # A column of four for each sample.


@kernel
def field_keys(keys: Keys, constant: np.int64) -> None:
    """Turn each map's own key into the one for the field that has this `constant`."""
    for index in range(len(keys)):
        keys[index] = hash_at(stage_key(keys[index], FIELDS), constant)


@kernel
def clouds(out: Floats, area: Rectangle, step: int, keys: Keys, spacings: Table) -> None:
    """Fill `out[y, map, x]` for every `step`th cell. `area` is counted in steps.

    `spacings` has the distance between the knots of each octave, in 256ths of a cell. The maps lie side by side, so
    that the rows are long enough to vectorise however small a map is.
    """
    x, y, width, height = area
    variance = 0.0
    for octave in range(len(spacings)):
        variance += _KNOT_VARIANCE / (1 << 2 * octave)
    for octave in range(len(spacings)):
        strength = 1 / np.sqrt(variance) / (1 << octave)
        columns = _axis(x, width, step, spacings[octave], 1.0)
        rows = _axis(y, height, step, spacings[octave], strength)
        lines = _blurred_along_x(_row_keys(keys, octave, rows.knots), columns)
        _blend(out.reshape(height, -1), lines.reshape(len(rows.knots), -1), rows, len(keys) * width, octave > 0)
    _even_out(out.reshape(-1))


@allocating
def _axis(start: int, count: int, step: int, spacing: int, strength: float) -> _Axis:
    knots = np.empty(4 * count, np.int64)
    firsts = np.empty(count, np.int64)
    weights = np.empty((4, count), np.float32)
    listed = 0
    for i in range(count):
        knot, past = divmod(256 * step * (start + i), spacing)  # Whole numbers lose no detail far from the origin.
        for near in range(knot - 1, knot + 3):
            if not listed or near > knots[listed - 1]:
                knots[listed] = near
                listed += 1
        firsts[i] = listed - 4
        t = past / spacing
        s = 1 - t
        a = s * s * s
        b = 4 - 3 * t * t * (1 + s)
        c = 4 - 3 * s * s * (1 + t)
        d = t * t * t
        # With this scale the noise is as strong between the knots as on them, so that their grid does not show.
        scale = strength / np.sqrt(a * a + b * b + c * c + d * d)
        weights[0, i] = a * scale
        weights[1, i] = b * scale
        weights[2, i] = c * scale
        weights[3, i] = d * scale
    return _Axis(knots[:listed], firsts, weights)


@allocating
def _row_keys(keys: Keys, octave: int, knot_rows: Table) -> Bits:
    """A key for each row of knots in each map, with the maps counting fastest."""
    row_keys = np.empty((len(knot_rows), len(keys)), np.uint64)
    for index in range(len(keys)):
        key = hash_at(np.uint64(keys[index]), octave)
        for y in range(len(knot_rows)):
            row_keys[y, index] = hash_at(key, knot_rows[y])
    return row_keys.reshape(-1)


@allocating
def _blurred_along_x(row_keys: Bits, columns: _Axis) -> Floats:
    """Draw each key's row of knots, and blur it. The work is transposed to `[x, y]`, so that `_blend` vectorises."""
    knot_columns, firsts, _ = columns
    lines = np.empty((len(row_keys), len(firsts)), np.float32)
    words = np.empty(_ROWS_AT_ONCE, np.uint64)
    knots = np.empty((len(knot_columns), _ROWS_AT_ONCE), np.float32)
    turned = np.empty((len(firsts), _ROWS_AT_ONCE), np.float32)
    for top in range(0, len(row_keys), _ROWS_AT_ONCE):
        own = row_keys[top : top + _ROWS_AT_ONCE]
        _draw_knots(knots, own, knot_columns, words, words.view(np.uint32))
        _blend(turned, knots, columns, len(own), False)
        _transpose(lines[top : top + _ROWS_AT_ONCE], turned)
    return lines


@helper
def _draw_knots(knots: Floats, row_keys: Bits, knot_columns: Table, words: Bits, halves: NDArray[np.uint32]) -> None:
    """Fill `knots[x, y]` with sums of the four quarters of a random word, which are spread much like a bell curve.

    `halves` is a view of `words`. The sums have a loop of their own, since they vectorise and the hashes may not.
    """
    for x in range(len(knots)):
        column = knot_columns[x]
        for y in range(len(row_keys)):
            words[y] = hash_at(row_keys[y], column)
        for y in range(len(row_keys)):
            low, high = halves[2 * y], halves[2 * y + 1]
            total = (low & 0xFFFF) + (low >> 16) + (high & 0xFFFF) + (high >> 16)
            knots[x, y] = np.float32(np.int32(total)) - np.float32(_KNOT_MEAN)


@helper
def _blend(out: Floats, lines: Floats, axis: _Axis, length: int, adds: bool) -> None:
    """Set the first `length` numbers of each row to a weighted sum of four `lines`, or, if it `adds`, add that sum."""
    _, firsts, weights = axis
    for i in range(len(out)):
        first = firsts[i]
        a, b, c, d = lines[first], lines[first + 1], lines[first + 2], lines[first + 3]
        of_a, of_b, of_c, of_d = weights[0, i], weights[1, i], weights[2, i], weights[3, i]
        row = out[i]
        for j in range(length):
            total = (of_a * a[j] + of_b * b[j]) + (of_c * c[j] + of_d * d[j])
            row[j] = row[j] + total if adds else total


@helper
def _transpose(out: Floats, turned: Floats) -> None:
    for y in range(len(out)):
        for x in range(len(turned)):
            out[y, x] = turned[x, y]


@helper
def _even_out(values: Floats) -> None:
    """Replace each value by the share of a bell curve that lies below it (Abramowitz and Stegun, 26.2.18)."""
    for i in range(len(values)):
        z = abs(values[i])
        base = z * np.float32(0.019527) + np.float32(0.000344)
        base = z * base + np.float32(0.115194)
        base = z * base + np.float32(0.196854)
        base = z * base + np.float32(1)
        square = base * base
        tail = np.float32(0.5) / (square * square)
        values[i] = tail if values[i] < 0 else np.float32(1) - tail


@kernel
def draws(out: Floats, area: Rectangle, step: int, keys: Keys) -> None:
    """An unrelated number from 0 up to 1 for every `step`th cell. `area` is counted in steps."""
    left, top, width, height = area
    for index in range(len(keys)):
        for y in range(height):
            key = hash_at(np.uint64(keys[index]), step * (top + y))
            for x in range(width):
                out[index, y, x] = np.float32(hash_at(key, step * (left + x)) >> 40) * np.float32(2.0**-24)
