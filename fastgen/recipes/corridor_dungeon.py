"""Dungeons of straight corridors and walked rooms."""

import math
from dataclasses import KW_ONLY
from functools import cached_property
from typing import Annotated, NamedTuple

from pydantic import Field

from fastgen import kernels
from fastgen.core.checks import MAX_SIDE, check_sides, too_small
from fastgen.core.geometry import Area
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import Share, count
from fastgen.pipeline.stage import Corridors, Demands
from fastgen.recipes.limits import check_steps, walking_cost
from fastgen.recipes.recipe import Generator


class _Amounts(NamedTuple):
    corridors: int
    length: int
    room_steps: int


class CorridorDungeon(Generator):
    """A chain of straight corridors, with walked rooms at some of their ends and at every dead end.

    >>> fastgen.metrics(CorridorDungeon(80, 50, corridors=12).generate(seed=7))["regions"]
    1
    """

    command = "corridors"
    straight_ways = Corridors(1)

    _: KW_ONLY
    corridors: Annotated[int | None, count("Number of corridors.", 1, 10**9, usual=500)] = None
    length: Annotated[int | None, count("Steps in each corridor.", 1, MAX_SIDE, usual=60)] = None
    room_share: Annotated[Share, Field(description="Share of corridor ends that get a room.")] = 0.5
    room_steps: Annotated[int | None, count("Steps walked in each room.", 0, 10**9, usual=1000)] = None

    def check(self, world: Area) -> None:
        check_sides(world, 3, "for a ring of wall and a floor cell")
        _, length, room_steps = self._amounts
        if max(self.width, self.height) < length + 3:
            raise too_small(world, f"for a corridor of length={length}: one side should be at least {length + 3}")
        check_steps(world, self._most_rooms * room_steps, f"{self._most_rooms} rooms of room_steps={room_steps}")

    def demands(self, backend: str) -> Demands:
        corridors, _, room_steps = self._amounts
        cost = walking_cost(self.extent, 6 * corridors + self._most_rooms * room_steps)
        return super().demands(backend)._replace(cost=cost)

    @property
    def automatic(self) -> dict[str, int]:
        return self._amounts._asdict()

    @property
    def _most_rooms(self) -> int:
        corridors, length, _ = self._amounts
        return min(corridors + 1, (self.width // length + 1) * (self.height // length + 1))

    @cached_property
    def _amounts(self) -> _Amounts:
        """The values in use. Those that were not given follow from the size."""
        longer = max(self.width, self.height)
        shorter = min(self.width, self.height)
        length = self.length or max(min(math.isqrt(2 * shorter) + 1, (longer - 3) // 2, 40), 1)
        corridors = self.corridors or max(max(self.width // length, 1) * max(self.height // length, 1) * 5 // 4, 2)
        room_steps = min(length, 40) ** 2 + 8 if self.room_steps is None else self.room_steps
        return _Amounts(corridors, length, room_steps)

    def make(self, wanted: Area, context: Context) -> Patch:
        bits = context.blank()
        corridors, length, room_steps = self._amounts
        dig = kernels.dungeons.corridors.corridor_dungeons
        paths = kernels.dungeons.wandering.PATHS
        dig(bits, self.width, context.keys, corridors, length, self.room_share, room_steps, paths)
        return Patch(bits, wanted)
