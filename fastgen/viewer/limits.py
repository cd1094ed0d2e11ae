"""The most that one request may ask for. A kernel cannot be stopped, so heavy work is refused before it starts."""

import math

from fastgen.core.checks import bad_value, blame
from fastgen.core.geometry import Area
from fastgen.core.packing import held_cells
from fastgen.pipeline.plan import Plan
from fastgen.recipes.recipe import Recipe

MOST_CELLS = 2**24
MOST_WORK = 2**34 + 2**30  # So many cell updates take about half a second.


class TooMuchWorkError(ValueError):
    """The settings are sound, but so many of their cells would take too long."""


def is_huge(area: Area) -> bool:
    return held_cells(area.width, area.height) > MOST_CELLS


def check_size(area: Area) -> None:
    if is_huge(area):
        raise bad_value("area", tuple(area), "is too large for one request")


def check_whole(recipe: Recipe) -> None:
    """Refuse a recipe whose map would have to be made whole, and would take too long."""
    if not (recipe.plan.has_windows and is_huge(recipe.plan.bounds)):
        check_work(recipe.plan, recipe.plan.bounds)


def check_work(plan: Plan, area: Area) -> None:
    if not plan.has_windows and is_huge(area):
        side = math.isqrt(MOST_CELLS)
        raise blame(
            ValueError(f"{area.width}x{area.height} is too large: the viewer makes such a map up to {side}x{side}"),
            "width" if area.width >= area.height else "height",
        )
    if (times := plan.work(area) / MOST_WORK) > 1:
        raise TooMuchWorkError(
            f"too much work for the viewer: about {times:,.1f} times its limit, on {area.width}x{area.height} cells"
        )
