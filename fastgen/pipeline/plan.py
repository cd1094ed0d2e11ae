"""Running a list of steps: the only code that knows about halos and pieces.

Each step is asked, last first, for the area that it needs. Then they all run on one piece after another, which keeps
that piece in cache. Steps that need the whole map cut the list into *legs*, and each leg ends before the next begins.
"""

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from fastgen.core.checks import blame, one_of, place_of, rectangle
from fastgen.core.geometry import ENDLESS, ENDLESS_WINDOWS, Area, ceil_div
from fastgen.core.packing import Bits, held_cells, read_only
from fastgen.core.seeds import Seed
from fastgen.core.threads import run_all, stop_if_failed
from fastgen.maps.marks import Rows
from fastgen.maps.patch import Limit, Patch
from fastgen.pipeline.carrying import run_step
from fastgen.pipeline.chain import Chain, Slot
from fastgen.pipeline.context import Context, Job
from fastgen.pipeline.engines import BACKENDS, foresee
from fastgen.pipeline.expression import Expression, repeated_in
from fastgen.pipeline.memory import Budget, CheckedAssembly
from fastgen.pipeline.pieces import THREAD_CELLS, task_cells
from fastgen.pipeline.redrawing import Drawn, Failure, redrawn
from fastgen.pipeline.stage import Source, Step

_LONGEST_SIDE = 2**14  # A wide halo asks for large pieces, but their memory must stay bounded too.
_MOST_KEPT_CELLS = 2**22  # A field that is kept for later steps takes 8 bytes for each cell of a task.


class _Stop(NamedTuple):
    """The areas of one step's work on one piece. A *route* has a stop for each step."""

    slot: Slot
    needed: Area  # The step is given this area.
    wanted: Area  # It is asked for this one.
    passed_on: Area  # Later steps need these cells. It is larger than `wanted` only if the step adds just places.

    @property
    def held(self) -> Area:
        """The area that the step before it must give."""
        return self.needed if self.wanted == self.passed_on else self.needed.joined(self.passed_on)


class Plan:
    """How a `chain` of steps makes any area of a map. It begins with a source, unless `run` is to be given a patch.

    Args:
        added: How many stages a user has added with `then`.
    """

    def __init__(self, chain: Chain, added: int = 0) -> None:
        self.chain = chain
        self.world = chain.world
        self.has_windows = chain.has_windows
        self._added = added
        self._checked_backends: set[str] = set()
        if self.is_endless:
            self._insist_on_windows()

    def then(self, stages: Sequence[Step]) -> "Plan":
        """A plan that goes on with a user's `stages`. An error in one of them is blamed on its index."""
        chain = self.chain
        for index, stage in enumerate(stages, self._added):
            chain = chain.extended(stage, ("stages", index))
        return Plan(chain, self._added + len(stages))

    @cached_property
    def budget(self) -> Budget:
        return Budget.of(self.chain)

    @cached_property
    def _legs(self) -> list["_Leg"]:
        slots = self.chain.slots or self.chain.then(Step()).slots
        groups = [list(group) for _, group in itertools.groupby(slots, lambda slot: bool(slot.why_whole))]
        return [_Leg(group, self.budget, is_last=group is groups[-1]) for group in groups]

    @cached_property
    def _repeated(self) -> list[Expression]:
        return repeated_in(each for slot in self.chain.slots for each in slot.expressions)

    @property
    def is_endless(self) -> bool:
        return self.world.x < 0

    @property
    def bounds(self) -> Area:
        """The area within which a window must lie."""
        return ENDLESS_WINDOWS if self.is_endless else self.world

    @property
    def halo(self) -> int:
        """How far from a cell its last leg looks."""
        return self._legs[-1].halo

    @property
    def shortest_band(self) -> int:
        """The fewest rows worth making at once. A thinner band would spend too much time on its halo."""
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
            if backend == "cuda" and self.chain.has_locks:
                raise ValueError("backend='cuda' cannot hold locked cells: use 'auto'")
            for slot in self.chain.slots:
                slot.demands(backend)
            if backend != "cuda":  # CUDA is checked each time, for its GPU.
                self._checked_backends.add(backend)

    def most_cells(self, backend: str) -> int:
        """About the most cells of the result for one task."""
        most = min(leg.most_cells(backend) for leg in self._legs)
        return min(most, _MOST_KEPT_CELLS) if self._repeated else most

    def work(self, area: Area) -> int:
        """Roughly the time that `area` takes, in cell updates of the default rule."""
        route = _route(self.chain.slots, area if self.has_windows else self.world)
        return sum(_cost(stop.slot) * held_cells(stop.needed.width, stop.needed.height) for stop in route)

    def run(self, wanted: Area, job: Job, given: Patch | None = None, out: Bits | None = None) -> Patch:
        """Make `wanted` for each seed, with its walls in `out` if given. Marks from beyond it may be listed too."""
        self.budget.check(len(job.seeds), wanted, out)
        if self.has_windows:
            return self._run_legs(wanted, job, given, out)

        def draw_again(indices: Rows, tries: Rows) -> Drawn:
            seeds = [job.seeds[index] for index in indices.tolist()]
            return self._draw(wanted, job._replace(seeds=seeds, tries=tries), given and given.of(indices), None)

        first = self._draw(wanted, job, given, out)
        if not first.failures:
            return first.patch
        made = redrawn(first, job.seeds, draw_again)
        if out is not None:
            out[:] = made.bits
        return made

    def run_within(self, outer: Context, wanted: Area, seeds: Sequence[Seed]) -> Patch:
        """Make `wanted` for a step of another plan, with its locks. A map that fails here fails for that step."""
        self.budget.check(len(seeds), wanted, None)
        return self._run_legs(wanted, outer.job._replace(seeds=seeds, threads=1, kept=None, outer=outer), None, None)

    def _draw(self, wanted: Area, job: Job, given: Patch | None, out: Bits | None) -> Drawn:
        failures: list[Failure] = []
        return Drawn(self._run_legs(wanted, job._replace(failures=failures), given, out), failures)

    def _run_legs(self, wanted: Area, job: Job, given: Patch | None, out: Bits | None) -> Patch:
        if self._repeated:
            job = job._replace(kept=dict.fromkeys(self._repeated))
        for leg in self._legs[:-1]:
            given = leg.run(leg.world, job, given, None)
        if wanted.x % 64:
            return self._legs[-1].run(wanted.word_aligned(), job, given, None).cut(wanted)
        return self._legs[-1].run(wanted, job, given, out)

    def run_in_one_piece(self, job: Job, out: Bits) -> Patch:
        """Make the whole world in one call of each step. `out` may be on a GPU: the last step may fill it, or not."""
        return self._legs[0].run_piece(self.world, job, None, out)

    def _insist_on_windows(self) -> None:
        if not self.has_windows:
            slot = next(slot for slot in self.chain.slots if slot.why_whole)
            name = type(slot.stage).__name__ if isinstance(slot.stage, Source) else repr(slot.stage)
            raise blame(ValueError(f"{name} has no windows: {slot.why_whole}"), *slot.blamed)


class _Leg:
    """Steps that run together: either all on the whole map, or all on one piece after another."""

    def __init__(self, slots: list[Slot], budget: Budget, is_last: bool) -> None:
        self._slots = slots
        self._budget = budget
        self._is_last = is_last
        self.needs_whole = bool(slots[0].why_whole)
        self.world = slots[-1].world_after
        self._whole_route = _route(slots, self.world)
        self._scales: list[tuple[Slot, int]] = []  # Each number is how many times later steps enlarge that step's map.
        self.halo = 0  # This is counted in cells of the result.
        scale = 1
        for slot in reversed(slots):
            self._scales.append((slot, scale))
            if not self.needs_whole:
                scale *= slot.step.enlargement
                self.halo += scale * slot.halo
        self._grain = min(max(slot.demands("auto").grain * scale for slot, scale in self._scales), _LONGEST_SIDE)

    def most_cells(self, backend: str) -> int:
        return min(slot.demands(backend).most_cells * scale**2 for slot, scale in self._scales)

    def side_for(self, halos: int, least: int) -> int:
        """A side for a piece that is `halos` times as long as the halo, and at least `least` cells."""
        return self._grain * ceil_div(max(min(halos * self.halo, _LONGEST_SIDE), least), self._grain)

    def run(self, wanted: Area, job: Job, given: Patch | None, out: Bits | None) -> Patch:
        cells = wanted.width * wanted.height
        is_one_piece = self.needs_whole or cells <= THREAD_CELLS
        each = cells
        if not is_one_piece:
            foresee(job.backend, wanted.height, wanted.width)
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
                own = given._replace(marks=given.marks.touching(_route(self._slots, piece)[0].held))
            whole.add(self.run_piece(piece, job, own, whole.bits[:, place.y : place.bottom] if is_band else None))

        run_all(fill, wanted.pieces(each, self.side_for(5, 128), self._grain), job.threads)
        return whole.finished()

    def run_piece(self, piece: Area, job: Job, given: Patch | None, out: Bits | None) -> Patch:
        route = self._whole_route if piece == self.world else _route(self._slots, piece)
        patch = given and given.cut(route[0].held)
        for stop in route:
            stop_if_failed()
            if patch and stop.wanted != stop.passed_on:
                marks = _run_at(stop, job, patch.cut(stop.needed), None).marks
                patch = patch.cut(stop.passed_on)._replace(marks=marks)
            else:
                patch = _run_at(stop, job, patch, out if stop is route[-1] else None)
        assert patch  # There is always a step.
        # The planes that are not layers end with the outermost plan.
        return patch._replace(planes=patch.layers) if self._is_last and patch.planes and not job.outer else patch


def _run_at(stop: _Stop, job: Job, patch: Patch | None, out: Bits | None) -> Patch:
    slot = stop.slot
    if patch and slot.is_users_own and not slot.why_whole:
        patch = patch._replace(limit=_limit_of(slot, stop.wanted))
    kind = type(slot.stage).__name__
    blamed = job.outer.blamed if job.outer else slot.blamed
    context = Context(job, stop.wanted, slot.world, kind, slot.turn, out, patch, slot.earlier, blamed)
    try:
        made = run_step(slot.step, context, slot.world_after)
    except (ValueError, TypeError) as error:
        blame(error, *slot.blamed, *place_of(error))
        raise
    return made._replace(limit=None) if made.limit else made


def _limit_of(slot: Slot, wanted: Area) -> Limit:
    """The area that a user's stage may read. Reads off the map are checked too, so a missing halo shows at any size.

    They are not checked for a stage with its own `needs`, which may have left out what lies beyond the edge.
    """
    has_own_needs = type(slot.step).needs is not Step.needs
    return Limit(type(slot.stage).__name__, slot.declared(wanted), slot.world if has_own_needs else ENDLESS)


def _cost(slot: Slot) -> int:
    demands = slot.demands("auto")
    return demands.cost * (demands.lock_slowdown if slot.earlier.has_locks else 1)


def _route(slots: Sequence[Slot], wanted: Area) -> list[_Stop]:
    """What each step must do for `wanted`, in order.

    Two areas are tracked: where later steps need `cells`, and the often far smaller one where they need `places`. A
    step that adds only places is asked for the smaller one, or else the halos of many such steps would add up.
    """
    route = []
    cells = places = wanted
    for slot in reversed(slots):
        own = places if slot.adds_only_places else cells
        route.append(stop := _Stop(slot, slot.needs(own), own, cells))
        cells = stop.held
        places = cells if slot.place_halo is None else slot.within_world(places.grown(slot.place_halo))
    return route[::-1]
