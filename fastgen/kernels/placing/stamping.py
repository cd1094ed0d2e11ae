"""Drawing a picture on each map, and locking its cells."""

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.bitwise import dig, dig_cell, fill_cell, has_floor, is_set
from fastgen.kernels.hashing import STAMP, hash_at, number_below, stage_key
from fastgen.kernels.jit import allocating, kernel

_GUESSES = 32


@kernel
def choose_corners(
    corners: Table, unlocked: Bits, rooms: Table, starts: Table, width: int, size: tuple[int, int], keys: Keys
) -> None:
    """Choose where each map's picture goes: inside its ring of wall, and on no locked cell.

    A map that has no such place gets (-1, -1). `starts` has the index of each map's first row of `rooms`.
    A picture keeps off the rooms and their walls if it can.
    """
    for index in range(len(keys)):
        key = stage_key(keys[index], STAMP)
        x = y = -1
        if starts[index] < starts[index + 1]:
            clear = unlocked[index].copy()
            for room in range(starts[index], starts[index + 1]):
                dig(clear, rooms[room, 0] - 1, rooms[room, 1] - 1, rooms[room, 2] + 2, rooms[room, 3] + 2)
            x, y = _roomiest_place(clear, width, size, key)
        if x < 0:
            x, y = _roomiest_place(unlocked[index], width, size, key)
        corners[index, 0], corners[index, 1] = x, y


@allocating
def _roomiest_place(clear: Bits, width: int, size: tuple[int, int], key: Word) -> tuple[int, int]:
    """A gap of one cell is left all round if it can be, so that a picture shuts nothing in and can be entered."""
    for gap in range(1, -1, -1):
        x, y = _free_place(clear, width, size[0] + 2 * gap, size[1] + 2 * gap, key)
        if x >= 0:
            return x + gap, y + gap
    return -1, -1


@allocating
def _free_place(unlocked: Bits, width: int, across: int, down: int, key: Word) -> tuple[int, int]:
    """The corner of an unlocked rectangle inside the ring, each as likely as the next; or (-1, -1)."""
    columns, rows = width - 1 - across, len(unlocked) - 1 - down
    if min(columns, rows) < 1:
        return -1, -1
    for guess in range(_GUESSES):
        y, x = divmod(number_below(hash_at(key, guess), columns * rows), columns)
        if not has_floor(unlocked, 1 + x, 1 + y, across, down):
            return 1 + x, 1 + y
    return _draw_among_all(unlocked, width, across, down, ~key)


@allocating
def _draw_among_all(unlocked: Bits, width: int, across: int, down: int, key: Word) -> tuple[int, int]:
    """Look at every corner that fits, and take the one with the highest hash. This serves when guessing has failed."""
    # Each is the height of the free rectangle, `across` wide, that ends at that cell of this row.
    heights = np.zeros(width, np.int64)
    corner = -1, -1
    best = np.uint64(0)
    for y in range(1, len(unlocked) - 1):
        free = 0
        for x in range(1, width - 1):
            free = free + 1 if is_set(unlocked, x, y) else 0
            heights[x] = heights[x] + 1 if free >= across else 0
            if heights[x] >= down and hash_at(key, y * width + x) >= best:
                corner = x + 1 - across, y + 1 - down
                best = hash_at(key, y * width + x)
    return corner


@kernel
def draw(maps: Bits, locked: Bits, held: Rectangle, corners: Table, cells: Table, clashes: Table) -> None:
    """Draw those of `cells` that fall in the area `held`. They are rows `(x, y, is wall)`, counted from each corner.

    A map is left unfinished at the first one that would change a locked cell, whose index goes into `clashes`.
    """
    left, top, width, height = held
    for index in range(len(maps)):
        bits, locks = maps[index], locked[index]
        for cell in range(len(cells)):
            x = corners[index, 0] + cells[cell, 0] - left
            y = corners[index, 1] + cells[cell, 1] - top
            if not (0 <= x < width and 0 <= y < height):
                continue
            is_wall = cells[cell, 2] != 0
            if is_set(locks, x, y) and is_set(bits, x, y) != is_wall:
                clashes[index] = cell
                break
            fill_cell(locks, x, y)
            if is_wall:
                fill_cell(bits, x, y)
            else:
                dig_cell(bits, x, y)
