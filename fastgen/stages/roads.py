"""Roads between towns, and rivers to the sea."""

from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np
from pydantic import Field

from fastgen import kernels
from fastgen.analysis.arguments import Maps
from fastgen.analysis.costs import NO_COSTS, fault_in, for_kernels
from fastgen.analysis.paths import DIAGONALS, check_searchable, space_for
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, allocate, crop, read_only, word_count
from fastgen.fields.algebra import Mask
from fastgen.fields.cells import Marked, Wall
from fastgen.fields.distance import PLAIN_STEPS, Cost
from fastgen.fields.lattice import tiles
from fastgen.maps.marks import Rows
from fastgen.maps.patch import Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.declaration import unchecked
from fastgen.pipeline.parameters import LayerName, count
from fastgen.pipeline.stage import Additions, Demands, Stage

MAX_REACH = 512

_MARGINS_IN_A_BLOCK = 4
_WORKING_BYTES = 56  # A cell has its cost twice, a link in a bucket, and a length, parent and origin for two searches.


class Roads(Stage):
    """Paint the cheapest ways that join some places, or that lead from each of them to a mask.

    >>> from fastgen.fields import X
    >>> from fastgen.stages import Pick
    >>> land = fastgen.Sketch(".....#").then(Pick("spring", where=(X > 1) & (X < 3)))
    >>> land.then(Roads("spring", to=X > 4, name="river")).generate().layers["river"].astype(int).tolist()
    [[0, 0, 1, 1, 1, 0]]
    """

    changes_cells = False

    places: Annotated[LayerName, Field(description="The name of the places to join.", examples=["start"])]
    _: KW_ONLY
    to: Annotated[Mask | None, Field(description="A mask, such as the sea: lead each place to its nearest cell.")] = (
        None
    )
    cost: Cost = PLAIN_STEPS
    reach: Annotated[
        int | None, count("Most distance between a way's ends, in a straight line.", 1, MAX_REACH, usual=128)
    ] = None
    name: Annotated[LayerName, Field(description="The layer to paint.")] = "road"

    @property
    def needs_whole(self) -> bool | str:
        return self.reach is None and "a way may be of any length: give it a reach"

    @property
    def halo(self) -> int:
        """A way may lie in the margin of its block, and depends on the margin at the block's other side."""
        return self._block_side + 2 * self._margin

    @property
    def additions(self) -> Additions:
        return Additions(layers=(self.name,))

    def added_to(self, earlier: Chain) -> Chain:
        earlier.check_names({self.places}, self)
        return earlier.then(self)

    def needs(self, wanted: Area, world: Area) -> Area:
        return self._blocks_for(wanted).grown(self._margin) if self.reach else world

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        ways = np.zeros_like(allocate(len(patch.bits), patch.area))
        starts = unchecked(Marked, name=self.places).bits(context, patch.area)
        side = self._block_side
        blocks = self._blocks_for(wanted).within(context.world).tiles(side, side) if self.reach else [context.world]
        for block in blocks:
            area = block.grown(self._margin).within(context.world)
            x, y, width, height = inside = area.relative_to(patch.area)
            words = slice(x // 64, x // 64 + word_count(width))
            ways[:, y : y + height, words] |= self._ways_of(block, area, crop(starts, inside), context)
        if self.name in patch.planes:
            ways |= patch.planes[self.name]
        return Patch(patch.bits, patch.area, planes={self.name: ways})

    def demands(self, backend: str) -> Demands:
        return Demands(cost=2048) if self.reach else Demands(cost=6144, working_bytes=_WORKING_BYTES)

    @property
    def _margin(self) -> int:
        """With a reach, ways are found in fixed blocks. Each sees this much of the land around it."""
        return 64 * word_count(self.reach or 0)

    @property
    def _block_side(self) -> int:
        return _MARGINS_IN_A_BLOCK * self._margin

    def _blocks_for(self, wanted: Area) -> Area:
        """What is covered by the blocks whose ways may enter `wanted`."""
        return wanted.grown(self._margin).shrunk(self._block_side).enlarged(self._block_side)

    def _ways_of(self, block: Area, area: Area, starts: Bits, context: Context) -> Bits:
        """One block's ways, which lie in `area`. It takes a few maps at a time, so that their costs stay in cache."""
        diagonal = DIAGONALS["octile"]
        walls = read_only(np.ascontiguousarray(Wall.bits(context, area)))
        ends = walls[:0] if self.to is None else _mouths(self.to.bits(context, area), walls)
        starts = read_only(np.ascontiguousarray(starts))
        ways = np.zeros(walls.shape, np.uint64)
        check_searchable(Maps(walls, area.width, is_batch=True), _WORKING_BYTES, "Roads")
        tables = _row_for_each(starts), _row_for_each(ends), _row_for_each(starts)
        for some, own, _ in tiles(context, area, 1, is_whole=True):
            maps = Maps(walls[some], area.width, is_batch=True)
            costs = for_kernels(NO_COSTS if self.cost == PLAIN_STEPS else self.cost._values(own, area), diagonal)
            space = kernels.paths.space.Space(*space_for(maps, diagonal, costs))
            spaces = tuple(space), tuple(space._replace(lengths=np.empty_like(space.lengths)))
            notes = np.empty((4, len(space.lengths)), np.uint32)
            limits = self.reach or 0, (*block.relative_to(area),)
            refused = kernels.paths.roads.lay(
                ways[some], maps.bits, area.width, costs, starts[some], ends[some], *limits, spaces, notes, tables
            )
            if refused >= 0:
                raise ValueError(own.naming(refused) + fault_in(costs, maps, refused, (area.x, area.y)))
        return ways


def _row_for_each(masks: Bits) -> Rows:
    """A table of four columns, with as many rows as the fullest of these masks has cells."""
    return np.empty((np.bitwise_count(masks).sum(axis=(1, 2)).max(initial=0), 4), np.int64)


def _mouths(targets: Bits, walls: Bits) -> Bits:
    """The cells where a way may end: the targets, and the four neighbours of each target that is wall."""
    closed = targets & walls
    ends = np.ascontiguousarray(targets | closed << 1 | closed >> 1)
    ends[..., 1:] |= closed[..., :-1] >> 63
    ends[..., :-1] |= closed[..., 1:] << 63
    ends[:, 1:] |= closed[:, :-1]
    ends[:, :-1] |= closed[:, 1:]
    return read_only(ends)
