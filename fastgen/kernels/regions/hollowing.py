"""Growing a cave that has too little floor."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import copy_row
from fastgen.kernels.bit_logic import ONES, Word
from fastgen.kernels.bitwise import count_floor, count_ones, dig_cell, has_floor, span
from fastgen.kernels.hashing import TUNNELS, hash_at, stage_key
from fastgen.kernels.jit import helper, kernel


@kernel
def hollow_each(maps: Bits, locked: Bits, width: int, least: int, keys: Keys) -> int:
    """Grow each map's one region to `least` cells, or start one if it has none.

    Returns the first map that has no room for so many, or -1.
    """
    before = np.empty(maps.shape[1:], np.uint64)
    across = width - 2
    inside = across * (maps.shape[1] - 2)
    for index in range(len(maps)):
        bits = maps[index]
        key = stage_key(keys[index], TUNNELS)
        for turn in range(0 if has_floor(bits, 0, 0, width, len(bits)) else inside):
            y, x = divmod((np.int64(key >> 2) + turn) % inside, across)
            if not locked.shape[1] or has_floor(locked[index], 1 + x, 1 + y, 1, 1):  # A clear bit is unlocked.
                dig_cell(bits, 1 + x, 1 + y)
                break
        if not _hollow_out(bits, before, locked[index], width, least, key):
            return index
    return -1


@helper
def _hollow_out(bits: Bits, before: Bits, locked: Bits, width: int, least: int, key: Word) -> bool:
    """Open walls beside the floor of a whole map, half of them a round, until it has `least` cells.

    The outermost ring stays, and so does `locked`, which may have no rows. `before` is scratch space. Returns whether
    there was room.
    """
    floor = count_floor(bits, width)
    while floor < least:
        key = hash_at(key, 1)
        opened = _erode(bits, before, locked, width, key, ONES)
        if opened < 0:
            return False
        # The second pass opens only the thin walls that the first has left.
        floor += opened + max(_erode(bits, before, locked, width, key, np.uint64(0)), 0)
    return True


@helper
def _erode(bits: Bits, before: Bits, locked: Bits, width: int, key: Word, at_random: Word) -> int:
    """Open the walls that are one cell thick. If `at_random` is all ones, open half the others beside the floor too.

    Returns their count, or -1 if no wall beside the floor may be opened.
    """
    height, words = bits.shape
    count = 0
    candidates = np.uint64(0)
    for y in range(height):
        copy_row(before[y], bits[y])
    for y in range(1, height - 1):
        for word in range(words):
            own = before[y, word]
            above = before[y - 1, word]
            below = before[y + 1, word]
            left = own << 1 | (before[y, word - 1] if word else ONES) >> 63
            right = own >> 1 | (before[y, word + 1] if word + 1 < words else ONES) << 63
            exposed = ~(above & below & left & right)
            thin = ~(above | below) | ~(left | right)
            free = own & span(word, 1, width - 1) & (~locked[y, word] if len(locked) else ONES)
            candidates |= free & exposed
            opened = free & (thin | exposed & at_random & hash_at(key, y * words + word))
            bits[y, word] ^= opened
            count += count_ones(opened)
    return count if candidates else -1
