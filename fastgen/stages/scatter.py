"""Evenly spread places on the floor, for monsters, torches and treasure."""

import zlib
from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np
from pydantic import Field

from fastgen import kernels
from fastgen.core.geometry import Area
from fastgen.core.packing import read_only, word_count
from fastgen.fields.algebra import Mask
from fastgen.fields.cells import Floor, places_in
from fastgen.maps.patch import Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.declaration import Declaration
from fastgen.pipeline.parameters import PlaceName, count
from fastgen.pipeline.stage import Additions, Demands, Stage, Step
from fastgen.stages.new_places import barred_cells, listed, with_places

MAX_SPACING = MAX_CLEARANCE = 1_000

# The kernel works in square blocks. A place can affect those up to this many blocks to the side, and up or down.
_BLOCKS_ACROSS = 4
_BLOCKS_DOWN = 2

# Each stage that refills holes needs the earlier places a little farther out. Once that has added up to so many cells,
# later stages leave their holes, which keeps windows fast. On a small map, the map itself bounds the work.
_MOST_PLACE_HALOS = 160
_MOST_CELLS_OF_A_SMALL_MAP = 2048 * 2048


class Scatter(Stage):
    """Spread named places evenly over the floor.

    It takes no cell that is a place already, and none of a set piece unless `where` asks for that by name. No more
    would fit: each other cell of `where` that has the clearance is less than `spacing` from a place.

    >>> level = fastgen.Sketch("#####/#...#/#...#/#...#/#####").then(Scatter("altar", spacing=5, clearance=1))
    >>> level.generate().places["altar"].tolist()
    [[2, 2]]
    """

    changes_cells = False

    name: Annotated[PlaceName, Field(description="What the places are called.", examples=["torch"])]
    _: KW_ONLY
    spacing: Annotated[
        int, count("Least distance between two, in a straight line.", 1, MAX_SPACING, usual=40), Field(examples=[9])
    ]
    clearance: Annotated[int, count("Floor kept on all sides of each, diagonals too.", 0, MAX_CLEARANCE, usual=8)] = 0
    where: Annotated[Mask | None, Field(description="A mask of the cells that may have one.")] = None

    def added_to(self, earlier: Chain) -> Chain:
        may_clash = earlier.has_locks or _may_have_places(earlier)
        is_large = earlier.world.width * earlier.world.height > _MOST_CELLS_OF_A_SMALL_MAP
        is_costly = is_large and sum(slot.place_halo or 0 for slot in earlier.slots) > _MOST_PLACE_HALOS
        step = _Scattering(self, refills=may_clash and not is_costly)
        # In version 1, it could put a place on another or in a set piece.
        return earlier.then(self, step, version=2 if may_clash else 1, place_halo=step.reach)


class _Scattering(Step):
    """A `Scatter` that may also fill the holes left by places that fell on taken cells."""

    changes_cells = False

    def __init__(self, stage: Scatter, refills: bool) -> None:
        self._stage = stage
        self._where = Floor if stage.where is None else stage.where
        self._block_side = 64 * word_count(stage.spacing)
        # A place in a hole depends on three small blocks in a row, and on the places within a spacing of those.
        self.reach = 4 * stage.spacing - 2 if refills else 0

    @property
    def halo(self) -> int:
        return _BLOCKS_ACROSS * self._block_side + self._stage.clearance + self.reach

    @property
    def additions(self) -> Additions:
        return Additions(places=(self._stage.name,))

    def needs(self, wanted: Area, world: Area) -> Area:
        x, y, across, down = wanted.grown(self.reach).shrunk(self._block_side)
        blocks = Area(x - _BLOCKS_ACROSS, y - _BLOCKS_DOWN, across + 2 * _BLOCKS_ACROSS, down + 2 * _BLOCKS_DOWN)
        return blocks.enlarged(self._block_side).grown(self._stage.clearance)

    def demands(self, backend: str) -> Demands:
        if self._stage.clearance or self._where != Floor:  # Any number of cells may be allowed, or none.
            return Demands(cost=128, most_cells=2**24)
        # Half the cells are taken to be floor. A place is 16 bytes, and is copied once when the pieces are joined.
        return Demands(cost=128, most_cells=2**24, mark_bytes=16 / self._stage.spacing**2)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        stage, held = self._stage, patch.area
        taken = patch.any_locked  # Without locks and places, it has no rows.
        if patch.marks.places or patch.locked is not None:
            taken = places_in(patch, held) | barred_cells(self._where, patch, held, context)
        planes = patch.bits, self._where.bits(context, held), taken
        walls, allowed, taken = (read_only(np.ascontiguousarray(plane)) for plane in planes)
        places = np.zeros(walls.shape, np.uint64)
        areas = (*held,), (*wanted.grown(self.reach),)
        sizes = stage.spacing, stage.clearance, self._block_side
        name = zlib.crc32(stage.name.encode())
        refills = self.reach > 0
        kernels.placing.scatter.scatter(places, walls, allowed, taken, *areas, context.keys, *sizes, name, refills)
        return with_places(patch, stage.name, listed(stage.name, patch.cropped(places, wanted), wanted))


def _may_have_places(earlier: Chain) -> bool:
    for source in earlier.sources:
        if isinstance(source, Declaration) and source.has_any_names and not source.is_plain_data:
            return True  # This is a sketch of more than bare walls.
    return any(slot.additions.places or slot.is_users_own for slot in earlier.flattened)
