"""Evenly spread places on the floor, for monsters, torches and treasure."""

import zlib
from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from fastgen import kernels
from fastgen.core.checks import fits_in_memory
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, read_only, word_count
from fastgen.core.ragged import Ragged
from fastgen.fields.algebra import Mask
from fastgen.fields.cells import Floor, places_in
from fastgen.maps.given import place_name
from fastgen.maps.marks import Marks, Rows
from fastgen.maps.patch import Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.declaration import Declaration
from fastgen.pipeline.parameters import count
from fastgen.pipeline.stage import Additions, Demands, Stage, Step
from fastgen.stages.keeping_off import barred_cells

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

    name: Annotated[
        str, AfterValidator(place_name), Field(description="What the places are called.", examples=["torch"])
    ]
    _: KW_ONLY
    spacing: Annotated[
        int, count("Least distance between two, in a straight line.", 1, MAX_SPACING, usual=40), Field(examples=[9])
    ]
    clearance: Annotated[int, count("Floor kept on all sides of each, diagonals too.", 0, MAX_CLEARANCE, usual=8)] = 0
    where: Annotated[Mask | None, Field(description="A mask of the cells that may have one.")] = None

    @property
    def halo(self) -> int:
        return _BLOCKS_ACROSS * self._block_side + self.clearance

    @property
    def additions(self) -> Additions:
        return Additions(places=(self.name,))

    def added_to(self, earlier: Chain) -> Chain:
        if not (earlier.has_locks or _may_have_places(earlier)):
            return earlier.then(self, place_halo=0)
        # In version 1, it could put a place on another or in a set piece.
        is_large = earlier.world.width * earlier.world.height > _MOST_CELLS_OF_A_SMALL_MAP
        if is_large and sum(slot.place_halo or 0 for slot in earlier.slots) > _MOST_PLACE_HALOS:
            return earlier.then(self, version=2, place_halo=0)
        step = _Refilling(self)
        return earlier.then(self, step, version=2, place_halo=step.reach)

    def needs(self, wanted: Area, world: Area) -> Area:
        x, y, across, down = wanted.shrunk(self._block_side)
        blocks = Area(x - _BLOCKS_ACROSS, y - _BLOCKS_DOWN, across + 2 * _BLOCKS_ACROSS, down + 2 * _BLOCKS_DOWN)
        return blocks.enlarged(self._block_side).grown(self.clearance)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        return self._scattered(patch, wanted, context, refills=False)

    def demands(self, backend: str) -> Demands:
        if self.clearance or self.where not in (None, Floor):  # Any number of cells may be allowed, or none.
            return Demands(cost=128, most_cells=2**24)
        # Half the cells are taken to be floor. A place is 16 bytes, and is copied once when the pieces are joined.
        return Demands(cost=128, most_cells=2**24, mark_bytes=16 / self.spacing**2)

    @property
    def _block_side(self) -> int:
        return 64 * word_count(self.spacing)

    def _scattered(self, patch: Patch, wanted: Area, context: Context, refills: bool) -> Patch:
        places = np.zeros(patch.bits.shape, np.uint64)
        where = Floor if self.where is None else self.where
        planes = patch.bits, where.bits(context, patch.area), _taken(where, patch, context)
        walls, allowed, taken = (read_only(np.ascontiguousarray(plane)) for plane in planes)
        sizes = self.spacing, self.clearance, self._block_side
        name = zlib.crc32(self.name.encode())
        kernels.placing.scatter.scatter(
            places, walls, allowed, taken, (*patch.area,), context.keys, *sizes, name, refills
        )
        return with_places(patch, self.name, patch.cropped(places, wanted), wanted)


class _Refilling(Step):
    """A `Scatter` that fills the holes left by places that fell on taken cells."""

    changes_cells = False

    def __init__(self, stage: Scatter) -> None:
        self._stage = stage
        # A new place depends on three small blocks in a row, and on the places within a spacing of those.
        self.reach = 4 * stage.spacing - 2

    @property
    def halo(self) -> int:
        return self._stage.halo + self.reach

    @property
    def additions(self) -> Additions:
        return self._stage.additions

    def needs(self, wanted: Area, world: Area) -> Area:
        return self._stage.needs(wanted.grown(self.reach), world)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        return self._stage._scattered(patch, wanted, context, refills=True)

    def demands(self, backend: str) -> Demands:
        return self._stage.demands(backend)


def _may_have_places(earlier: Chain) -> bool:
    for source in earlier.sources:
        if isinstance(source, Declaration) and source.has_any_names and not source.is_plain_data:
            return True  # This is a sketch of more than bare walls.
    return any(slot.additions.places or slot.is_users_own for slot in earlier.flattened)


def _taken(where: Mask, patch: Patch, context: Context) -> Bits:
    """The cells that must get no place. If the patch has no places and no locks, it has no rows."""
    barred = barred_cells(where, patch, patch.area, context)
    if barred is None:
        return places_in(patch, patch.area) if patch.marks.places else patch.any_locked
    return places_in(patch, patch.area) | barred


def count_places(cells: Bits) -> Rows:
    """How many bits are set in each map."""
    counts = np.empty(len(cells), np.int64)
    kernels.placing.scatter.count_places(counts, cells)
    return counts


def with_places(patch: Patch, name: str, cells: Bits, area: Area) -> Patch:
    """A stage's result that adds a place for each set bit of `cells`, which hold `area`."""
    counts = count_places(cells)
    total = int(counts.sum())
    fits_in_memory(16 * total, f"the places called {name!r}")
    rows = np.empty((total, 2), np.int64)
    kernels.placing.scatter.list_places(rows, cells, area.x, area.y)
    listed = Ragged.counted(rows, counts)
    if name in patch.marks.kinds:
        return Patch(patch.bits, patch.area, patch.marks.with_rows(name, listed))
    return Patch(patch.bits, patch.area, Marks({name: listed}))  # The kernel lists them in reading order.
