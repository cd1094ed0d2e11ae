"""Kernels that turn a byte a cell into a bit a cell, and back, with vector instructions.

They do what `core.packing` does, into an array that the caller gives. On large arrays they are faster than numpy.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Bytes
from fastgen.kernels.bit_logic import ONE, low_bits
from fastgen.kernels.jit import helper, kernel

_CELLS = ir.VectorType(ir.IntType(8), 64)
_INT = ir.IntType(32)
_LANES = ir.VectorType(_INT, 64)
_AHEAD = 48  # Cells are prefetched this many words before they are needed.


@kernel
def pack(out: Bits, cells: Bytes, width: int) -> None:
    """Pack `cells`, which are all the rows end to end. A row's last word reads on into the next, and is trimmed."""
    for y in range(len(out)):
        start = y * width
        whole = min(out.shape[1], (len(cells) - start) >> 6)
        for word in range(whole):
            out[y, word] = _gather(cells, start + 64 * word)
        if whole < out.shape[1]:
            out[y, -1] = 0
            for x in range(64 * whole, width):
                out[y, -1] |= np.uint64(cells[start + x] != 0) << (x & 63)
        out[y, -1] &= low_bits(width - 64 * (out.shape[1] - 1))


# The kernel takes only read-only cells. This copy is for other kernels, which pack cells that they have just drawn.
pack_drawn = helper(pack.py_func)  # type: ignore[attr-defined]


@kernel
def unpack(out: Bytes, bits: Bits, width: int) -> None:
    """Unpack into rows that lie end to end. A row's last word spills into the next row, which overwrites it."""
    for y in range(len(bits)):
        start = y * width
        whole = min(bits.shape[1], (len(out) - start) >> 6)
        for word in range(whole):
            spread_word(out, start + 64 * word, bits[y, word], 0)
        for x in range(64 * whole, width):
            out[start + x] = bits[y, -1] >> (x & 63) & ONE


@intrinsic  # type: ignore[untyped-decorator]
def _gather(context: Any, cells: Any, start: Any) -> Any:
    """A word with a bit for each of the 64 bytes from `start` on, which is set if the byte is not 0.

    Three rounds each merge pairs of bytes:  .......b .......a  ->  ......ba  ->  ....dcba  ->  hgfedcba
    """

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _address(context, builder, cells, values)
        loaded = builder.load(address, align=1)
        # The three numbers say that the memory is to be read, is to be kept in the cache, and is data.
        arguments = [builder.gep(address, [_INT(_AHEAD)]), _INT(0), _INT(3), _INT(1)]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in arguments])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments)
        lanes = builder.zext(builder.icmp_unsigned("!=", loaded, _CELLS(None)), _CELLS)
        for count, shift in ((32, 7), (16, 6), (8, 4)):
            pairs = builder.bitcast(lanes, ir.VectorType(ir.IntType(16), count))
            joined = builder.add(pairs, builder.lshr(pairs, pairs.type([shift] * count)))
            lanes = builder.trunc(joined, ir.VectorType(ir.IntType(8), count))
        return builder.bitcast(lanes, ir.IntType(64))

    return types.uint64(cells, start), emit


@intrinsic  # type: ignore[untyped-decorator]
def spread_word(context: Any, cells: Any, start: Any, word: Any, digit: Any) -> Any:
    """Write cell i of `word` to bit `digit` of the byte `cells[start + i]`, for all 64 cells.

    Digit 0 clears the byte's other bits, and a higher digit keeps them.
    """

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        eight = builder.bitcast(values[2], ir.VectorType(ir.IntType(8), 8))
        bytes_, bits = zip(*(divmod(cell, 8) for cell in range(64)), strict=True)
        copies = builder.shuffle_vector(eight, eight, _LANES([*bytes_]))
        walls = builder.and_(builder.lshr(copies, _CELLS([*bits])), _CELLS([1] * 64))
        address = _address(context, builder, cells, values)
        shift = builder.trunc(values[3], _CELLS.element)
        earlier = builder.select(
            builder.icmp_unsigned("!=", shift, shift.type(0)), builder.load(address, align=1), _CELLS(None)
        )
        builder.store(builder.or_(earlier, builder.shl(walls, _repeated(builder, shift))), address, align=1)

    return types.none(cells, start, word, digit), emit


def _repeated(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, 64)(None)
    return builder.shuffle_vector(builder.insert_element(empty, value, _INT(0)), empty, _LANES(None))


def _address(context: Any, builder: Any, kind: Any, values: Any) -> Any:
    data = context.make_array(kind)(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _CELLS.as_pointer())
