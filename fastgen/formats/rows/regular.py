"""The quick way through a file as programs write it: rows of one length, which numpy can view where they lie.

It explains nothing. Any other file gives None, and is then read line by line.
"""

from codecs import BOM_UTF8
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import Area
from fastgen.core.maps import Map, wrap
from fastgen.core.packing import Bits, allocate, to_bytes
from fastgen.formats.outgoing import CELLS_IN_CACHE
from fastgen.formats.reading import Contents
from fastgen.formats.repacking import kernels_pay, pack_symbols_into


def regular_map(data: Contents, walls: bytes, floors: bytes, separators: bytes = b"", start: int = 0) -> Map | None:
    """The rows from `start` on. With `separators`, one of those stands between each two cells."""
    start += len(BOM_UTF8) * (data[start : start + len(BOM_UTF8)] == BOM_UTF8)
    first = data[start : data.find(b"\n", start) + 1]
    if not (cells := first.rstrip(separators + b"\r\n")):
        return None
    ending, separator = first[len(cells) :], cells[1:2] if separators else b""
    if separators and not (separator and separator in separators and len(cells) % 2):
        return None
    if (len(data) - start) % len(first) == len(cells):  # the last row lacks its ending
        data = data[:] + ending
    height, left = divmod(len(data) - start, len(first))
    rows = np.ndarray((height, len(first)), np.uint8, data, start)
    if data[len(data) - left :].strip(b"\r\n") or rows[:, len(cells) :].tobytes() != ending * height:
        return None
    width = (len(cells) + 1) // 2 if separator else len(cells)
    bits, step = allocate(1, Area(0, 0, width, height))[0], max(CELLS_IN_CACHE // len(first), 1)
    is_compiled = kernels_pay(width * height)
    for top in range(0, height, step):
        band, out = rows[top : top + step], bits[top : top + step]
        if is_compiled and pack_symbols_into(out, band, width, walls[:1] + floors[:1], separator):
            continue
        if not _pack(out, _less_separators(band, width, separator) if separator else band, width, walls, floors):
            return None
    return wrap(bits, width)


def _less_separators(band: NDArray[np.uint8], width: int, separator: bytes) -> NDArray[np.uint16]:
    """Each cell and the byte after it, as one number: that of the cell alone, if the byte is the separator."""
    symbols = band[:, : 2 * width].view("<u2") ^ (separator[0] << 8)
    symbols[:, -1] = band[:, 2 * width - 2]
    return symbols


def _pack(out: Bits, symbols: NDArray[Any], width: int, walls: bytes, floors: bytes) -> bool:
    """Whether all are known. Each symbol costs a pass, so the rarer ones are sought only while cells are left over."""
    is_wall, is_known = symbols == walls[0], symbols == floors[0]
    is_known |= is_wall
    is_known[:, width:] = True  # the endings come along, since numpy is twice as fast on one run of memory
    rarer = list(walls[1:] + floors[1:])
    while np.count_nonzero(is_known) < is_known.size:
        if not rarer:
            return False
        is_known |= (found := symbols == (symbol := rarer.pop(0)))
        if symbol in walls:
            is_wall |= found
    out[:, -1] = 0
    to_bytes(out, width)[:] = np.packbits(is_wall[:, :width], -1, "little")
    return True
