"""Linear interpolation, along y and then along x, from samples on every 2nd, 4th or 8th cell to all the cells.

A kernel calls its inner loops with the step as a constant, since only then are they unrolled and vectorised.
"""

import numpy as np
from numpy.typing import NDArray

from fastgen.kernels.arrays import Bytes, Floats, Ints, Table, copy_row
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.jit import helper, inlined, kernel

Doubles = NDArray[np.float64]
# For each cell along an axis: the index of the number before it, of the one after it, and how far it is between them.
Neighbours = tuple[Table, Table, Doubles]


@kernel
def interpolate(out: Floats, samples: Floats, step: int) -> None:
    """Give each cell its number. The last row and column of `samples` lie just beyond `out`."""
    for index in range(len(out)):
        for y in range(out.shape[1]):
            row, down = divmod(y, step)
            upper, lower = samples[index, row], samples[index, row + 1]
            if step == 8:
                _fill_row(out[index, y], upper, lower, down, 8)
            elif step == 4:
                _fill_row(out[index, y], upper, lower, down, 4)
            else:
                _fill_row(out[index, y], upper, lower, down, 2)


@kernel
def below(out: Bytes, samples: Floats, step: int, level: np.float32) -> None:
    """A bit for each cell to which `interpolate` gives a number below `level`. The samples span whole bytes.

    They come as `[y, map, x]`, so that a row runs through all the maps, and is long enough to vectorise.
    """
    lines = samples.reshape(len(samples), -1)
    scratch = np.empty((3, lines.shape[1]), np.int32)
    corners = np.empty((4, lines.shape[1]), np.float32)
    _pack_rows(out, lines, step, level, scratch, corners)


@kernel
def means_as_bytes(out: Bytes, samples: Floats) -> None:
    """The mean of each square of four samples, in 256ths, from 0 to 255."""
    for index in range(len(out)):
        for y in range(out.shape[1]):
            upper, lower = samples[index, y], samples[index, y + 1]
            for x in range(len(upper) - 1):
                total = (upper[x] + lower[x]) + (upper[x + 1] + lower[x + 1])
                mean = total * np.float32(256 / 4) + np.float32(0.5)
                out[index, y, x] = np.int32(min(mean, np.float32(255)) if mean > 0 else np.float32(0))


@kernel
def stretch(out: Doubles, array: Doubles, rows: Neighbours, columns: Neighbours) -> None:
    """Fill `out` by bilinear interpolation between the numbers of `array`, which may lie any distance apart."""
    above, beneath, down = rows
    left, right, across = columns
    lines = np.empty((2, len(across)))
    for y in range(len(out)):
        if y == 0 or above[y] != above[y - 1]:
            for line, row in enumerate((above[y], beneath[y])):
                for x in range(len(across)):
                    first = array[row, left[x]]
                    lines[line, x] = first + (array[row, right[x]] - first) * across[x]
        share = down[y]
        for x in range(len(across)):
            out[y, x] = lines[0, x] + (lines[1, x] - lines[0, x]) * share


@inlined
def _between(first: np.float32, second: np.float32, past: int, step: int) -> np.float32:
    return first + (second - first) * (np.float32(past) * np.float32(1 / step))


@inlined
def _fill_row(row: Floats, upper: Floats, lower: Floats, down: int, step: int) -> None:
    for i in range(len(upper) - 1):
        left = _between(upper[i], lower[i], down, step)
        right = _between(upper[i + 1], lower[i + 1], down, step)
        for past in range(step):
            row[np.uint64(step * i + past)] = _between(left, right, past, step)


@helper
def _pack_rows(out: Bytes, lines: Floats, step: int, level: np.float32, scratch: Ints, corners: Floats) -> None:
    """Do the work of `below`, a row of samples at a time.

    The cells between four samples make a square. An entry of `squares` has a byte for each of one square's rows.
    """
    squares = scratch[0, :-1]
    crossed = scratch[1]
    found = scratch[2]
    columns = lines.shape[1] // len(out)
    for row in range(len(lines) - 1):
        upper, lower = lines[row], lines[row + 1]
        if step == 2:
            _find_squares(squares, (upper, upper[1:], lower, lower[1:]), level, 2)
            _join_squares(out, row, squares, columns, 2)
        elif step == 4:
            count = _gather_crossed(squares, crossed, corners, upper, lower, level)
            _find_squares(found[:count], (corners[0], corners[1], corners[2], corners[3]), level, 4)
            for i in range(count):
                squares[np.uint32(crossed[i])] = found[i]
            _join_squares(out, row, squares, columns, 4)
        else:
            for index in range(len(out)):
                own = slice(index * columns, (index + 1) * columns)
                _pack_edges(out[index, 8 * row :], upper[own], lower[own], level)


@inlined
def _gather_crossed(
    squares: Ints, crossed: Ints, corners: Floats, upper: Floats, lower: Floats, level: np.float32
) -> int:
    """Settle the squares of 4x4 cells that lie on one side of the level. List the others and their corners."""
    for i in range(len(squares)):
        is_below, is_crossed = _sides(upper, lower, i, level)
        squares[i] = 0x0F0F0F0F if is_below else 0
        crossed[i] = is_crossed
    listed = np.uint64(0)
    for i in range(len(squares)):
        counts = np.uint64(crossed[i])
        crossed[listed] = i  # The next one overwrites this unless it counts, so there is no branch to guess wrong.
        listed += counts
    for i in range(listed):
        left = np.uint64(crossed[i])
        corners[0, i], corners[1, i] = upper[left], upper[left + ONE]
        corners[2, i], corners[3, i] = lower[left], lower[left + ONE]
    return int(np.int64(listed))


@inlined
def _find_squares(squares: Ints, corners: tuple[Floats, Floats, Floats, Floats], level: np.float32, step: int) -> None:
    """Work out the cells of each square from its corners. Bit `8 * y + x` is set if that cell is below the level."""
    upper_left, upper_right, lower_left, lower_right = corners
    for i in range(len(squares)):
        square = _run_below(upper_left[i], upper_right[i], level, step)
        for down in range(1, step):
            left = _between(upper_left[i], lower_left[i], down, step)
            right = _between(upper_right[i], lower_right[i], down, step)
            square |= _run_below(left, right, level, step) << 8 * down
        squares[i] = square


@inlined
def _join_squares(out: Bytes, row: int, squares: Ints, columns: int, step: int) -> None:
    """Pack one row of squares into each map's rows of cells. A map has `columns` samples in a row."""
    for index in range(len(out)):
        own = squares[index * columns :]
        for down in range(step):
            line = out[index, step * row + down]
            for i in range((columns - 1) * step // 8):
                joined = 0
                for part in range(8 // step):
                    joined |= own[np.uint64(8 // step * i + part)] << step * part
                line[i] = joined >> 8 * down


@inlined
def _pack_edges(band: Bytes, upper: Floats, lower: Floats, level: np.float32) -> None:
    """Write one map's row of squares of 8x8 cells. Such a field changes slowly, so the level crosses few of them."""
    # A square on one side of the level is 0 or 255 in every row. A crossed one is marked 1 until it is worked out.
    squares = band[0, : len(upper) - 1]
    for i in range(len(squares)):
        is_below, is_crossed = _sides(upper, lower, i, level)
        squares[i] = 255 if is_below else is_crossed
    for down in range(1, 8):
        copy_row(band[down, : len(squares)], squares)
    for i in range(len(squares)):
        if squares[i] == 1:
            for down in range(8):
                left = _between(upper[i], lower[i], down, 8)
                right = _between(upper[i + 1], lower[i + 1], down, 8)
                band[down, i] = _run_below(left, right, level, 8)


@inlined
def _sides(upper: Floats, lower: Floats, i: int, level: np.float32) -> tuple[bool, bool]:
    """Whether all the corners of a square are below the level, and whether only some are."""
    a, b, c, d = upper[i] < level, upper[i + 1] < level, lower[i] < level, lower[i + 1] < level
    is_below = a & b & c & d
    return is_below, (a | b | c | d) ^ is_below


@inlined
def _run_below(left: np.float32, right: np.float32, level: np.float32, step: int) -> int:
    """A bit for each cell from one sample up to the next, which is set if the cell is below the level."""
    bits = int(left < level)
    for past in range(1, step):
        bits |= int(_between(left, right, past, step) < level) << past
    return bits
