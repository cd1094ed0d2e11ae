"""Places that keep their distance, chosen block by block.

`free` has a bit for each cell that may still get a place, and each place clears the disc of cells that are too near it.
Blocks take turns, by whether their column and row are odd. They are at least `spacing` wide, so two blocks of one turn
cannot affect each other. A first round of turns tries cells at random, like darts. That gives most of the places, and
keeps the blocks' edges from showing. A second round fills every gap that is left.

Those rounds ignore the cells that earlier stages have taken, so they need no earlier places. Places on such cells are
dropped afterwards, and the holes that they leave are refilled by a rule that looks only a few spacings away.
"""

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Table, copy_row
from fastgen.kernels.bit_logic import ONE, Word
from fastgen.kernels.bitwise import clip, fill_cell, first_one, ones_in, span
from fastgen.kernels.fields.planes import dilate
from fastgen.kernels.hashing import SCATTER, hash_at, stage_key
from fastgen.kernels.jit import helper, inlined, kernel

# Each turn says whether it takes the odd columns of blocks, and whether the odd rows.
_TURNS = ((0, 0), (1, 0), (1, 1), (0, 1), (0, 1), (1, 1), (1, 0), (0, 0))

# The effect of a place travels one block each time that the columns or the rows switch in a later turn. So each turn
# must take this many more blocks on both sides of the wanted ones. `Scatter` asks for the cells of the first turn's.
_MORE_COLUMNS = (4, 3, 3, 2, 2, 1, 1, 0)
_MORE_ROWS = (2, 2, 1, 1, 1, 1, 0, 0)


@kernel
def scatter(
    places: Bits,
    maps: Bits,
    allowed: Bits,
    taken: Bits,
    held: Rectangle,
    wanted: Rectangle,
    keys: Keys,
    spacing: int,
    clearance: int,
    side: int,
    name: int,
    refills: bool,
) -> None:
    """Set a bit of `places`, which starts empty, for each place. It is complete only in the area `wanted`.

    The planes hold the area `held`. Only `allowed` floor gets a place, and no cell of `taken`, which may have no rows.
    `side` is that of a block, and a multiple of 64. `name` is a hash of what the places are called.
    """
    left, top, width, _ = held
    free = np.empty(maps.shape[1:], np.uint64)
    words = np.empty((min(side * side // 64, free.size), 2), np.int64)
    # `disc[dy]` is how far the disc reaches to each side, `dy` rows from its middle.
    disc = np.empty(min(spacing, len(free)), np.int64)
    for dy in range(len(disc)):
        disc[dy] = np.sqrt(spacing * spacing - dy * dy - 1)
    for index in range(len(maps)):
        _find_free(free, maps[index], allowed[index], width, clearance)
        key = hash_at(stage_key(keys[index], SCATTER), name)
        for turn, (odd_column, odd_row) in enumerate(_TURNS):
            for row in _blocks(held, wanted, 1, side, _MORE_ROWS[turn], odd_row):
                for column in _blocks(held, wanted, 0, side, _MORE_COLUMNS[turn], odd_column):
                    count = _list_words(words, free, column * side - left, row * side - top, side)
                    block_key = hash_at(hash_at(hash_at(key, turn), row), column)
                    if turn < len(_TURNS) // 2:
                        _throw_darts(places[index], free, words[:count], disc, block_key, spacing)
                    else:
                        _fill_gaps(places[index], free, words[:count], disc, block_key)
        if _drop(places[index], taken[index]) and refills:
            _find_free(free, maps[index], allowed[index], width, clearance)
            clip(free, wanted[0] - left, wanted[1] - top, wanted[2], wanted[3])
            _drop(free, taken[index])
            _clear_discs(places[index], free, disc)
            _refill(places[index], free, disc, left, top, spacing)


@inlined
def _blocks(held: Rectangle, wanted: Rectangle, axis: int, side: int, more: int, is_odd: int) -> range:
    """Along one axis, the odd or the even blocks that are held, and are no `more` than so many from a wanted one."""
    first = max(wanted[axis] - more * side, held[axis]) // side
    stop = min(wanted[axis] + wanted[axis + 2] + more * side, held[axis] + held[axis + 2])
    return range(first + (first + is_odd) % 2, (stop - 1) // side + 1, 2)


@helper
def _find_free(free: Bits, walls: Bits, allowed: Bits, width: int, clearance: int) -> None:
    """Make `free` the allowed cells that have `clearance` cells of floor on all sides, within the map."""
    copy_row(free.reshape(-1), walls.reshape(-1))
    dilate(free, clearance, clearance, clearance, clearance)
    for y in range(len(free)):
        for word in range(free.shape[1]):
            free[y, word] = ~free[y, word] & allowed[y, word]
    clip(free, clearance, clearance, width - 2 * clearance, len(free) - 2 * clearance)


@helper
def _list_words(words: Table, free: Bits, left: int, top: int, side: int) -> int:
    """List the row and column of each word of a block that has a free cell, and return how many there are."""
    count = 0
    for word in range(max(left >> 6, 0), min((left + side) >> 6, free.shape[1])):
        for y in range(max(top, 0), min(top + side, len(free))):
            words[np.uint64(count), 0], words[np.uint64(count), 1] = y, word
            count += free[np.uint64(y), np.uint64(word)] != 0
    return count


@helper
def _throw_darts(places: Bits, free: Bits, words: Table, disc: Table, key: Word, spacing: int) -> None:
    """Try random cells, on average one for each square of side `spacing`, and make a place of each that is free."""
    square = spacing * spacing
    for dart in range((64 * len(words) + np.int64(key >> 1) % square) // square):
        random = hash_at(key, dart)
        which = _one_of(len(words), random)
        bit = random & np.uint64(63)
        y, word = words[which, 0], words[which, 1]
        if free[np.uint64(y), np.uint64(word)] >> bit & ONE:
            _place(places, free, disc, 64 * word + np.int64(bit), y)


@helper
def _fill_gaps(places: Bits, free: Bits, words: Table, disc: Table, key: Word) -> None:
    """Make places of random free cells until these `words` have none left."""
    count = len(words)
    draws = 0
    while count:
        random = hash_at(key, draws)
        which = _one_of(count, random)
        y, word = words[which, 0], words[which, 1]
        cells = free[np.uint64(y), np.uint64(word)]
        if cells:
            _place(places, free, disc, 64 * word + _any_cell(cells, random), y)
        if not free[np.uint64(y), np.uint64(word)]:
            count -= 1
            words[which, 0], words[which, 1] = words[count, 0], words[count, 1]
        draws += 1


@helper
def _drop(cells: Bits, taken: Bits) -> bool:
    """Clear the cells that are taken, and return whether there were any."""
    dropped = np.uint64(0)
    for y in range(len(taken)):
        for word in range(taken.shape[1]):
            dropped |= cells[y, word] & taken[y, word]
            cells[y, word] &= ~taken[y, word]
    return bool(dropped)


@helper
def _clear_discs(places: Bits, free: Bits, disc: Table) -> None:
    """Leave free only the cells that are far enough from every place."""
    for y in range(len(places)):
        for word in range(places.shape[1]):
            for bit in ones_in(places[y, word]):
                _place(places, free, disc, 64 * word + bit, y)


@helper
def _refill(places: Bits, free: Bits, disc: Table, left: int, top: int, spacing: int) -> None:
    """Make places of the free cells in reading order, in one round of turns by blocks of side `spacing`.

    The columns switch twice in that round, so a place's effect travels at most two of these small blocks.
    """
    for odd_column, odd_row in _TURNS[:4]:
        for y in range(len(free)):
            for word in range(free.shape[1]):
                rest = free[y, word]
                while rest and (top + y) // spacing % 2 == odd_row:
                    x = 64 * word + first_one(rest)
                    if (left + x) // spacing % 2 == odd_column:
                        _place(places, free, disc, x, y)
                    rest &= (rest - ONE) & free[y, word]


@inlined
def _one_of(count: int, random: Word) -> Word:
    """A number below `count`. The high half of `random` serves as a fraction of it, which spares a division."""
    return (random >> np.uint64(32)) * np.uint64(count) >> np.uint64(32)


@inlined
def _any_cell(cells: Word, random: Word) -> int:
    """Choose a set bit: the first at or after a random position.

    That alone would favour the left end of each run, so most of the bits are first dropped at random.
    """
    for thinning in range(3):
        fewer = cells & hash_at(random, thinning)
        cells = fewer if fewer else cells
    later = cells & ~((ONE << (random & np.uint64(63))) - ONE)
    return first_one(later if later else cells)


@inlined
def _place(places: Bits, free: Bits, disc: Table, x: int, y: int) -> None:
    """Record a place, and clear the disc of free cells round it."""
    fill_cell(places, x, y)
    for word in range(max((x - disc[0]) >> 6, 0), min(((x + disc[0]) >> 6) + 1, free.shape[1])):
        for dy in range(len(disc)):
            kept = ~span(word, x - disc[dy], x + disc[dy] + 1)
            if y >= dy:
                free[np.uint64(y - dy), np.uint64(word)] &= kept
            if y + dy < len(free):
                free[np.uint64(y + dy), np.uint64(word)] &= kept
