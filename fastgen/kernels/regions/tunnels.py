"""Connecting the floor: a meandering tunnel along each bridge."""

from typing import NamedTuple

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.bitwise import Cell, count_ones, dig, dig_cell, has_floor, is_set, span
from fastgen.kernels.hashing import CHAMBERS, TUNNELS, hash_at, stage_key
from fastgen.kernels.jit import helper, inlined, kernel
from fastgen.kernels.regions.bridges import Bridges
from fastgen.kernels.regions.chambers import open_chambers
from fastgen.kernels.regions.groups import find_groups
from fastgen.kernels.regions.trees import bridges_of_blocks, whole_tree

_MOST_STRAIGHT = 4  # A tunnel of up to this many steps does not bend.


class Site(NamedTuple):
    """Where and how tunnels are dug. Its areas, and the ends of its tunnels, are in the world's coordinates."""

    held: Rectangle  # The bits hold this area.
    free: Rectangle  # Only these cells may be dug.
    passage: int
    key: Word  # It decides how the tunnels bend.


@inlined
def whole_site(width: int, height: int, passage: int, map_key: int) -> Site:
    """The site for a whole map, in which all but the outermost ring may be dug."""
    return Site((0, 0, width, height), (1, 1, width - 2, height - 2), passage, stage_key(map_key, TUNNELS))


@kernel
def connect_whole(maps: Bits, width: int, passage: int, keys: Keys) -> None:
    """Dig each map's whole tree, in place."""
    no_locks = np.empty((0, 0), np.uint64)
    for index in range(len(maps)):
        bits = maps[index]
        site = whole_site(width, len(bits), passage, keys[index])
        free_corners(bits, no_locks, site)
        bridges, is_scanned = whole_tree(find_groups(bits, width), may_look_again=np.bool_(True))
        # The seeded maps that need a scan are defined by tunnels that each see those before them.
        _dig_tunnels(bits, bits if is_scanned or passage == 1 else bits.copy(), site, bridges)


@kernel
def connect_in_blocks(
    maps: Bits, keys: Keys, held: Rectangle, free: Rectangle, blocks: Rectangle, passage: int
) -> None:
    """Dig the tunnels of the `blocks`, in place."""
    no_locks = np.empty((0, 0), np.uint64)
    for index in range(len(maps)):
        bits = maps[index]
        site = Site(held, free, passage, stage_key(keys[index], TUNNELS))
        free_corners(bits, no_locks, site)
        open_chambers(bits, bits.copy(), held, free, stage_key(keys[index], CHAMBERS))
        _dig_tunnels(bits, bits if passage == 1 else bits.copy(), site, bridges_of_blocks(bits, held, blocks))


@helper
def is_walled_in(bits: Bits, x: int, y: int) -> bool:
    """Whether the cell in a corner of the world is floor with walls on both sides.

    Only there can floor be out of a tunnel's reach. Any other floor cell has a neighbour inside the ring, or is joined
    to one that has.
    """
    beside = x - 1 if x else 1
    below = y - 1 if y else 1
    return has_floor(bits, x, y, 1, 1) and not (has_floor(bits, beside, y, 1, 1) or has_floor(bits, x, below, 1, 1))


@helper
def free_corners(bits: Bits, locked: Bits, site: Site) -> None:
    """Open an unlocked cell of the ring beside each corner that is walled in. `locked` may have no rows."""
    held, free, _, _ = site
    for x in (free[0] - 1 - held[0], free[0] + free[2] - held[0]):
        for y in (free[1] - 1 - held[1], free[1] + free[3] - held[1]):
            for to_x, to_y in ((x - 1 if x else 1, y), (x, y - 1 if y else 1)):
                is_held = 0 <= x < held[2] and 0 <= y < held[3]
                if is_held and is_walled_in(bits, x, y) and not (len(locked) and is_set(locked, to_x, to_y)):
                    dig(bits, to_x, to_y, 1, 1)


@helper
def _dig_tunnels(bits: Bits, seen: Bits, site: Site, bridges: Bridges) -> None:
    """Dig along each bridge. Their ends are counted from the corner of `bits`.

    The mouths of wide tunnels are chosen in `seen`. If that is a copy, the sequence of the bridges does not matter.
    """
    left, top, _, _ = site.held
    for bridge in bridges:
        start = mouth(seen, site, left + bridge.x, top + bridge.y)
        dig_tunnel(bits, site, start, mouth(seen, site, left + bridge.to_x, top + bridge.to_y))


@helper
def mouth(bits: Bits, site: Site, x: int, y: int) -> Cell:
    """Where a tunnel to a floor cell ends. A wide one ends well inside the floor, or it might only touch a corner."""
    held, _, passage, _ = site
    if passage == 1:
        return x, y
    best = x, y
    most = -1
    for top in (y, y - passage + 1):  # Try each square that has the cell in a corner.
        for left in (x, x - passage + 1):
            lines = _open_lines(bits, left - held[0], top - held[1], passage)
            if lines > most:
                best = left + passage // 2, top + passage // 2
                most = lines
    return best


@inlined
def _open_lines(bits: Bits, x: int, y: int, side: int) -> int:
    """How many rows and columns of a square hold floor, as far as it lies in `bits`."""
    open_rows = np.uint64(0)  # It has a bit for each row of the square.
    lines = 0
    for word in range(max(x >> 6, 0), min((x + side + 63) >> 6, bits.shape[1])):
        open_columns = np.uint64(0)
        for row in range(max(y, 0), min(y + side, len(bits))):
            floor = ~bits[np.uint64(row), np.uint64(word)] & span(word, x, x + side)
            open_columns |= floor
            open_rows |= np.uint64(floor != 0) << np.uint64(row - y)
        lines += count_ones(open_columns)
    return lines + count_ones(open_rows)


@helper
def dig_tunnel(bits: Bits, site: Site, start: Cell, end: Cell) -> None:
    """Step along the longer axis, and at each step slide sideways to a line that meanders between the ends."""
    key = hash_at(hash_at(site.key, start[0] + end[0]), start[1] + end[1])
    x, y = start
    dx, dy = end[0] - x, end[1] - y
    is_level = abs(dx) >= abs(dy)
    length = max(abs(dx), abs(dy), 1)
    ahead, drift = (dx, dy) if is_level else (dy, dx)
    forward = min(max(ahead, -1), 1)
    side = 0
    for step in range(1, length + 1):
        bend = 0  # This is in 256ths of a cell. It adds a long, high wave to a short, low one.
        if length > _MOST_STRAIGHT:
            bend = (_wave(key, step, length, 12) * min(length, 16) + _wave(~key, step, length, 3) * 5) >> 2
        wanted = (_divided(256 * drift * step, length) + bend + 128) >> 8
        along = forward * step
        if is_level:
            _brush(bits, site, (x + along, y + side), (x + along, y + wanted))
        else:
            _brush(bits, site, (x + side, y + along), (x + wanted, y + along))
        side = wanted
    _brush(bits, site, start, start)


@inlined
def meander(start: Cell, end: Cell) -> int:
    """How far, at most, a tunnel's middle line strays from the straight one."""
    length = max(abs(end[0] - start[0]), abs(end[1] - start[1]))
    return (min(length, 16) + 7) // 4 if length > _MOST_STRAIGHT else 0


@inlined
def _wave(key: Word, step: int, length: int, spacing: int) -> int:
    """A random bend for a step of a tunnel. It runs straight between heights within ±256, and is 0 at both ends.

    Those heights are about `spacing` steps apart.
    """
    bends = max((length + spacing // 2) // spacing, 2)
    bend = _divided(step * bends, length)
    part = step * bends - bend * length
    before = (np.int64(hash_at(key, bend) >> 55) - 256) * ((bend > 0) & (bend < bends))
    after = (np.int64(hash_at(key, bend + 1) >> 55) - 256) * (bend + 1 < bends)
    return _divided(int(before * (length - part) + after * part), length)


@inlined
def _divided(number: int, by: int) -> int:
    """`number // by`, but quicker, since a loop works out the reciprocal only once.

    The added half keeps an error of rounding from changing the result, for any number below 2**50.
    """
    return int(np.floor((number + 0.5) * (1 / by)))


@inlined
def _brush(bits: Bits, site: Site, one: Cell, other: Cell) -> None:
    """Move a square from one cell straight to another. It is pushed back where it would leave the free cells."""
    held, free, passage, _ = site
    width, height = min(passage, free[2]), min(passage, free[3])
    x, y = _square_at(site, width, height, one)
    to_x, to_y = _square_at(site, width, height, other)
    left, top = min(x, to_x), min(y, to_y)
    right, bottom = max(x, to_x), max(y, to_y)
    is_held = (min(left, top) >= 0) & (right < held[2]) & (bottom < held[3])
    if (passage == 1) & (right - left + bottom - top < 2) & is_held:  # Most steps are these, and need no loop.
        dig_cell(bits, x, y)
        dig_cell(bits, to_x, to_y)
    else:
        dig(bits, left, top, right - left + width, bottom - top + height)


@inlined
def _square_at(site: Site, width: int, height: int, cell: Cell) -> Cell:
    """The corner of the brush round a cell, counted from the corner of the area that the bits hold."""
    held, free, _, _ = site
    x = min(max(cell[0] - (width >> 1), free[0]), free[0] + free[2] - width)
    y = min(max(cell[1] - (height >> 1), free[1]), free[1] + free[3] - height)
    return x - held[0], y - held[1]
