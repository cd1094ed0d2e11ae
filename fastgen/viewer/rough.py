"""A cheap likeness of far more cells than could be made.

Its walls come from the map as it stands before it is enlarged, or from scattered rows of it. Masks are then painted on
just those cells, so layers lie where they do on the real map.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fastgen.core.geometry import Area
from fastgen.core.packing import Cells, pack, unpack
from fastgen.core.threads import thread_count
from fastgen.fields import Field, Near
from fastgen.fields.lattice import Lattice, Numbers
from fastgen.maps import Map
from fastgen.maps.marks import Rows
from fastgen.maps.patch import Patch
from fastgen.pipeline.carrying import run_step
from fastgen.pipeline.chain import Slot
from fastgen.pipeline.context import Context
from fastgen.pipeline.declaration import field_values, unchecked
from fastgen.pipeline.expression import Expression
from fastgen.pipeline.plan import Job, Plan
from fastgen.recipes.recipe import Recipe
from fastgen.recipes.request import Request
from fastgen.recipes.terrain import EndlessTerrain, Terrain
from fastgen.stages import Paint
from fastgen.viewer.limits import MOST_WORK, check_work, is_huge

_MOST_SCALE = 2**16
_CALL_WORK = 2**21  # Calling a step takes about as long as so many cell updates.
_LEAST_ROWS = 32  # Sources work in blocks, so a single row takes about as long as so many.
_MOST_STEP_WORK = 2**10  # Scattered rows do without any step that costs more than this for each of their cells.


def enlargement(slots: Sequence[Slot]) -> int:
    """How many times longer these steps make each side of a map."""
    return math.prod(slot.step.enlargement for slot in slots)


def coarsest(recipe: Recipe) -> int:
    """The most enlargement that a likeness of this recipe can leave out."""
    slots = recipe.plan.chain.slots
    return enlargement(slots[_count_before_enlarging(slots, _MOST_SCALE) :])


def likeness(request: Request, area: Area, step: int) -> Map:
    """Roughly every `step`th cell of `area`, with its layers."""
    plan = request.recipe.plan
    job = Job(request.seeds, "auto", thread_count(None))
    columns = np.arange(area.x, area.right, step)
    rows = np.arange(area.y, area.bottom, step)
    grid = Area(0, 0, len(columns), len(rows))

    paints = dict(_paints_from_afar(plan, area, step))
    if 0 in paints:  # The source is a terrain, which has become one of the paints.
        patch = Patch(pack(np.zeros((1, grid.height, grid.width), np.bool_)), grid)
    else:
        count = _count_before_enlarging(plan.chain.slots, min(step, _MOST_SCALE))
        scale = enlargement(plan.chain.slots[count:])
        early = [each for index, each in enumerate(plan.chain.slots[:count]) if index not in paints]
        patch = _sample(Plan(plan.chain._replace(slots=tuple(early))), job, columns // scale, rows // scale)
    for paint in paints.values():
        patch = run_step(paint, Context(job.seeds, grid, grid, job.backend, "Paint", 0, None, patch), grid)
    return Map(patch.walls(grid)[0], layers={name: patch.layer(name, grid)[0] for name in patch.layers})


def _count_before_enlarging(slots: Sequence[Slot], most: int) -> int:
    """The fewest steps that leave an enlargement of at most `most` to come."""
    cuts = (index for index in range(1, len(slots)) if slots[index].step.enlargement > 1)
    return next((cut for cut in cuts if enlargement(slots[cut:]) <= most), len(slots))


def _sample(plan: Plan, job: Job, columns: Rows, rows: Rows) -> Patch:
    """The cells where these columns and rows cross. If that takes too long, each stands for its neighbours too."""
    if not is_huge(around := _around(columns, rows)):
        check_work(plan, around)
        return _packed(_crossings(plan, job, columns, rows))

    source, *stages = plan.chain.slots
    plan = Plan(plan.chain._replace(slots=(source, *filter(_is_cheap, stages))))
    check_work(plan, _around(columns[:1], rows[:1]))
    for stride in (2**power for power in itertools.count()):
        runs = _runs(plan, columns[::stride])
        if len(rows[::stride]) * _row_work(plan, runs) <= MOST_WORK / 2 or stride > len(columns) + len(rows):
            break
    made = [[_crossings(plan, job, run, row) for run in runs] for row in rows[::stride, None]]
    spread = np.ix_(np.arange(len(rows)) // stride, np.arange(len(columns)) // stride)
    return _packed({name: np.block([[run[name] for run in row] for row in made])[spread] for name in made[0][0]})


def _is_cheap(slot: Slot) -> bool:
    """Culling and connecting take long for a single row, and hardly show from afar."""
    rows_needed = slot.declared(Area(0, 0, 1, 1)).height
    return slot.step.enlargement > 1 or slot.demands("auto").cost * rows_needed <= _MOST_STEP_WORK


def _runs(plan: Plan, columns: Rows) -> Rows:
    """The columns for each call that makes part of a row: all at once, or one by one if they lie too far apart."""
    together = columns[None]
    apart = columns[:, None]
    return together if _row_work(plan, together) <= _row_work(plan, apart) else apart


def _row_work(plan: Plan, runs: Rows) -> float:
    area = _around(runs[0], np.arange(_LEAST_ROWS))
    return math.inf if is_huge(area) else len(runs) * (plan.work(area) + _CALL_WORK * len(plan.chain.slots))


def _around(columns: Rows, rows: Rows) -> Area:
    return Area(int(columns[0]), int(rows[0]), int(columns[-1] - columns[0]) + 1, int(rows[-1] - rows[0]) + 1)


def _crossings(plan: Plan, job: Job, columns: Rows, rows: Rows) -> dict[str, Cells]:
    """Each layer's cells by its name, and the walls by the empty name."""
    area = _around(columns, rows)
    patch = plan.run(area, job)
    planes = {"": patch.bits, **patch.layers}
    return {name: unpack(bits[0, rows - area.y], area.width)[:, columns - area.x] for name, bits in planes.items()}


def _packed(crossings: dict[str, Cells]) -> Patch:
    height, width = crossings[""].shape
    planes = {name: pack(np.ascontiguousarray(cells)[None]) for name, cells in crossings.items()}
    return Patch(planes.pop(""), Area(0, 0, width, height), planes=planes)


def _paints_from_afar(plan: Plan, area: Area, step: int) -> Iterator[tuple[int, Paint]]:
    """The index of each step that is just a mask, and a stage that paints it on every `step`th cell of `area`."""
    for index, slot in enumerate(plan.chain.slots):
        each = slot.step
        if isinstance(each, Terrain | EndlessTerrain):
            each = unchecked(Paint, name="wall", where=each.walls)
        stride = step // enlargement(plan.chain.slots[index:])
        if isinstance(each, Paint) and stride:
            mask = _from_afar(each.where, Lattice(area.shrunk(step), stride), slot.world)
            yield index, unchecked(Paint, name=each.name, where=mask)


def _from_afar(value: Any, grid: Lattice, world: Area) -> Any:
    """A mask, or any value within one, for a small map whose cells stand for those of `grid` in this `world`."""
    if isinstance(value, Field):
        return unchecked(_Sampled, field=value, grid=grid, world=world)
    if not isinstance(value, Expression):
        return value
    values = {name: _from_afar(each, grid, world) for name, each in field_values(value).items()}
    if isinstance(value, Near):
        values["reach"] = value.reach // grid.step
    return unchecked(type(value), **values)


class _Sampled(Field):
    field: Field
    grid: Lattice
    world: Area

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        x, y, width, height = lattice.area
        area = Area(self.grid.area.x + x, self.grid.area.y + y, width, height)
        return self.field.at(context._replace(world=self.world), Lattice(area, self.grid.step))
