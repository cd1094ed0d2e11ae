"""Masks of what a map holds, and of what lies near."""

from collections.abc import Iterable, Sequence
from typing import Annotated

import numpy as np
import pydantic

from fastgen import kernels
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, crop, word_count
from fastgen.core.ragged import Ragged
from fastgen.fields.algebra import Mask
from fastgen.fields.lattice import inverted
from fastgen.maps.marks import ROOMS, Kind
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.declaration import unchecked
from fastgen.pipeline.parameters import LayerName

MAX_REACH = 1_000


class OnMap(Mask):
    """A mask that reads the patch that its stage is given."""

    reads_map = True

    def words(self, context: Context, area: Area) -> Bits:
        assert context.given is not None  # `check` has refused any use without one.
        return self.read(context.given, area)

    def read(self, patch: Patch, area: Area) -> Bits:
        raise NotImplementedError


class WallCells(OnMap):
    def read(self, patch: Patch, area: Area) -> Bits:
        return patch.cropped(patch.bits, area)

    def __repr__(self) -> str:
        return "Wall"


class FloorCells(OnMap):
    def read(self, patch: Patch, area: Area) -> Bits:
        return inverted(Wall.read(patch, area), area.width)

    def __repr__(self) -> str:
        return "Floor"


class RoomCells(OnMap):
    def read(self, patch: Patch, area: Area) -> Bits:
        return cells_of([ROOMS], patch, area)

    def __repr__(self) -> str:
        return "Room"


Wall = unchecked(WallCells)
Floor = unchecked(FloorCells)
Room = unchecked(RoomCells)


class Marked(OnMap):
    """The cells of a layer, or some places. It is true nowhere if the map has neither by that name.

    >>> Marked("water") | Marked("lava")
    Marked('water') | Marked('lava')
    """

    name: Annotated[LayerName, pydantic.Field(description="Of the layer or the places.")]

    @property
    def names(self) -> set[str]:
        return {self.name}

    def read(self, patch: Patch, area: Area) -> Bits:
        layer = patch.cropped(patch.planes[self.name], area) if self.name in patch.planes else None
        if layer is not None and self.name not in patch.marks.kinds:
            return layer
        places = cells_of([self.name], patch, area) & ~Wall.read(patch, area)
        return places if layer is None else places | layer


class Near(Mask):
    """The cells of a mask, and those around them. Nothing counts from beyond the edge of a map.

    >>> print(fastgen.Sketch("...#...").then(fastgen.stages.Paint("wall", Near(Wall, 2))).generate())
    .#####.
    """

    mask: Annotated[Mask, pydantic.Field(description="What to be near.")]
    reach: Annotated[int, pydantic.Field(ge=0, le=MAX_REACH, description="In cells, along x and y alike.")]

    @property
    def halo(self) -> int:
        return self.mask.halo + self.reach

    def words(self, context: Context, area: Area) -> Bits:
        # An outer Near asks for whole words, and so for cells that it does not need and the patch may not hold.
        held = context.given.area if context.given else context.world
        seen = area.grown(self.reach).within(held).word_aligned()
        words = self.mask.words(context, seen).copy()
        kernels.fields.planes.spread(words, self.reach)
        return crop(words, area.relative_to(seen))


def covered_by(kinds: Sequence[Ragged], maps: int, area: Area) -> Bits:
    """A new plane of `area`, with the cells of each map's marks. These are all rectangles, or all places."""
    cells = np.zeros((maps, area.height, word_count(area.width)), np.uint64)
    if kinds:
        rows = np.ascontiguousarray(np.concatenate([marks.values for marks in kinds]), np.int64)
        starts = np.concatenate([marks.starts for marks in kinds], dtype=np.int64).reshape(-1, maps + 1)
        kernels.placing.marking.cover(cells, rows, starts, area.x, area.y, area.width)
    return cells


def cells_of(kinds: Iterable[Kind | str], patch: Patch, area: Area) -> Bits:
    """The cells of `area` under these kinds of mark, as far as the patch has them."""
    listed = patch.marks.kinds
    return covered_by([listed[kind] for kind in kinds if kind in listed], len(patch.bits), area)


def places_in(patch: Patch, area: Area) -> Bits:
    """The cells of `area` that are places, under any name."""
    return covered_by([*patch.marks.places.values()], len(patch.bits), area)
