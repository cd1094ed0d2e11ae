"""Dropping small regions."""

from dataclasses import KW_ONLY
from typing import Annotated, Any

from fastgen import kernels
from fastgen.core.checks import check_whole_map, whole
from fastgen.core.geometry import Area
from fastgen.maps import Batch, Grid
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.grids import changed
from fastgen.pipeline.parameters import count
from fastgen.pipeline.stage import Demands, Stage

MAX_REGION = 10_000  # A window needs surroundings this wide.

MinFloor = Annotated[int, count("Fill floor regions of fewer cells.", 0, MAX_REGION, usual=200)]
MinWall = Annotated[int, count("Open wall regions of fewer cells.", 0, MAX_REGION, usual=200)]


class Cull(Stage):
    """Open small wall regions, except at the edge. Then fill small floor regions. One with a locked cell stays.

    >>> print(fastgen.Sketch("#.#..#").then(Cull(min_floor=2)).generate())
    ###..#
    """

    _: KW_ONLY
    min_floor: MinFloor = 0
    min_wall: MinWall = 0

    @property
    def halo(self) -> int:
        """A region that stretches this far is too large to cull, whatever lies beyond."""
        return self.min_floor + self.min_wall

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        _, _, width, height = patch.area
        if patch.bits.size > 2**20:
            check_whole_map(width, height, 6, "culling regions this large")
        patch = patch.editable()
        beyond_any = width * height + 1  # A larger limit would cull no more, and might overflow in the kernel.
        limits = min(self.min_floor, beyond_any), min(self.min_wall, beyond_any)
        kernels.regions.culling.cull(patch.bits, patch.any_locked, width, *limits)
        return patch

    def demands(self, backend: str) -> Demands:
        return Demands(most_cells=2**24)


def cull(
    grid: Grid | Batch,
    *,
    min_floor: int = 0,
    min_wall: int = 0,
    locked: Grid | Batch | None = None,
    threads: int | None = None,
) -> Any:
    """Drop the small 4-connected regions of a grid, or of each in a batch.

    Args:
        grid: A Map or a Batch, which gives the same, or an array, which gives bools.
        min_floor: Fill floor regions of fewer cells.
        min_wall: Before that, open wall regions of fewer cells, unless they touch the edge.
        locked: A mask of cells that must not change, shaped like the grid; for a batch, one for all or one each.
            A region that holds one stays, however small.
        threads: None is all cores.

    >>> cull([[1, 0, 1, 0, 0]], min_floor=2).astype(int).tolist()
    [[1, 1, 1, 0, 0]]
    """
    # The stage's own limit is there only for the sake of windows, so here any size is allowed.
    min_floor, min_wall = whole("min_floor", min_floor, 0), whole("min_wall", min_wall, 0)
    return changed(grid, "auto", threads, locked, Cull, min_floor=min_floor, min_wall=min_wall)
