"""Masks of what a map holds, and of what lies near."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
import pydantic

from fastgen import kernels
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, allocate, crop, read_only
from fastgen.core.ragged import Ragged
from fastgen.fields.algebra import Mask
from fastgen.fields.lattice import inverted
from fastgen.maps.given import layer_name
from fastgen.maps.marks import ROOMS, no_rows
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.declaration import unchecked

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
        return covered_by(patch.marks.kinds.get(ROOMS) or no_rows(ROOMS, len(patch.bits)), area)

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

    name: Annotated[str, pydantic.AfterValidator(layer_name), pydantic.Field(description="Of the layer or the places.")]

    @property
    def names(self) -> set[str]:
        return {self.name}

    def read(self, patch: Patch, area: Area) -> Bits:
        layer = patch.cropped(patch.planes[self.name], area) if self.name in patch.planes else None
        if self.name not in patch.marks.kinds:
            return _covered(len(patch.bits), [], area) if layer is None else layer
        places = covered_by(patch.marks.kinds[self.name], area) & ~Wall.read(patch, area)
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


def covered_by(marks: Ragged, area: Area) -> Bits:
    """The cells of `area` that lie in each map's rectangles, or on its places."""
    return _covered(len(marks), [marks], area)


def places_in(patch: Patch, area: Area) -> Bits:
    """The cells of `area` that are places, under any name."""
    return _covered(len(patch.bits), patch.marks.places.values(), area)


def _covered(maps: int, kinds: Iterable[Ragged], area: Area) -> Bits:
    cells = np.zeros_like(allocate(maps, area))
    for marks in kinds:
        rows, starts = (read_only(np.ascontiguousarray(each, np.int64)) for each in (marks.values, marks.starts))
        kernels.fields.planes.cover(cells, rows, starts, area.x, area.y, area.width)
    return cells
