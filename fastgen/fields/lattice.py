"""Working out a field on just every 2nd, 4th or 8th cell, a tile at a time, and filling in the cells between."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fastgen import kernels
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, pack, read_only, word_count
from fastgen.core.threads import stop_if_failed
from fastgen.kernels.bit_logic import low_bits
from fastgen.pipeline.context import Context

Numbers = Any  # This is a float, or an array of float32 or float64.

COARSEST = 8

_TILE_SIDE = 360  # A few arrays of so many samples, squared, stay in cache.
_BOX_WORDS = 256  # Working out so many words of cells takes about as long as starting to.

ROUNDING = 2.0**-23  # Two ways to a float32 that each round once differ by at most this share of it.


class Bounds(NamedTuple):
    """What is known of a field's numbers in some area, without working them out."""

    least: float
    most: float
    error: float  # Rounding keeps a cell's own number this near to the straight line between the lattice's.

    @property
    def largest(self) -> float:
        return max(abs(self.least), abs(self.most))


class Lattice(NamedTuple):
    """Every `step`th cell along x and y. `area` is counted in steps, and a step is a power of two."""

    area: Area
    step: int

    @staticmethod
    def around(cells: Area, step: int) -> "Lattice":
        """The samples on all sides of these `cells`, for whole bytes of them."""
        if step == 1:
            return Lattice(cells, 1)
        x, y, width, height = cells._replace(width=cells.width + -cells.width % 8).shrunk(step)
        return Lattice(Area(x, y, width + 1, height + 1), step)

    @property
    def x(self) -> Numbers:
        """The cells' own coordinates, as one row."""
        return np.arange(self.area.x, self.area.right)[None] * float(self.step)

    @property
    def y(self) -> Numbers:
        """The cells' own coordinates, as one column."""
        return np.arange(self.area.y, self.area.bottom)[:, None] * float(self.step)

    def shape(self, maps: int) -> tuple[int, int, int]:
        return maps, self.area.height, self.area.width


def tiles(context: Context, area: Area, step: int, is_whole: bool) -> Iterator[tuple[slice, Context, Area]]:
    """Cut the work into parts that stay in cache.

    Each part has some of the maps, their own context, and a piece of `area`, or all of it if `is_whole`.
    """
    cells = (_TILE_SIDE * step) ** 2
    parts = [area] if is_whole else area.pieces(cells, min(_TILE_SIDE * step, area.height))
    count = max(cells // ((area.width + step) * (area.height + step)), 1)
    for first in range(0, len(context.seeds), count):
        maps = slice(first, first + count)
        own = context.of(maps)
        for part in parts:
            stop_if_failed()
            yield maps, own, part


def interpolated(samples: Numbers, step: int, area: Area) -> Numbers:
    """The numbers in `area`, from float32 `samples` on `Lattice.around(area, step)`."""
    maps, rows, columns = samples.shape
    values = np.empty((maps, step * (rows - 1), step * (columns - 1)), np.float32)
    kernels.fields.lattice.interpolate(values, np.ascontiguousarray(samples), step)
    return values[:, *area._replace(x=area.x % step, y=area.y % step).slices()]


def cells_below(low: Numbers, high: Numbers, maps: int, area: Area) -> Bits:
    """The cells of `area` where one field is less than another, from the numbers of each cell."""
    return pack(np.less(*_against_level(low, high), out=np.empty((maps, area.height, area.width), np.bool_)))


class Gap(NamedTuple):
    """Two fields on `Lattice.around(area, step)`. The first is the lesser wherever `samples` are below `level`."""

    samples: Numbers  # They are float32, `[y, map, x]`.
    level: float
    area: Area
    step: int

    @staticmethod
    def between(low: Numbers, high: Numbers, maps: int, area: Area, step: int) -> "Gap":
        samples, level = _against_level(low, high)
        if not isinstance(level, np.float32):
            samples, level = np.subtract(low, high), 0
        side_by_side = np.broadcast_to(samples, Lattice.around(area, step).shape(maps)).swapaxes(0, 1)
        return Gap(read_only(np.ascontiguousarray(side_by_side, np.float32)), float(level), area, step)

    def below(self, margin: float = 0) -> Bits:
        """The cells whose interpolated number is below the level, once that is raised by `margin`."""
        rows, maps, _ = self.samples.shape
        bits = np.empty((maps, self.step * (rows - 1), word_count(self.area.width)), np.uint64)
        kernels.fields.lattice.below(bits.view(np.uint8), self.samples, self.step, _rounded_up(self.level + margin))
        return _without_spare_bits(bits[:, self.area.y % self.step :][:, : self.area.height], self.area.width)


def boxes_round(bits: Bits) -> Iterator[tuple[slice, slice, slice]]:
    """A few small boxes of maps, rows and words that cover all the set bits."""
    groups = [np.column_stack(np.unravel_index(np.flatnonzero(bits != 0), bits.shape))]
    while groups:
        if not len(words := groups.pop()):
            continue
        start = words.min(axis=0)
        sides = words.max(axis=0) + 1 - start
        if sides.prod() <= max(_BOX_WORDS, 2 * len(words)):
            maps, rows, columns = map(slice, start.tolist(), (start + sides).tolist())
            yield maps, rows, columns
        else:
            axis = sides.argmax()
            is_first_half = words[:, axis] < start[axis] + sides[axis] // 2
            groups += [words[is_first_half], words[~is_first_half]]


def _against_level(low: Numbers, high: Numbers) -> tuple[Numbers, Numbers]:
    """The same comparison. One of float32 with a single number stays in float32, which is faster."""
    if np.ndim(high) == 0 and np.result_type(low) == np.float32:
        return low, _rounded_up(high)
    if np.ndim(low) == 0 and np.result_type(high) == np.float32:
        return -high, _rounded_up(-low)
    return low, high


def _rounded_up(number: float) -> np.float32:
    """The float32 that has the same float32s below it as `number` has."""
    rounded = np.float32(number)
    return rounded if float(rounded) >= number else np.nextafter(rounded, np.float32(np.inf))


def inverted(bits: Bits, width: int) -> Bits:
    return _without_spare_bits(~bits, width)


def _without_spare_bits(bits: Bits, width: int) -> Bits:
    if width % 64:
        bits[..., -1] &= low_bits(width % 64)
    return bits
