"""The Unity script's caves, as a recipe."""

from dataclasses import KW_ONLY
from typing import Annotated

from pydantic import AfterValidator

from fastgen.core.geometry import Area
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.stage import Stage
from fastgen.recipes.cave import Connected, ConnectedPassage, Fill, clean_up
from fastgen.recipes.recipe import Generator
from fastgen.recipes.unity_script import script_caves
from fastgen.stages.cull import MinFloor, MinWall


def _whole_percent(fill: float) -> float:
    if abs(100 * fill - round(100 * fill)) > 1e-5:
        raise ValueError(f"fill={fill}: the script takes a whole percent; did you mean {round(fill, 2)}?")
    return round(fill, 2)


class UnityCave(Generator):
    """The cave that Unity's MapGenerator script makes from the same seed string.

    >>> UnityCave(128, 72, fill=0.47).generate(seed="abc").shape
    (72, 128)
    """

    command = "cave --unity"

    _: KW_ONLY
    fill: Annotated[Fill, AfterValidator(_whole_percent)] = 0.45
    min_floor: MinFloor = 0
    min_wall: MinWall = 0
    connect: Connected = False
    passage: ConnectedPassage = 1

    def make(self, wanted: Area, context: Context) -> Patch:
        bits = context.blank()
        script_caves(bits, self.width, context.seeds, round(100 * self.fill))
        return Patch(bits, wanted)

    @property
    def stages(self) -> tuple[Stage, ...]:
        return clean_up(self.min_floor, self.min_wall, self.connect, self.passage)
