"""Pockets: the parts of a map that locked walls close on every side, as in a vault. No tunnel could reach them."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.bitwise import span
from fastgen.kernels.jit import kernel
from fastgen.kernels.regions.culling import mark_on_edge
from fastgen.kernels.regions.runs import FLOOR, extent, find_runs, largest, region_sizes


@contextmanager
def filled(maps: Bits, locked: Bits, width: int) -> Iterator[Bits]:
    """Make wall of the pockets until the block ends. It gives the locks, with the pockets among them."""
    pockets = np.zeros_like(maps)
    _find_pockets(pockets, maps & locked, width)
    hidden_floor = pockets & ~maps
    maps |= hidden_floor
    yield locked | pockets
    maps ^= hidden_floor


@kernel
def _find_pockets(pockets: Bits, locked_walls: Bits, width: int) -> None:
    """The largest part is never a pocket, so that a map with a locked frame is still connected inside it."""
    for index in range(len(pockets)):
        parts = find_runs(locked_walls[index], width, FLOOR)
        if parts.regions < 2:
            continue
        is_open = np.zeros(parts.regions, np.int64)
        mark_on_edge(is_open, 1, parts, width)
        is_open[largest(region_sizes(parts))] = 1
        for y in range(pockets.shape[1]):
            for run in range(parts.firsts[y], parts.firsts[y + 1]):
                if not is_open[parts.labels[run]]:
                    start, stop = extent(parts.ends, run)
                    for word in range(start >> 6, (stop + 63) >> 6):
                        pockets[index, y, word] |= span(word, start, stop)
