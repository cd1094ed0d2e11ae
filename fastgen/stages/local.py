"""A user's own filter, as a stage."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fastgen.core.checks import brief, fits_in_memory
from fastgen.core.geometry import Area
from fastgen.core.packing import Cells
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import count
from fastgen.pipeline.stage import Stage

MAX_REACH = 10_000


class Local(Stage):
    """Your own function, from bool walls to bool walls of the same shape.

    It is called on pieces of the map, from several threads, so it should treat every place alike. It may change its
    argument. Beyond a sized map it sees wall.

    >>> thicken = lambda walls: walls | np.roll(walls, 1, axis=1)
    >>> print(fastgen.Sketch("...#...").then(Local(thicken, reach=1)).generate())
    #..##..
    """

    is_plain_data = False

    function: Annotated[Callable[[Cells], Cells], Field(description="Takes and returns a 2-D array; True is wall.")]
    _: KW_ONLY
    reach: Annotated[int, count("How many cells far the function looks, at most.", 0, MAX_REACH, usual=8)]

    @property
    def halo(self) -> int:
        return self.reach

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        seen = wanted.grown(self.reach)
        fits_in_memory(2 * seen.width * seen.height, repr(self))
        inside = wanted.relative_to(seen).slices()
        made = np.empty((len(patch.bits), wanted.height, wanted.width), np.bool_)
        # Maps are unpacked a group at a time, since the margins of small ones can be far larger than they are.
        group = max(self.demands(context.backend).most_cells // (seen.width * seen.height), 1)
        for first in range(0, len(made), group):
            for index, walls in enumerate(Patch(patch.bits[first : first + group], patch.area).walls(seen), first):
                made[index] = self._checked(self.function(walls), (seen.height, seen.width))[inside]
        return context.patch(made)

    def _checked(self, result: Any, shape: tuple[int, int]) -> Cells:
        if not isinstance(result, np.ndarray):
            raise TypeError(f"{self!r} returned {brief(result)}: should return an array of bools")
        if result.dtype != np.bool_:
            raise TypeError(f"{self!r} returned an array of {result.dtype}: should return bools, such as array > 0")
        if result.shape != shape:
            raise ValueError(f"{self!r} returned shape {result.shape}: should return the shape it was given, {shape}")
        return result
