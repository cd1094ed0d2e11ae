"""Running a list of steps: the only code that knows about halos and pieces.

Each step is asked, last first, for the area that it needs. Then they all run on one piece after another, which keeps
that piece in cache. A step that needs the whole map cuts the list into legs, and each leg ends before the next begins.
Once cells are locked, every step gets the whole map, and what it does to those cells is undone.
"""

import itertools
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from fastgen.core.checks import fits_in_memory, one_of, rectangle
from fastgen.core.geometry import ENDLESS_WINDOWS, Area, ceil_div
from fastgen.core.marks import NO_MARKS, Marks, merged
from fastgen.core.packing import Bits, allocate, held_cells, paste
from fastgen.core.seeds import Seed
from fastgen.core.threads import run_all, stop_if_failed
from fastgen.pipeline.engines import BACKENDS
from fastgen.pipeline.patch import Patch
from fastgen.pipeline.pieces import THREAD_CELLS, task_cells
from fastgen.pipeline.stage import Context, Source, Step

_PROBE = Area(0, 0, 2**44, 2**44)  # so large that the area needed for it shows a step's scale apart from its halo
_LONGEST_SIDE = 2**14  # that a wide halo can ask of a piece, whose memory must stay bounded too


class Job(NamedTuple):
    seeds: Sequence[Seed]
    backend: str
    threads: int


class _Link(NamedTuple):
    step: Step
    world: Area  # as the step receives it
    turn: int
    has_locks: bool

    @property
    def needs_whole(self) -> bool:
        return self.needs(_PROBE) is self.world

    @property
    def cost(self) -> int:
        return self.step.cost() * (16 if self.has_locks else 1)  # going round locks is that much slower

    def needs(self, wanted: Area) -> Area:
        return self.world if self.has_locks else self.step.needs(wanted, self.world)


class Plan:
    """`steps` begin with a source, unless `run` is to be given a patch. `has_locks` says that it will have some."""

    def __init__(self, world: Area, steps: Iterable[Step], has_locks: bool = False) -> None:
        self.first_world, self._links = world, list[_Link]()
        for step in _fused(steps):
            step.check(world)
            turn, has_locks = sum(type(link.step) is type(step) for link in self._links), has_locks or step.locks
            self._links.append(_Link(step, world, turn, has_locks))
            world = step.world_after(world)
        self.world, self._backends = world, set[str]()
        groups = itertools.groupby(self._links, lambda link: link.needs_whole)
        self._legs = [_Leg([*links], needs_whole) for needs_whole, links in groups]
        self.has_windows = not any(leg.needs_whole for leg in self._legs)
        self._mark_bytes = sum(
            link.step.mark_bytes() * link.world.width * link.world.height for link in self._links
        ) / (world.width * world.height)
        if self.is_endless:
            self._insist_on_windows()

    @property
    def is_endless(self) -> bool:
        return self.world.x < 0

    @property
    def is_one_step(self) -> bool:
        return len(self._links) == 1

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
        if type(backend) is not str or backend not in self._backends:
            one_of("backend", backend, BACKENDS)
            if backend == "cuda" and self._links[-1].has_locks:
                raise ValueError("backend='cuda' cannot hold locked cells: use 'auto'")
            for link in self._links:
                link.step.check_backend(backend)
            if backend != "cuda":  # which is asked for its GPU each time
                self._backends.add(backend)

    def check_memory(self, count: int, area: Area) -> None:
        """Marks grow a piece at a time, so no allocation would refuse them."""
        if self._mark_bytes and (size := self._mark_bytes * count * area.width * area.height) > 2**24:
            fits_in_memory(int(size), "the rooms, doors and links of so many cells")

    def most_cells(self, backend: str) -> int:
        """About the most cells of the result for one task."""
        return min(leg.most_cells(backend) for leg in self._legs)

    def work(self, area: Area) -> int:
        """Roughly the time that `area` takes, in cell updates of the default rule."""
        route = _route(self._links, area if self.has_windows else self.world)
        return sum(link.cost * held_cells(*needed[2:]) for link, needed, _ in route)

    def run(self, wanted: Area, job: Job, given: Patch | None = None, out: Bits | None = None) -> Patch:
        """`wanted` for each seed, in `out` if there is one."""
        self.check_memory(len(job.seeds), wanted)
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
            step = next(link.step for link in self._links if link.needs_whole)
            name = type(step).__name__ if isinstance(step, Source) else repr(step)
            raise ValueError(f"{name} has no windows: it works on the whole map at once")


class _Leg:
    def __init__(self, links: list[_Link], needs_whole: bool) -> None:
        self._links, self.needs_whole = links, needs_whole
        self.world = links[-1].step.world_after(links[-1].world)
        self._whole_route = _route(links, self.world)

    def most_cells(self, backend: str) -> int:
        return min(step.most_cells(backend) * scale**2 for step, scale in self._scales[0])

    def side_for(self, halos: int, least: int) -> int:
        return self._grain * ceil_div(max(min(halos * self._scales[1], _LONGEST_SIDE), least), self._grain)

    def run(self, wanted: Area, job: Job, given: Patch | None, out: Bits | None) -> Patch:
        if self.needs_whole or (cells := wanted.width * wanted.height) <= THREAD_CELLS:
            made = self.run_piece(wanted, job, given, out)
            if out is not None and made.bits is not out:
                out[:] = made.bits
            return made
        bits = allocate(len(job.seeds), wanted) if out is None else out

        def fill(piece: Area) -> Marks:
            place = piece.relative_to(wanted)
            band = bits[:, place.y : place.bottom] if len(bits) == 1 and place.width == wanted.width else None
            own = given
            if given and given.marks:
                own = given._replace(marks=given.marks.touching(_route(self._links, piece)[0][1]))
            if (made := self.run_piece(piece, job, own, band)).bits is not band:
                paste(bits, place, made.bits)
            return made.marks

        each = task_cells(cells, self.most_cells(job.backend), job.threads)
        pieces = wanted.pieces(each, self.side_for(5, 128), self._grain)
        return Patch(bits, wanted, merged(run_all(fill, pieces, job.threads)))

    def run_piece(self, piece: Area, job: Job, given: Patch | None, out: Bits | None) -> Patch:
        route = self._whole_route if piece == self.world else _route(self._links, piece)
        patch, last = given and given.cut(route[0][1]), self._links[-1]
        for link, _, wanted in route:
            stop_if_failed()
            step, world, turn, _ = link
            context = Context(
                job.seeds, wanted, world, job.backend, type(step).__name__, turn, out if link is last else None
            )
            if patch and patch.locked is not None:
                made = _apply_within_locks(step, patch, patch.locked, context)
            else:
                made = step.apply(patch, wanted, context).cut(wanted)  # type: ignore[arg-type]  # a source gets None
            if made.marks is NO_MARKS and patch and patch.marks is not NO_MARKS:
                made = made._replace(marks=patch.marks)
            patch = made
        return patch  # type: ignore[return-value]

    @cached_property
    def _grain(self) -> int:
        return min(max(step.grain * scale for step, scale in self._scales[0]), _LONGEST_SIDE)

    @cached_property
    def _scales(self) -> tuple[list[tuple[Step, int]], int]:
        """For each step, the cells of the result along one of its own; and the halo, in cells of the result."""
        if self.needs_whole:
            return [(link.step, 1) for link in self._links], 0
        scales, area, scale = [], _PROBE, 1
        for step, world, *_ in reversed(self._links):
            scales.append((step, scale))
            area = step.needs(area, world)
            scale = round(_PROBE.width / area.width)
        return scales, (max(area.width, area.height) * scale - _PROBE.width) // 2


def _apply_within_locks(step: Step, patch: Patch, locked: Bits, context: Context) -> Patch:
    """Locked cells are put back. Only a step that changes the size, and gives locks to match, answers for them."""
    walls = patch.bits & locked  # now, since a step may work in place
    made = step.apply(patch, context.wanted, context).cut(context.wanted)
    if made.area != patch.area:
        if made.locked is None:
            raise ValueError(f"{step!r} changes the size of the map: it should come before any cells are locked")
        return made
    bits = made.editable().bits
    bits &= ~locked
    bits |= walls
    return made._replace(bits=bits, locked=locked if made.locked is None else made.locked | locked)


def _fused(steps: Iterable[Step]) -> list[Step]:
    fused: list[Step] = []
    for step in (part for whole in steps for part in whole.split()):
        fused[-1:] = step.after(fused[-1]) if fused else [step]
    return fused or [Step()]


def _route(links: list[_Link], wanted: Area) -> list[tuple[_Link, Area, Area]]:
    """Each step in order, with the area that it needs and the one that it must give."""
    route = []
    for link in reversed(links):
        needed = link.needs(wanted).within(link.world).word_aligned()
        route.append((link, needed, wanted))
        wanted = needed
    return route[::-1]
