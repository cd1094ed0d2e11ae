"""Cells to bits and back for a large file, through kernels that are about twice as fast as numpy."""

import sys
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from fastgen import kernels
from fastgen.core.packing import Bits, read_only
from fastgen.pipeline.repacking import unpack_into


def kernels_pay(cells: int) -> bool:
    """They save a millisecond on a 4096x4096 map, so they would never repay importing numba."""
    return cells > 2**22 and "numba" in sys.modules


def pack_symbols_into(out: Bits, rows: NDArray[np.uint8], width: int, symbols: bytes, separator: bytes) -> bool:
    """`symbols` are the wall's and the floor's. False if a cell is neither, or the rows are too short."""
    kind = np.uint16 if separator else np.uint8
    wall, floor = (kind(int.from_bytes(bytes([symbol]) + separator, "little")) for symbol in symbols)
    return width > 64 and kernels.repacking.pack_symbols(
        out, read_only(rows.ravel()), rows.shape[1], width, wall, floor
    )


def unpacked(bands: Iterable[Bits], width: int) -> Iterator[NDArray[np.uint8]]:
    """Each band's cells overwrite the last one's, so they stay in the cache."""
    cells = np.empty((0, width), np.uint8)
    for rows in bands:
        if len(cells) != len(rows):
            cells = np.empty((len(rows), width), np.uint8)
        unpack_into(cells, rows)
        yield cells
