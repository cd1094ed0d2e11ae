"""Connecting the floor: a meandering tunnel along each bridge."""

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.bitwise import count_floor, dig, has_floor
from fastgen.kernels.hashing import CHAMBERS, TUNNELS, hash_at, stage_key
from fastgen.kernels.jit import allocating, helper, inlined, kernel
from fastgen.kernels.regions.blocks import BLOCK, LONGEST_BRIDGE, MARGIN
from fastgen.kernels.regions.bridges import EXACT_SIDE, SPARE_COLUMNS, Zones
from fastgen.kernels.regions.chambers import open_chambers
from fastgen.kernels.regions.outreach import is_open
from fastgen.kernels.regions.trees import all_bridges, bridges_in_view

MEANDER = 6  # the most that a tunnel strays from the straight line

_VIEW = BLOCK + 2 * MARGIN

# What a tunnel is dug into: the area that the bits hold, the cells that may be dug, the width, and the key.
Site = tuple[Rectangle, Rectangle, int, Word]


@kernel
def connect_grids(maps: Bits, width: int, passage: int, zones: Zones) -> tuple[int, int, int]:
    """Dig each grid's whole tree. Returns the first map that this cannot join, or -1, and its walled-in corner."""
    height = maps.shape[1]
    site = (0, 0, width, height), (1, 1, width - 2, height - 2), passage, np.uint64(0)
    for index in range(len(maps)):
        bits = maps[index]
        # Only the full search gives a larger grid's tunnels, or the sequence in which wide ones are dug.
        may_reach_out = passage == 1 and max(width, height) <= EXACT_SIDE and is_open(bits, width)
        bridges = all_bridges(bits, width, zones, may_reach_out)
        if len(bridges):
            for x in (0, width - 1):
                for y in (0, height - 1):
                    if min(width, height) < 3 or is_walled_in(bits, x, y):
                        return index, x, y
            for bridge in bridges:
                start, end = mouth(bits, site, bridge[3], bridge[4]), mouth(bits, site, bridge[5], bridge[6])
                dig_tunnel(bits, site, start, end)
    return -1, 0, 0


@helper
def is_walled_in(bits: Bits, x: int, y: int) -> bool:
    """For a corner of the world. Any other floor cell has an inner neighbour, or joins one that has."""
    beside, below = x - 1 if x else 1, y - 1 if y else 1
    return has_floor(bits, x, y, 1, 1) and not (has_floor(bits, beside, y, 1, 1) or has_floor(bits, x, below, 1, 1))


@helper
def _free_corners(bits: Bits, held: Rectangle, free: Rectangle) -> None:
    for x in (free[0] - 1 - held[0], free[0] + free[2] - held[0]):
        for y in (free[1] - 1 - held[1], free[1] + free[3] - held[1]):
            if 0 <= x < held[2] and 0 <= y < held[3] and is_walled_in(bits, x, y):
                dig(bits, x - 1 if x else 1, y, 1, 1)


@kernel
def connect_caves(
    maps: Bits, keys: Keys, areas: tuple[Rectangle, Rectangle, Rectangle], passage: int, least_floor: int
) -> bool:
    """`areas` are the one that `maps` hold, the cells that may be dug, and the blocks to run.

    Returns whether a map has less than `least_floor`. That is rare, so `hollowing` is seldom compiled.
    """
    (held, free, blocks), is_short = areas, False
    zones = np.empty((min(_VIEW, held[3]), min(_VIEW, held[2]) + SPARE_COLUMNS), np.int32)
    for index in range(len(maps)):
        bits = maps[index]
        _free_corners(bits, held, free)
        open_chambers(bits, held, free, stage_key(keys[index], CHAMBERS))
        undug, site = bits.copy(), (held, free, passage, stage_key(keys[index], TUNNELS))
        for top in range(blocks[1], min(blocks[1] + blocks[3], held[1] + held[3]), BLOCK):
            for left in range(blocks[0], min(blocks[0] + blocks[2], held[0] + held[2]), BLOCK):
                bridges, view_x, view_y = _block_bridges(undug, held, left, top, zones)
                for bridge in bridges:
                    x, y, to_x, to_y = (
                        bridge[3] + view_x,
                        bridge[4] + view_y,
                        bridge[5] + view_x,
                        bridge[6] + view_y,
                    )
                    owned = 0 <= (x + to_x) // 2 - left < BLOCK and 0 <= (y + to_y) // 2 - top < BLOCK
                    if owned and abs(to_x - x) + to_y - y < LONGEST_BRIDGE:
                        dig_tunnel(bits, site, mouth(undug, site, x, y), mouth(undug, site, to_x, to_y))
        if least_floor:
            is_short |= count_floor(bits, held[2]) < least_floor
    return is_short


@allocating
def _block_bridges(bits: Bits, held: Rectangle, left: int, top: int, zones: Zones) -> tuple[Table, int, int]:
    x, y = max(left - MARGIN - held[0], 0), max(top - MARGIN - held[1], 0)
    right, bottom = min(left + BLOCK + MARGIN - held[0], held[2]), top + BLOCK + MARGIN - held[1]
    view = bits[y:bottom, x >> 6 : (right + 63) >> 6].copy()
    return bridges_in_view(view, right - x, zones, is_open(view, right - x)), held[0] + x, held[1] + y


@helper
def mouth(bits: Bits, site: Site, x: int, y: int) -> tuple[int, int]:
    """Where a tunnel to a floor cell ends: sunk into the floor, or a wide one would meet it only at a corner."""
    held, _, passage, _ = site
    if passage == 1:
        return x, y
    best, most = (x, y), -1
    for top in (y, y - passage + 1):
        for left in (x, x - passage + 1):
            floor = 0
            for i in range(passage):  # the open rows and columns of a square with the cell in its corner
                floor += has_floor(bits, left - held[0], top - held[1] + i, passage, 1)
                floor += has_floor(bits, left - held[0] + i, top - held[1], 1, passage)
            if floor > most:
                best, most = (left + passage // 2, top + passage // 2), floor
    return best


@helper
def dig_tunnel(bits: Bits, site: Site, start: tuple[int, int], end: tuple[int, int]) -> None:
    """Step along the longer axis, and at each step slide sideways to a line that meanders between the ends."""
    key = hash_at(hash_at(site[3], start[0] + end[0]), start[1] + end[1])
    x, y = start
    dx, dy = end[0] - x, end[1] - y
    level, length = abs(dx) >= abs(dy), max(abs(dx), abs(dy), 1)
    forward, drift = (dx // length, dy) if level else (dy // length, dx)
    side = 0
    for step in range(length + 1):
        bend = (
            (_wave(key, step, length, 12) * min(length, 16) + _wave(~key, step, length, 3) * 5) >> 2
            if length > 4
            else 0
        )
        wanted = (drift * step * 256 // length + bend + 128) >> 8
        for across in range(min(side, wanted), max(side, wanted) + 1):
            if level:
                _brush(bits, site, x + forward * step, y + across)
            else:
                _brush(bits, site, x + across, y + forward * step)
        side = wanted


@inlined
def _wave(key: Word, step: int, length: int, spacing: int) -> int:
    """Straight lines between random heights within ±256, about `spacing` apart, and 0 at both ends."""
    bends = max((length + spacing // 2) // spacing, 2)
    bend, part = divmod(step * bends, length)
    before = np.int64(hash_at(key, bend) >> 55) - 256 if 0 < bend < bends else 0
    after = np.int64(hash_at(key, bend + 1) >> 55) - 256 if bend + 1 < bends else 0
    return (before * (length - part) + after * part) // length  # type: ignore[return-value]


@inlined
def _brush(bits: Bits, site: Site, x: int, y: int) -> None:
    """A square around the cell, pushed back where it would leave the cells that may be dug."""
    held, free, passage, _ = site
    width, height = min(passage, free[2]), min(passage, free[3])
    x = min(max(x - width // 2, free[0]), free[0] + free[2] - width)
    y = min(max(y - height // 2, free[1]), free[1] + free[3] - height)
    dig(bits, x - held[0], y - held[1], width, height)
