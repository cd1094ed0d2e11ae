"""A cheap likeness of far more cells than could be made.

It begins as a sample of the map, taken before its last doublings. The last steps that only follow masks are then drawn
on just those cells, so layers and biomes lie where they do on the real map. Any step that it does without is named.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from fastgen.core.geometry import Area, ceil_div
from fastgen.core.packing import pack
from fastgen.core.seeds import Seed
from fastgen.core.threads import thread_count
from fastgen.fields import Field, Near, Room
from fastgen.fields.lattice import Lattice, Numbers
from fastgen.maps.patch import Patch
from fastgen.pipeline.carrying import run_step
from fastgen.pipeline.chain import Slot
from fastgen.pipeline.context import Context, Job
from fastgen.pipeline.declaration import field_values, unchecked
from fastgen.pipeline.expression import Expression
from fastgen.pipeline.plan import Plan
from fastgen.recipes.recipe import Recipe
from fastgen.recipes.request import Request
from fastgen.recipes.terrain import EndlessTerrain, Terrain
from fastgen.stages import Overlay, Paint
from fastgen.stages.overlay import joined_planes
from fastgen.viewer.limits import MOST_WORK, check_work, is_huge
from fastgen.viewer.sampling import Likeness, sample

_MOST_SCALE = 2**16
_MOST_STEP_WORK = 2**10  # A step is costly if it takes more than this for each cell of a single row.
_TRIAL_SIDE = 256  # A costly step is tried on a square of so many cells a side.
_LEAST_CHANGE = 0.03  # It is left out unless it changes this share of them.


def enlargement(slots: Sequence[Slot]) -> int:
    """How many times longer these steps make each side of a map."""
    return math.prod(slot.step.enlargement for slot in slots)


def coarsest(recipe: Recipe) -> int:
    """The most enlargement that a likeness of this recipe can leave out."""
    slots = recipe.plan.chain.slots
    return enlargement(slots[_count_before_enlarging(slots, _MOST_SCALE) :])


def likeness(request: Request, area: Area, step: int) -> Likeness:
    """Roughly every `step`th cell of `area`, with its layers."""
    plan = request.recipe.plan
    points = Area(area.x // step, area.y // step, ceil_div(area.width, step), ceil_div(area.height, step))
    return _likeness(plan, request.seeds[0], Lattice(points, step), MOST_WORK / 2 / len(plan.chain.sources))


def _likeness(plan: Plan, seed: Seed, lattice: Lattice, most_work: float) -> Likeness:
    slots = plan.chain.slots
    points, step = lattice.area, lattice.step
    count = _count_before_enlarging(slots, min(step, _MOST_SCALE))
    scale = enlargement(slots[count:])
    is_sparse = is_huge(points.enlarged(step // scale))
    early = [index for index in range(count) if not is_sparse or _is_worth_sampling(plan, seed, index)]

    # Each step's own map has so many cells from one point to the next.
    strides = [step // enlargement(slots[index:]) for index in range(len(slots))]
    broad = list(_broad_steps(slots, early, strides))
    last_sampled = max((index for index in early if index not in broad), default=-1)

    if sampled := [slots[index] for index in early if index <= last_sampled]:
        columns = np.arange(points.x, points.right) * step // scale
        rows = np.arange(points.y, points.bottom) * step // scale
        made = sample(_plan_of(plan, sampled), _job(seed), columns, rows, most_work)
    else:  # The source is a terrain, which is painted on bare floor.
        floor = np.zeros((1, points.height, points.width), np.bool_)
        made = Likeness(Patch(pack(floor), points._replace(x=0, y=0)))

    left_out = [_name(slot) for index, slot in enumerate(slots) if index not in early + broad and _is_seen(slot)]
    made = made._replace(left_out=tuple(left_out))
    for index in broad:
        if index > last_sampled:
            made = _drawn_from_afar(made, slots[index], seed, Lattice(points, strides[index]), most_work)
    return made


def _count_before_enlarging(slots: Sequence[Slot], most: int) -> int:
    """The fewest steps that leave an enlargement of at most `most` to come."""
    cuts = (index for index in range(1, len(slots)) if slots[index].step.enlargement > 1)
    return next((cut for cut in cuts if enlargement(slots[cut:]) <= most), len(slots))


def _plan_of(plan: Plan, slots: Sequence[Slot]) -> Plan:
    return Plan(plan.chain._replace(slots=tuple(slots)))


def _job(seed: Seed) -> Job:
    return Job([seed], "auto", thread_count(None))


def _is_seen(slot: Slot) -> bool:
    """Whether a likeness without this step would lack more than places and finer edges."""
    return slot.step.enlargement == 1 and (slot.step.changes_cells or bool(slot.additions.layers))


def _name(slot: Slot) -> str:
    return f"the {slot.stage.name} that Paint draws" if isinstance(slot.stage, Paint) else type(slot.stage).__name__


@lru_cache(maxsize=256)
def _is_worth_sampling(plan: Plan, seed: Seed, index: int) -> bool:
    """Small windows take long with a step that looks far. Such a step, as one that digs tunnels, may hardly show."""
    slots = plan.chain.slots
    slot = slots[index]
    read_later = {name for later in slots[index + 1 :] for each in later.expressions for name in each.names}
    if not index or slot.step.enlargement > 1 or isinstance(slot.stage, Paint | Overlay):
        return True
    if read_later.intersection(slot.additions.layers + slot.additions.places):
        return True
    if slot.demands("auto").cost * slot.declared(Area(0, 0, 1, 1)).height <= _MOST_STEP_WORK:
        return _is_seen(slot)
    if not slot.step.changes_cells:
        return False
    world = slot.world
    trial = Area(world.x + world.width // 2, world.y + world.height // 2, 0, 0).grown(_TRIAL_SIDE // 2).within(world)
    without, with_it = _plan_of(plan, slots[:index]), _plan_of(plan, slots[: index + 1])
    check_work(with_it, trial)
    before, after = (each.run(trial, _job(seed)).walls(trial) for each in (without, with_it))
    return bool((before != after).mean() >= _LEAST_CHANGE)


def _as_masked(slot: Slot) -> Paint | Overlay | None:
    """The step as a stage that only follows a mask, if it is one."""
    if isinstance(slot.stage, Terrain | EndlessTerrain):
        return unchecked(Paint, name="wall", where=slot.stage.walls)
    return slot.stage if isinstance(slot.stage, Paint | Overlay) else None


def _broad_steps(slots: Sequence[Slot], early: list[int], strides: list[int]) -> Iterator[int]:
    """The index of each step that can be drawn from the points alone."""
    layers: set[str] = set()
    for index, slot in enumerate(slots):
        stage = _as_masked(slot)
        stride = strides[index]
        if is_broad := stage and stride and stage.where.names <= layers and _is_broad(stage.where, stride):
            yield index
        if is_broad or index in early:
            layers.update(slot.additions.layers)


def _is_broad(mask: Expression, stride: int) -> bool:
    """Points that lie `stride` cells apart cannot tell what is in a room, or what is a shorter way from something."""
    if mask == Room or (isinstance(mask, Near) and 0 < mask.reach < stride):
        return False
    return all(_is_broad(operand, stride) for operand in mask.operands)


def _drawn_from_afar(below: Likeness, slot: Slot, seed: Seed, lattice: Lattice, most_work: float) -> Likeness:
    """The likeness after a broad step. The `lattice` lies on the step's own map."""
    stage = _as_masked(slot)
    assert stage
    grid = below.patch.area
    mask = _from_afar(stage.where, lattice, slot.world)
    context = Context(Job([seed]), grid, grid, type(stage).__name__, slot.turn, None, below.patch)
    if isinstance(stage, Paint):
        return below._replace(patch=run_step(unchecked(Paint, name=stage.name, where=mask), context, grid))
    above = _likeness(stage.recipe.plan, context.inner_seeds()[0], lattice, most_work)
    covered = mask.bits(context, grid)
    walls = (above.patch.bits & covered) | (below.patch.bits & ~covered)
    patch = Patch(walls, grid, planes=joined_planes(below.patch, above.patch, covered))
    return Likeness(patch, below.is_blurred or above.is_blurred, below.left_out + above.left_out)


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
