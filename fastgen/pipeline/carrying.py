"""Running one step on a patch, and carrying over the planes and marks that the step's result does not mention."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import brief
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, crop, walls_at
from fastgen.core.ragged import Ragged
from fastgen.maps.marks import NO_MARKS, Kind, Marks, merged, on_floor, touch
from fastgen.maps.patch import LOCKS, PICKS, Patch
from fastgen.pipeline.context import Carried, Context
from fastgen.pipeline.stage import Step


def run_step(step: Step, context: Context, world_after: Area) -> Patch:
    """Run `step`, and return the wanted area with all its planes and marks, old and new."""
    before = context.given
    if before is None or not (before.marks or before.planes):
        return _applied(step, context)
    if step.changes_cells:
        before = before.without_ways()
    if step.enlargement > 1:
        made = _run_enlarging(step, before, context, world_after)
    else:
        made = _run_carrying(step, before, context, before.marks, partial(before.cropped, area=context.wanted))
    return _without_buried_places(made, context) if step.changes_cells and made.marks else made


def _without_buried_places(made: Patch, context: Context) -> Patch:
    """Drop the places that lie in wall, so that no later step brings one back. A map that loses a picked one fails."""

    def unburied(name: Kind | str, places: Ragged) -> Ragged:
        if not isinstance(name, str):
            return places
        if PICKS in made.planes:
            lost = has_any_on(places, made.bits & made.planes[PICKS], made.area)
            context.fail(lost, f"walled up the place {name!r}: pick it after the stages that change cells")
        return on_floor(places, made.bits, made.area)

    return made._replace(marks=made.marks.each(unburied))


def has_any_on(places: Ragged, plane: Bits, area: Area) -> NDArray[np.bool_]:
    """Whether each map has a place on a set bit of `plane`."""
    return np.diff(on_floor(places, ~plane, area).starts) > 0


def _applied(step: Step, context: Context) -> Patch:
    made = step.apply(context.given, context.wanted, context)  # type: ignore[arg-type]  # A source gets None.
    if not isinstance(made, Patch):
        raise TypeError(f"{context.kind} gave {brief(made)}: should give context.patch(walls)")
    return made.cut(context.wanted)


def _run_carrying(step: Step, before: Patch, context: Context, marks: Marks, fit: Callable[[Bits], Bits]) -> Patch:
    """Run `step`. Its planes and marks replace the earlier ones of the same name, and locked cells are put back.

    `fit` turns a plane of the patch `before` into one of the wanted area.
    """
    planes = {name: fit(plane) for name, plane in before.planes.items()}
    # These are copied first, since a step may work in place.
    locked_walls = None if before.locked is None else fit(before.bits & before.locked)
    made = _applied(step, context._replace(given=before, carried=Carried(marks, planes)))
    bits = made.bits
    if locked_walls is not None:
        bits = made.editable().bits
        bits &= ~planes[LOCKS]
        bits |= locked_walls
    return Patch(bits, context.wanted, marks.updated(made.marks), {**planes, **made.planes})


def _run_enlarging(step: Step, before: Patch, context: Context, world_after: Area) -> Patch:
    factor = step.enlargement
    area = context.wanted
    if before.marks.places:  # A place must see all the cells that its own cell becomes.
        area = area.shrunk(factor).enlarged(factor).word_aligned().within(world_after)
    # A place that has been walled up must not come back on new floor.
    marks = before.marks.each_place(lambda places: on_floor(places, before.bits, before.area))
    marks = marks.each(lambda _, rows: Ragged(factor * rows.values, rows.starts))
    fit = partial(_enlarged, held=before.area, factor=factor, wanted=area)

    # The earlier places can move to the new floor only once the step has made it, so they join its own afterwards.
    own = context._replace(wanted=area, out=context.out if area == context.wanted else None)
    made = _run_carrying(step, before, own, NO_MARKS, fit)
    marks = marks.each_place(lambda places: _onto_floor(places, made, factor))
    return made._replace(marks=merged([marks, made.marks]) if made.marks else marks).cut(context.wanted)


def _enlarged(plane: Bits, held: Area, factor: int, wanted: Area) -> Bits:
    """The `wanted` area of a plane, once each of its cells has become a square of cells."""
    coarse = wanted.shrunk(factor)
    rows = crop(plane, coarse.relative_to(held)).view(np.uint8)
    wide = _repeated_bits(factor).take(rows, axis=0).reshape(*rows.shape[:2], -1).view(np.uint64)
    return crop(wide.repeat(factor, axis=1), wanted.relative_to(coarse.enlarged(factor)))


@cache
def _repeated_bits(factor: int) -> NDArray[np.uint8]:
    """For each byte, the `factor` bytes in which each of its bits is repeated."""
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
    return np.packbits(bits.repeat(factor, axis=1), axis=1, bitorder="little")


def _onto_floor(places: Ragged, patch: Patch, factor: int) -> Ragged:
    """Each place of the patch moves to the first floor cell of the square whose corner it is."""
    area = patch.area
    places = places.where(touch(places.values, area))
    dy, dx = np.divmod(np.arange(factor * factor), factor)
    x = np.minimum(places.values[:, :1] + dx, area.right - 1) - area.x
    y = np.minimum(places.values[:, 1:] + dy, area.bottom - 1) - area.y
    first = walls_at(patch.bits, places.owners()[:, None], x, y).argmin(axis=1)
    return Ragged(places.values + np.column_stack([dx[first], dy[first]]), places.starts)
