"""Synchronous passes on packed words, in tiles that stay in cache through the noise and every pass.

A tile's rows lie end to end in one run of words, so that its loops vectorise at any width. The end of a row then sees
the start of the next as its neighbour. That does no harm: each end is either reset to the border after every pass, or
lies in the halo, which is at most one word wide and is thrown away. Rows of a single word see only the border.
"""

from typing import NamedTuple

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import copy_row
from fastgen.kernels.automaton.machine_code import OVERRUN, run_loop
from fastgen.kernels.automaton.noise import BLOCK, block_digits, line_keys, noise, varied_noise
from fastgen.kernels.automaton.rule_logic import majority, row_sum
from fastgen.kernels.bit_logic import ONES, Word, Words, low_bits, select
from fastgen.kernels.bitwise import span
from fastgen.kernels.hashing import NOISE_COLUMNS, NOISE_ROWS, stage_key
from fastgen.kernels.jit import allocating, helper, inlined, kernel

_SCRATCH_WORDS = 2**16
_TILE_PITCH = 80
_CELLS, _FIXED, _OUTSIDE, _PLANES = range(4)  # These are the rows of the scratch space.


class Setup(NamedTuple):
    """How to smooth the tiles. It is handed over as a plain tuple, which numba takes far faster."""

    steps: int
    reach: int
    planes: int  # How many planes of row sums the rule needs.
    sum_rows: int  # This and `decide` are the addresses of the rule's two loops, or 0 for the default rule.
    decide: int
    is_floor_outside: int
    keeps_ring: int
    wraps: int
    world: Rectangle
    free: Rectangle


PlainSetup = tuple[int, int, int, int, int, int, int, int, Rectangle, Rectangle]


class Tile(NamedTuple):
    """A rectangle of whole words that is worked on at one time."""

    word: int  # Its left edge, in words.
    y: int
    pitch: int  # Its width, in words.
    rows: int


@kernel
def grow(out: Bits, area: Rectangle, keys: Keys, fills: Bits, held: Rectangle, plain: PlainSetup) -> None:
    """If the fill varies, its blocks cover `held`. numba compiles only the branch for the kind of `fills`."""
    setup = Setup(*plain)
    cores, scratch = _prepare(area, setup)
    for core in cores:
        tile = _with_halo(core, setup)
        columns = np.empty((9, tile.pitch), np.uint64)
        digits = np.empty((9, tile.pitch), np.uint64)
        for index in range(len(keys)):
            if fills.ndim == 2:
                _fill_noise(scratch[_CELLS], tile, keys[index], fills[min(index, len(fills) - 1)], columns)
            else:
                _fill_varied_noise(scratch[_CELLS], tile, keys[index], fills[index], held, columns, digits)
            _run_passes(scratch, tile, setup)
            _store(out[index], area, scratch[_CELLS], tile, core)


@kernel
def smooth(out: Bits, area: Rectangle, source: Bits, held: Rectangle, plain: PlainSetup) -> None:
    setup = Setup(*plain)
    cores, scratch = _prepare(area, setup)
    for core in cores:
        tile = _with_halo(core, setup)
        for index in range(len(source)):
            if setup.wraps:
                _load_wrapped(scratch[_CELLS], tile, source[index], held[2])
            else:
                _load(scratch[_CELLS], tile, source[index], held)
            _run_passes(scratch, tile, setup)
            _store(out[index], area, scratch[_CELLS], tile, core)


@allocating
def _prepare(area: Rectangle, setup: Setup) -> tuple[list[Tile], Bits]:
    """Cut `area` into cores, which are tiles without their halos, and make scratch space for the largest tile."""
    x, y, width, height = area
    across = (width + 63) >> 6
    halo = max(setup.steps, 1) * setup.reach
    pitch = even_share(across, _TILE_PITCH)
    rows = even_share(height, max(_SCRATCH_WORDS // (1 + setup.planes) // pitch, 8 * halo))
    cores = [
        Tile((x >> 6) + left, y + top, min(pitch, across - left), min(rows, height - top))
        for top in range(0, height, rows)
        for left in range(0, across, pitch)
    ]
    planes = max(setup.planes, 1)  # A pass takes the first one's address, even if a 1x1 kernel leaves it unused.
    scratch = np.empty((_PLANES + planes, (pitch + 2) * (rows + 2 * halo) + 2 + OVERRUN), np.uint64)
    outside = scratch[_OUTSIDE]
    for i in range(len(outside)):
        outside[i] = np.uint64(0) if setup.is_floor_outside else ONES
    return cores, scratch


@helper
def even_share(total: int, most: int) -> int:
    """The size of each part, when `total` is cut evenly into as few parts of at most `most` as it can be."""
    return -(-total // -(-total // most))


@helper
def _with_halo(core: Tile, setup: Setup) -> Tile:
    """The tile for a core: all that the core depends on, with as much of the border as the passes read."""
    halo = max(setup.steps, 1) * setup.reach
    left, right = core.word - 1, core.word + core.pitch + 1
    top, bottom = core.y - halo, core.y + core.rows + halo
    if not setup.wraps:
        x, y, width, height = setup.world
        beyond = setup.reach - (setup.free[0] - x)
        first, stop = x >> 6, (x + width + beyond + 63) >> 6
        # The tile spans the world, so the cells after one row's end serve as those before the next.
        if left <= first and right >= stop:
            left, right = first, first + 1 if width <= 64 else stop
        else:
            left, right = max(left, (x - beyond) >> 6), min(right, stop)
        top, bottom = max(top, y - beyond), min(bottom, y + height + beyond)
    return Tile(left, top, right - left, bottom - top)


@inlined
def _place(tile: Tile, word: int, y: int) -> int:
    return 1 + (y - tile.y) * tile.pitch + word - tile.word  # Index 0 is the first word's left neighbour.


@helper
def _fill_noise(cells: Bits, tile: Tile, key: int, fill: Bits, columns: Bits) -> None:
    _draw_columns(columns, tile, key)
    rows_key = stage_key(key, NOISE_ROWS)
    digits = to_fixed_tuple(fill, 9)  # A tuple stays in registers.
    if tile.pitch == 1:
        column = column_keys(columns, 0)
        for y in range(tile.rows):
            cells[1 + y] = noise(line_keys(rows_key, tile.y + y), column, digits)
        return
    for y in range(tile.rows):
        row = line_keys(rows_key, tile.y + y)
        for x in range(tile.pitch):
            cells[np.uint64(1 + y * tile.pitch + x)] = noise(row, column_keys(columns, x), digits)


@helper
def _fill_varied_noise(
    cells: Bits, tile: Tile, key: int, fills: Bits, held: Rectangle, columns: Bits, digits: Bits
) -> None:
    """Fill a tile with noise. Its cells beyond `held` are thrown away, so there the nearest fill will do."""
    _draw_columns(columns, tile, key)
    rows_key = stage_key(key, NOISE_ROWS)
    for y in range(tile.rows):
        if y == 0 or (tile.y + y) % BLOCK == 0:
            blocks = fills[_nearest((tile.y + y) // BLOCK - held[1] // BLOCK, len(fills))]
            for x in range(tile.pitch):
                word = _nearest(tile.word + x - (held[0] >> 6), len(blocks))
                for place, digit in enumerate(block_digits(blocks[word])):
                    digits[place, x] = digit
        row = line_keys(rows_key, tile.y + y)
        for x in range(tile.pitch):
            walls = varied_noise(row, column_keys(columns, x), column_keys(digits, x))
            cells[np.uint64(1 + y * tile.pitch + x)] = walls


@inlined
def _nearest(index: int, count: int) -> int:
    return min(max(index, 0), count - 1)


@inlined
def _draw_columns(columns: Bits, tile: Tile, key: int) -> None:
    columns_key = stage_key(key, NOISE_COLUMNS)
    for x in range(tile.pitch):
        for draw, value in enumerate(line_keys(columns_key, tile.word + x)):
            columns[draw, x] = value


@inlined
def column_keys(keys: Bits, x: int) -> Words:
    """Column `x` of a table of nine rows, as a tuple."""
    return keys[0, x], keys[1, x], keys[2, x], keys[3, x], keys[4, x], keys[5, x], keys[6, x], keys[7, x], keys[8, x]


@helper
def _load(cells: Bits, tile: Tile, source: Bits, held: Rectangle) -> None:
    left, top = held[0] >> 6, held[1]
    first, last = max(tile.word, left), min(tile.word + tile.pitch, left + source.shape[1])
    start, stop = max(tile.y, top), min(tile.y + tile.rows, top + len(source))
    if tile.pitch == source.shape[1] == 1:
        column = cells[_place(tile, first, start) :]
        for y in range(stop - start):
            column[y] = source[np.uint64(start - top + y), 0]
        return
    for y in range(start, stop):
        copy_row(cells[_place(tile, first, y) : _place(tile, last, y)], source[y - top, first - left : last - left])


@helper
def _load_wrapped(cells: Bits, tile: Tile, source: Bits, width: int) -> None:
    first, last = max(tile.word, 0), min(tile.word + tile.pitch, width >> 6)  # These words need no wrapping.
    for y in range(tile.y, tile.y + tile.rows):
        row = source[y % len(source)]
        copy_row(cells[_place(tile, first, y) : _place(tile, last, y)], row[first:last])
        for start, stop in ((tile.word, first), (last, tile.word + tile.pitch)):
            for word in range(start, stop):
                cells[_place(tile, word, y)] = _wrapped_word(row, 64 * word % width, width)


@inlined
def _wrapped_word(row: Bits, x: int, width: int) -> Word:
    """The 64 cells from `x` on, in a row that starts again at its end."""
    word = np.uint64(0)
    filled = 0
    while filled < 64:
        taken = min(64 - (x & 63), width - x)
        word |= row[x >> 6] >> (x & 63) << filled  # The bits past the row's end are 0.
        filled += taken
        x = 0 if x + taken == width else x + taken
    return word


@helper
def _run_passes(scratch: Bits, tile: Tile, setup: Setup) -> None:
    """Smooth the tile in `scratch`. The cells that may not change are put back before and after each pass."""
    size = tile.pitch * tile.rows
    outside = scratch[_OUTSIDE]
    scratch[_CELLS, 0] = scratch[_CELLS, 1 + size] = outside[0]
    cells = scratch[_CELLS, 1 : 1 + size]
    fixed = outside
    if setup.keeps_ring:
        fixed = scratch[_FIXED]
        _copy_beyond(cells, outside, False, tile, setup.world)
        _copy_beyond(fixed, cells, True, tile, setup.free)
    for step in range(setup.steps + 1):
        if step and setup.decide:
            before, after = (outside, outside) if tile.pitch == 1 else (scratch[_CELLS], scratch[_CELLS, 2:])
            planes = scratch[_PLANES]
            stride = scratch.shape[1]
            margin = setup.reach * tile.pitch
            run_loop(setup.sum_rows, (before, cells, after, planes), (stride, tile.pitch, size))
            if size > 2 * margin:
                run_loop(setup.decide, (before, cells[margin:], after, planes), (stride, tile.pitch, size - 2 * margin))
        elif step:
            _default_pass(scratch, tile.pitch, size)
        if not setup.wraps:
            _copy_beyond(cells, fixed, setup.keeps_ring != 0, tile, setup.free)


@helper
def _default_pass(scratch: Bits, pitch: int, size: int) -> None:
    cells = scratch[_CELLS]
    lows = scratch[_PLANES]
    highs = scratch[_PLANES + 1]
    if pitch == 1:
        outside = scratch[_OUTSIDE, 0]
        for i in range(size):
            lows[i], highs[i] = row_sum(outside, cells[i + 1], outside)
    else:
        for i in range(size):
            lows[i], highs[i] = row_sum(cells[i], cells[i + 1], cells[i + 2])
    # Slices let the loop count from 0. An index that might be negative would stop it vectorising.
    inner = cells[1 + pitch :]
    lows1, highs1 = lows[pitch:], highs[pitch:]
    lows2, highs2 = lows[2 * pitch :], highs[2 * pitch :]
    for i in range(size - 2 * pitch):
        inner[i] = majority((lows[i], lows1[i], lows2[i]), (highs[i], highs1[i], highs2[i]))


@helper
def _copy_beyond(target: Bits, source: Bits, varies: bool, tile: Tile, area: Rectangle) -> None:
    """Copy the cells of the tile that lie outside `area`. Unless `source` `varies`, all its words are the same."""
    x, y, width, height = area
    pitch = tile.pitch
    size = tile.pitch * tile.rows
    top, bottom = min(max(y - tile.y, 0), tile.rows) * pitch, min(max(y + height - tile.y, 0), tile.rows) * pitch
    for i in range(top):
        target[i] = source[i]
    for i in range(bottom, size):
        target[np.uint64(i)] = source[np.uint64(i)]
    uniform = source[0]
    for side in range(min(pitch, 4)):
        column = side if side < 2 or pitch < 4 else pitch + side - 4
        beyond = ~span(tile.word + column, x, x + width)
        if beyond and pitch == 1:
            for i in range(size):
                target[i] = select(beyond, source[i], target[i])
        elif beyond:
            for i in range(top + column, bottom, pitch):
                # Each read of `source` here would touch another cache line.
                wanted = source[np.uint64(i)] if varies else uniform
                target[np.uint64(i)] = select(beyond, wanted, target[np.uint64(i)])


@helper
def _store(out: Bits, held: Rectangle, cells: Bits, tile: Tile, core: Tile) -> None:
    x, y, width, _ = held
    first = core.word - (x >> 6)
    in_map = low_bits(width - 64 * (first + core.pitch - 1))
    if tile.pitch == out.shape[1] == 1:
        column = cells[_place(tile, core.word, core.y) :]
        lines = out[core.y - y :]
        for row in range(core.rows):
            lines[row, 0] = column[row] & in_map
        return
    for row in range(core.y, core.y + core.rows):
        start = np.uint64(_place(tile, core.word, row))
        line = np.uint64(row - y)
        for i in range(core.pitch):
            out[line, np.uint64(first + i)] = cells[start + np.uint64(i)]
        out[line, np.uint64(first + core.pitch - 1)] &= in_map
