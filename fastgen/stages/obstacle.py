"""Lava, deep water and chasms that never cut the floor in two."""

from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np
from pydantic import Field

from fastgen import kernels
from fastgen.core.checks import MAX_CELLS, bad_value
from fastgen.core.geometry import ENDLESS, Area
from fastgen.core.packing import Bits
from fastgen.fields.algebra import Mask
from fastgen.fields.cells import places_in
from fastgen.maps.patch import LOCKS, Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import LayerName
from fastgen.pipeline.stage import Additions, Demands, Stage


class Obstacle(Stage):
    """Turn the floor of a mask into wall on a layer, such as lava, and leave crossings where that would cut the floor.

    It never splits a region, digs rock, or covers a place or a lock. It leaves corridors of one cell's width alone, and
    covers a sliver of shore rather than cross to it. Its cells are locked, so no later stage makes floor of them.

    >>> from fastgen.fields import X
    >>> hall = fastgen.Sketch("/".join(["############", *["#..........#"] * 5, "############"]))
    >>> print(hall.then(Obstacle("lava", (X > 4) & (X < 7))).generate())
    ############
    #....##....#
    #....##....#
    #..........#
    #....##....#
    #....##....#
    ############
    """

    needs_whole = "whether a lake cuts the floor in two depends on all of the map"

    name: Annotated[LayerName, Field(description="The layer of the cells that it covers.", examples=["lava"])]
    where: Annotated[Mask, Field(description="The cells to cover.", examples=["Clouds(12) < 0.15"])]
    _: KW_ONLY
    crossing: Annotated[LayerName | None, Field(description="A layer for the crossings, such as bridge.")] = None

    def __post_init__(self) -> None:
        if self.crossing == self.name:
            raise bad_value("crossing", self.crossing, "should differ from name, since a crossing is floor")

    @property
    def additions(self) -> Additions:
        return Additions(layers=(self.name, self.crossing) if self.crossing else (self.name,), locks=True)

    def check(self, world: Area) -> None:
        # The search numbers the cells in 32 bits, and that includes a frame of up to three words a row.
        if (world.width + 192) * (world.height + 2) > MAX_CELLS and world != ENDLESS:
            raise ValueError(f"{world.width}x{world.height} cells are too many for Obstacle: use a smaller map")

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        covered, crossings = self._cover(patch, wanted, context)
        walls = patch.bits | covered
        earlier = patch.planes.get
        nothing = np.uint64(0)
        layer = covered | earlier(self.name, nothing) & walls
        planes = {self.name: layer, LOCKS: layer | earlier(LOCKS, nothing)}
        if self.crossing:
            planes[self.crossing] = crossings | earlier(self.crossing, nothing) & ~covered
        return Patch(walls, wanted, planes=planes)

    def demands(self, backend: str) -> Demands:
        return Demands(cost=512, working_bytes=32)

    def _cover(self, patch: Patch, wanted: Area, context: Context) -> tuple[Bits, Bits]:
        """The cells that become wall, and those of the crossings."""
        masks = np.array(self.where.bits(context, wanted), order="C")
        spared = places_in(patch, wanted) | patch.planes.get(LOCKS, np.uint64(0))
        covered, crossings = np.zeros((2, *patch.bits.shape), np.uint64)
        space = kernels.paths.space.new_space(wanted.width, wanted.height, np.uint32, np.uint8, True, True)
        parents = np.empty(len(space.lengths), np.int32)
        maps = patch.editable().bits
        kernels.regions.lakes.cover(covered, crossings, maps, masks, spared, wanted.width, (*space,), parents)
        return covered, crossings
