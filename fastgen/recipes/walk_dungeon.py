"""Dungeons of repeated random walks."""

from dataclasses import KW_ONLY
from functools import cached_property
from typing import Annotated

from pydantic import Field

from fastgen import kernels
from fastgen.core.checks import check_sides
from fastgen.core.geometry import Area
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import count
from fastgen.pipeline.stage import Demands
from fastgen.recipes.limits import check_steps, walking_cost
from fastgen.recipes.recipe import Generator


class WalkDungeon(Generator):
    """An organic dungeon, dug by random walks that start at the centre.

    >>> WalkDungeon(80, 50, walks=10).generate(seed=7).floor[25, 40].item()  # the centre
    True
    """

    command = "walk"

    _: KW_ONLY
    walks: Annotated[int | None, count("Number of walks.", 1, 10**7, usual=500)] = None
    length: Annotated[int | None, count("Steps in each walk.", 1, 2**40, usual=2000)] = None
    restart: Annotated[bool, Field(description="Start later walks from a random floor cell, not the centre.")] = True

    def check(self, world: Area) -> None:
        check_sides(world, 3, "for a ring of wall and a floor cell")
        walks, length = self._walks
        check_steps(world, walks * length, f"walks={walks} of length={length}")

    def demands(self, backend: str) -> Demands:
        walks, length = self._walks
        steps_to_start = 256 if self.restart else 4  # A restart has to search for its cell.
        cost = walking_cost(self.extent, walks * (length + steps_to_start))
        return super().demands(backend)._replace(cost=cost)

    @property
    def automatic(self) -> dict[str, int]:
        return dict(zip(("walks", "length"), self._walks, strict=True))

    @cached_property
    def _walks(self) -> tuple[int, int]:
        """The number of walks and their length. Those not given follow from the size."""
        across, down = self.width - 2, self.height - 2
        # A walk of n steps strays about √n cells, and revisits more of its cells the longer it is.
        steps = across * down * (8 + min(across, down).bit_length()) // 12
        length = self.length or 20 + min(across, down) ** 2 // 64
        walks = self.walks or min(max(steps // length, 1), 10**7)
        return walks, self.length or max(steps // walks, 1)

    def make(self, wanted: Area, context: Context) -> Patch:
        bits = context.blank()
        kernels.dungeons.drunkard.walk_dungeons(
            bits, self.width, context.keys, *self._walks, self.restart, kernels.dungeons.wandering.PATHS
        )
        return Patch(bits, wanted)
