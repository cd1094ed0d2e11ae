"""Rules on the eight neighbours, a word at a time, for the packed engines."""

from functools import lru_cache

import numpy as np

from fastgen.core.packing import Bits
from fastgen.core.rules import Rule
from fastgen.kernels.bit_logic import ONES, Word, Words, add, majority_of, select


@lru_cache
def rule_words(rule: Rule) -> Bits:
    """A rule as the table of `any_rule`: for each count of walls in a 3x3 block, what floor and what wall become."""
    # The block includes its centre, so a wall counts itself.
    outcomes = [(total in rule.born, total - 1 in rule.survive) for total in range(10)]
    return np.array(outcomes, np.uint64).ravel() * ONES


def row_sum(before: Word, word: Word, after: Word) -> tuple[Word, Word]:
    """The low and the high bit of each cell's sum with its left and right neighbours."""
    return add(word << 1 | before >> 63, word, word >> 1 | after << 63)


def majority(lows: Words, highs: Words) -> Word:
    """The default rule, from three rows' sums: wall where the 3x3 block holds five walls or more.

    A high bit counts 2 and a low bit 1. So five is three high bits, or two and any low bit, or one and three low bits.
    """
    odd, two = add(highs[0], highs[1], highs[2])
    lows_suffice = majority_of(two, lows[0], majority_of(two, lows[1], lows[2]))
    return majority_of(two, odd, lows_suffice)


def any_rule(lows: Words, highs: Words, own: Word, table: Words) -> Word:
    """Apply the rule `table`, from `rule_words`, by looking up the binary digits of each 3x3 block's count."""
    ones, low_carry = add(lows[0], lows[1], lows[2])
    odd, two = add(highs[0], highs[1], highs[2])
    twos, carry = odd ^ low_carry, odd & low_carry
    fours, eights = two ^ carry, two & carry
    below_four = select(twos, _either(ones, own, table, 2), _either(ones, own, table, 0))
    from_four = select(twos, _either(ones, own, table, 6), _either(ones, own, table, 4))
    return select(eights, _either(ones, own, table, 8), select(fours, from_four, below_four))


def _either(ones: Word, own: Word, table: Words, total: int) -> Word:
    """The outcome for cells whose block has `total` walls, or one more where `ones` is set."""
    even = select(own, table[2 * total + 1], table[2 * total])
    odd = select(own, table[2 * total + 3], table[2 * total + 2])
    return select(ones, odd, even)
