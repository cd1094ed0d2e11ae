"""Putting another recipe's map on part of this one."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from fastgen import kernels
from fastgen.core.checks import bad_value
from fastgen.core.geometry import ENDLESS, Area
from fastgen.core.packing import Bits, allocate, crop, read_only
from fastgen.core.ragged import Ragged
from fastgen.fields.algebra import Mask
from fastgen.fields.cells import covered_by
from fastgen.kernels.bit_logic import select
from fastgen.maps.marks import ROOMS, SET_PIECES, Kind, Marks, merged, no_rows, on_floor, touch
from fastgen.maps.patch import LOCKS, PICKS, Patch, Planes
from fastgen.pipeline.carrying import has_any_on
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.stage import Additions, Demands, Stage, Step
from fastgen.recipes.recipe import Recipe

if TYPE_CHECKING:
    from fastgen.kernels.placing.overlaying import Side

_LONGEST_STUB = 64  # A corridor that leads nowhere is filled in for up to so many cells.


class Overlay(Stage):
    """Put another recipe's cells, layers and places where a mask holds.

    That recipe has random numbers of its own. A room of either map that the mask cuts is filled in, and so is a
    corridor that is left leading nowhere. A vault or a stamp of that recipe is left out unless all of it shows. Locked
    cells, and walls on the edge of the map, are never covered. Follow it with `Connect` to join the two maps.

    >>> from fastgen.fields import X
    >>> print(fastgen.Sketch("......").then(Overlay(fastgen.Sketch("#.#.#."), where=X > 1)).generate())
    ..#.#.
    """

    recipe: Annotated[
        Recipe,
        Field(description="What to put there. It is endless, or of the map's size.", examples=["EndlessRooms()"]),
    ]
    where: Annotated[Mask, Field(description="The cells to cover.", examples=["Clouds(80) < 0.5"])]

    def added_to(self, earlier: Chain) -> Chain:
        return earlier.then(self, _Overlaying(self, earlier), place_halo=0)


class _Overlaying(Step):
    """An `Overlay` after some earlier steps, whose rooms and corridors decide how far it looks."""

    def __init__(self, stage: Overlay, earlier: Chain) -> None:
        self._stage = stage
        self._plan = stage.recipe.plan
        self._earlier = earlier
        self._corridors = _corridor_width(earlier), _corridor_width(self._plan.chain)
        self._longest_seen = max(earlier.longest_room, self.longest_room)
        # Each round of filling a stub looks across the corridor from either of its sides.
        girth = max(self._corridors)
        self._reach = self._longest_seen + (girth and (_LONGEST_STUB + 1) * (2 * girth - 1) + 1)
        if self.additions.locks:  # A set piece that is left out may cut a room, and may overlap another set piece.
            self._reach += 2 * self.longest_room
        # A user's step may add a room that a window cannot see whole.
        slots = earlier.flattened + self.inner_chain.flattened
        self._has_undeclared_rooms = not self.needs_whole and any(slot.is_users_own for slot in slots)

    @property
    def inner_chain(self) -> Chain:
        return self._plan.chain

    @property
    def halo(self) -> int:
        return self._reach + self._plan.halo

    @property
    def needs_whole(self) -> bool | str:
        reasons = [slot.why_whole for slot in self.inner_chain.slots if slot.why_whole]
        return f"its recipe has none, since {reasons[0]}" if reasons else not self._earlier.has_windows

    @property
    def additions(self) -> Additions:
        return self.inner_chain.additions

    @property
    def longest_room(self) -> int:
        return self.inner_chain.longest_room

    def needs(self, wanted: Area, world: Area) -> Area:
        return wanted.grown(self._reach)

    def check(self, world: Area) -> None:
        if self._plan.world not in (world, ENDLESS):
            size = "as the map is" if world == ENDLESS else f"or {world.width}x{world.height} as the map is here"
            raise bad_value("recipe", self._stage.recipe, f"should be endless, {size}")
        if final := next((slot.stage for slot in self.inner_chain.slots if slot.additions.is_final), None):
            raise bad_value("recipe", self._stage.recipe, f"has {final!r}, which the mask could undo: put that last")

    def demands(self, backend: str) -> Demands:
        self._plan.check_backend(backend)
        return self._demands._replace(most_cells=min(self._plan.most_cells(backend), 2**24))

    @cached_property
    def _demands(self) -> Demands:
        sample = Area(0, 0, 1024, 1024).within(self._plan.world) if self._plan.has_windows else self._plan.world
        return Demands(
            cost=4 + self._plan.work(sample) // (sample.width * sample.height),
            mark_bytes=self._plan.budget.cell_bytes,
            working_bytes=2 if self.needs_whole else 0,
        )

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        seen = self.needs(wanted, context.world).within(context.world).word_aligned()
        lower = patch.cut(seen)
        upper = self._plan.run_within(context, seen, context.inner_seeds())
        mask = self._stage.where.bits(context, seen)
        covered = allocate(len(mask), seen)
        inside = context.world.grown(-1).relative_to(seen)
        kernels.placing.overlaying.coverable(covered, read_only(mask), read_only(lower.bits), (*inside,))
        if lower.locked is not None:
            covered &= ~lower.locked
        if SET_PIECES in upper.marks.kinds:
            # A wall that cannot be covered serves as well as the set piece's own.
            upper, left_out = _without_cut_pieces(upper, shown=covered | (mask & lower.bits & upper.bits))
            covered &= ~left_out
        planes = joined_planes(lower, upper, covered)

        walls = context.blank() if seen == wanted else allocate(len(covered), seen)
        below, above = map(self._side, (lower, upper), self._corridors)
        locked = Patch(walls, seen, planes=planes).any_locked
        kernels.placing.overlaying.overlay(walls, covered, locked, (*seen,), ((*below,), (*above,)), _LONGEST_STUB)
        if layers := lower.layers | upper.layers:
            filled = walls & ~select(covered, upper.bits, lower.bits)
            planes = {name: plane & ~filled if name in layers else plane for name, plane in planes.items()}

        shown = [_shown(lower, below, covered, context)] if lower.marks else []
        if upper.marks:
            shown.append(_shown(upper, above, ~covered, context))
        return Patch(walls, seen, merged(shown), planes)

    def _side(self, patch: Patch, corridor: int) -> "Side":
        rooms = patch.marks.kinds.get(ROOMS) or no_rows(ROOMS, len(patch.bits))
        rows = read_only(np.ascontiguousarray(rooms.values))
        if self._has_undeclared_rooms and (longest := rows[:, 2:].max(initial=0)) > self._longest_seen:
            raise ValueError(
                f"Overlay met a room that is {longest} cells long: the step that adds it should declare its "
                "longest_room, or needs_whole = True"
            )
        fates = np.empty(len(rows), np.uint8)
        return kernels.placing.overlaying.Side(read_only(patch.bits), rows, rooms.starts, fates, corridor)


def _corridor_width(chain: Chain) -> int:
    """The width of the widest corridors that these steps dig, or 0. A maze is meant to have dead ends."""
    ways = [source.straight_ways for source in chain.sources]
    return max((each.width for each in ways if each and not each.pitch), default=0) * chain.enlargement


def _without_cut_pieces(upper: Patch, shown: Bits) -> tuple[Patch, Bits]:
    """`upper`, listing just the set pieces of which every cell is `shown`, and the cells of the others."""
    area = upper.area
    locked = upper.planes[LOCKS]
    hidden = locked & ~shown
    pieces = upper.marks.kinds[SET_PIECES]
    pieces = pieces.where(touch(pieces.values, area))
    boxes = [Area(*box).within(area).relative_to(area) for box in pieces.values.tolist()]
    is_cut = np.array([crop(hidden[i], box).any() for i, box in zip(pieces.owners(), boxes, strict=True)], np.bool_)
    whole = pieces.where(~is_cut)
    left_out = locked & covered_by([pieces.where(is_cut)], len(locked), area) & ~covered_by([whole], len(locked), area)
    return upper._replace(marks=upper.marks.updated(Marks.in_any_order({SET_PIECES: whole}))), left_out


def joined_planes(lower: Patch, upper: Patch, covered: Bits) -> Planes:
    empty = np.uint64(0)
    names = {**lower.planes, **upper.planes}
    return {name: select(covered, upper.planes.get(name, empty), lower.planes.get(name, empty)) for name in names}


def _shown(patch: Patch, side: "Side", hidden: Bits, context: Context) -> Marks:
    """The rooms and places of one side that are left in the wanted area. A map that loses a picked place fails."""
    wanted = context.wanted
    kinds: dict[Kind | str, Ragged] = {}
    if ROOMS in patch.marks.kinds:
        rooms = patch.marks.kinds[ROOMS].where(side.fates == kernels.placing.overlaying.KEPT)
        kinds[ROOMS] = rooms if wanted == context.world else rooms.where(touch(rooms.values, wanted))
    if context.job.outer and (pieces := patch.marks.kinds.get(SET_PIECES)) is not None:
        kinds[SET_PIECES] = pieces.where(touch(pieces.values, wanted))
    for name, places in patch.marks.places.items():
        if PICKS in patch.planes:
            lost = has_any_on(places, hidden & patch.planes[PICKS], patch.area)
            context.fail(lost, f"its mask leaves out the place {name!r}: pick it after the Overlay")
        kinds[name] = on_floor(places.where(touch(places.values, wanted)), hidden, patch.area)
    return Marks.in_any_order(kinds)
