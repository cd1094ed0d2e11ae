"""Smoothing for the engines that keep a byte a cell. This handles borders and orders, and an engine does the pass."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, Cells, pack, unpack
from fastgen.core.rules import Rule, counts_of
from fastgen.core.threads import stop_if_failed
from fastgen.kernels.automaton.engine import Passes

# With up to this many flips, comparing a sum with each is quicker than a search.
FEW_FLIPS = 24

# The default rule is run in this form, whose equal weights and single flip make it quicker.
_MAJORITY = Rule.where(lambda block: block >= 5, np.ones((3, 3)))


class Pass(NamedTuple):
    """What an engine needs for one pass of a rule."""

    weights: NDArray[Any]  # A square of weights. The weighted sum round a cell decides what the cell becomes.
    flips: NDArray[Any]  # The sums at which the outcome changes between floor and wall. Below the first, it is floor.
    echoes: NDArray[Any]  # Rows of (offset, weight): a cell adds `weight` to the sum `offset` cells to its right.
    free: Area  # The cells that may change.
    wraps: bool
    locked: Cells  # It is empty if there are no locks.


# An engine's pass takes the cells, a copy of them inside a frame of border cells, and a `Pass`. It may change both.
OnePass = Callable[[Cells, Cells, Pass], None]


def smooth(
    out: Bits, area: Area, source: Bits, held: Area, passes: Passes, one_pass: OnePass, locked: Bits | None = None
) -> None:
    """Smooth `source`, which holds the area `held`, and put `area` of the result in `out`.

    Cells beyond `held` count as the map's border. Where they are not, only cells outside `area` come out wrong.
    """
    cells = unpack(source, held.width)
    free = passes.free.within(held).relative_to(held)
    if passes.border == "ring":
        inside = cells
        cells = np.ones_like(inside)
        cells[:, *free.slices()] = inside[:, *free.slices()]
    weights, flips = _as_one_kernel(_MAJORITY if passes.rule.is_majority else passes.rule)
    reach = passes.rule.reach
    wraps = passes.border == "wrap"
    locks = np.empty((0, 0, 0), np.bool_) if locked is None else unpack(locked, held.width)
    by_column = passes.update == "sequential"
    if by_column:
        cells = cells.swapaxes(1, 2).copy()
        locks = locks.swapaxes(1, 2).copy()
        weights = weights.T.copy()
        free = Area(free.y, free.x, free.height, free.width)
    each = Pass(weights, flips, _echoes(weights, cells.shape[1], cells.shape[2], wraps), free, wraps, locks)
    outside: dict[str, Any] = {"mode": "wrap"} if wraps else {"constant_values": passes.border != "floor"}
    steps = passes.steps if min(free.width, free.height) > 0 else 0  # A thin map is all ring.
    for _ in range(steps):
        stop_if_failed()
        one_pass(cells, np.pad(cells, ((0, 0), (reach, reach), (reach, reach)), **outside), each)
    out[:] = pack((cells.swapaxes(1, 2) if by_column else cells)[:, *area.relative_to(held).slices()])


def squared(kernel: Any, reach: int) -> NDArray[np.int64]:
    """Pad a kernel with zeros, to a square that extends `reach` cells from its centre."""
    return np.pad(kernel, [(reach - side // 2,) * 2 for side in np.shape(kernel)])


@lru_cache
def _as_one_kernel(rule: Rule) -> tuple[NDArray[Any], NDArray[Any]]:
    """Merge a rule's kernels into one, and give the sums at which the outcome flips.

    Each kernel's count is one digit of the sum, in a base that is the number of its possible counts.
    """
    weights = np.zeros((1, 1), np.int64)
    lowest = 0
    for kernel in rule.kernels:
        counts = counts_of(kernel)
        weights = weights * len(counts) + squared(kernel, rule.reach)
        lowest = lowest * len(counts) + counts[0]
    dtype = np.int16 if np.abs(weights).sum() < 2**15 else np.int32
    return np.asarray(weights, dtype), (np.array(rule.flips, np.int64) + lowest).astype(dtype)


def _echoes(weights: NDArray[Any], height: int, width: int, wraps: bool) -> NDArray[Any]:
    """List the later cells of a row that see a given cell, as rows of offset and weight.

    On a map that wraps, a row sees its own far end. If the map is lower than the kernel, a row also sees itself above
    and below.
    """
    reach = len(weights) // 2
    found = dict[int, int]()
    for dy in range(-reach, reach + 1):
        if not (dy % height if wraps else dy):
            for dx, weight in enumerate(weights[reach + dy].tolist(), -reach):
                if 0 < (offset := -dx % width if wraps else -dx) < width:
                    found[offset] = found.get(offset, 0) + weight
    return np.array([*found.items()], np.int64).reshape(-1, 2)
