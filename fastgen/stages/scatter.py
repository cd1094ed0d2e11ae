"""Evenly spread places on the floor, for monsters, torches and treasure."""

import zlib
from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from fastgen import kernels
from fastgen.core.checks import fits_in_memory
from fastgen.core.geometry import Area, ceil_div
from fastgen.core.packing import crop, read_only, word_count
from fastgen.core.ragged import Ragged
from fastgen.pipeline.fields import count, place_name
from fastgen.pipeline.patch import Patch
from fastgen.pipeline.stage import Context, Stage

MAX_SPACING = MAX_CLEARANCE = 1_000

_SWAY_ACROSS, _SWAY_DOWN = 4, 2  # in blocks, as follows from the kernel's turns


class Scatter(Stage):
    """Spread named places evenly over the floor.

    No more would fit: each cell that has the clearance is less than `spacing` from a place.

    >>> level = fastgen.Sketch("#####/#...#/#...#/#...#/#####").then(Scatter("altar", spacing=5, clearance=1))
    >>> level.generate().places["altar"].tolist()
    [[2, 2]]
    """

    name: Annotated[
        str, AfterValidator(place_name), Field(description="What the places are called.", examples=["torch"])
    ]
    _: KW_ONLY
    spacing: Annotated[
        int, count("Least distance between two, in a straight line.", 1, MAX_SPACING, usual=40), Field(examples=[9])
    ]
    clearance: Annotated[int, count("Floor kept on all sides of each, diagonals too.", 0, MAX_CLEARANCE, usual=8)] = 0

    def needs(self, wanted: Area, world: Area) -> Area:
        side = self._block_side
        left, right = wanted.x // side - _SWAY_ACROSS, ceil_div(wanted.right, side) + _SWAY_ACROSS
        top, bottom = wanted.y // side - _SWAY_DOWN, ceil_div(wanted.bottom, side) + _SWAY_DOWN
        return Area(left * side, top * side, (right - left) * side, (bottom - top) * side).grown(self.clearance)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        places = np.zeros(patch.bits.shape, np.uint64)
        setup = self.spacing, self.clearance, self._block_side, zlib.crc32(self.name.encode())
        walls = read_only(np.ascontiguousarray(patch.bits))
        kernels.placing.scatter.scatter(places, walls, (*patch.area,), context.keys, setup)
        places = crop(places, wanted.relative_to(patch.area))
        counts = np.bitwise_count(places).sum(axis=(1, 2), dtype=np.int64)
        fits_in_memory(16 * (total := int(counts.sum())), f"the places of {self!r}")
        cells = np.empty((total, 2), np.int64)
        kernels.placing.scatter.list_places(cells, places, wanted.x, wanted.y)
        marks = patch.marks.with_places(self.name, Ragged.counted(cells, counts))
        if not patch.marks:  # these are all, and they are in reading order
            marks = marks._replace(is_sorted=True)
        return patch._replace(marks=marks)

    def most_cells(self, backend: str) -> int:
        return 2**24

    @property
    def _block_side(self) -> int:
        return 64 * word_count(self.spacing)
