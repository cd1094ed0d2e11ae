"""Random walks and straight corridors."""

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import Rectangle
from fastgen.core.random_streams import State, below
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.hashing import hash_at
from fastgen.kernels.jit import allocating, helper, inlined, kernel

Points = NDArray[np.int64]
Picks = NDArray[np.uint16]

# A grid with up to this many cells for each step takes no more memory than the hash table.
_MOST_CELLS_A_STEP = 28


@kernel
def walk(state: State, x: int, y: int, length: int, steps: Points) -> tuple[Points, State]:
    """The distinct cells of a walk, in order of first visit.

    Visits are marked in a grid that covers the walk. A walk that drifts one way would need too large a grid, and uses a
    hash table instead.
    """
    picks = np.empty(length, np.uint16)
    box, state = _pick_steps(picks, state, steps)
    if float(box[2]) * box[3] <= _MOST_CELLS_A_STEP * (length + 1.0):
        return _visit_by_grid(picks, steps, x, y, box), state
    return _visit_by_hash(picks, steps, x, y), state


@kernel
def corridor(out: Points, state: State, x: int, y: int, steps: Points) -> State:
    pick, state = below(state, len(steps))
    for i in range(len(out)):
        out[i, 0], out[i, 1] = x + i * steps[pick, 0], y + i * steps[pick, 1]
    return state


@helper
def _pick_steps(picks: Picks, state: State, steps: Points) -> tuple[Rectangle, State]:
    """Fill `picks` with random steps, and give a box that holds that walk from (0, 0).

    The box is updated only now and then, so it gets a margin for the steps between.
    """
    x = y = left = right = top = bottom = across = down = 0
    unseen = int(len(picks) ** 0.5) // 16
    for start in range(0, len(picks), unseen + 1):
        some = picks[start : start + unseen + 1]
        for i in range(len(some)):
            pick, state = below(state, len(steps))
            x, y = x + steps[np.uint64(pick), 0], y + steps[np.uint64(pick), 1]
            some[i] = pick
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    for i in range(len(steps)):
        across, down = max(across, unseen * abs(steps[i, 0])), max(down, unseen * abs(steps[i, 1]))
    return (left - across, top - down, right - left + 2 * across + 1, bottom - top + 2 * down + 1), state


@allocating
def _visit_by_grid(picks: Picks, steps: Points, x: int, y: int, box: Rectangle) -> Points:
    left, top, width, height = box
    is_seen = np.zeros(width * height, np.uint8)
    offsets = np.empty(len(steps), np.int64)
    for i in range(len(steps)):
        offsets[i] = steps[i, 0] + steps[i, 1] * width
    places = np.empty(len(picks) + 1, np.int64)
    place = -top * width - left
    count = 1
    places[0] = place
    is_seen[place] = 1
    for i in range(len(picks)):
        place += offsets[picks[i]]
        # The place is always written, and kept only if it is new. A branch here would be unpredictable.
        places[np.uint64(count)] = place
        count += 1 - is_seen[np.uint64(place)]
        is_seen[np.uint64(place)] = 1
    cells = np.empty((count, 2), np.int64)
    for i in range(count):
        row = np.int64(np.uint64(places[i]) // np.uint64(width))
        cells[i, 0], cells[i, 1] = x + left + places[i] - row * width, y + top + row
    return cells


@allocating
def _visit_by_hash(picks: Picks, steps: Points, x: int, y: int) -> Points:
    """List the distinct cells of a walk that roams too far for a grid.

    A row of the hash table is the x and y of an 8x8 square, and a bit for each of its cells. Unused rows are 0.
    """
    cells = np.empty((len(picks) + 1, 2), np.int64)
    count = 0
    table = np.zeros((_squares_entered(picks, steps, x, y) * 3 // 2 + 1, 3), np.int64)
    square = x >> 3, y >> 3
    slot = _slot_of(table, square)
    for taken in range(len(picks) + 1):
        if taken:
            x, y = x + steps[picks[taken - 1], 0], y + steps[picks[taken - 1], 1]
        if (x >> 3, y >> 3) != square:
            square = x >> 3, y >> 3
            slot = _slot_of(table, square)
        bit = 1 << (y & 7) * 8 + (x & 7)
        cells[count, 0], cells[count, 1] = x, y
        count += table[slot, 2] & bit == 0
        table[slot, 2] |= bit
    return cells[:count].copy() if 2 * count < len(cells) else cells[:count]


@helper
def _squares_entered(picks: Picks, steps: Points, x: int, y: int) -> int:
    count = 1
    for pick in picks:
        to_x, to_y = x + steps[pick, 0], y + steps[pick, 1]
        count += (x ^ to_x | y ^ to_y) >> 3 != 0
        x, y = to_x, to_y
    return count


@inlined
def _slot_of(table: Points, square: tuple[int, int]) -> int:
    """The row of the hash table for a square. A square that has none yet takes a free one."""
    slot = np.int64((hash_at(hash_at(ONE, square[0]), square[1]) >> 32) * np.uint64(len(table)) >> 32)
    while table[slot, 2] and (table[slot, 0], table[slot, 1]) != square:
        slot -= 1  # Below 0, an index wraps round to the end.
    table[slot, 0], table[slot, 1] = square
    return slot  # type: ignore[return-value]
