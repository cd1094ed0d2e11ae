"""The Unity script's caves, as a recipe."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator

from fastgen import kernels
from fastgen.core.geometry import Area
from fastgen.core.seeds import Seed, seed_text
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.stage import Stage
from fastgen.recipes.cave import Connected, ConnectedPassage, Fill, clean_up
from fastgen.recipes.recipe import Generator
from fastgen.stages.cull import MinFloor, MinWall


def string_hashes(seeds: Sequence[Seed]) -> NDArray[np.int32]:
    """The hash that Unity gives to each seed's text."""
    if isinstance(seeds, range) and max(abs(seeds.start), abs(seeds.stop)) < 2**64:
        texts = "\0".join(map(str, seeds))
    else:
        texts = "\0".join([seed_text(seed).partition("\0")[0] for seed in seeds])  # A NUL ends the hash.
    hashes = np.empty(len(seeds), np.int32)
    if seeds:
        units = np.frombuffer(f"{texts}\0".encode("utf-16-le", "surrogatepass"), np.uint16)
        kernels.automaton.dotnet.hash_strings(hashes, units)
    return hashes


def _whole_percent(fill: float) -> float:
    if abs(100 * fill - round(100 * fill)) > 1e-5:
        raise ValueError(f"fill={fill}: the script takes a whole percent; did you mean {round(fill, 2)}?")
    return round(fill, 2)


class UnityCave(Generator):
    """The cave that Unity's MapGenerator script makes from the same seed string.

    >>> UnityCave(128, 72, fill=0.47).generate(seed="abc").shape
    (72, 128)
    """

    command = "cave --unity"

    _: KW_ONLY
    fill: Annotated[Fill, AfterValidator(_whole_percent)] = 0.45
    min_floor: MinFloor = 0
    min_wall: MinWall = 0
    connect: Connected = False
    passage: ConnectedPassage = 1

    def make(self, wanted: Area, context: Context) -> Patch:
        bits = context.blank()
        percent = round(100 * self.fill)
        kernels.automaton.dotnet.script_caves(bits, self.width, string_hashes(context.seeds), percent)
        return Patch(bits, wanted)

    @property
    def stages(self) -> tuple[Stage, ...]:
        return clean_up(self.min_floor, self.min_wall, self.connect, self.passage)
