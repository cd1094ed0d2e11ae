"""The Unity script's caves, as a recipe."""

from dataclasses import KW_ONLY
from typing import Annotated

from pydantic import AfterValidator

from fastgen.algorithms.engines import numba_only
from fastgen.algorithms.script import script_caves
from fastgen.recipes.base import Part, Recipe
from fastgen.recipes.cave import Fill
from fastgen.recipes.fields import Height, Width, recipe


def _whole_percent(fill: float) -> float:
    if abs(100 * fill - round(100 * fill)) > 1e-5:
        raise ValueError(f"fill={fill}: the script takes a whole percent; did you mean {round(fill, 2)}?")
    return round(fill, 2)


@recipe
class UnityCave(Recipe):
    """The cave that Unity's MapGenerator script makes from the same seed string."""

    command = "cave --unity"

    width: Width
    height: Height
    _: KW_ONLY
    fill: Annotated[Fill, AfterValidator(_whole_percent)] = 0.45

    def _make(self, part: Part) -> None:
        numba_only(part.backend, "UnityCave")
        script_caves(part.bits, self.width, part.seeds, round(100 * self.fill))
