"""Cellular-automata caves."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import KW_ONLY
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, GetPydanticSchema, PlainSerializer, WrapValidator

from fastgen import fields
from fastgen.core.checks import bad_value
from fastgen.core.geometry import ENDLESS
from fastgen.core.rules import DEFAULT_RULE
from fastgen.core.seeds import Seed, as_seeds, keys_of
from fastgen.fields.algebra import as_field
from fastgen.fields.text import read
from fastgen.pipeline.declaration import unchecked
from fastgen.pipeline.expression import Expression
from fastgen.pipeline.parameters import Height, Share, Width, count, only_with
from fastgen.pipeline.stage import Source, Stage
from fastgen.recipes.recipe import Recipe
from fastgen.stages.connect import Connect, Passage
from fastgen.stages.cull import Cull, MinFloor, MinWall
from fastgen.stages.noise import EvenNoise, VariedNoise, fills_for
from fastgen.stages.smooth import PassCount, RuleField, Smooth
from fastgen.stages.zoom import MAX_ZOOM, Zoom, ZoomTo

_LEAST_SIDE = 8  # The cave under a zoom is at least this wide, since smoothing leaves a thinner one solid.

Fill = Annotated[Share, Field(description="Share of walls in the noise.")]
Connected = Annotated[bool, Field(description="Dig tunnels until the floor is one region.")]
ConnectedPassage = Annotated[Passage, only_with("connect")]


def _as_fill(given: Any, as_share: Callable[[Any], float]) -> float | tuple[float, float] | fields.Field:
    if isinstance(given, str) and ":" not in given:
        given = read("fill", given)
    if isinstance(given, Expression) or (isinstance(given, np.ndarray) and given.ndim > 1):
        return as_field("fill", given)
    ends = given
    if isinstance(given, str) and ":" in given:
        with suppress(ValueError):
            ends = [float(end) for end in given.split(":")]
    if not isinstance(ends, list | tuple | np.ndarray):
        return as_share(ends)
    shares = [as_share(end.item() if isinstance(end, np.generic) else end) for end in ends]
    if len(shares) != 2 or shares[0] > shares[1]:
        raise bad_value("fill", given, "should be one share, or a rising range such as (0.4, 0.55) or 0.4:0.55")
    return shares[0] if shares[0] == shares[1] else (shares[0], shares[1])


def _plain_fill(fill: Any) -> float | str:
    if isinstance(fill, tuple):
        return "{}:{}".format(*fill)
    return repr(fill) if isinstance(fill, fields.Field) else fill


AnyFill = Annotated[
    Any,
    GetPydanticSchema(lambda _, schema_of: schema_of(Share)),
    WrapValidator(_as_fill),
    PlainSerializer(_plain_fill),
    Field(
        description="Share of walls in the noise, a range low:high from which each seed draws its own, "
        "or a field such as 0.4 + 0.2 * Clouds(100).",
        json_schema_extra={"expression": "field"},
    ),
]


def clean_up(min_floor: int, min_wall: int, connect: bool, passage: int) -> tuple[Stage, ...]:
    """The stages that every kind of cave ends with."""
    stages: list[Stage] = []
    if max(min_floor, min_wall) > 1:
        stages.append(unchecked(Cull, min_floor=min_floor, min_wall=min_wall))
    if connect:
        stages.append(unchecked(Connect, passage=passage, blocks=True))
    return tuple(stages)


class _AnyCave(Recipe):
    _: KW_ONLY
    fill: AnyFill = 0.45
    steps: PassCount = 5
    rule: RuleField = DEFAULT_RULE
    min_floor: MinFloor = 0
    min_wall: MinWall = 0
    connect: Connected = False
    passage: ConnectedPassage = 1
    zoom: Annotated[int, count("Make a smaller cave, and double its sides this many times.", 0, MAX_ZOOM, usual=5)] = 0

    def fills(self, seeds: Iterable[Seed]) -> NDArray[np.float64]:
        """The fill that each of these `seeds` gets.

        >>> Cave(64, 64, fill=(0.4, 0.55)).fills(range(1000)).max().item() <= 0.55
        True
        """
        if isinstance(self.fill, fields.Field):
            raise bad_value("fill", self.fill, "differs from cell to cell: use fill.sample for its numbers")
        return fills_for(self.fill, keys_of(as_seeds(seeds)))

    @property
    def source(self) -> Source:
        """The noise of the small cave, which has the whole extent once it has been doubled."""
        final, scale = self.extent, 2**self._doublings
        world = final if final == ENDLESS else final.shrunk(scale)
        if isinstance(self.fill, fields.Field):
            return VariedNoise(world, self.fill, final, scale)
        return EvenNoise(world, self.fill)

    @property
    def stages(self) -> tuple[Stage, ...]:
        stages: list[Stage] = [unchecked(Smooth, steps=self.steps, rule=self.rule)] if self.steps else []
        stages += clean_up(self.min_floor, self.min_wall, self.connect, self.passage)
        if self._doublings and self.extent == ENDLESS:
            stages.append(unchecked(Zoom, times=self._doublings))
        elif self._doublings:
            stages.append(unchecked(ZoomTo, times=self._doublings, size=(self.width, self.height)))
        return tuple(stages)

    @cached_property
    def _doublings(self) -> int:
        """How often the cave is doubled. That is fewer times than `zoom` if it would start too small."""
        side = max(self.passage + 2, _LEAST_SIDE) if self.connect else _LEAST_SIDE
        floor = self.min_floor if self.connect else 0
        for times in range(self.zoom, 0, -1):
            _, _, width, height = self.extent.shrunk(2**times)
            if min(width, height) >= side and (width - 2) * (height - 2) >= floor:
                return times
        return 0


class Cave(_AnyCave):
    """A cave inside a ring of wall: noise, smoothed, then culled and connected on request.

    >>> level = Cave(80, 50, connect=True).generate(seed=7)
    >>> fastgen.metrics(level)["regions"]
    1
    """

    command = "cave"

    width: Width
    height: Height


class EndlessCave(_AnyCave):
    """A cave without edges. Any window of it can be made, and all of them fit together.

    >>> EndlessCave(connect=True).window(-100, 2**40, 80, 50, seed=7).shape
    (50, 80)
    """

    command = "cave endless"
    width = height = None
