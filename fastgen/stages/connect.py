"""Joining the floor into one region."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from functools import lru_cache, partial
from typing import Annotated, Any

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
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.grids import changed
from fastgen.pipeline.parameters import count
from fastgen.pipeline.plan import Plan
from fastgen.pipeline.stage import Demands, Stage, Step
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

    _: KW_ONLY
    passage: Passage = 1
    blocks: Annotated[bool, Field(description="Work in blocks even on a small map, as a connected cave does.")] = False

    def added_to(self, earlier: Chain) -> Chain:
        world = earlier.world
        least_floor = max(last.min_floor, 2) if isinstance(last := earlier.last, Cull) else 2
        if earlier.has_locks:
            return earlier.then(self, _AtOnce(self.passage, least_floor, AFTER_LOCKS))
        most = MOST_SEEN_WHOLE if earlier.has_windows else MAX_CELLS
        if self.blocks or world.width * world.height > most:
            return earlier.then(self, _InBlocks(self.passage, least_floor, world))
        # After a step that takes the whole map, each piece would connect all of it again.
        return earlier.then(self, _AtOnce(self.passage, least_floor, not earlier.has_windows), version=2)


class _Connecting(Step):
    """What the ways to connect share. A start and an exit need a cell each, so `least_floor` is at least 2."""

    def __init__(self, passage: int, least_floor: int) -> None:
        self.passage = passage
        self.least_floor = least_floor

    def check(self, world: Area) -> None:
        if min(world.width, world.height) < (side := self.passage + 2):
            raise too_small(world, f"to connect with passage={self.passage}: both sides should be at least {side}")
        if (inside := (world.width - 2) * (world.height - 2)) < (least := self.least_floor):
            raise too_small(
                world, f"for a connected cave of {least} floor cells: it has {inside} inside its ring of wall"
            )

    def _hollow(self, bits: Bits, patch: Patch, context: Context) -> None:
        least = self.least_floor
        stream = TUNNELS if patch.locked is None else CHAMBERS
        hollow = kernels.regions.hollowing.hollow_each
        if (failed := hollow(bits, patch.any_locked, patch.area.width, least, context.keys, stream)) >= 0:
            problem = f"locked walls leave no room for {least} floor cells"
            raise ValueError(f"{context.naming(failed)}{problem}: lock fewer, or enlarge the map")


class _InBlocks(_Connecting):
    def __init__(self, passage: int, least_floor: int, world: Area) -> None:
        super().__init__(passage, least_floor)
        # Whether a small map has too little floor depends on all of it.
        self._whole_halo = max(world.width, world.height) if _may_lack(world, least_floor) else 0

    @property
    def halo(self) -> int:
        return self._whole_halo or HALO

    def needs(self, wanted: Area, world: Area) -> Area:
        return world if self._whole_halo else floor_needed(wanted)

    def demands(self, backend: str) -> Demands:
        return Demands(most_cells=2**24, grain=BLOCK)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        bits = patch.editable().bits
        areas, least = _site(patch.area, wanted, context.world, self.least_floor)
        if kernels.regions.tunnels.connect_caves(bits, context.keys, areas, self.passage, least):
            self._hollow(bits, patch, context)
        return Patch(bits, patch.area)


class _AtOnce(_Connecting):
    def __init__(self, passage: int, least_floor: int, needs_whole: bool | str) -> None:
        super().__init__(passage, least_floor)
        self._needs_whole = needs_whole

    @property
    def halo(self) -> int:
        return MOST_SEEN_WHOLE  # No map that has windows and is seen whole has a longer side.

    @property
    def needs_whole(self) -> bool | str:
        return self._needs_whole

    def demands(self, backend: str) -> Demands:
        return Demands(most_cells=2**24, grain=BLOCK, working_bytes=20 if self.needs_whole == AFTER_LOCKS else 8)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        bits = patch.editable().bits
        _, _, width, height = world = context.world
        kernels.regions.detours.free_all_corners(bits, patch.any_locked, width)
        if patch.locked is None:
            kernels.regions.tunnels.connect_grids(bits, width, self.passage, context.keys)
        else:
            _join_each(bits, patch.locked, world, self.passage, context.naming)
        most_walls = np.bitwise_count(bits).sum(axis=(1, 2), dtype=np.int64).max(initial=0)
        if width * height - most_walls < self.least_floor:
            self._hollow(bits, patch, context)
        return Patch(bits, patch.area)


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
    return Plan.of(Area(0, 0, width, height), [_ConnectAtOnce(passage)], has_locks)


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
