"""A cardinal search of a map one word wide, a whole step at a time.

Colour the cells like a checkerboard, with the start in colour 0. Each step reaches cells of only one colour, so the
colours are kept apart, and a word holds one colour's cells from a pair of rows:

    upper row   a B c D        colour 0   a f c h
    lower row   E f G h        colour 1   E B G D

Cell c then has three neighbours in the other colour's word: B, G and D, at its own bit and on either side. The fourth
is at its own bit in the pair of rows above. For a cell of the lower row, it is in the pair below.

Distances are kept as planes of bits, one for each digit. The colour is a distance's last binary digit, and the rest
is counted up in all the cells that are not yet reached. That count is in Gray code, so a step flips just one plane:

    distance // 2    0    1    2    3    4
    Gray code       000  001  011  010  110
"""

import numpy as np
from numpy.typing import NDArray

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import ONE, ONES, Word, select
from fastgen.kernels.bitwise import NOTHING, count_ones, first_one
from fastgen.kernels.byte_cells import spread_word
from fastgen.kernels.jit import helper, inlined

DIGITS = 8  # A distance has so many binary digits.
TOO_FAR = -1

# The first `DIGITS` planes get the result, with a word for each row. The others have a word for each pair of rows.
_GRAY = DIGITS  # Colour 0's Gray digits begin here, and colour 1's follow them.
_UNSEEN = 3 * DIGITS  # This has colour 0's floor that is not yet reached, and the next plane has colour 1's.
_FRONT = 3 * DIGITS + 2  # Likewise, these have the cells that each colour's last step reached.
PLANES = _FRONT + 2

_EVEN = np.uint64(0x5555555555555555)


@helper
def suits(floor: Bits) -> bool:
    """Whether most of a strip's floor, in every third row, has floor on all four sides.

    Narrow ways take many steps for few cells, and there a queue is faster.
    """
    cells = inner = 0
    for y in range(1, len(floor) - 1, 3):
        cells += count_ones(floor[y])
        inner += count_ones(floor[y] & floor[y] << ONE & floor[y] >> ONE & floor[y - 1] & floor[y + 1])
    return len(floor) <= 2**DIGITS and 2 * inner > cells


@helper
def spread(planes: Bits, unseen: Bits, start: tuple[int, int], goal: tuple[int, int]) -> int:
    """Search until the goal or all the floor is reached. Returns the number of steps, or `TOO_FAR`.

    `unseen` is a strip with its frame. `start` and `goal` are a row of it and a column, and row 0 means no goal.
    """
    pairs = (len(unseen) - 1) // 2
    # These are the columns in which the upper row of a pair has colour 0.
    upper = _EVEN if (start[0] + start[1]) & 1 else ~_EVEN
    for pair in range(1, pairs + 1):
        planes[_UNSEEN, pair] = select(upper, unseen[2 * pair - 1], unseen[2 * pair])
        planes[_UNSEEN + 1, pair] = select(upper, unseen[2 * pair], unseen[2 * pair - 1])
        planes[_FRONT, pair] = 0
    planes[_FRONT, (start[0] + 1) // 2] = ONE << np.uint64(start[1])
    sought = planes[_UNSEEN + (start[0] + start[1] + goal[0] + goal[1] & 1)]
    steps = 0
    found = ONE
    while found and (not goal[0] or sought[(goal[0] + 1) // 2] >> np.uint64(goal[1]) & ONE):
        steps += 1
        if steps == 2**DIGITS:
            return TOO_FAR
        found = _step(planes, pairs, steps, ~upper if steps & 1 else upper)
    for pair in range(1, pairs + 1):
        unseen[2 * pair - 1] = select(upper, planes[_UNSEEN, pair], planes[_UNSEEN + 1, pair])
        unseen[2 * pair] = select(upper, planes[_UNSEEN + 1, pair], planes[_UNSEEN, pair])
    _to_binary(planes, pairs, steps, upper)
    return steps


@inlined
def _step(planes: Bits, pairs: int, step: int, upper: Word) -> Word:
    """Move the front on by one step, and return 0 if that reached no cell.

    `upper` has the columns in which this step's colour lies in the upper row of a pair.
    """
    colour = step & 1
    half = step >> 1
    front = planes[_FRONT + 1 - colour]
    above, level, below = front, front[1:], front[2:]
    ahead = planes[_FRONT + colour, 1:]
    unseen = planes[_UNSEEN + colour, 1:]
    # On reaching `half`, a Gray code flips the digit at the lowest set bit of `half`. At 0 it flips a spare plane.
    digit = planes[_GRAY + DIGITS * colour + first_one(np.uint64(half | 1 << DIGITS - 1)), 1:]
    # At a power of two the digit flips for the first time, so clear what an earlier search left there.
    if not half & half - 1:
        for pair in range(pairs):
            digit[pair] = 0
    found = np.uint64(0)
    for pair in range(pairs):
        own = level[pair]
        waiting = unseen[pair]
        new = (own | own << ONE | own >> ONE | select(upper, above[pair], below[pair])) & waiting
        digit[pair] ^= waiting
        ahead[pair] = new
        unseen[pair] = waiting ^ new
        found |= new
    return found


@inlined
def _to_binary(planes: Bits, pairs: int, steps: int, upper: Word) -> None:
    """Turn the Gray codes into binary distances, and part each pair of rows again.

    A binary digit is the exclusive or of the Gray digits from the top down to it. The fronts' planes gather those.
    """
    for pair in range(1, pairs + 1):
        planes[0, 2 * pair - 1] = ~upper
        planes[0, 2 * pair] = upper
        planes[_FRONT, pair] = planes[_FRONT + 1, pair] = 0
    for digit in range(DIGITS - 1, 0, -1):
        if digit == 1 or steps >> digit:  # Walking back along a way always reads digit 1.
            # A plane that this search never flipped holds an earlier search's bits. Colour 1 flips a step later.
            even_used = ONES if steps >= 1 << digit else NOTHING
            odd_used = ONES if steps > 1 << digit else NOTHING
            for pair in range(1, pairs + 1):
                planes[_FRONT, pair] ^= planes[_GRAY + digit - 1, pair] & even_used
                planes[_FRONT + 1, pair] ^= planes[_GRAY + DIGITS + digit - 1, pair] & odd_used
                even, odd = planes[_FRONT, pair], planes[_FRONT + 1, pair]
                planes[digit, 2 * pair - 1] = select(upper, even, odd)
                planes[digit, 2 * pair] = select(upper, odd, even)


@inlined
def decode_row(lengths: NDArray[np.uint8], planes: Bits, row: int, steps: int) -> None:
    """Write the distances of one row into the first 64 bytes of `lengths`."""
    spread_word(lengths, 0, planes[0, row], 0)
    for digit in range(1, DIGITS):
        if steps >> digit:
            spread_word(lengths, 0, planes[digit, row], digit)
