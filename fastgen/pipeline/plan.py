"""Running a list of steps: the only code that knows about halos and pieces.

Each step is asked, last first, for the area that it needs. Then they all run on one piece after another, which keeps
that piece in cache. A step that needs the whole map cuts the list into legs, and each leg ends before the next begins.
"""

import itertools
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import NamedTuple

from fastgen.core.checks import Place, blame, brief, one_of, place_of, rectangle
from fastgen.core.geometry import ENDLESS, ENDLESS_WINDOWS, Area, ceil_div
from fastgen.core.packing import Bits, held_cells, read_only
from fastgen.core.seeds import Seed
from fastgen.core.threads import run_all, stop_if_failed
from fastgen.maps.patch import Patch
from fastgen.pipeline.carrying import run_step
from fastgen.pipeline.declaration import Declaration, field_values
from fastgen.pipeline.engines import BACKENDS, foresee
from fastgen.pipeline.memory import Budget, CheckedAssembly
from fastgen.pipeline.pieces import THREAD_CELLS, task_cells
from fastgen.pipeline.stage import Context, Source, Step

_LONGEST_SIDE = 2**14  # A wide halo asks for large pieces, but their memory must stay bounded too.


class Job(NamedTuple):
    seeds: Sequence[Seed]
    backend: str
    threads: int


class _Slot(NamedTuple):
    """A step, with what follows from its position in the plan."""

    step: Step
    world: Area  # This is the whole map as the step receives it.
    turn: int  # So many steps of its kind come before it.
    has_locks: bool
    needs_whole: bool
    place: Place  # It says which part of the recipe an error in this step belongs to.

    @property
    def cost(self) -> int:
        return self.step.cost() * (16 if self.has_locks else 1)  # Going round locks is that much slower.

    def needs(self, wanted: Area) -> Area:
        return self.world if self.needs_whole else self.step.needs(wanted, self.world).within(self.world).word_aligned()


class Plan:
    """How a list of steps makes any area of a map.

    Args:
        world: The whole map, as the first step receives it.
        steps: They begin with a source, unless `run` is to be given a patch.
        has_locks: Whether that patch will have locks.
        added: How many of the steps, at the end, a user added with `then`.
    """

    def __init__(self, world: Area, steps: Sequence[Step], has_locks: bool = False, added: int = 0) -> None:
        self.first_world = world
        self.steps, origins = _fitted(world, steps)
        self._slots: list[_Slot] = []
        for step, origin in zip(self.steps, origins, strict=True):
            _check_declared(step)
            step.check(world)
            turn = sum(type(slot.step) is type(step) for slot in self._slots)
            has_locks = has_locks or step.locks
            index = origin - (len(steps) - added)
            place = ("stages", index) if index >= 0 else ()
            self._slots.append(_Slot(step, world, turn, has_locks, step.needs_whole, place))
            world = step.world_after(world)
        self.world = world
        groups = [list(slots) for _, slots in itertools.groupby(self._slots, lambda slot: slot.needs_whole)]
        self.has_windows = not any(slot.needs_whole for slot in self._slots)
        self.budget = Budget.of([(slot.step, slot.world) for slot in self._slots], self.has_windows)
        self._legs = [_Leg(slots, self.budget, is_last=slots is groups[-1]) for slots in groups]
        self._checked_backends: set[str] = set()
        if self.is_endless:
            self._insist_on_windows()

    @property
    def is_endless(self) -> bool:
        return self.world.x < 0

    @property
    def bounds(self) -> Area:
        """All that can be asked for."""
        return ENDLESS_WINDOWS if self.is_endless else self.world

    @property
    def shortest_band(self) -> int:
        """A thinner window would spend too much on its surroundings."""
        return self._legs[-1].side_for(8, 64)

    def window_area(self, window: object) -> Area:
        self._insist_on_windows()
        area = rectangle("window", window, 1)
        if area.within(self.bounds) != area:
            limit = "±2**52" if self.is_endless else f"the {self.world.width}x{self.world.height} map"
            raise ValueError(f"window={tuple(area)}: should lie within {limit}")
        return area

    def check_backend(self, backend: str) -> None:
        if type(backend) is not str or backend not in self._checked_backends:
            one_of("backend", backend, BACKENDS)
            if backend == "cuda" and self._slots[-1].has_locks:
                raise ValueError("backend='cuda' cannot hold locked cells: use 'auto'")
            for step in self.steps:
                step.check_backend(backend)
            if backend != "cuda":  # That one is asked for its GPU each time.
                self._checked_backends.add(backend)

    def most_cells(self, backend: str) -> int:
        """About the most cells of the result for one task."""
        return min(leg.most_cells(backend) for leg in self._legs)

    def work(self, area: Area) -> int:
        """Roughly the time that `area` takes, in cell updates of the default rule."""
        route = _route(self._slots, area if self.has_windows else self.world)
        return sum(slot.cost * held_cells(needed.width, needed.height) for slot, needed, _ in route)

    def run(self, wanted: Area, job: Job, given: Patch | None = None, out: Bits | None = None) -> Patch:
        """`wanted` for each seed, with its walls in `out` if there is one. Marks from beyond it may be listed too."""
        self.budget.check(len(job.seeds), wanted, out)
        for leg in self._legs[:-1]:
            given = leg.run(leg.world, job, given, None)
        if wanted.x % 64:
            return self._legs[-1].run(wanted.word_aligned(), job, given, None).cut(wanted)
        return self._legs[-1].run(wanted, job, given, out)

    def run_in_one_piece(self, job: Job, out: Bits) -> Patch:
        """The last step is offered `out`, but nothing else touches it."""
        return self._legs[0].run_piece(self.world, job, None, out)

    def _insist_on_windows(self) -> None:
        if not self.has_windows:
            slot = next(slot for slot in self._slots if slot.needs_whole)
            name = type(slot.step).__name__ if isinstance(slot.step, Source) else repr(slot.step)
            raise blame(ValueError(f"{name} has no windows: {slot.step.why_whole}"), *slot.place)


class _Leg:
    """Steps that run together: either all on the whole map, or all on one piece after another."""

    def __init__(self, slots: list[_Slot], budget: Budget, is_last: bool) -> None:
        self._slots = slots
        self._budget = budget
        self._drops_locks = is_last and slots[-1].has_locks  # The locks end with the plan.
        self.needs_whole = slots[0].needs_whole
        self.world = slots[-1].step.world_after(slots[-1].world)
        self._whole_route = _route(slots, self.world)
        self._scales: list[tuple[Step, int]] = []  # Along one cell that a step gives lie so many cells of the result.
        self._halo = 0  # This is counted in cells of the result.
        scale = 1
        for step in reversed([slot.step for slot in slots]):
            self._scales.append((step, scale))
            if not self.needs_whole:
                scale *= step.enlargement
                self._halo += scale * _halo_of(step)
        self._grain = min(max(step.grain * scale for step, scale in self._scales), _LONGEST_SIDE)

    def most_cells(self, backend: str) -> int:
        return min(step.most_cells(backend) * scale**2 for step, scale in self._scales)

    def side_for(self, halos: int, least: int) -> int:
        """A side for a piece that is so many `halos` long, and at least `least` cells."""
        return self._grain * ceil_div(max(min(halos * self._halo, _LONGEST_SIDE), least), self._grain)

    def run(self, wanted: Area, job: Job, given: Patch | None, out: Bits | None) -> Patch:
        cells = wanted.width * wanted.height
        is_one_piece = self.needs_whole or cells <= THREAD_CELLS
        each = cells
        if not is_one_piece:
            foresee(job.backend, cells)
            each = task_cells(cells, self.most_cells(job.backend), job.threads)
        if each >= cells:
            made = self.run_piece(wanted, job, given, out)
            if out is not None and made.bits is not out:
                out[:] = made.bits
            return made
        whole = CheckedAssembly(self._budget, len(job.seeds), wanted, out)
        if given:  # Every piece reads these walls, so none may change them in place.
            given = given._replace(bits=read_only(given.bits))

        def fill(piece: Area) -> None:
            place = piece.relative_to(wanted)
            is_band = len(job.seeds) == 1 and place.width == wanted.width  # Then it can be made where it belongs.
            own = given
            if given and given.marks:
                own = given._replace(marks=given.marks.touching(_route(self._slots, piece)[0][1]))
            whole.add(self.run_piece(piece, job, own, whole.bits[:, place.y : place.bottom] if is_band else None))

        run_all(fill, wanted.pieces(each, self.side_for(5, 128), self._grain), job.threads)
        return whole.finished()

    def run_piece(self, piece: Area, job: Job, given: Patch | None, out: Bits | None) -> Patch:
        route = self._whole_route if piece == self.world else _route(self._slots, piece)
        patch = given and given.cut(route[0][1])
        for slot, _, wanted in route:
            stop_if_failed()
            step = slot.step
            own_out = out if slot is self._slots[-1] else None
            context = Context(
                job.seeds, wanted, slot.world, job.backend, type(step).__name__, slot.turn, own_out, patch
            )
            try:
                patch = run_step(step, context)
            except (ValueError, TypeError) as error:
                blame(error, *slot.place, *place_of(error))
                raise
        assert patch  # There is always a step.
        return patch._replace(planes=patch.layers) if self._drops_locks else patch


def _fitted(world: Area, steps: Iterable[Step]) -> tuple[Sequence[Step], list[int]]:
    """The steps that run, once each has split itself up, merged with the one before it or fitted itself.

    Also gives for each of them the index of the step that it came from.
    """
    fitted: Sequence[Step] = ()
    origins: list[int] = []
    for index, step in enumerate(steps):
        reached = world
        for earlier in fitted:
            reached = earlier.world_after(reached)
        fitted = step.added_to(fitted, reached)
        origins += [index] * (len(fitted) - len(origins))
    return (fitted, origins) if fitted else ([Step()], [0])


def _check_declared(step: Step) -> None:
    """A user's class may have a field of its own under a name that the plan reads, with some other meaning."""
    kind = type(step).__name__
    if isinstance(step, Declaration) and "enlargement" in field_values(step):
        cure = "rename it, and write `enlargement = 2` or a property if the map should grow"
        raise TypeError(f"{kind} has a field called enlargement, which says how much a stage enlarges the map: {cure}")
    if not isinstance(step.halo, Integral) or step.halo < 0:
        cure = "should be the whole number of cells that it looks around it; rename a field that means something else"
        raise TypeError(f"{kind}.halo is {brief(step.halo)}: {cure}")


def _halo_of(step: Step) -> int:
    """It sets the size of pieces. A step that overrides `needs` may leave its halo at 0, however far it looks."""
    if step.halo:
        return step.halo
    _, _, width, height = step.needs(Area(0, 0, 1, 1), ENDLESS)
    return max(width, height) // 2


def _route(slots: list[_Slot], wanted: Area) -> list[tuple[_Slot, Area, Area]]:
    """Each step in order, with the area that it needs and the one that it must give."""
    route = []
    for slot in reversed(slots):
        needed = slot.needs(wanted)
        route.append((slot, needed, wanted))
        wanted = needed
    return route[::-1]
