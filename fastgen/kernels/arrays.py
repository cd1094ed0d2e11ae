"""The plain arrays that kernels work in."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.kernels.jit import allocating, inlined

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Table = NDArray[np.int64]


@inlined
def copy_row(target: Any, source: Any) -> None:
    # A loop is faster to run and to compile than numba's slice assignment.
    for i in range(len(target)):
        target[i] = source[i]


@allocating
def with_room(table: NDArray[Any], rows: int) -> NDArray[Any]:
    """`table`, or a longer copy if it has fewer than `rows` rows."""
    if rows <= len(table):
        return table
    longer = np.empty((2 * rows, *table.shape[1:]), table.dtype)
    for i in range(table.size):
        longer.flat[i] = table.flat[i]
    return longer


@allocating
def rising_order(keys: NDArray[Any]) -> NDArray[Any]:
    """A stable `argsort` of small whole numbers. It is a counting sort, which is much quicker to compile."""
    highest = 0
    for key in keys:
        highest = max(highest, key)
    starts = np.zeros(highest + 2, keys.dtype)
    for key in keys:
        starts[np.uint64(key + 1)] += 1
    for key in range(highest):
        starts[key + 1] += starts[key]
    order = np.empty(len(keys), keys.dtype)
    for index in range(len(keys)):
        order[np.uint64(starts[np.uint64(keys[index])])] = index
        starts[np.uint64(keys[index])] += 1
    return order
