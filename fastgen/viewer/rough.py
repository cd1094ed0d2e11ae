"""A map as it stands before it is enlarged: a cheap likeness of far more cells than could be made."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import ENDLESS, Area, ceil_div
from fastgen.core.packing import unpack
from fastgen.core.threads import thread_count
from fastgen.pipeline.plan import Job, Plan
from fastgen.pipeline.stage import Step
from fastgen.recipes.recipe import Recipe
from fastgen.recipes.request import Request
from fastgen.viewer.limits import check_size, check_work

MOST_SCALE = 2**16

_PROBE = Area(0, 0, 2**44, 2**44)  # so large that a step's halo does not show beside its scale


def enlargement(recipe: Recipe) -> int:
    """The cells of its map along one cell of its source."""
    return math.prod(map(_scale, _steps(recipe)))


def coarsest(recipe: Recipe) -> int:
    """The most cells of its map along one cell of a likeness. It is 1 if there is no likeness."""
    return _before_enlarging(recipe, MOST_SCALE)[1] if recipe.plan.has_windows else 1


def shrunk(area: Area, scale: int) -> Area:
    x, y = area.x // scale, area.y // scale
    return Area(x, y, ceil_div(area.right, scale) - x, ceil_div(area.bottom, scale) - y)


def likeness(request: Request, area: Area, step: int) -> NDArray[np.bool_]:
    """Roughly every `step`th cell of `area`."""
    steps, scale = _before_enlarging(request.recipe, min(step, MOST_SCALE))
    plan, small = Plan(request.recipe.source.extent, steps), shrunk(area, scale)
    check_size(small)
    check_work(plan, small)
    bits = plan.run(small, Job(request.seeds, "auto", thread_count(None))).bits[0]
    rows = np.arange(area.y, area.bottom, step) // scale - small.y
    return unpack(bits[rows], small.width)[:, np.arange(area.x, area.right, step) // scale - small.x]


def _before_enlarging(recipe: Recipe, most: int) -> tuple[Sequence[Step], int]:
    """The first of its steps, as few as leave an enlargement of at most `most` to come; and that enlargement."""
    steps, scale = _steps(recipe), 1
    count = len(steps)
    for index in reversed(range(1, len(steps))):
        if (own := _scale(steps[index])) > 1:
            if scale * own > most:
                break
            count, scale = index, scale * own
    return steps[:count], scale


def _steps(recipe: Recipe) -> list[Step]:
    return [step for whole in (recipe.source, *recipe.stages) for step in whole.split()]


def _scale(step: Step) -> int:
    return max(round(_PROBE.width / step.needs(_PROBE, ENDLESS).width), 1)
