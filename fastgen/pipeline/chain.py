"""The steps of a plan in their order, each with what follows from the ones before it."""

import math
from collections.abc import Collection
from numbers import Integral
from typing import NamedTuple

from fastgen.core.checks import Place, brief, suggestion
from fastgen.core.geometry import ENDLESS, Area
from fastgen.maps.marks import EXIT, START
from fastgen.pipeline.declaration import Declaration, is_users_own
from fastgen.pipeline.expression import Expression, expressions_in, revisions_of
from fastgen.pipeline.stage import Additions, Demands, Source, Step

_WHOLE = "it works on the whole map at once"


class Slot(NamedTuple):
    """A step in its place in a chain."""

    step: Step
    stage: Step  # The stage in the recipe that `step` runs for. Errors name it, and random numbers depend on its class.
    earlier: "Chain"
    world: Area  # This is the whole map as the step receives it.
    world_after: Area
    turn: int  # How many steps for stages of the same class come before it.
    version: int
    expressions: tuple[Expression, ...]  # These are the fields and masks that the stage holds.
    expression_halo: int
    why_whole: str  # Why the step needs the whole map, or empty if it has windows.
    additions: Additions
    place_halo: int | None  # See `Chain.then`. None stands for all of the halo.
    is_users_own: bool
    blamed: Place = ()  # An error in this step belongs to this part of the recipe.

    @property
    def halo(self) -> int:
        return self.step.halo + self.expression_halo

    @property
    def adds_only_places(self) -> bool:
        if self.is_users_own or self.why_whole or self.step.changes_cells:
            return False
        return self.additions == Additions(places=self.additions.places)

    @property
    def draws_set_pieces(self) -> bool:
        """Whether the cells that it locks are pictures, as those of a vault are and those of a lake are not."""
        return self.additions.locks and self.step.longest_room > 0

    def declared(self, wanted: Area) -> Area:
        """The area that `wanted` depends on, with the halo of any fields and masks. It may reach beyond the world."""
        needed = self.step.needs(wanted, self.world)
        return needed.grown(self.expression_halo) if self.expression_halo else needed

    def needs(self, wanted: Area) -> Area:
        """The area that the step is given."""
        return self.world if self.why_whole else self.within_world(self.declared(wanted))

    def within_world(self, area: Area) -> Area:
        return area.within(self.world).word_aligned()

    def demands(self, backend: str) -> Demands:
        """The demands of the step and of its fields and masks together."""
        own = self.step.demands(backend)
        if not self.expressions:
            return own
        cost = own.cost + sum(each.effort for each in self.expressions)
        working_bytes = max(own.working_bytes, *(each.working_bytes for each in self.expressions))
        return own._replace(cost=cost, working_bytes=working_bytes)


class Chain(NamedTuple):
    """Steps that run one after another.

    Args:
        first_world: The whole map, as the first step receives it.
        begins_locked: Whether the first step is given a patch that has locks.
    """

    first_world: Area
    begins_locked: bool = False
    slots: tuple[Slot, ...] = ()

    @property
    def world(self) -> Area:
        """The whole map, as these steps leave it."""
        return self.slots[-1].world_after if self.slots else self.first_world

    @property
    def source(self) -> Source | None:
        return first if self.slots and isinstance(first := self.slots[0].step, Source) else None

    @property
    def last(self) -> Step | None:
        return self.slots[-1].step if self.slots else None

    @property
    def has_windows(self) -> bool:
        return not any(slot.why_whole for slot in self.slots)

    @property
    def has_locks(self) -> bool:
        return self.begins_locked or any(slot.additions.locks for slot in self.slots)

    @property
    def enlargement(self) -> int:
        """How many times longer these steps make each side of the map."""
        return math.prod(slot.step.enlargement for slot in self.slots)

    @property
    def longest_room(self) -> int:
        """The longest side that a room can have after these steps."""
        longest = 0
        for slot in self.slots:
            longest = max(longest * slot.step.enlargement, slot.step.longest_room)
        return longest

    @property
    def flattened(self) -> list[Slot]:
        """The steps that make what the map holds. One that runs another recipe gives way to that recipe's steps."""
        slots = []
        for slot in self.slots:
            inner = slot.step.inner_chain
            slots += inner.flattened if inner else [slot]
        return slots

    @property
    def sources(self) -> list[Source]:
        """Its own source, and those of the recipes that its steps run."""
        return [slot.step for slot in self.flattened if isinstance(slot.step, Source)]

    @property
    def additions(self) -> Additions:
        """All that these steps may add."""
        each = [slot.additions for slot in self.slots]
        return Additions(
            layers=tuple(dict.fromkeys(name for added in each for name in added.layers)),
            places=tuple(dict.fromkeys(name for added in each for name in added.places)),
            rooms=any(added.rooms for added in each),
            locks=any(added.locks for added in each),
            picks=any(added.picks for added in each),
            is_final=any(added.is_final for added in each),
        )

    @property
    def versions(self) -> dict[str, int]:
        """The names of the stages that are past version 1, with their versions."""
        versions: dict[str, int] = {}
        changes = 0  # So many later steps change cells.
        for slot in reversed(self.slots):
            # In version 1, a map could lose a picked place, and a second change could bring any place back.
            can_lose_places = changes > (0 if slot.additions.picks else 1) and not slot.additions.locks
            version = max(slot.version, 2 if slot.additions.places and can_lose_places else 1)
            if version > versions.get(name := type(slot.stage).__name__, 1):
                versions[name] = version
            changes += slot.step.changes_cells
        for slot in self.slots:
            # A source's fields count towards the version of its recipe.
            if not isinstance(slot.step, Source) and (revisions := revisions_of(slot.expressions)):
                name = type(slot.stage).__name__
                versions[name] = versions.get(name, 1) + revisions
        return versions

    def check_names(self, names: Collection[str], reader: object) -> None:
        """Refuse a name of places or of a layer that none of these steps can have made."""
        if not names or not self.source:
            return
        if any(source.has_any_names for source in self.sources) or any(slot.is_users_own for slot in self.flattened):
            return
        made = dict.fromkeys(name for slot in self.slots for name in (*slot.additions.layers, *slot.additions.places))
        if unknown := min(set(names) - made.keys(), default=None):
            cure = suggestion(unknown, made) if made else f"put a stage such as Pick({unknown!r}) before it"
            raise ValueError(f"{reader!r} finds no places and no layer called {unknown!r}: {cure}")

    def then(
        self,
        stage: Step,
        step: Step | None = None,
        *,
        version: int = 1,
        world: Area | None = None,
        place_halo: int | None = None,
    ) -> "Chain":
        """A chain that goes on with `stage`.

        Args:
            step: The step to run for `stage`, if that is not the stage itself.
            version: It goes up whenever the same stage and seed give other maps here. Files record it.
            world: The world that the step leaves, if that is not just its enlargement of this one.
            place_halo: How far from a cell the step looks at earlier places, if not as far as it looks at cells.
                Those places are then not made for all of its halo.
        """
        step = step or stage
        _check_numbers(step)
        step.check(self.world)
        self._check_final(stage, step)
        expressions = tuple(expressions_in(stage)) if isinstance(stage, Declaration) else ()
        for each in expressions:
            each.check(self.world, has_map=not isinstance(step, Source))
            self.check_names(each.names, each)
        needs_whole = step.needs_whole or any(each.needs_whole for each in expressions)
        is_own = is_users_own(type(stage))
        slot = Slot(
            step,
            stage,
            earlier=self,
            world=self.world,
            world_after=world or (self.world if self.world == ENDLESS else self.world.enlarged(step.enlargement)),
            turn=sum(type(slot.stage) is type(stage) for slot in self.slots),
            version=version,
            expressions=expressions,
            expression_halo=max((each.halo for each in expressions), default=0),
            why_whole=needs_whole if isinstance(needs_whole, str) else _WHOLE if needs_whole else "",
            additions=step.additions,
            place_halo=None if is_own or needs_whole or self._makes_places_for(expressions) else place_halo,
            is_users_own=is_own,
        )
        return self._replace(slots=(*self.slots, slot))

    def extended(self, stage: Step, blamed: Place = ()) -> "Chain":
        """A chain that goes on with the steps that `stage.added_to` chooses. Their errors are `blamed` on it."""
        longer = stage.added_to(self)
        added = tuple(slot._replace(blamed=blamed) for slot in longer.slots[len(self.slots) :])
        if not type(stage).apply.__module__.startswith("fastgen.") and all(slot.step is not stage for slot in added):
            kind = type(stage).__name__
            raise TypeError(f"{kind}.apply would never run: subclass Stage, and put it after the stage that it extends")
        return longer._replace(slots=longer.slots[: len(self.slots)] + added)

    def __repr__(self) -> str:
        return f"<Chain of {', '.join(type(slot.step).__name__ for slot in self.slots)}>"

    def _check_final(self, stage: Step, step: Step) -> None:
        """Refuse a step that could undo an earlier one which rests on these very cells, and on this start and exit."""
        final = next((slot.stage for slot in self.slots if slot.additions.is_final), None)
        if final and step.changes_cells:
            raise ValueError(f"{stage!r} changes cells, which could undo {final!r}: put it before that stage")
        if final and not step.additions.is_final and {START, EXIT}.intersection(step.additions.places):
            raise ValueError(f"{stage!r} adds a start or an exit, which could undo {final!r}: put it before that stage")

    def _makes_places_for(self, expressions: tuple[Expression, ...]) -> bool:
        names = {name for each in expressions for name in each.names}
        return bool(names) and any(names.intersection(slot.additions.places) for slot in self.slots)


def _check_numbers(step: Step) -> None:
    for name, least in (("halo", 0), ("enlargement", 1)):
        if not isinstance(number := getattr(step, name), Integral) or number < least:
            raise TypeError(
                f"{type(step).__name__}.{name} is {brief(number)}: should be a whole number from {least} up"
            )
