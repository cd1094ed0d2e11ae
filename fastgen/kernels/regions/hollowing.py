"""Growing a cave that has too little floor. That is rare, so the test for it is a kernel of its own."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.bit_logic import ONES, Word
from fastgen.kernels.bitwise import count_floor, count_ones, dig_cell, has_floor, is_set, span
from fastgen.kernels.hashing import TUNNELS, hash_at, stage_key
from fastgen.kernels.jit import allocating, kernel
from fastgen.kernels.regions.frames import framed, with_sides
from fastgen.kernels.regions.runs import FLOOR


@kernel
def is_any_short(maps: Bits, width: int, least: int) -> bool:
    """Whether any map has fewer floor cells than `least`."""
    short = 0
    for index in range(len(maps)):
        short += count_floor(maps[index], width) < least
    return short > 0


@kernel
def hollow_each(maps: Bits, locked: Bits, width: int, least: int, keys: Keys) -> int:
    """Grow each map's one region to `least` cells, or start one if it has none.

    Returns the first map that has no room for so many, or -1.
    """
    across = width - 2
    inside = across * (maps.shape[1] - 2)
    for index in range(len(maps)):
        bits = maps[index]
        key = stage_key(keys[index], TUNNELS)
        # A solid map starts from a random cell, or from the next one that is not locked.
        for turn in range(0 if has_floor(bits, 0, 0, width, len(bits)) else inside):
            y, x = divmod((np.int64(key >> 2) + turn) % inside, across)
            if not locked.shape[1] or not is_set(locked[index], 1 + x, 1 + y):
                dig_cell(bits, 1 + x, 1 + y)
                break
        if not _hollow_out(bits, locked[index], width, least, key):
            return index
    return -1


@allocating
def _hollow_out(bits: Bits, locked: Bits, width: int, least: int, key: Word) -> bool:
    """Open walls beside the floor of a whole map, half of them a round, until it has `least` cells.

    The outermost ring stays, and so does `locked`, which may have no rows. Returns whether there was room.
    """
    floor = count_floor(bits, width)
    while floor < least:
        key = hash_at(key, 1)
        opened = _erode(bits, locked, width, key, ONES)
        if opened < 0:
            return False
        # The second pass opens only the thin walls that the first has left.
        floor += opened + max(_erode(bits, locked, width, key, np.uint64(0)), 0)
    return True


@allocating
def _erode(bits: Bits, locked: Bits, width: int, key: Word, at_random: Word) -> int:
    """Open the walls that are one cell thick. If `at_random` is all ones, open half the others beside the floor too.

    Returns their count, or -1 if no wall beside the floor may be opened.
    """
    height, words = bits.shape
    count = 0
    candidates = np.uint64(0)
    floor = framed(bits, width, FLOOR)
    for y in range(1, height - 1):
        for word in range(words):
            left, here, right = with_sides(floor, y + 1, word + 1)
            above, below = floor[y, word + 1], floor[y + 2, word + 1]
            exposed = above | below | left | right
            thin = above & below | left & right
            free = ~here & span(word, 1, width - 1) & (~locked[y, word] if len(locked) else ONES)
            candidates |= free & exposed
            opened = free & (thin | exposed & at_random & hash_at(key, y * words + word))
            bits[y, word] ^= opened
            count += count_ones(opened)
    return count if candidates else -1
