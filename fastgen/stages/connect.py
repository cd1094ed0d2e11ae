"""Joining the floor into one region."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY
from functools import lru_cache, partial
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from fastgen import kernels
from fastgen.core.checks import MAX_CELLS, check_whole_map, too_small, whole
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits
from fastgen.kernels.hashing import CHAMBERS, TUNNELS
from fastgen.kernels.regions.blocks import (
    BLOCK,
    HALO,
    MAX_PASSAGE,
    MOST_SEEN_WHOLE,
    area_with_floor,
    blocks_reaching,
    floor_needed,
)
from fastgen.maps import Batch, Grid
from fastgen.maps.patch import Patch
from fastgen.pipeline.grids import changed
from fastgen.pipeline.parameters import count
from fastgen.pipeline.plan import Plan
from fastgen.pipeline.stage import Context, Memory, Stage, Step
from fastgen.stages.cull import Cull

Passage = Annotated[int, count("Width of the tunnels.", 1, MAX_PASSAGE, usual=8)]

AFTER_LOCKS = "going round locked cells takes the whole map, so put it before the stages that lock them"


class Connect(Stage):
    """Dig short tunnels until the floor is one region.

    Where it sees the whole map, it digs only what is needed. It does so on a map of up to 2048x2048 cells, and on one
    that is made whole anyway. Elsewhere it works in blocks: a wide stretch of solid rock then gets a small chamber, so
    that no tunnel is long. Tunnels go round locked walls.

    The result has at least two floor cells, and straight after `Cull`, at least its `min_floor`.

    >>> print(fastgen.Sketch("######/#.#..#/######").then(Connect()).generate())
    ######
    #....#
    ######
    """

    grain = BLOCK
    why_whole = AFTER_LOCKS

    # `added_to` fits these to the stage's place in a plan.
    _least_floor: ClassVar[int] = 2  # A start and an exit need a cell each.
    _needs_whole: ClassVar[bool] = False
    _sees_whole: ClassVar[bool] = False
    _whole_halo: ClassVar[int] = 0  # It is set if any part of the map depends on all the rest.

    _: KW_ONLY
    passage: Passage = 1
    blocks: Annotated[bool, Field(description="Work in blocks even on a small map, as a connected cave does.")] = False

    @property
    def halo(self) -> int:
        return self._whole_halo or HALO

    @property
    def needs_whole(self) -> bool:
        return self._needs_whole

    @property
    def version(self) -> int:
        return 2 if self._sees_whole else 1

    @property
    def memory_needed(self) -> Memory:
        if self._sees_whole:
            return Memory(working_bytes=8)
        return Memory(working_bytes=20 if self.needs_whole else 0)  # Then its tunnels go round locks.

    def added_to(self, earlier: Sequence[Step], world: Area) -> Sequence[Step]:
        least_floor = max(earlier[-1].min_floor, 2) if earlier and isinstance(earlier[-1], Cull) else 2
        cells = world.width * world.height
        is_made_whole = any(step.needs_whole for step in earlier)
        most = MAX_CELLS if is_made_whole else MOST_SEEN_WHOLE
        has_locks = any(step.locks for step in earlier)  # Tunnels that go round locks are dug in a way of their own.
        sees_whole = cells <= most and not (self.blocks or has_locks)
        whole_halo = max(world.width, world.height) if sees_whole or _may_lack(world, least_floor) else 0
        needs_whole = has_locks or (sees_whole and is_made_whole)  # Or else each piece would connect all of it again.
        return *earlier, self.fitted(
            _least_floor=least_floor, _needs_whole=needs_whole, _sees_whole=sees_whole, _whole_halo=whole_halo
        )

    def check(self, world: Area) -> None:
        if min(world.width, world.height) < (side := self.passage + 2):
            raise too_small(world, f"to connect with passage={self.passage}: both sides should be at least {side}")
        if (inside := (world.width - 2) * (world.height - 2)) < (least := self._least_floor):
            raise too_small(
                world, f"for a connected cave of {least} floor cells: it has {inside} inside its ring of wall"
            )

    def needs(self, wanted: Area, world: Area) -> Area:
        return wanted.grown(self._whole_halo) if self._whole_halo else floor_needed(wanted)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        bits = patch.editable().bits
        if patch.locked is not None or self._sees_whole:
            may_be_short = self._dig_at_once(bits, patch, context)
        else:
            areas, least = _site(patch.area, wanted, context.world, self._least_floor)
            may_be_short = kernels.regions.tunnels.connect_caves(bits, context.keys, areas, self.passage, least)
        if may_be_short:
            self._hollow(bits, patch, context)
        return Patch(bits, patch.area)

    def most_cells(self, backend: str) -> int:
        return 2**24

    def _dig_at_once(self, bits: Bits, patch: Patch, context: Context) -> bool:
        """Returns whether a map has too little floor."""
        _, _, width, height = world = context.world
        kernels.regions.detours.free_all_corners(bits, patch.any_locked, width)
        if patch.locked is None:
            kernels.regions.tunnels.connect_grids(bits, width, self.passage, context.keys)
        else:
            _join_each(bits, patch.locked, world, self.passage, context.naming)
        most_walls = np.bitwise_count(bits).sum(axis=(1, 2), dtype=np.int64).max(initial=0)
        return width * height - most_walls < self._least_floor

    def _hollow(self, bits: Bits, patch: Patch, context: Context) -> None:
        least = self._least_floor
        stream = TUNNELS if patch.locked is None else CHAMBERS
        hollow = kernels.regions.hollowing.hollow_each
        if (failed := hollow(bits, patch.any_locked, patch.area.width, least, context.keys, stream)) >= 0:
            problem = f"locked walls leave no room for {least} floor cells"
            raise ValueError(f"{context.naming(failed)}{problem}: lock fewer, or enlarge the map")


def _may_lack(world: Area, least_floor: int) -> bool:
    return world.width * world.height < area_with_floor(least_floor)


@lru_cache  # Working these out takes as long as connecting a small map.
def _site(held: Area, wanted: Area, world: Area, least_floor: int) -> tuple[Any, int]:
    """The areas for `connect_caves`, and the least floor if this world could fall short of it, or else 0."""
    least = least_floor if _may_lack(world, least_floor) else 0
    return ((*held,), (*world.grown(-1),), (*blocks_reaching(world if least else wanted),)), least


def connect(
    grid: Grid | Batch, *, passage: int = 1, locked: Grid | Batch | None = None, threads: int | None = None
) -> Any:
    """Make the floor one region by digging short tunnels, but never the outermost ring.

    It sees the whole grid at once, and digs only what is needed.

    Args:
        grid: A Map or a Batch, which gives the same, or an array, which gives bools.
        passage: Width of the tunnels.
        locked: A mask of cells that must not change, shaped like the grid; for a batch, one for all or one each.
            Tunnels go round its walls, and squeeze between them only to save a long way round.
        threads: For the maps of a batch. None is all cores.

    >>> print(connect(fastgen.Map([[1, 1, 1, 1, 1], [1, 0, 1, 0, 1], [1, 1, 1, 1, 1]])))
    #####
    #...#
    #####
    """
    return changed(grid, partial(_plan, whole("passage", passage, 1, MAX_PASSAGE)), "auto", threads, locked=locked)


@lru_cache
def _plan(passage: int, width: int, height: int, has_locks: bool = False) -> Plan:
    return Plan(Area(0, 0, width, height), [_ConnectAtOnce(passage)], has_locks)


class _ConnectAtOnce(Step):
    needs_whole = True

    def __init__(self, passage: int) -> None:
        self.passage = passage

    def check(self, world: Area) -> None:
        check_whole_map(world.width, world.height, 16, "connecting")

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        bits = context.blank()
        bits[:] = patch.bits
        if patch.locked is not None:
            _join_each(bits, patch.locked, wanted, self.passage, partial(_naming, context))
            return Patch(bits, wanted)
        tunnels = kernels.regions.tunnels
        # Wide tunnels and large grids keep their released cells only by the slower kernel.
        is_alike = self.passage == 1 and max(wanted.width, wanted.height) <= kernels.regions.bridges.WRAPPING_SIDE
        connect_grids = tunnels.connect_grids if is_alike else tunnels.connect_grids_in_turn
        failed, x, y = connect_grids(bits, wanted.width, self.passage)
        if failed >= 0:
            which = _naming(context, failed)
            cause = f"the corner cell {(x, y)} is walled in"
            if min(wanted.width, wanted.height) < 3:
                cause = f"a {wanted.width}x{wanted.height} grid is all ring"
            raise ValueError(f"{which}the floor could be joined only by digging the outermost ring: {cause}")
        return Patch(bits, wanted)


def _naming(context: Context, index: int) -> str:
    return f"map {context.seeds[index]}: " if isinstance(context.seeds, range) else ""


def _join_each(bits: Bits, locked: Bits, world: Area, passage: int, naming: Callable[[int], str]) -> None:
    failed, x, y = kernels.regions.detours.join_each(bits, locked, world.width, passage)
    if failed >= 0:
        problem = f"the floor at {(x, y)} is sealed off by locked walls or the outermost ring"
        raise ValueError(f"{naming(failed)}{problem}: leave it an opening, or connect before those walls are locked")
