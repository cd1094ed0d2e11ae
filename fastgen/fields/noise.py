"""Fields and masks that follow from the seed."""

import hashlib
from dataclasses import KW_ONLY
from functools import cached_property
from typing import Annotated

import numpy as np
import pydantic

from fastgen import kernels
from fastgen.core.checks import MAX_SIDE, bad_value
from fastgen.core.geometry import ENDLESS, Area
from fastgen.core.packing import Bits, allocate
from fastgen.core.rules import DEFAULT_RULE, Rule
from fastgen.core.seeds import Keys, keys_of
from fastgen.fields.algebra import Comparison, Field, Mask, Number
from fastgen.fields.lattice import COARSEST, ROUNDING, Bounds, Lattice, Numbers, interpolated
from fastgen.kernels.automaton.engine import Passes
from fastgen.kernels.automaton.noise import fill_words
from fastgen.pipeline.context import Context
from fastgen.pipeline.declaration import unchecked

MAX_OCTAVES = 16

_USUAL_OCTAVES = 3
_KNOT_SPACING = 0.75  # Knots that are this share of a size apart give blobs of about that size.
_FINEST_SIZE = 4  # A finer octave would add only specks, so it is left out.

Salt = Annotated[int, pydantic.Field(ge=0, le=2**63 - 1, description="Another salt gives unrelated numbers.")]


def _keys(keys: Keys, text: str) -> Keys:
    """Mix a declaration's `text` into each map's key, and nothing of the stage, so that every stage gets the same."""
    constant = int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little", signed=True)
    kernels.fields.clouds.field_keys(keys, np.int64(constant))
    return keys


class Clouds(Field):
    """Smooth noise, spread evenly from 0 to 1, so that `Clouds(8) < 0.05` covers a twentieth of the cells.

    It follows the map's seed, and is the same in every stage. More octaves add detail to the same pattern, while
    another size or salt gives an unrelated one.

    >>> Clouds(20).sample(0, 0, 1000, 1000, seed=7).mean().round(1).item()
    0.5
    """

    size: Annotated[float, pydantic.Field(ge=2, le=MAX_SIDE, description="About the width of its features, in cells.")]
    _: KW_ONLY
    octaves: Annotated[
        int, pydantic.Field(ge=1, le=MAX_OCTAVES, description="Levels of detail, each half the size of the last.")
    ] = _USUAL_OCTAVES
    salt: Salt = 0

    is_interpolated = True
    is_random = True

    @property
    def version(self) -> int:
        """In version 1, each number of octaves had its own pattern."""
        return 1 if self.octaves == _USUAL_OCTAVES else 2

    @cached_property
    def step(self) -> int:
        """The first octave has at least three samples for each knot, and the finest half as many."""
        longest = min(self._spacings[0], 2 * self._spacings[-1]) / (3 * 256)
        return next((step for step in (COARSEST, 4, 2) if step <= longest), 1)

    @property
    def effort(self) -> int:
        return 2 * len(self._spacings)

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        if lattice.step < self.step:
            finer = self.step // lattice.step
            samples = self.at(context, Lattice.around(lattice.area, finer)._replace(step=self.step))
            return interpolated(samples, finer, lattice.area)
        # The kernel lays the maps side by side, and a `Gap` takes them so without a copy.
        samples = np.empty((lattice.area.height, len(context.seeds), lattice.area.width), np.float32)
        keys = _keys(keys_of(context.seeds), f"Clouds {self._spacings[0]} {_USUAL_OCTAVES} {self.salt}")
        kernels.fields.clouds.clouds(samples, (*lattice.area,), lattice.step, keys, self._spacings)
        return samples.swapaxes(0, 1)

    def bounds(self, area: Area) -> Bounds:
        return Bounds(0, 1, 2 * ROUNDING)

    @cached_property
    def _spacings(self) -> Numbers:
        """The distance between each octave's knots, in 256ths of a cell."""
        count = max(sum(self.size / 2**octave >= _FINEST_SIZE for octave in range(self.octaves)), 1)
        return round(256 * _KNOT_SPACING * self.size) >> np.arange(count, dtype=np.int64)


class Chance(Mask):
    """Cells that are drawn one by one. Equal declarations agree in every stage, and others are unrelated.

    >>> fastgen.Terrain(100, 100, walls=Chance(0.2)).generate(seed=7).walls.mean().round(1).item()
    0.2
    """

    share: Annotated[Field, pydantic.Field(description="Each cell's chance: from 0 to 1, or a field.")]
    _: KW_ONLY
    salt: Salt = 0

    is_random = True

    def __post_init__(self) -> None:
        if isinstance(self.share, Number) and not 0 <= self.share.value <= 1:
            raise bad_value("share", self.share, "should be from 0 to 1, or a field")
        super().__post_init__()

    @property
    def version(self) -> int:
        return self._by_cell.version

    @property
    def effort(self) -> int:
        return 2 if isinstance(self.share, Number) else self._by_cell.effort

    def words(self, context: Context, area: Area) -> Bits:
        if not isinstance(self.share, Number):
            return self._by_cell.words(context, area)
        # A cave's noise draws 64 cells at once. In an endless world and with no passes, nothing else is done to them.
        words = allocate(len(context.seeds), area)
        no_passes = Passes(Rule.parse(DEFAULT_RULE), 0, ENDLESS)
        keys = _keys(context.shared_keys, repr(self))
        kernels.automaton.numba_engine.grow(words, area, keys, fill_words([self.share.value]), no_passes)
        return words

    @cached_property
    def _by_cell(self) -> Mask:
        return unchecked(Comparison, left=unchecked(_Draws, text=repr(self)), symbol="<", right=self.share)


class _Draws(Field):
    text: str

    effort = 4

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        values = np.empty(lattice.shape(len(context.seeds)), np.float32)
        kernels.fields.clouds.draws(values, (*lattice.area,), lattice.step, _keys(context.shared_keys, self.text))
        return values
