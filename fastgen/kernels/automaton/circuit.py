"""Any rule as logic on whole words: adders that count in bit planes, and a decision tree on those.

A pass is two loops. The first adds up each distinct row of the kernels, at every cell. The second adds those row sums
into each kernel's count, and decides. Plane k of a number holds its binary digit k for 64 cells.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.rules import OWN, Rule, counts_of
from fastgen.kernels.automaton.cellwise import squared
from fastgen.kernels.bit_logic import Word, add, select

Row = tuple[int, ...]

# Past these limits, compiling takes longer than a quarter of a second, or the planes no longer fit in the cache.
_MOST_ADDENDS = 600
_MOST_DECISIONS = 1200
_MOST_PLANES = 80
_MOST_OUTCOMES = 2**17


class Circuit(NamedTuple):
    """The logic of one rule. `machine_code` compiles it, by running each method once on words that record gates."""

    kernels: list[list[Row] | None]  # Each is square, or None for the cell itself.
    table: NDArray[np.bool_]  # The outcomes, with an axis for each kernel.
    first_planes: dict[Row, int]  # For each distinct row, the first of the planes that hold its sum.
    planes: int

    def sum_rows(self, before: Word, word: Word, after: Word) -> list[Word]:
        """Every plane of the row sums, for one word.

        A negative weight counts floor instead, so that no sum is below 0.
        """

        def neighbours(dx: int) -> Word:
            if dx > 0:
                return word >> dx | after << 64 - dx
            return word << -dx | before >> 64 + dx if dx else word

        planes = []
        for row in self.first_planes:
            addends = []
            # Cells are added from the centre outward, so that a wide row reuses the adders of a narrow one.
            for dx, weight in sorted(enumerate(row, -(len(row) // 2)), key=lambda each: abs(each[0])):
                cells = neighbours(dx) if weight > 0 else ~neighbours(dx)
                addends += [(digit, cells) for digit in range(abs(weight).bit_length()) if abs(weight) >> digit & 1]
            planes += _total(addends, _digits(row), word ^ word)[:-1]
        return planes

    def decide(self, own: Word, plane_at: Callable[[int, int], Word]) -> Word:
        """One word's outcome. `plane_at(plane, row)` reads a row sum, with rows counted from a kernel's top."""
        table = self.table
        digits = []
        none = own ^ own
        for axis, kernel in enumerate(self.kernels):
            # Past some count the outcome stays the same. So only the low digits are worked out, with one more plane
            # that says whether the count overflows them.
            others = tuple(each for each in range(table.ndim) if each != axis)
            varying = int(np.flatnonzero(np.append(True, np.diff(table, axis=axis).any(others)))[-1]).bit_length()
            addends = [(0, own)] if kernel is None else []
            addends += [
                (digit, plane_at(self.first_planes[row] + digit, y))
                for y, row in enumerate(kernel or ())
                for digit in range(_digits(row))
            ]
            digits += _total(addends, varying, none)[::-1]
            counts = np.minimum(np.arange(2 << varying), 1 << varying)
            table = table.take(np.minimum(counts, table.shape[axis] - 1), axis)
        return _decision(table.tobytes(), digits, {b"\0": none, b"\1": ~none})


@lru_cache
def circuit_for(rule: Rule) -> Circuit | None:
    """The circuit for a rule, or None if it would be too large."""
    sizes = [len(counts_of(kernel)) for kernel in rule.kernels]
    if np.prod([2 << (size - 1).bit_length() for size in sizes], dtype=float) > _MOST_OUTCOMES:
        return None
    squares = [None if each == OWN else squared(each, rule.reach) for each in rule.kernels]
    table = rule.table()
    if len(squares) == 2 and squares[0] is None and squares[1] is not None and not squares[1][rule.reach, rule.reach]:
        # Counting the centre as well makes its row like the others, so they share a sum. The table is shifted to match,
        # and then often no longer depends on the cell itself.
        squares[1][rule.reach, rule.reach] = 1
        table = np.array([np.append(table[0], table[1, -1]), np.append(table[0, 0], table[1])])
    kernels = [None if square is None else [*map(tuple, square.tolist())] for square in squares]
    rows = [row for kernel in kernels for row in kernel or ()]
    first_planes = dict[Row, int]()
    planes = 0
    for row in dict.fromkeys(filter(any, rows)):
        first_planes[row] = planes
        planes += _digits(row)
    addends = sum(map(_digits, rows)) + sum(weight.bit_count() for row in first_planes for weight in row)
    decisions = min(len(rule.flips) * table.size.bit_length(), table.size // 4)
    is_small = addends <= _MOST_ADDENDS and decisions <= _MOST_DECISIONS and planes <= _MOST_PLANES
    return Circuit(kernels, table, first_planes, planes) if is_small else None


def _digits(row: Row) -> int:
    """How many binary digits a row's sum needs."""
    return sum(map(abs, row)).bit_length()


def _total(addends: list[tuple[int, Word]], digits: int, none: Word) -> list[Word]:
    """Add up `addends`, each of which is a digit's position and a plane. `none` is a word of zeros.

    Returns the low `digits` planes of the sum, and then a plane that is set where it overflows them.
    """
    columns: defaultdict[int, list[Word]] = defaultdict(list)
    for digit, plane in addends:
        columns[min(digit, digits)].append(plane)
    planes = []
    for digit in range(digits):
        plane, *rest = columns[digit] or [none]
        # A full adder takes two more planes of this digit, and a half adder takes the odd one out.
        while rest:
            taken = rest[:2]
            rest = rest[2:]
            plane, carry = add(plane, *taken) if len(taken) == 2 else (plane ^ taken[0], plane & taken[0])
            columns[digit + 1].append(carry)
        planes.append(plane)
    for plane in columns[digits]:
        none |= plane
    return [*planes, none]


def _decision(outcomes: bytes, digits: list[Word], known: dict[bytes, Word]) -> Word:
    """Look up `outcomes` by a number's binary `digits`, of which the first picks a half, and so on.

    Halves that are alike share their logic through `known`, which starts with the words for floor and for wall.
    """
    if outcomes not in known:
        half = len(outcomes) // 2
        high, low = (_decision(each, digits[1:], known) for each in (outcomes[half:], outcomes[:half]))
        known[outcomes] = low if high is low else select(digits[0], high, low)
    return known[outcomes]
