"""Plain arithmetic on 64-cell words, which runs alike on uint64 scalars, on arrays and on a GPU."""

from typing import Any

import numpy as np

Word = Any
Words = tuple[Word, ...]

ONE = np.uint64(1)
ONES = np.uint64(0xFFFFFFFFFFFFFFFF)


def low_bits(count: int) -> Word:
    """A word whose first `count` cells are set. `count` may be negative or above 64."""
    return ONES if count >= 64 else (ONE << np.uint64(max(count, 0))) - ONE


def select(mask: Word, chosen: Word, other: Word) -> Word:
    """`chosen` where `mask` is set, and `other` elsewhere. LLVM makes one instruction of this form."""
    return ((chosen ^ other) & mask) ^ other


def majority_of(a: Word, b: Word, c: Word) -> Word:
    """For each cell, whether at least two of the three words have it set."""
    return select(a ^ b, c, a)


def add(a: Word, b: Word, c: Word) -> tuple[Word, Word]:
    """The low and the high bit of each cell's `a + b + c`."""
    return a ^ b ^ c, majority_of(a, b, c)
