"""Borders and orders for the engines that keep a byte a cell. They supply only the pass itself."""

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

FEW_FLIPS = 24  # up to this many, comparing with each is quicker than a search


class Pass(NamedTuple):
    weights: NDArray[Any]  # one square kernel, whose sum is the place in the rule's list of outcomes
    flips: NDArray[Any]  # the sums at which the outcome flips
    echoes: NDArray[Any]  # rows (offset, weight): how the cell so far along the row sees this one
    free: Area
    wraps: bool
    locked: Cells  # empty if there are no locks


OnePass = Callable[[Cells, Cells, Pass], None]  # changes the cells, and may change their framed copy


def smooth(
    out: Bits, area: Area, source: Bits, held: Area, passes: Passes, one_pass: OnePass, locked: Bits | None = None
) -> None:
    """Beyond `held` it takes the border for granted, which spoils only the halo."""
    cells, free = unpack(source, held.width), passes.free.within(held).relative_to(held)
    if passes.border == "ring":
        inside, cells = cells, np.ones_like(cells)
        cells[:, *free.slices()] = inside[:, *free.slices()]
    (weights, flips), reach, wraps = _as_one_kernel(passes.rule), passes.rule.reach, passes.border == "wrap"
    locks = np.empty((0, 0, 0), np.bool_) if locked is None else unpack(locked, held.width)
    if by_column := passes.update == "sequential":
        cells, locks = cells.swapaxes(1, 2).copy(), locks.swapaxes(1, 2).copy()
        weights, free = weights.T.copy(), Area(free.y, free.x, free.height, free.width)
    each = Pass(weights, flips, _echoes(weights, cells.shape[1], cells.shape[2], wraps), free, wraps, locks)
    outside: dict[str, Any] = {"mode": "wrap"} if wraps else {"constant_values": passes.border != "floor"}
    for _ in range(passes.steps if min(free.width, free.height) > 0 else 0):  # a thin map is all ring
        stop_if_failed()
        one_pass(cells, np.pad(cells, ((0, 0), (reach, reach), (reach, reach)), **outside), each)
    out[:] = pack((cells.swapaxes(1, 2) if by_column else cells)[:, *area.relative_to(held).slices()])


def squared(kernel: Any, reach: int) -> NDArray[np.int64]:
    """Centred in a square of zeros."""
    return np.pad(kernel, [(reach - side // 2,) * 2 for side in np.shape(kernel)])


@lru_cache
def _as_one_kernel(rule: Rule) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each kernel's count is a digit of the sum."""
    weights, lowest = np.zeros((1, 1), np.int64), 0
    for kernel in rule.kernels:
        counts = counts_of(kernel)
        weights, lowest = weights * len(counts) + squared(kernel, rule.reach), lowest * len(counts) + counts[0]
    dtype = np.int16 if np.abs(weights).sum() < 2**15 else np.int32
    return np.asarray(weights, dtype), (np.array(rule.flips, np.int64) + lowest).astype(dtype)


def _echoes(weights: NDArray[Any], height: int, width: int, wraps: bool) -> NDArray[Any]:
    """On a map that wraps, a row sees its own far end, and if the map is low, itself in other rows too."""
    reach, found = len(weights) // 2, dict[int, int]()
    for dy in range(-reach, reach + 1):
        if not (dy % height if wraps else dy):
            for dx, weight in enumerate(weights[reach + dy].tolist(), -reach):
                if 0 < (offset := -dx % width if wraps else -dx) < width:
                    found[offset] = found.get(offset, 0) + weight
    return np.array([*found.items()], np.int64).reshape(-1, 2)
