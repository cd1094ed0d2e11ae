"""Making room for a unit that is wider than a cell."""

import itertools
from typing import Annotated

import numpy as np
from pydantic import Field

from fastgen import kernels
from fastgen.core.checks import check_sides
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, allocate, crop, read_only
from fastgen.kernels.regions.blocks import BLOCK, HALO, MOST_SEEN_WHOLE, blocks_reaching, floor_needed
from fastgen.maps.patch import Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import count
from fastgen.pipeline.stage import Demands, Stage, Step
from fastgen.stages.connect import AFTER_LOCKS

MAX_UNIT = 16

# Opening a wall can make a new spot where the unit fits, which must be joined in turn. In blocks, a window has
# surroundings for this many such rounds.
_ROUNDS = 16
# The blocks are shifted by this many cells, so that those surroundings seldom reach another row of them.
_SHIFT = 128


class Widen(Stage):
    """Remove walls until a square unit can go between any two places where it fits. The outermost ring stays.

    In a world of more than 2048x2048 cells, a wide stretch in which the unit fits nowhere gets a small chamber.

    >>> print(fastgen.Sketch("########/#..##..#/#......#/########").then(Widen(2)).generate())
    ########
    #......#
    #......#
    ########
    """

    width: Annotated[int, count("Side of the unit.", 1, MAX_UNIT, usual=8), Field(examples=[3])]

    def added_to(self, earlier: Chain) -> Chain:
        step = _Widening(self.width, earlier.world, earlier.has_locks)
        return earlier.then(self, step, version=2 if earlier.has_locks or step.is_seen_whole else 1)


class _Widening(Step):
    def __init__(self, width: int, world: Area, has_locks: bool) -> None:
        self.width = width
        self._has_locks = has_locks
        self.is_seen_whole = world.width * world.height <= MOST_SEEN_WHOLE
        self._whole_halo = max(world.width, world.height) if self.is_seen_whole else 0

    @property
    def halo(self) -> int:
        return self._whole_halo or HALO

    @property
    def needs_whole(self) -> bool | str:
        return self._has_locks and AFTER_LOCKS

    def check(self, world: Area) -> None:
        check_sides(world, self.width + 2, f"to widen to {self.width}")

    def needs(self, wanted: Area, world: Area) -> Area:
        if self._whole_halo:
            return wanted.grown(self._whole_halo)
        x, y, across, down = _moved(floor_needed(self._surroundings(wanted)), -_SHIFT)
        return Area(x, y, across + self.width - 1, down + self.width - 1)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        patch = patch.editable()
        if patch.locked is None:
            self._widen(patch, wanted, context)
        else:
            with kernels.regions.pockets.filled(patch.bits, patch.locked, patch.area.width) as locked:
                self._widen_round_locks(patch, locked, context)
        return patch

    def demands(self, backend: str) -> Demands:
        return Demands(most_cells=2**24, grain=BLOCK, working_bytes=16 if self._has_locks else 0)

    def _widen(self, patch: Patch, wanted: Area, context: Context) -> None:
        """An anchor is the top left cell of a spot where the unit fits. The anchors are joined as floor would be."""
        widening = kernels.regions.widening
        bits = patch.bits
        unit = self.width
        held = self._anchor_area(patch.area)
        world = self._anchor_area(context.world)
        free = (*world.grown(-1).relative_to(held),)
        anchors = self._anchors(bits, held)
        joined = anchors.copy()
        if self.is_seen_whole:
            widening.join_at_once(joined, bits, free, unit)
        else:
            blocks = _moved(blocks_reaching(self._surroundings(wanted).within(_moved(world, _SHIFT))), -_SHIFT)
            widening.join_in_blocks(joined, bits, context.keys, (*held,), (*world.grown(-1),), (*blocks,), unit)
        rounds = itertools.count() if self.is_seen_whole else range(_ROUNDS)
        for turn in rounds:  # Each round opens a wall, so this ends.
            if not kernels.regions.anchors.open_squares(bits, anchors, joined, unit):
                break
            anchors = self._anchors(bits, held)
            if self.is_seen_whole and not turn:  # Later rounds have too few strays to pay for a flood.
                widening.adopt_strays(anchors, joined, held.width)
            joined = widening.join_strays(anchors, joined, bits, held.width, free, unit)
        else:
            self._check_settled(anchors & ~joined, wanted.within(held), held)
        first_cornered = kernels.regions.anchors.first_cornered
        for x, y in itertools.product((world.x, world.right - 1), (world.y, world.bottom - 1)):
            is_wanted = wanted.x <= x < wanted.right and wanted.y <= y < wanted.bottom
            if is_wanted and (failed := first_cornered(anchors, held.width, x - held.x, y - held.y)) >= 0:
                obstacle = "the outermost ring: wall that corner up first"
                raise ValueError(context.naming(failed) + self._sealed((x, y), obstacle))

    def _widen_round_locks(self, patch: Patch, locked: Bits, context: Context) -> None:
        bits = patch.bits
        held = self._anchor_area(patch.area)
        forbidden = self._anchors(bits & locked, held)
        sealed = np.empty((len(bits), 2), np.int64)
        while True:
            anchors = self._anchors(bits, held)
            joined = anchors.copy()
            kernels.regions.detours.connect_round_locks(
                sealed, joined, forbidden, held.width, 1, context.keys, frees_corners=False
            )
            if not kernels.regions.anchors.open_squares(bits, anchors, joined, self.width):
                break
        cure = f"draw its openings at least {self.width} cells wide, or widen before those walls are locked"
        obstacle = f"a locked wall or the outermost ring: {cure}"
        context.fail(sealed[:, 0] >= 0, lambda index: self._sealed(tuple(sealed[index].tolist()), obstacle))

    def _check_settled(self, unopened: Bits, seen: Area, held: Area) -> None:
        """Refuse a window that still has anchors to open after the last round.

        Each round mends only what the one before it opened, so it takes a pattern drawn for the purpose to get here.
        """
        if seen.width and seen.height and crop(unopened, seen.relative_to(held)).any():
            raise ValueError(
                f"Widen({self.width}) cannot finish the area {tuple(seen)} in blocks: each wall that it opens there "
                "makes another place where the unit is stuck. A map of up to 2048x2048 cells has no such limit"
            )

    def _surroundings(self, wanted: Area) -> Area:
        """The anchors that must be joined for `wanted`, in the blocks' coordinates."""
        return _moved(wanted.grown((_ROUNDS + 1) * (2 * self.width - 1)), _SHIFT)

    def _anchor_area(self, area: Area) -> Area:
        """The area in which a unit can have its top left cell, and still lie within `area`."""
        return Area(area.x, area.y, area.width - self.width + 1, area.height - self.width + 1)

    def _anchors(self, bits: Bits, held: Area) -> Bits:
        anchors = allocate(len(bits), held)
        kernels.regions.anchors.find_anchors(anchors, read_only(bits), held.width, self.width)
        return anchors

    def _sealed(self, anchor: tuple[int, ...], obstacle: str) -> str:
        return f"a {self.width}x{self.width} unit fits at {anchor}, and could leave only by digging {obstacle}"


def _moved(area: Area, step: int) -> Area:
    return Area(area.x + step, area.y + step, area.width, area.height)
