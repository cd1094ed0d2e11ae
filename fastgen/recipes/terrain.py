"""Maps that are just a mask."""

from dataclasses import KW_ONLY
from typing import Annotated

from pydantic import Field

from fastgen.core.geometry import Area
from fastgen.fields import Clouds
from fastgen.fields.algebra import Mask
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.declaration import Declaration, unchecked
from fastgen.pipeline.stage import Demands, Source
from fastgen.recipes.recipe import EndlessGenerator, Generator

_ISLANDS = unchecked(Clouds, size=16.0) < 0.65


class _AnyTerrain(Declaration, Source):
    has_windows = True

    _: KW_ONLY
    walls: Annotated[Mask, Field(description="The mask of the cells that are wall.")] = _ISLANDS

    def make(self, wanted: Area, context: Context) -> Patch:
        return Patch(self.walls.bits(context, wanted), wanted)

    def demands(self, backend: str) -> Demands:
        return super().demands(backend)._replace(cost=0, most_cells=2**25)


class Terrain(_AnyTerrain, Generator):
    """A map whose walls are a mask, with no ring of wall around it. By default it has islands.

    >>> print(Terrain(5, 2, walls=fastgen.fields.X < 2).generate())
    ##...
    ##...
    """

    command = "terrain"


class EndlessTerrain(_AnyTerrain, EndlessGenerator):
    """A terrain without edges. Any window of it can be made, and all of them fit together.

    >>> EndlessTerrain().window(-100, 2**40, 80, 50, seed=7).shape
    (50, 80)
    """

    command = "terrain endless"
