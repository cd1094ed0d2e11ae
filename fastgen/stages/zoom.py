"""Enlarging a map, with new detail at each doubling."""

from dataclasses import KW_ONLY
from typing import Annotated

from pydantic import Field

from fastgen import kernels
from fastgen.core.checks import MAX_SIDE
from fastgen.core.geometry import ENDLESS, Area
from fastgen.core.packing import read_only
from fastgen.kernels.automaton.engine import DOUBLING_HALO
from fastgen.kernels.automaton.noise import fill_words
from fastgen.maps.patch import Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.declaration import unchecked
from fastgen.pipeline.parameters import Share, count
from fastgen.pipeline.stage import Demands, Stage, Step

MAX_ZOOM = 16


class Zoom(Stage):
    """Double each side, and add natural detail.

    It never splits a floor region, makes a new one or opens a ring of wall. A locked cell becomes four like it, and so
    does each cell of a layer.

    >>> fastgen.Sketch("#####/#...#/#####").then(Zoom(3)).generate(seed=7).shape
    (24, 40)
    """

    times: Annotated[int, count("Doublings.", 0, MAX_ZOOM, usual=5)] = 1
    _: KW_ONLY
    roughness: Annotated[Share, Field(description="Share of cells that are drawn afresh at each doubling.")] = 0.4

    def added_to(self, earlier: Chain) -> Chain:
        for _ in range(self.times):
            world = earlier.world
            if world != ENDLESS and 2 * max(world) > MAX_SIDE:
                sides = f"{world.width}x{world.height}"
                raise ValueError(f"Zoom would double a {sides} map: a side is at most {MAX_SIDE:,}")
            earlier = earlier.then(self, _Doubling(self.roughness, world if world == ENDLESS else world.enlarged(2)))
        return earlier


class ZoomTo(Zoom):
    """Zoom a map that has a ring of wall to an exact `size`. The result may end anywhere within its doubled ring."""

    size: tuple[int, int] = (0, 0)

    def added_to(self, earlier: Chain) -> Chain:
        zoom = unchecked(Zoom, times=self.times)  # A later Zoom counts these doublings as its own kind's.
        for left in reversed(range(self.times)):
            result = Area(0, 0, *self.size).shrunk(2**left)
            earlier = earlier.then(zoom, _Doubling(self.roughness, result), world=result)
        return earlier


class _Doubling(Step):
    enlargement = 2
    halo = DOUBLING_HALO

    def __init__(self, roughness: float, result: Area) -> None:
        self.flipped = fill_words(roughness / 2)  # A cell that is drawn afresh changes half the time.
        self.inside_ring = result.grown(-1)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        bits = context.blank()
        source, locked = read_only(patch.bits), read_only(patch.any_locked)
        double = kernels.automaton.doubling.double
        double(bits, (*wanted,), source, (*patch.area,), locked, (*self.inside_ring,), context.keys, self.flipped)
        return Patch(bits, wanted)

    def demands(self, backend: str) -> Demands:
        return Demands(cost=32, most_cells=2**25)
