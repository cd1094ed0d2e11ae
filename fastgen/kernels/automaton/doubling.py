"""Doubling a map, with new detail that never splits a floor region or makes one.

Each coarse cell becomes four fine ones, which are kept in four planes of the coarse size:   0 1
                                                                                             2 3
A target is made by flipping some fine cells at random and smoothing twice. Each plane in turn then takes the target's
cells, wherever that is safe. No two cells of a plane touch, so all of them can change at once.
"""

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import copy_row
from fastgen.kernels.automaton.engine import DOUBLING_HALO as HALO
from fastgen.kernels.automaton.noise import line_keys, noise
from fastgen.kernels.automaton.rule_logic import majority
from fastgen.kernels.automaton.tiles import Tile, column_keys, even_share
from fastgen.kernels.bit_logic import ONES, Word, add, select
from fastgen.kernels.bitwise import span
from fastgen.kernels.hashing import ZOOM_COLUMNS, ZOOM_ROWS, stage_key
from fastgen.kernels.jit import helper, inlined, kernel

_LOW_HALF = ONES >> np.uint64(32)
_TILE_WORDS = 2**12
_TILE_PITCH = 40
# The rows of the scratch space: four planes each of the cells, their target, and the low and the high bits of row sums,
# and then one plane of the cells that may become floor.
_TARGET, _LOWS, _HIGHS, _OPENABLE = 4, 8, 12, 16


@kernel
def double(
    out: Bits, area: Rectangle, source: Bits, held: Rectangle, locked: Bits, free: Rectangle, keys: Keys, flipped: Bits
) -> None:
    """Double each map of `source` into `out`. Only cells in `free` may be opened.

    `flipped` is the chance of a flip, from `fill_words`. `locked` is shaped like `source`, or has no rows. A locked
    cell becomes four of its own kind.
    """
    x, y, width, height = area
    left, right, top, bottom = x >> 7, (x + width + 127) >> 7, y >> 1, (y + height + 1) >> 1
    across = even_share(right - left, _TILE_PITCH)
    down = even_share(bottom - top, _TILE_WORDS // (across + 2))
    scratch = np.empty((_OPENABLE + 1, (across + 2) * (down + 2 * HALO + 2) + 2), np.uint64)
    columns = np.empty((2, 9, across + 2), np.uint64)
    fine = np.empty(2 * scratch.shape[1], np.uint64)
    for first_row in range(top, bottom, down):
        for word in range(left, right, across):
            pitch, rows = min(across, right - word) + 2, min(down, bottom - first_row) + 2 * HALO
            tile = Tile(word - 1, first_row - HALO, pitch, rows)
            for index in range(len(keys)):
                _load(scratch, tile, source[index], held)
                _roughen(scratch, tile, keys[index], flipped, columns)
                for _ in range(2):
                    _smooth_target(scratch, tile)
                if locked.shape[1]:
                    _spare_locked(scratch, tile, locked[index], held)
                for plane in (0, 3, 1, 2):
                    _move_towards_target(scratch, tile, plane, free)
                _store(out[index], area, scratch, fine, tile)


@inlined
def _start(tile: Tile) -> int:
    """Where a tile starts in its plane, which has room for a row and a word more at each end."""
    return 1 + tile.pitch


@inlined
def _outward(tile: Tile, plane: int) -> tuple[int, int]:
    """The offsets, in words, to the two other coarse cells that this plane's cells touch: sideways, and up or down."""
    return 2 * (plane & 1) - 1, ((plane & 2) - 1) * tile.pitch


@helper
def _load(scratch: Bits, tile: Tile, source: Bits, held: Rectangle) -> None:
    """Copy a tile of `source` into the first four planes. All that lies beyond `held` is wall."""
    word, top, pitch, rows = tile
    cells = scratch[0, _start(tile) :]
    for i in range(pitch * rows):
        cells[i] = ONES
    first, last = max(word, held[0] >> 6), min(word + pitch, (held[0] >> 6) + source.shape[1])
    spare = ~span(last - 1, held[0], held[0] + held[2])
    for y in range(max(top, held[1]), min(top + rows, held[1] + held[3])):
        row = cells[(y - top) * pitch + first - word : (y - top) * pitch + last - word]
        copy_row(row, source[y - held[1], first - (held[0] >> 6) :])
        row[-1] |= spare
    for plane in range(1, 4):
        copy_row(scratch[plane, _start(tile) :][: pitch * rows], cells)


@helper
def _roughen(scratch: Bits, tile: Tile, key: int, flipped: Bits, columns: Bits) -> None:
    """Make the target: the cells, with some of them flipped at random."""
    word, top, pitch, rows = tile
    cells = scratch[0, _start(tile) :]
    for side in range(2):
        for x in range(pitch):
            for draw, value in enumerate(line_keys(stage_key(key, ZOOM_COLUMNS), 2 * (word + x) + side)):
                columns[side, draw, x] = value
    rows_key = stage_key(key, ZOOM_ROWS)
    digits = to_fixed_tuple(flipped, 9)
    for y in range(2 * rows):
        row = line_keys(rows_key, 2 * top + y)
        own = cells[(y >> 1) * pitch :]
        for side in range(2):
            target = scratch[_TARGET + 2 * (y & 1) + side, _start(tile) + (y >> 1) * pitch :]
            keys = columns[side]
            for x in range(pitch):
                target[x] = own[x] ^ noise(row, column_keys(keys, x), digits)


@inlined
def _beyond(word: Word, next_word: Word, plane: int) -> Word:
    """Of a cell's two neighbours in its row, the one that comes from another coarse cell."""
    return word >> 1 | next_word << 63 if plane & 1 else word << 1 | next_word >> 63


@helper
def _smooth_target(scratch: Bits, tile: Tile) -> None:
    """Run one pass of the default rule on the target. First each row of three is summed, and then three rows."""
    at = _start(tile)
    size = tile.pitch * tile.rows
    for plane in range(4):
        own = scratch[_TARGET + plane, at:]
        beside = scratch[_TARGET + (plane ^ 1), at:]
        further = scratch[_TARGET + (plane ^ 1), at + _outward(tile, plane)[0] :]
        lows, highs = scratch[_LOWS + plane, at:], scratch[_HIGHS + plane, at:]
        for i in range(size):
            lows[i], highs[i] = add(own[i], beside[i], _beyond(beside[i], further[i], plane))
    for plane in range(4):
        target = scratch[_TARGET + plane, at:]
        other = plane ^ 2
        away = at + _outward(tile, plane)[1]
        lows, highs = scratch[_LOWS + plane, at:], scratch[_HIGHS + plane, at:]
        lows1, highs1 = scratch[_LOWS + other, at:], scratch[_HIGHS + other, at:]
        lows2, highs2 = scratch[_LOWS + other, away:], scratch[_HIGHS + other, away:]
        for i in range(size):
            target[i] = majority((lows[i], lows1[i], lows2[i]), (highs[i], highs1[i], highs2[i]))


@helper
def _spare_locked(scratch: Bits, tile: Tile, locked: Bits, held: Rectangle) -> None:
    """Make each locked cell's target what the cell is already, so that it never changes."""
    _load(scratch[_LOWS:], tile, locked, held)
    for plane in range(_TARGET, _TARGET + 4):
        for i in range(_start(tile), _start(tile) + tile.pitch * tile.rows):
            scratch[plane, i] = select(scratch[_LOWS, i], scratch[0, i], scratch[plane, i])


@helper
def _move_towards_target(scratch: Bits, tile: Tile, plane: int, free: Rectangle) -> None:
    """Give each cell of a plane its target's value, unless that would split a floor region or make one.

    One test serves all four planes, mirrored: "south" and "east" are the sides that face the same coarse cell.
    """
    word, top, pitch, rows = tile
    at = _start(tile)
    aside, away = _outward(tile, plane)
    openable = scratch[_OPENABLE]
    target = scratch[_TARGET + plane, at:]
    x, y = free[0] + 1 - (plane & 1), free[1] + 1 - (plane >> 1)
    for i in range(pitch):
        scratch[_LOWS, i] = span(word + i, x >> 1, (x + free[2]) >> 1)
    for row in range(rows):
        is_free = ONES if y >> 1 <= top + row < (y + free[3]) >> 1 else np.uint64(0)
        for i in range(pitch):
            openable[np.uint64(row * pitch + i)] = scratch[_LOWS, i] & is_free
    cells = scratch[plane, at:]
    souths = scratch[plane ^ 2, at:]
    norths = scratch[plane ^ 2, at + away :]
    easts = scratch[plane ^ 1, at:]
    south_easts = scratch[plane ^ 3, at:]
    north_easts = scratch[plane ^ 3, at + away :]
    further = scratch[plane ^ 1, at + aside :]
    south_further = scratch[plane ^ 3, at + aside :]
    north_further = scratch[plane ^ 3, at + away + aside :]
    for i in range(pitch * rows):
        north = norths[i]
        east = easts[i]
        south = souths[i]
        west = _beyond(easts[i], further[i], plane)
        # Going round the cell, a stretch of floor ends at each floor side that is followed by a wall corner or side.
        ends = (
            ~north & (north_easts[i] | east),
            ~east & (south_easts[i] | south),
            ~south & (_beyond(south_easts[i], south_further[i], plane) | west),
            ~west & (_beyond(north_easts[i], north_further[i], plane) | north),
        )
        has_one_stretch = (ends[0] ^ ends[1] ^ ends[2] ^ ends[3]) & ~(ends[0] & ends[1] | ends[2] & ends[3])
        # Closing a cell is safe if the floor round it is one stretch, and its coarse cell keeps some floor.
        may_close = has_one_stretch & ~(east & south & south_easts[i])
        may_open = ~(north & east & south & west) & openable[i]
        target[i] = select(select(cells[i], may_open, may_close), target[i], cells[i])
    # This is a loop of its own, since one that might read what it writes is not vectorised.
    copy_row(cells[: pitch * rows], target)


@helper
def _store(out: Bits, area: Rectangle, scratch: Bits, fine: Bits, tile: Tile) -> None:
    """Interleave the four planes into rows of the doubled map, and copy the tile to `out` without its halo."""
    x, y, width, height = area
    word, top, pitch, rows = tile
    for half in range(2):
        even, odd = scratch[2 * half, _start(tile) :], scratch[2 * half + 1, _start(tile) :]
        for i in range(pitch * rows):
            fine[2 * i] = _spread(even[i] & _LOW_HALF) | _spread(odd[i] & _LOW_HALF) << 1
            fine[2 * i + 1] = _spread(even[i] >> 32) | _spread(odd[i] >> 32) << 1
        first, last = max(2 * word + 2, x >> 6), min(2 * (word + pitch - 1), (x + width + 63) >> 6)
        for row in range(HALO, rows - HALO):
            line = 2 * (top + row) + half - y
            if 0 <= line < height:
                target = out[line, first - (x >> 6) : last - (x >> 6)]
                copy_row(target, fine[2 * row * pitch + first - 2 * word :])
                target[-1] &= span(last - 1, x, x + width)


@inlined
def _spread(cells: Word) -> Word:
    """Move bit i to bit 2i, in ever smaller groups:  ....dcba  ->  ..dc..ba  ->  .d.c.b.a"""
    cells = (cells | cells << 16) & np.uint64(0x0000FFFF0000FFFF)
    cells = (cells | cells << 8) & np.uint64(0x00FF00FF00FF00FF)
    cells = (cells | cells << 4) & np.uint64(0x0F0F0F0F0F0F0F0F)
    cells = (cells | cells << 2) & np.uint64(0x3333333333333333)
    return (cells | cells << 1) & np.uint64(0x5555555555555555)
