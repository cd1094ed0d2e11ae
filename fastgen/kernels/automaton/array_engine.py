"""The numpy and scipy engines, which differ only in their sum. They serve any rule, border and order without numba."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, Cells, word_count
from fastgen.core.seeds import Keys
from fastgen.kernels.automaton import cellwise
from fastgen.kernels.automaton.cellwise import Pass
from fastgen.kernels.automaton.engine import Passes
from fastgen.kernels.automaton.noise import BLOCK, block_digits, line_keys, noise, varied_noise
from fastgen.kernels.bit_logic import Words
from fastgen.kernels.hashing import NOISE_COLUMNS, NOISE_ROWS, stage_key


@dataclass
class ArrayEngine:
    """An `Engine` that keeps a byte a cell.

    Args:
        weighted_sums: Takes maps with a frame of border cells, and square weights that reach as far as the frame.
            Gives the weighted sum round each cell inside the frame.
        check_time: Is called often, and may raise to give up the work.
    """

    weighted_sums: Callable[[Cells, NDArray[Any]], NDArray[Any]]
    check_time: Callable[[], None] = lambda: None

    CALL_CELLS = 2**19  # This many cells, and their sums, stay in the CPU's cache.

    def grow(self, out: Bits, area: Area, keys: Keys, fills: Bits, passes: Passes) -> None:
        held = passes.needed_for(area)
        rows, columns = _line_keys(keys, held)
        if fills.ndim == 3:
            digits = block_digits(fills[:, np.arange(held.y, held.bottom) // BLOCK - held.y // BLOCK])
            cells = varied_noise(rows, columns, digits)
        else:
            cells = noise(rows, columns, tuple(fills.T[:, :, None, None]))
        self.smooth(out, area, cells, held, passes, None)

    def smooth(self, out: Bits, area: Area, source: Bits, held: Area, passes: Passes, locked: Bits | None) -> None:
        one_pass = self._all_at_once if passes.update == "synchronous" else self._row_by_row
        cellwise.smooth(out, area, source, held, passes, one_pass, locked)

    def _all_at_once(self, cells: Cells, framed: Cells, each: Pass) -> None:
        self.check_time()
        free = np.s_[:, *each.free.slices()]
        sums = self.weighted_sums(framed, each.weights)[free]
        cells[free] = _unless_locked(_outcomes(sums, each), cells, free, each)

    def _row_by_row(self, cells: Cells, framed: Cells, each: Pass) -> None:
        """One pass in place, by guessing at each row until it stops changing.

        A cell depends only on those before it, so each guess has at least one more cell right than the last.
        """
        width = cells.shape[2]
        rows, columns = each.free.slices()
        reach = len(each.weights) // 2
        for y in range(rows.start, rows.stop):
            if each.wraps:
                near = np.take(cells, range(y - reach, y + reach + 1), 1, mode="wrap")
                band = np.take(near, range(-reach, width + reach), 2, mode="wrap")
            else:
                framed[:, reach + y - 1, reach:-reach] = cells[:, y - 1] if y else framed[:, 0, reach:-reach]
                band = framed[:, y : y + 2 * reach + 1]
            old = cells[:, y].astype(np.int8)
            unswept = self.weighted_sums(band, each.weights)[:, 0]
            while True:
                self.check_time()
                sums = unswept.copy()
                changes = cells[:, y] - old
                for offset, weight in each.echoes:
                    sums[:, offset:] += weight * changes[:, : width - offset]
                guess = _unless_locked(_outcomes(sums[:, columns], each), cells, np.s_[:, y, columns], each)
                if np.array_equal(guess, cells[:, y, columns]):
                    break
                cells[:, y, columns] = guess


def _line_keys(keys: Keys, area: Area) -> tuple[Words, Words]:
    keys = keys[:, None, None]
    with np.errstate(over="ignore"):
        rows = line_keys(stage_key(keys, NOISE_ROWS), np.arange(area.y, area.bottom)[:, None])
        columns = line_keys(stage_key(keys, NOISE_COLUMNS), np.arange(area.x // 64, word_count(area.right)))
    return rows, columns


def _unless_locked(fresh: Cells, cells: Cells, part: Any, each: Pass) -> Cells:
    return np.where(each.locked[part], cells[part], fresh) if each.locked.size else fresh


def _outcomes(sums: NDArray[Any], each: Pass) -> Cells:
    """A cell becomes wall if an odd number of the rule's `flips` lie at or below its sum."""
    if not 0 < len(each.flips) <= cellwise.FEW_FLIPS:
        return np.searchsorted(each.flips, sums, "right") % 2 == 1
    return reduce(np.logical_xor, (sums >= flip for flip in each.flips.tolist()))
