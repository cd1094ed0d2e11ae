"""Finding, dropping and joining 4-connected regions.

>>> pockets = Map([[1, 1, 1, 1, 1, 1], [1, 0, 1, 0, 0, 1], [1, 1, 1, 1, 1, 1]])
>>> floor_regions(pockets)[1]
2
>>> print(cull(pockets, min_floor=2))
######
###..#
######
>>> print(connect(pockets))
######
#....#
######
"""

import numpy as np
from numpy.typing import NDArray

from fastgen import kernels
from fastgen.algorithms.cleanup import Cleanup
from fastgen.checks import fits_in_memory, whole
from fastgen.geometry import Area
from fastgen.kernels.blocks import MAX_PASSAGE
from fastgen.maps import Grid, Map, as_map, same_kind
from fastgen.packing import Cells, crop, unpack
from fastgen.threads import thread_count

MAX_CELLS = 2**31 - 1  # for work on a whole map at once, which numbers its runs in 32 bits


def floor_regions(grid: Grid) -> tuple[NDArray[np.int32], int]:
    """Each floor cell's region, numbered from 1, and their count, as `scipy.ndimage.label(floor)` gives."""
    level = as_map(grid)
    check_whole_map(level.width, level.height, 10, "labelling regions")
    labels = np.empty(level.shape, np.int32)
    return labels, kernels.regions.label(labels, level.bits)


def cull(grid: Grid, *, min_floor: int = 0, min_wall: int = 0, threads: int | None = None) -> Map | Cells:
    """Open wall regions under `min_wall` cells, except at the edge. Then fill floor regions under `min_floor`."""
    level, threads = as_map(grid), thread_count(threads)
    area, beyond_any = Area(0, 0, level.width, level.height), level.width * level.height + 1
    cleanup = Cleanup(
        area,
        min(whole("min_floor", min_floor, 0), beyond_any),
        min(whole("min_wall", min_wall, 0), beyond_any),
    )
    side = 2 * cleanup.shortest_piece
    check_whole_map(min(level.width, side), min(level.height, side), 6, "culling regions this large")
    bits = np.empty_like(level.bits)
    cleanup.fill(bits[None], area, lambda part: crop(level.bits[None], part), np.empty(0, np.int64), threads)
    return same_kind(grid, bits, level.width)


def connect(grid: Grid, *, passage: int = 1) -> Map | Cells:
    """Make the floor one region by digging short tunnels, `passage` cells wide, but not the outermost ring."""
    level, passage = as_map(grid), whole("passage", passage, 1, MAX_PASSAGE)
    check_whole_map(level.width, level.height, 16, "connecting")
    bits = level.bits.copy()
    zones = np.empty((level.height, level.width + kernels.bridges.SPARE_COLUMNS), np.int64)
    if kernels.tunnels.connect_grid(bits, level.width, passage, zones) > 1 and (cause := _shut_in(level)):
        raise ValueError(f"the floor could be joined only by digging the outermost ring: {cause}")
    return same_kind(grid, bits, level.width)


def check_whole_map(width: int, height: int, bytes_each: int, job: str) -> None:
    fits_in_memory(bytes_each * width * height, f"{job} on {width}x{height} cells")
    if width * height > MAX_CELLS:
        raise ValueError(f"{job} takes at most {MAX_CELLS:,} cells, and this map is {width}x{height}")


def _shut_in(level: Map) -> str | None:
    """Any floor cell but a lone corner has an inner neighbour, or joins one that has."""
    if min(level.shape) < 3:
        return f"a {level.width}x{level.height} grid is all ring"
    for x in (0, level.width - 1):
        for y in (0, level.height - 1):
            walls = unpack(crop(level.bits, Area(max(x - 1, 0), max(y - 1, 0), 2, 2)), 2)
            row, column = min(y, 1), min(x, 1)
            if not walls[row, column] and walls[1 - row, column] and walls[row, 1 - column]:
                return f"the corner cell {(x, y)} is walled in"
    return None
