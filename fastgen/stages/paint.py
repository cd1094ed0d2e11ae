"""Drawing a mask on a layer, or on the cells themselves."""

from typing import Annotated

from pydantic import Field

from fastgen.core.geometry import Area
from fastgen.fields.algebra import Mask
from fastgen.maps.patch import Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import PlaceName
from fastgen.pipeline.stage import Additions, Demands, Stage


class Paint(Stage):
    """Add the cells of a mask to a layer, or make them wall or floor.

    >>> from fastgen.fields import Floor, X
    >>> level = fastgen.Sketch("#....").then(Paint("water", Floor & (X < 3))).generate()
    >>> level.layers["water"].astype(int).tolist()
    [[0, 1, 1, 0, 0]]
    """

    name: Annotated[
        PlaceName, Field(description="The layer; or wall or floor, to change the cells.", examples=["water"])
    ]
    where: Annotated[Mask, Field(description="The cells to paint.", examples=["Floor & (Clouds(30) < 0.3)"])]

    @property
    def changes_cells(self) -> bool:
        return self.name in ("wall", "floor")

    @property
    def additions(self) -> Additions:
        return Additions(layers=() if self.changes_cells else (self.name,))

    def added_to(self, earlier: Chain) -> Chain:
        for slot in earlier.slots:
            if isinstance(slot.stage, Paint) and slot.world == earlier.world and self._repeats(slot.stage):
                raise ValueError(
                    f"the layers {slot.stage.name!r} and {self.name!r} would draw the very same cells from "
                    f"{self.where!r}: give one of them another salt, such as salt=1 in its Chance or Clouds, "
                    f"or paint Marked({slot.stage.name!r}) if they should be the same"
                )
        return earlier.then(self, place_halo=0)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        painted = self.where.bits(context, wanted)
        walls = patch.cropped(patch.bits, wanted)
        if self.changes_cells:
            return Patch(walls | painted if self.name == "wall" else walls & ~painted, wanted)
        if self.name in patch.planes:
            painted = painted | patch.cropped(patch.planes[self.name], wanted)
        elif painted is walls:  # A later stage may change the walls in place.
            painted = painted.copy()
        return Patch(walls, wanted, planes={self.name: painted})

    def demands(self, backend: str) -> Demands:
        return Demands(cost=1, most_cells=2**25)

    def _repeats(self, other: "Paint") -> bool:
        """Whether the two paint different layers with one random mask."""
        are_two_layers = self.name != other.name and not (self.changes_cells or other.changes_cells)
        return are_two_layers and self.where.is_random and self.where == other.where
