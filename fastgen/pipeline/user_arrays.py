"""Packing and unpacking a caller's array, on several threads if it is large.

There the kernels are about twice as fast as numpy, so they do the work if the backend uses numba.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fastgen import kernels
from fastgen.core.packing import Bits, Cells, pack, read_only, unpack, word_count
from fastgen.core.threads import run_all
from fastgen.pipeline.engines import in_numba_or_numpy
from fastgen.pipeline.pieces import batch_slices

# numpy is done with this many cells sooner than a kernel could be loaded.
_FEW_CELLS = 2**18


def packed(cells: Cells, backend: str, threads: int) -> Bits:
    if cells.size <= _FEW_CELLS or not cells.flags.c_contiguous:
        return pack(cells)
    bits = np.empty((*cells.shape[:-1], word_count(cells.shape[-1])), np.uint64)
    _by_rows(partial(_pack_into, backend=backend), bits, cells, threads)
    return bits


def unpacked(bits: Bits, width: int, backend: str, threads: int) -> Cells:
    if 64 * bits.size <= _FEW_CELLS:
        return unpack(bits, width)
    cells = np.empty((*bits.shape[:-1], width), np.bool_)
    _by_rows(lambda words, rows: unpack_into(rows, words, backend), bits, cells, threads)
    return cells


def unpack_into(out: Any, bits: Bits, backend: str) -> None:
    """Both arrays must be in C order, here and in `_pack_into`."""
    width = out.shape[-1]
    words = read_only(bits.reshape(-1, bits.shape[-1]))
    in_numba_or_numpy(
        backend,
        lambda: kernels.byte_cells.unpack(out.view(np.uint8).ravel(), words, width),
        lambda: np.copyto(out.reshape(-1, width), unpack(words, width)),
    )


def _pack_into(out: Bits, cells: Cells, backend: str) -> None:
    words = out.reshape(-1, out.shape[-1])
    in_numba_or_numpy(
        backend,
        lambda: kernels.byte_cells.pack(words, read_only(cells.view(np.uint8).ravel()), cells.shape[-1]),
        lambda: np.copyto(words, pack(cells)),
    )


def _by_rows(convert: Callable[[Bits, Cells], None], bits: Bits, cells: Cells, threads: int) -> None:
    words = bits.reshape(-1, 1, bits.shape[-1])
    rows = cells.reshape(-1, cells.shape[-1])
    run_all(lambda some: convert(words[some], rows[some]), batch_slices(words, 2**28, threads), threads)
