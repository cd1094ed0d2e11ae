"""Evenly spread places on the floor, for monsters, torches and treasure."""

import zlib
from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from fastgen import kernels
from fastgen.core.checks import fits_in_memory
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, crop, read_only, word_count
from fastgen.core.ragged import Ragged
from fastgen.fields.algebra import Mask
from fastgen.fields.cells import Floor
from fastgen.maps.given import place_name
from fastgen.maps.marks import Marks
from fastgen.maps.patch import Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import count
from fastgen.pipeline.stage import Additions, Demands, Stage

MAX_SPACING = MAX_CLEARANCE = 1_000

# The kernel works in square blocks. A place can affect those up to this many blocks to the side, and up or down.
_BLOCKS_ACROSS = 4
_BLOCKS_DOWN = 2


class Scatter(Stage):
    """Spread named places evenly over the floor.

    No more would fit: each cell of `where` that has the clearance is less than `spacing` from a place.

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
        return earlier.then(self, place_halo=0)

    def needs(self, wanted: Area, world: Area) -> Area:
        x, y, across, down = wanted.shrunk(self._block_side)
        blocks = Area(x - _BLOCKS_ACROSS, y - _BLOCKS_DOWN, across + 2 * _BLOCKS_ACROSS, down + 2 * _BLOCKS_DOWN)
        return blocks.enlarged(self._block_side).grown(self.clearance)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        places = np.zeros(patch.bits.shape, np.uint64)
        walls = read_only(np.ascontiguousarray(patch.bits))
        where = Floor if self.where is None else self.where
        allowed = read_only(np.ascontiguousarray(where.bits(context, patch.area)))
        name = zlib.crc32(self.name.encode())
        kernels.placing.scatter.scatter(
            places, walls, allowed, (*patch.area,), context.keys, self.spacing, self.clearance, self._block_side, name
        )
        return with_places(patch, self.name, crop(places, wanted.relative_to(patch.area)), wanted)

    def demands(self, backend: str) -> Demands:
        if self.clearance or self.where not in (None, Floor):  # Any number of cells may be allowed, or none.
            return Demands(most_cells=2**24)
        # Half the cells are taken to be floor. A place is 16 bytes, and is copied once when the pieces are joined.
        return Demands(most_cells=2**24, mark_bytes=16 / self.spacing**2)

    @property
    def _block_side(self) -> int:
        return 64 * word_count(self.spacing)


def with_places(patch: Patch, name: str, cells: Bits, area: Area) -> Patch:
    """A stage's result that adds a place for each set bit of `cells`, which hold `area`."""
    counts = np.bitwise_count(cells).sum(axis=(1, 2), dtype=np.int64)
    total = int(counts.sum())
    fits_in_memory(16 * total, f"the places called {name!r}")
    rows = np.empty((total, 2), np.int64)
    kernels.placing.scatter.list_places(rows, cells, area.x, area.y)
    listed = Ragged.counted(rows, counts)
    if name in patch.marks.kinds:
        return Patch(patch.bits, patch.area, patch.marks.with_rows(name, listed))
    return Patch(patch.bits, patch.area, Marks({name: listed}))  # The kernel lists them in reading order.
