"""Pockets: the parts of a map that locked walls close on every side, as in a vault. No tunnel could reach them."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.jit import kernel
from fastgen.kernels.regions.culling import flip_small, mark_on_edge
from fastgen.kernels.regions.runs import FLOOR, find_runs, largest, region_sizes


@contextmanager
def filled(maps: Bits, locked: Bits, width: int) -> Iterator[Bits]:
    """Make wall of the pockets until the block ends. It gives the locks, with the pockets among them."""
    pockets = np.zeros(maps.shape, np.uint64)
    if not _find_pockets(pockets, maps & locked, width):
        yield locked
        return
    hidden_floor = pockets & ~maps
    maps |= hidden_floor
    yield locked | pockets
    maps ^= hidden_floor


@kernel
def _find_pockets(pockets: Bits, locked_walls: Bits, width: int) -> bool:
    """Returns whether there may be any. The largest part is none, so a map with a locked frame is connected inside."""
    is_divided = False
    for index in range(len(pockets)):
        parts = find_runs(locked_walls[index], width, FLOOR)
        if parts.regions > 1:
            is_divided = True
            is_open = np.zeros(parts.regions, np.int64)
            mark_on_edge(is_open, 1, parts, width)
            is_open[largest(region_sizes(parts))] = 1
            flip_small(pockets[index], parts, is_open, 1)
    return is_divided
