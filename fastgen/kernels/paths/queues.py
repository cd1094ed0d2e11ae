"""The search for cardinal steps that all cost 1, in which cells wait in a plain queue."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.bit_logic import ONE
from fastgen.kernels.bitwise import take
from fastgen.kernels.jit import helper, inlined
from fastgen.kernels.paths.space import NO_GOAL, Numbers, Space, add_source, prepare
from fastgen.kernels.paths.strips import DOWN, beside

NO_LIMIT = 2**31 - 1  # No way has more steps than this.

# An entry of the queue is a cell, with its distance in the high bits. Adding `_STEP` adds one to that.
_CELL_BITS = 32
_STEP = 1 << _CELL_BITS


@helper
def cardinal(space: Space, lengths: Numbers, count: int, goal: int, limit: int) -> tuple[int, int]:
    """Search from the queue's `count` sources until `goal`. Returns a farthest cell and its distance.

    It meets no cell that is more than `limit` steps away. `lengths` are the space's, or empty if none are wanted.
    """
    queue = space.queue
    head = 0
    best = queue[0]
    while head < count:
        entry = queue[np.uint64(head)]
        cell = entry & _STEP - 1
        head += 1
        best = entry if entry >> _CELL_BITS > best >> _CELL_BITS else best
        if len(lengths):
            lengths[np.uint64(cell)] = entry >> _CELL_BITS
        if cell == goal:
            # The cells that are still queued count as seen, so they need their lengths.
            for i in range(head, count):
                lengths[queue[i] & _STEP - 1] = queue[i] >> _CELL_BITS
            break
        if entry >> _CELL_BITS == limit:
            break
        count = queue_neighbours(queue, count, entry + _STEP, space.unseen, space.height)
        # Move the queue back to the start of its array, which is still in the cache.
        if head > 1024 and 4 * head > 3 * count:
            for i in range(count - head):
                queue[i] = queue[np.uint64(head + i)]
            count -= head
            head = 0
    return best & _STEP - 1, best >> _CELL_BITS


@helper
def farthest(space: Space, lengths: Numbers, bits: Bits, width: int, source: int) -> tuple[int, int]:
    """Load a map, and search all that `source` can reach. `lengths` and the result are as for `cardinal`."""
    prepare(space, bits, width)
    return cardinal(space, lengths, add_source(space, 0, source), np.int64(NO_GOAL), np.int64(NO_LIMIT))  # type: ignore[arg-type]


@inlined
def queue_neighbours(queue: Numbers, count: int, entry: int, unseen: Bits, height: int) -> int:
    """Queue the unseen neighbours of `entry`, mark them seen, and return the queue's new length.

    To spare a branch, each neighbour is always written, and `count` moves past it only if it was unseen.
    """
    word, x = np.uint64((entry & _STEP - 1) >> 6), np.uint64(entry & 63)
    above = unseen[word - ONE]
    level = unseen[word]
    below = unseen[word + ONE]
    bit = ONE << x
    unseen[word - ONE] = above & ~bit
    unseen[word + ONE] = below & ~bit
    queue[np.uint64(count)] = entry - DOWN
    count += np.int64(above >> x & ONE)  # type: ignore[assignment]
    # The cell is at neither end of its word. At 0, the unsigned difference wraps round and fails this test.
    if x - ONE < 62:
        unseen[word] = level & ~(bit >> ONE | bit << ONE)
        queue[np.uint64(count)] = entry - 1
        count += np.int64(level << ONE >> x & ONE)  # type: ignore[assignment]
        queue[np.uint64(count)] = entry + 1
        count += np.int64(level >> ONE >> x & ONE)  # type: ignore[assignment]
    else:
        for dx in (-1, 1):
            queue[count] = beside(entry, dx, height)
            count += take(unseen, queue[count] & _STEP - 1)
    queue[np.uint64(count)] = entry + DOWN
    return count + np.int64(below >> x & ONE)  # type: ignore[return-value]
