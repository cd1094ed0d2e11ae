"""Noise and rules on one 64-cell word, for every engine: plain arithmetic on uint64 scalars or arrays.

The noise fixes every user's maps. `fastgen.reference` spells it out cell by cell.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from fastgen.packing import Bits
from fastgen.streams import GOLDEN, mix

Word = Any
Words = tuple[Word, ...]

ONE = np.uint64(1)
ONES = np.uint64(0xFFFFFFFFFFFFFFFF)

# Each stage draws from a key of its own.
NOISE_ROWS, NOISE_COLUMNS, CHAMBERS, TUNNELS, LAYOUT, ROOMS, CORRIDORS, SCENARIOS = range(1, 9)

_STRIDE = np.uint64(0xD1342543DE82EF95)


def hash_at(key: Word, index: Any) -> Word:
    return mix(key + np.uint64(index) * GOLDEN)


def stage_key(key: Any, stage: int) -> Word:
    return hash_at(mix(np.uint64(key)), stage)


def low_bits(count: int) -> Word:
    """A word whose first `count` cells are set; any count will do."""
    return ONES if count >= 64 else (ONE << np.uint64(max(count, 0))) - ONE


def select(mask: Word, chosen: Word, other: Word) -> Word:
    # In this form LLVM finds the one-instruction bit select.
    return ((chosen ^ other) & mask) ^ other


@lru_cache
def fill_words(fill: float) -> Bits:
    """`fill` for `noise`: its digits past the eighth, then the first eight, last first, each in all cells."""
    digits, remainder = divmod(min(int(fill * 2**62), 2**62 - 1), 2**54)
    return np.array([remainder << 9] + [ONES * (digits >> place & 1) for place in range(8)], np.uint64)


@lru_cache
def rule_words(born: tuple[int, ...], survive: tuple[int, ...]) -> Bits:
    """A rule for `any_rule`: what floor, then wall, becomes at each total of its 3x3 block."""
    outcomes = [(total in born, total - 1 in survive) for total in range(10)]  # a wall counts itself
    return np.array(outcomes, np.uint64).ravel() * ONES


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
    return product ^ product >> 32  # a product's low bits are its weak ones


def noise(row: Words, column: Words, fill: Words) -> Word:
    """64 cells, each a wall with the probability given by `fill_words`.

    A cell takes the binary digit of the fill at which its coin first shows 1: the first digit with chance
    1/2, the second with 1/4, and so on, which sums to the fill. Eight fair words are those coins, last digit
    first. The one cell in 256 that sees no 1 takes a draw for the remaining digits, which the word shares.
    The rounds are written out because the loop around them vectorises only then.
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


def _toss(coins: Word, cells: Word, row: Word, column: Word, digit: Word) -> tuple[Word, Word]:
    # Fresh row and column keys make each word of coins fair and independent of its neighbours'. Chaining
    # xor, rotation and addition hides the one pattern left, between the four corners of a rectangle.
    coins = coins ^ column
    coins = (coins << 23 | coins >> 41) + row
    return coins, select(coins, digit, cells)


def majority_of(a: Word, b: Word, c: Word) -> Word:
    return select(a ^ b, c, a)


def add(a: Word, b: Word, c: Word) -> tuple[Word, Word]:
    """The low and the high bit of each cell's `a + b + c`."""
    return a ^ b ^ c, majority_of(a, b, c)


def row_sum(before: Word, word: Word, after: Word) -> tuple[Word, Word]:
    """The low and the high bit of each cell's sum with its left and right neighbours."""
    return add(word << 1 | before >> 63, word, word >> 1 | after << 63)


def majority(lows: Words, highs: Words) -> Word:
    """The default rule, from three rows' sums: wall where the 3x3 block holds five walls or more.

    Three high bits are enough, and none is too few. Two need any low bit, and one needs all three.
    """
    odd, two = add(highs[0], highs[1], highs[2])
    lows_suffice = majority_of(two, lows[0], majority_of(two, lows[1], lows[2]))
    return majority_of(two, odd, lows_suffice)


def any_rule(lows: Words, highs: Words, own: Word, table: Words) -> Word:
    """Any rule, given by `rule_words` and looked up by the binary digits of the 3x3 block's total."""
    ones, low_carry = add(lows[0], lows[1], lows[2])
    odd, two = add(highs[0], highs[1], highs[2])
    twos, carry = odd ^ low_carry, odd & low_carry
    fours, eights = two ^ carry, two & carry
    below_four = select(twos, _either(ones, own, table, 2), _either(ones, own, table, 0))
    from_four = select(twos, _either(ones, own, table, 6), _either(ones, own, table, 4))
    return select(eights, _either(ones, own, table, 8), select(fours, from_four, below_four))


def _either(ones: Word, own: Word, table: Words, total: int) -> Word:
    even = select(own, table[2 * total + 1], table[2 * total])
    odd = select(own, table[2 * total + 3], table[2 * total + 2])
    return select(ones, odd, even)
