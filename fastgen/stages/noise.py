"""The source of every cave."""

import copy
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fastgen import kernels
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, read_only, word_count
from fastgen.core.rules import DEFAULT_RULE, Rule
from fastgen.core.seeds import Keys, keys_of
from fastgen.fields import Field
from fastgen.fields.lattice import Lattice, tiles
from fastgen.kernels.automaton.engine import Passes
from fastgen.kernels.automaton.noise import BLOCK, fill_words
from fastgen.kernels.hashing import FILLS, stage_key
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.engines import call_cells, check_engine, engine_for
from fastgen.pipeline.stage import Demands, Source

EvenFill = float | tuple[float, float]


class Noise(Source):
    """Random walls inside a ring of wall.

    It also runs the first smoothing stage, because doing both while a tile is in cache is 1.6 times as fast.
    """

    has_windows = True

    def __init__(self, world: Area) -> None:
        self._world = world
        self.passes = Passes(Rule.parse(DEFAULT_RULE), 0, world)

    def smoothed(self, passes: Passes) -> "Noise":
        smoothed = copy.copy(self)
        smoothed.passes = passes
        return smoothed

    @property
    def extent(self) -> Area:
        return self._world

    @property
    def halo(self) -> int:
        return self.passes.halo

    def demands(self, backend: str) -> Demands:
        return smoothing_demands(backend, self.passes)


class EvenNoise(Noise):
    """Each map has one fill: the same for all, or one that its seed draws from a range."""

    def __init__(self, world: Area, fill: EvenFill) -> None:
        super().__init__(world)
        self.fill = fill

    def make(self, wanted: Area, context: Context) -> Patch:
        bits = context.blank()
        if isinstance(self.fill, tuple):  # A map that is drawn again keeps its fill, so that `Cave.fills` stays true.
            fills = fill_words(fills_for(self.fill, keys_of(context.seeds)))
        else:
            fills = _words_of(self.fill)
        engine_for(context.backend).grow(bits, wanted, context.keys, fills, self.passes)
        return Patch(bits, wanted)

    def demands(self, backend: str) -> Demands:
        if backend == "cuda" and isinstance(self.fill, tuple):
            raise ValueError("backend='cuda' cannot draw each map's fill from a range: use 'auto'")
        return super().demands(backend)


class VariedNoise(Noise):
    """The fill is a field over the `final` map, which has `scale` cells along each cell of the noise."""

    def __init__(self, world: Area, fill: Field, final: Area, scale: int) -> None:
        super().__init__(world)
        self._final = final
        self._scale = scale
        self.fill = fill

    def check(self, world: Area) -> None:
        self.fill.check(self._final, has_map=False)

    def make(self, wanted: Area, context: Context) -> Patch:
        bits = context.blank()
        fills = self._block_fills(self.passes.needed_for(wanted), context._replace(world=self._final))
        engine_for(context.backend).grow(bits, wanted, context.keys, fills, self.passes)
        return Patch(bits, wanted)

    def demands(self, backend: str) -> Demands:
        if backend == "cuda":
            raise ValueError("backend='cuda' cannot take a field as fill: use 'auto'")
        plain = super().demands(backend)
        return plain._replace(cost=plain.cost + self.fill.effort // 4)

    def _block_fills(self, area: Area, context: Context) -> Bits:
        """A byte for each block that touches `area`: the mean of the field at its four corners, in 256ths."""
        blocks = area.shrunk(BLOCK)
        fills = np.zeros((len(context.seeds), blocks.height, 8 * word_count(area.width)), np.uint8)
        with np.errstate(all="ignore"):
            for maps, own, tile in tiles(context, blocks, 1, is_whole=False):
                corners = Lattice(Area(tile.x, tile.y, tile.width + 1, tile.height + 1), BLOCK * self._scale)
                shares = np.broadcast_to(self.fill.at(own, corners), corners.shape(len(own.seeds)))
                means = np.empty((len(shares), tile.height, tile.width), np.uint8)
                kernels.fields.lattice.means_as_bytes(means, read_only(np.ascontiguousarray(shares, np.float32)))
                fills[maps, *tile.relative_to(blocks).slices()] = means
        return fills.view(np.uint64)


def smoothing_demands(backend: str, passes: Passes) -> Demands:
    rule = passes.rule
    check_engine(backend, rule, passes.border, passes.update)
    return Demands(cost=1 + passes.steps * rule.cost, most_cells=call_cells(backend, rule, passes.steps))


def fills_for(fill: EvenFill, keys: Keys) -> NDArray[np.float64]:
    """Each map's fill. From a range, it is drawn with the top 53 bits of a hash, which are all that a float holds."""
    low, high = fill if isinstance(fill, tuple) else (fill, fill)
    with np.errstate(over="ignore"):
        return np.minimum(low + (high - low) * ((stage_key(keys, FILLS) >> 11) * 2.0**-53), high)


@lru_cache
def _words_of(fill: float) -> Bits:
    return fill_words([fill])
