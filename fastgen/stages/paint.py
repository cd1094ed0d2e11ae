"""Drawing a mask on a layer, or on the cells themselves."""

from typing import Annotated

from pydantic import AfterValidator, Field

from fastgen.core.geometry import Area
from fastgen.fields.parameters import MaskParameter, StageWithFields
from fastgen.maps.given import place_name
from fastgen.maps.patch import Patch
from fastgen.pipeline.stage import Context, Memory


class Paint(StageWithFields):
    """Add the cells of a mask to a layer, or make them wall or floor.

    >>> from fastgen.fields import Floor, X
    >>> level = fastgen.Sketch("#....").then(Paint("water", Floor & (X < 3))).generate()
    >>> level.layers["water"].astype(int).tolist()
    [[0, 1, 1, 0, 0]]
    """

    name: Annotated[
        str,
        AfterValidator(place_name),
        Field(description="The layer; or wall or floor, to change the cells.", examples=["water"]),
    ]
    where: Annotated[MaskParameter, Field(description="The cells to paint.", examples=["Floor & (Clouds(30) < 0.3)"])]

    @property
    def changes_cells(self) -> bool:  # type: ignore[override]
        return self.name in ("wall", "floor")

    @property
    def memory_needed(self) -> Memory:
        return super().memory_needed._replace(layers=() if self.changes_cells else (self.name,))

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

    def most_cells(self, backend: str) -> int:
        return 2**25
