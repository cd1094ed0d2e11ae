"""Loops, made by digging through thin walls that take long to walk round."""

from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np

from fastgen import kernels
from fastgen.core.geometry import Area, ceil_div
from fastgen.fields.cells import cells_of
from fastgen.maps.marks import ROOMS
from fastgen.maps.patch import Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import count
from fastgen.pipeline.stage import Demands, Stage, Step
from fastgen.stages.tunnel_look import Look, look_after

MAX_DETOUR = 400
MAX_REACH = 32

_SWAY = 2  # A wandering tunnel strays no further than this to each side.
_SHIFT = 8  # A tunnel moves no further than this towards the middle of an even wall.


class Shortcuts(Stage):
    """Dig through thin walls wherever the walk round them is long, so that the floor has loops.

    The thinnest walls nearby come first, and each walk may use the shortcuts that are already dug. Floor that no walk
    leads to counts as far away. Tunnels keep a cell clear of locks, and the outermost ring stays.

    >>> print(fastgen.Sketch("#####/#.#.#/#.#.#/#.#.#/#...#/#####").then(Shortcuts(6)).generate())
    #####
    #...#
    #.#.#
    #.#.#
    #...#
    #####
    """

    detour: Annotated[int, count("Dig where the walk round takes more steps than this.", 4, MAX_DETOUR, usual=150)] = 40
    _: KW_ONLY
    reach: Annotated[int, count("The most cells of wall to dig through.", 1, MAX_REACH, usual=12)] = 6

    def added_to(self, earlier: Chain) -> Chain:
        return earlier.then(self, _Digging(self.detour, self.reach, look_after(earlier)))


class _Digging(Step):
    """It works in fixed blocks, which kernels/placing/shortcuts.py explains."""

    def __init__(self, detour: int, reach: int, look: Look) -> None:
        self.detour = detour
        self.reach = reach
        self._girth = look.pitch - 1 if look.pitch else look.girth
        self._sway = _SWAY if look.wanders else 0
        self._pitch = look.pitch
        # A block digs and looks no further than this beyond its edges.
        self._digs_within = max(reach, _SHIFT + self._girth + self._sway)
        self._looks_within = self._digs_within + max(detour // 2, _SHIFT) + 2
        self._block_side = 64 * ceil_div(self._digs_within + self._looks_within, 64)

    @property
    def halo(self) -> int:
        return 3 * self._block_side  # This is about the average of the two axes.

    def needs(self, wanted: Area, world: Area) -> Area:
        return self._blocks(wanted).grown(self._looks_within)

    def demands(self, backend: str) -> Demands:
        return Demands(cost=256 + self.detour * self.reach, grain=self._block_side)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        area = self.needs(wanted, context.world).within(context.world).word_aligned()
        walls = patch.cropped(patch.bits, area).copy()  # Another piece may be reading the same cells.
        rooms = cells_of([ROOMS], patch, area)
        locked = np.zeros_like(walls) if patch.locked is None else patch.cropped(patch.locked, area).copy()
        side = self._block_side
        shortcuts = kernels.placing.shortcuts
        work = shortcuts.Work(
            held=(*area,),
            inside=(*context.world.grown(-1),),
            blocks=(*self._blocks(wanted).within(self._in_whole_blocks(context.world)),),
            block_side=side,
            detour=self.detour,
            reach=self.reach,
            girth=self._girth,
            sway=self._sway,
            shift=_SHIFT,
            pitch=self._pitch,
            ends=np.empty((shortcuts.KINDS, *walls.shape[1:]), np.uint64),
            diggable=np.empty((shortcuts.KINDS, *walls.shape[1:]), np.uint64),
            gaps=np.zeros((self.reach, shortcuts.KINDS, side, side // 64), np.uint64),
            boards=kernels.placing.short_walks.boards_for(self.detour),
        )
        shortcuts.dig_shortcuts(walls, rooms, locked, context.keys, (*work,))
        return Patch(walls, area)

    def _blocks(self, wanted: Area) -> Area:
        """The blocks that can dig in `wanted`, and those that they depend on.

        From each of the four turns to the one before it is a step of a column, but only once a step of a row.
        """
        side = self._block_side
        x, y, width, height = self._in_whole_blocks(wanted.grown(self._digs_within))
        return Area(x - 3 * side, y - side, width + 6 * side, height + 2 * side)

    def _in_whole_blocks(self, area: Area) -> Area:
        return area.shrunk(self._block_side).enlarged(self._block_side)
