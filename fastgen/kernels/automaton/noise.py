"""A cave's noise, a word at a time, for every engine.

It fixes every user's maps. `fastgen.reference` spells it out cell by cell.
"""

from typing import Any

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import ONES, Word, Words, select
from fastgen.kernels.hashing import hash_at

BLOCK = 8  # A fill that varies is held over squares of this side, so that a byte of cells shares one.

_STRIDE = np.uint64(0xD1342543DE82EF95)
_LOWEST_BITS = np.uint64(0x0101010101010101)


def fill_words(fill: Any) -> Bits:
    """The nine words in which `noise` takes a fill. An array of fills gives a row for each.

    For a fill of 0.abcdefghijk... in binary:   word 0     word 1     word 2    ...   word 8
                                                0ijk...    hhhh...    gggg...   ...   aaaa...
    """
    fixed = np.minimum((np.asarray(fill, float)[..., None] * 2.0**62).astype(np.uint64), 2**62 - 1)
    return np.concatenate([fixed % 2**54 << 9, (fixed >> np.arange(54, 62, dtype=np.uint64) & 1) * ONES], axis=-1)


def line_keys(key: Word, index: Any) -> Words:
    """Nine random words for a row, or for a column of words."""
    a = hash_at(key, index)
    b = a * _STRIDE
    c = b * _STRIDE
    d = c * _STRIDE
    e = d * _STRIDE
    f = e * _STRIDE
    g = f * _STRIDE
    h = g * _STRIDE
    i = h * _STRIDE
    return a, _fold(b), _fold(c), _fold(d), _fold(e), _fold(f), _fold(g), _fold(h), _fold(i)


def _fold(product: Word) -> Word:
    return product ^ product >> 32  # A product's low bits are its least random ones.


def noise(row: Words, column: Words, fill: Words) -> Word:
    """64 cells, each a wall with the probability given by `fill_words`.

    Each cell tosses coins until one shows 1. If that is toss n, which has a chance of 1 / 2**n, the cell takes binary
    digit n of the fill. So its chances of being wall add up to the fill. A random word is one toss for all 64 cells.
    The last toss is made first, so that earlier ones overwrite it. The cells that see no 1 in eight tosses share one
    draw against the remaining digits. The tosses are written out, since the caller's loop vectorises only then.
    """
    coins = row[0] + column[0]
    cells = ((coins >> 1) + fill[0] >> 63) * ONES
    coins, cells = _toss(coins, cells, row[1], column[1], fill[1])
    coins, cells = _toss(coins, cells, row[2], column[2], fill[2])
    coins, cells = _toss(coins, cells, row[3], column[3], fill[3])
    coins, cells = _toss(coins, cells, row[4], column[4], fill[4])
    coins, cells = _toss(coins, cells, row[5], column[5], fill[5])
    coins, cells = _toss(coins, cells, row[6], column[6], fill[6])
    coins, cells = _toss(coins, cells, row[7], column[7], fill[7])
    coins, cells = _toss(coins, cells, row[8], column[8], fill[8])
    return cells


def block_digits(fills: Word) -> Words:
    """The fills for `varied_noise`, from a word whose bytes each hold the fill of eight cells, in 256ths.

    Words 1 to 8 each hold one binary digit of every cell's fill, last digit first, as in `fill_words`. Word 0 has the
    cells whose fill is 255, which stands for solid wall.
    """
    a = _in_whole_bytes(fills)
    b = _in_whole_bytes(fills >> 1)
    c = _in_whole_bytes(fills >> 2)
    d = _in_whole_bytes(fills >> 3)
    e = _in_whole_bytes(fills >> 4)
    f = _in_whole_bytes(fills >> 5)
    g = _in_whole_bytes(fills >> 6)
    h = _in_whole_bytes(fills >> 7)
    return a & b & c & d & e & f & g & h, a, b, c, d, e, f, g, h


def _in_whole_bytes(word: Word) -> Word:
    """Each byte filled with its own lowest bit."""
    return (word & _LOWEST_BITS) * np.uint64(255)


def varied_noise(row: Words, column: Words, digits: Words) -> Word:
    """`noise` with a fill for each byte of cells, from `block_digits`. These fills have no digits past the eighth."""
    solid, a, b, c, d, e, f, g, h = digits
    return noise(row, column, (np.uint64(0), a, b, c, d, e, f, g, h)) | solid


def _toss(coins: Word, cells: Word, row: Word, column: Word, digit: Word) -> tuple[Word, Word]:
    # Fresh row and column keys make each word of coins fair and independent of its neighbours'. Chaining
    # xor, rotation and addition hides the one pattern left, between the four corners of a rectangle.
    coins = coins ^ column
    coins = (coins << 23 | coins >> 41) + row
    return coins, select(coins, digit, cells)
