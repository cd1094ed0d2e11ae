"""Joining the floor into one region."""

from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fastgen import kernels
from fastgen.core.checks import MAX_CELLS, check_sides, check_whole_map, too_small, whole
from fastgen.core.geometry import Area, Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys, keys_of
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
from fastgen.pipeline.context import Context, Job
from fastgen.pipeline.grids import changed
from fastgen.pipeline.parameters import count
from fastgen.pipeline.stage import Demands, Stage, Step
from fastgen.stages.cull import Cull

Passage = Annotated[int, count("Width of the tunnels.", 1, MAX_PASSAGE, usual=8)]

AFTER_LOCKS = "going round locked cells takes the whole map, so put it before the stages that lock them"


class Connect(Stage):
    """Dig short tunnels until the floor is one region.

    Where it sees the whole map, it digs only what is needed. It does so on a map of up to 2048x2048 cells, and on one
    that is made whole anyway. Elsewhere it works in blocks: a wide stretch of solid rock then gets a small chamber, so
    that no tunnel is long. Tunnels go round locked walls, and a pocket that they close stays closed.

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
            return earlier.then(self, _AtOnce(self.passage, least_floor, AFTER_LOCKS), version=3)
        most = MOST_SEEN_WHOLE if earlier.has_windows else MAX_CELLS
        if self.blocks or world.width * world.height > most:
            may_lack_floor = world.width * world.height < area_with_floor(least_floor)
            whole_halo = max(world.width, world.height) if may_lack_floor else 0
            return earlier.then(self, _InBlocks(self.passage, least_floor, whole_halo))
        # After a step that takes the whole map, each piece would connect all of it again.
        return earlier.then(self, _AtOnce(self.passage, least_floor, not earlier.has_windows), version=2)


@dataclass(eq=False)
class _Connecting(Step):
    """What the ways to connect share. A start and an exit need a cell each, so `least_floor` is at least 2."""

    passage: int
    least_floor: int

    def check(self, world: Area) -> None:
        check_sides(world, self.passage + 2, f"to connect with passage={self.passage}")
        if (inside := (world.width - 2) * (world.height - 2)) < (least := self.least_floor):
            raise too_small(
                world, f"for a connected cave of {least} floor cells: it has {inside} inside its ring of wall"
            )

    def _ensure_floor(self, bits: Bits, locked: Bits, context: Context) -> None:
        """Grow each whole map that has too little floor. `locked` may have no rows."""
        hollowing, width, least = kernels.regions.hollowing, context.world.width, self.least_floor
        if not hollowing.is_any_short(bits, width, least):
            return
        if (failed := hollowing.hollow_each(bits, locked, width, least, context.keys)) >= 0:
            problem = f"locked walls leave no room for {least} floor cells"
            raise ValueError(f"{context.naming(failed)}{problem}: lock fewer, or enlarge the map")


@dataclass(eq=False)
class _InBlocks(_Connecting):
    whole_halo: int  # Whether a small map has too little floor depends on all of it. For any other, this is 0.

    @property
    def halo(self) -> int:
        return self.whole_halo or HALO

    def needs(self, wanted: Area, world: Area) -> Area:
        return world if self.whole_halo else floor_needed(wanted)

    def demands(self, backend: str) -> Demands:
        return Demands(most_cells=2**24, grain=BLOCK)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        bits = patch.editable().bits
        areas = _areas(patch.area, context.world if self.whole_halo else wanted, context.world)
        kernels.regions.tunnels.connect_in_blocks(bits, context.keys, *areas, self.passage)
        if self.whole_halo:
            self._ensure_floor(bits, patch.any_locked, context)
        return Patch(bits, patch.area)


@dataclass(eq=False)
class _AtOnce(_Connecting):
    halo = MOST_SEEN_WHOLE  # No map that has windows and is seen whole has a longer side.
    needs_whole: bool | str = False

    def demands(self, backend: str) -> Demands:
        return Demands(most_cells=2**24, grain=BLOCK, working_bytes=20 if self.needs_whole == AFTER_LOCKS else 8)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        bits = patch.editable().bits
        width = context.world.width
        if patch.locked is None:
            kernels.regions.tunnels.connect_whole(bits, width, self.passage, context.keys)
            self._ensure_floor(bits, patch.any_locked, context)
        else:
            with kernels.regions.pockets.filled(bits, patch.locked, width) as locked:
                self._go_round(bits, locked, context)
                self._ensure_floor(bits, locked, context)
        return Patch(bits, patch.area)

    def _go_round(self, bits: Bits, locked: Bits, context: Context) -> None:
        sealed = np.empty((len(bits), 2), np.int64)
        kernels.regions.detours.connect_round_locks(
            sealed, bits, locked, context.world.width, self.passage, context.keys, frees_corners=True
        )

        def explain(index: int) -> str:
            x, y = sealed[index].tolist()
            problem = f"the floor at {(x, y)} is sealed off by locked walls and the outermost ring"
            return f"{problem}: leave it an opening, or connect before those walls are locked"

        context.fail(sealed[:, 0] >= 0, explain)


class _OnGrids(_AtOnce):
    """The stage as `connect` runs it. A caller's grid cannot be drawn again, so a failure raises at once."""

    def check(self, world: Area) -> None:
        check_whole_map(world.width, world.height, 16, "connecting")
        super().check(world)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        return super().apply(patch, wanted, _GridContext(Job(context.seeds), *context[1:]))


class _GridContext(Context):
    """Every map has the seed 0, so an error names a map by its index."""

    @property
    def keys(self) -> Keys:
        return keys_of((0,)).repeat(len(self.seeds))

    def naming(self, index: int) -> str:
        return f"map {self.seeds[index]}: " if isinstance(self.seeds, range) else ""


@lru_cache  # Working these out takes as long as connecting a small map.
def _areas(held: Area, wanted: Area, world: Area) -> tuple[Rectangle, Rectangle, Rectangle]:
    """The area that is held, the cells that may be dug, and the blocks to run, as the plain tuples of a kernel."""
    return (*held,), (*world.grown(-1),), (*blocks_reaching(wanted),)


def connect(
    grid: Grid | Batch, *, passage: int = 1, locked: Grid | Batch | None = None, threads: int | None = None
) -> Any:
    """Make the floor one region by digging short tunnels, as the stage `Connect` does on a whole map with seed 0.

    Args:
        grid: A Map or a Batch, which gives the same, or an array, which gives bools.
        passage: Width of the tunnels.
        locked: A mask of cells that must not change, shaped like the grid; for a batch, one for all or one each.
            Tunnels go round its walls, and a pocket that they close stays closed.
        threads: For the maps of a batch. None is all cores.

    >>> print(connect(fastgen.Map([[1, 1, 1, 1, 1], [1, 0, 1, 0, 1], [1, 1, 1, 1, 1]])))
    #####
    #...#
    #####
    """
    passage = whole("passage", passage, 1, MAX_PASSAGE)
    return changed(grid, "auto", threads, locked, _OnGrids, passage=passage, least_floor=2, needs_whole=True)
