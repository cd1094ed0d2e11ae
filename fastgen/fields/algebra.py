"""Fields and masks, and what their operators make of them."""

import hashlib
import math
import operator
from collections.abc import Callable, Iterator
from functools import cached_property
from numbers import Real
from typing import Annotated, Any, ClassVar, NoReturn

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator, ValidationInfo, WithJsonSchema

from fastgen import kernels
from fastgen.core.checks import bad_type, bad_value, brief, fits_in_memory, rectangle
from fastgen.core.geometry import ENDLESS, ENDLESS_WINDOWS, Area
from fastgen.core.packing import Bits, Cells, allocate, crop, pack, paste, read_only, unpack
from fastgen.core.seeds import Seed, as_seed
from fastgen.fields.lattice import (
    COARSEST,
    ROUNDING,
    Bounds,
    Gap,
    Lattice,
    Numbers,
    boxes_round,
    cells_below,
    inverted,
    tiles,
)
from fastgen.pipeline.context import Context, Job
from fastgen.pipeline.declaration import unchecked
from fastgen.pipeline.expression import Binding, Expression, literal

MAX_NUMBER = 2**64

_INFINITIES = {math.inf, -math.inf}
_BRACKETS = "put each comparison in brackets, as in Wall & (Clouds(8) < 0.1)"


class _Countable(Expression):
    """The arithmetic of fields and masks. A mask counts as 0 or 1 there."""

    def __add__(self, other: Any) -> "Field":
        return _arithmetic(self, "+", other)

    def __radd__(self, other: Any) -> "Field":
        return _arithmetic(other, "+", self)

    def __sub__(self, other: Any) -> "Field":
        return _arithmetic(self, "-", other)

    def __rsub__(self, other: Any) -> "Field":
        return _arithmetic(other, "-", self)

    def __mul__(self, other: Any) -> "Field":
        return _arithmetic(self, "*", other)

    def __rmul__(self, other: Any) -> "Field":
        return _arithmetic(other, "*", self)

    def __truediv__(self, divisor: float) -> "Field":
        if abs(as_number("divisor", divisor)) < 1 / MAX_NUMBER:
            raise bad_value("divisor", divisor, "should not be 0, or nearer to it than 2**-64")
        return _arithmetic(self, "/", divisor)

    def __rtruediv__(self, other: Any) -> NoReturn:
        raise bad_type("divisor", self, "should be a number")

    def __neg__(self) -> "Field":
        return unchecked(Negated, field=_as_term(self)).within_limits()


class Field(_Countable):
    """A number for each cell. A subclass declares its parameters, and `at`.

    >>> (2 * fastgen.fields.X + 1).sample(0, 0, 3, 1, seed=7).tolist()
    [[1.0, 3.0, 5.0]]
    """

    is_interpolated: ClassVar[bool] = False  # Its own numbers are interpolated, by the very arithmetic of a mask.

    @property
    def step(self) -> int:
        """1, 2, 4 or 8. Its numbers run straight between those of every `step`th cell, so a mask needs only those."""
        return 1

    @property
    def infinities(self) -> set[float]:
        """Which of `inf` and `-inf` it may give."""
        return {each for operand in self.operands if isinstance(operand, Field) for each in operand.infinities}

    @property
    def can_be_infinite(self) -> bool:
        return bool(self.infinities)

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        """Its numbers on these cells, in a shape that broadcasts to `[map, y, x]`. Nobody may change them."""
        raise NotImplementedError

    def bounds(self, area: Area) -> Bounds:
        """A field that has a `step` and a `sample` declares this, so that its masks can agree with that."""
        raise NotImplementedError

    def bends_in(self, world: Area) -> Area | None:
        """Whole words in which it bends too sharply for its `step`, so that a mask needs every cell there."""
        return None

    def values(self, context: Context, area: Area) -> NDArray[np.float64]:
        """For a stage that holds this field: new numbers, `[map, y, x]`. Those at the map's edge go on beyond it."""
        inside, margins = _readable_part(self, context, area)
        return np.pad(self._values(context, inside), margins, "edge")

    def _values(self, context: Context, area: Area) -> NDArray[np.float64]:
        fits_in_memory(8 * len(context.seeds) * area.width * area.height, f"the numbers of {self!r}")
        values = np.empty((len(context.seeds), area.height, area.width))
        with np.errstate(all="ignore"):
            for maps, own, tile in tiles(context, area, 1, self.needs_whole):
                values[maps, *tile.relative_to(area).slices()] = self.at(own, Lattice(tile, 1))
        return values

    def scores(self, context: Context) -> Iterator[tuple[slice, Numbers]]:
        """Some maps and all their numbers, to be ranked. It takes a few maps at a time, so that those stay in cache."""
        lattice = Lattice(context.world, 1)
        for maps, own, _ in tiles(context, context.world, 1, is_whole=True):
            with np.errstate(all="ignore"):
                values = np.broadcast_to(self.at(own, lattice), lattice.shape(len(own.seeds)))
            yield maps, np.ascontiguousarray(values, np.float64)

    def sample(self, x: int, y: int, width: int, height: int, *, seed: Seed) -> NDArray[np.float64]:
        """Its numbers in the rectangle `(x, y, width, height)`, as `[y, x]`, as any map with this `seed` has them."""
        area = rectangle("window", (x, y, width, height), 1)
        if area.within(ENDLESS_WINDOWS) != area:
            raise bad_value("window", tuple(area), "should lie within ±2**52")
        self.check(ENDLESS, has_map=False)
        return self._values(Context(Job([as_seed(seed)]), area, ENDLESS, type(self).__name__), area)[0]

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, schema_of: Any) -> Any:
        return _parameter(schema_of, as_field, "field")

    def clip(self, low: float, high: float) -> "Field":
        """This field, raised to `low` and lowered to `high` wherever it lies beyond them."""
        if as_number("low", low) > as_number("high", high):
            raise bad_value("low", low, f"should be at most high, which is {high}")
        return unchecked(Clipped, field=self, low=float(low), high=float(high)).within_limits()

    def compared(self, symbol: str, other: "Field") -> "Mask":
        """The mask that an operator such as `<` makes. A subclass may know a faster one."""
        return _operation(Comparison, self, symbol, other)

    def __abs__(self) -> "Field":
        return unchecked(Absolute, field=self).within_limits()

    def __lt__(self, other: Any) -> "Mask":
        return self.compared("<", as_field("operand", other))

    def __le__(self, other: Any) -> "Mask":
        return self.compared("<=", as_field("operand", other))

    def __gt__(self, other: Any) -> "Mask":
        return self.compared(">", as_field("operand", other))

    def __ge__(self, other: Any) -> "Mask":
        return self.compared(">=", as_field("operand", other))

    def __and__(self, other: Any) -> NoReturn:
        raise TypeError(f"{self!r} is a field, and & and | join masks: {_BRACKETS}")

    __rand__ = __or__ = __ror__ = __and__


class Mask(_Countable):
    """Yes or no for each cell. A subclass declares its parameters, and `words`.

    >>> isinstance(fastgen.fields.X < 3, Mask)
    True
    """

    def words(self, context: Context, area: Area) -> Bits:
        """`bits`, for an area that starts on a word."""
        raise NotImplementedError

    def cells(self, context: Context, area: Area) -> Cells:
        """For a stage that holds this mask: new bools, `[map, y, x]`. Beyond the map they are false."""
        inside, margins = _readable_part(self, context, area)
        return np.pad(unpack(self.bits(context, inside), inside.width), margins)

    def bits(self, context: Context, area: Area) -> Bits:
        """Packed cells, `(maps, height, words)`, which may be shared and must not be changed.

        The stage's patch must hold `area` and this mask's halo, as far as that lies in the world.
        """
        aligned = area.word_aligned()
        words = self.words(context, aligned)
        return words if aligned == area else crop(words, area.relative_to(aligned))

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, schema_of: Any) -> Any:
        return _parameter(schema_of, as_mask, "mask")

    def __and__(self, other: Any) -> "Mask":
        return _joined(self, "&", other)

    def __rand__(self, other: Any) -> "Mask":
        return _joined(other, "&", self)

    def __or__(self, other: Any) -> "Mask":
        return _joined(self, "|", other)

    def __ror__(self, other: Any) -> "Mask":
        return _joined(other, "|", self)

    def __invert__(self) -> "Mask":
        return unchecked(Inverted, mask=self).within_limits()


def _parameter(schema_of: Any, convert: Callable[[str, object], Expression], kind: str) -> Any:
    """How a recipe or a stage takes a field or a mask: as the thing itself, or as its text."""
    from fastgen.fields.text import read  # That module imports this one.

    def validate(given: object, info: ValidationInfo) -> Expression:
        name = str(info.field_name)
        return convert(name, read(name, given) if isinstance(given, str) else given)

    as_text = PlainSerializer(repr), WithJsonSchema({"type": "string", "expression": kind})
    return schema_of(Annotated[Any, PlainValidator(validate), *as_text])


def _readable_part(expression: Expression, context: Context, area: Area) -> tuple[Area, list[tuple[int, int]]]:
    """The part of `area` that lies in the map, and the margins that `np.pad` must add to make up the rest."""
    if context.given:
        context.given.check_readable(area.grown(expression.halo))
        if expression.needs_whole and context.given.limit:
            raise ValueError(f"{context.kind} reads {expression!r}, so it must declare needs_whole = True")
    inside = area.within(context.world)
    rows = inside.y - area.y, area.bottom - inside.bottom
    return inside, [(0, 0), rows, (inside.x - area.x, area.right - inside.right)]


def as_number(name: str, given: object) -> float:
    if isinstance(given, bool) or not isinstance(given, Real):
        raise bad_type(name, given, "should be a number")
    if not abs(given) <= MAX_NUMBER:  # type: ignore[operator]
        raise bad_value(name, given, "should lie within ±2**64")
    return float(given)


def as_field(name: str, given: object) -> Field:
    if isinstance(given, Field):
        return given
    if isinstance(given, np.ndarray):
        return Stretched.of(name, given)
    if isinstance(given, Real):
        return unchecked(Number, value=as_number(name, given))
    raise bad_type(name, given, "should be a number, a 2-D array or a field, such as 0.4 + 0.2 * Clouds(100)")


def as_mask(name: str, given: object) -> Mask:
    if isinstance(given, Mask):
        return given
    if isinstance(given, np.ndarray) and given.dtype == np.bool_:
        return Stretched.of(name, given) > 0.5
    raise bad_type(name, given, "should be a mask, such as Floor or Clouds(50) < 0.3")


class Number(Field):
    value: float

    effort = 0

    @property
    def step(self) -> int:
        return 1 if self.can_be_infinite else COARSEST

    @property
    def infinities(self) -> set[float]:
        return {self.value} & _INFINITIES

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        # Noise stays in float32 with a Python float, which is fast. A large number would swamp so few digits.
        return self.value if abs(self.value) <= 2**10 else np.float64(self.value)

    def bounds(self, area: Area) -> Bounds:
        return Bounds(self.value, self.value, 0)

    def __repr__(self) -> str:
        return literal(self.value)


class Stretched(Field):
    """A user's array. Its numbers stand at the centres of equal parts of the map, and run straight between them."""

    array: NDArray[np.float64]

    step = COARSEST
    needs_size = True
    is_plain_data = False

    @staticmethod
    def of(name: str, given: NDArray[Any]) -> "Stretched":
        if given.ndim != 2 or not given.size or given.dtype.kind not in "biuf":
            raise TypeError(f"{name} is an array of {given.dtype} of shape {given.shape}: should be 2-D, of numbers")
        array = np.array(given, np.float64, order="C")
        if not -MAX_NUMBER <= array.min() <= array.max() <= MAX_NUMBER:
            raise ValueError(f"{name} is an array with nan or huge numbers: all should lie within ±2**64")
        return unchecked(Stretched, array=read_only(array))

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        rows = self._neighbours(lattice.y.ravel(), context.world.height, self.array.shape[0])
        columns = self._neighbours(lattice.x.ravel(), context.world.width, self.array.shape[1])
        values = np.empty((lattice.area.height, lattice.area.width))
        kernels.fields.lattice.stretch(values, read_only(self.array), rows, columns)
        return values

    def bends_in(self, world: Area) -> Area | None:
        """It bends along the lines through the centres, which matters only where those are close together."""
        rows, columns = self.array.shape
        return ENDLESS if min(world.width / columns, world.height / rows) < 8 * COARSEST else None

    @staticmethod
    def _neighbours(cells: Numbers, side: int, count: int) -> tuple[Numbers, Numbers, Numbers]:
        """Along one axis: the array's index on each side of each cell, and the share of the way between them."""
        places = ((cells + 0.5) * (count / side) - 0.5).clip(0, count - 1)
        before = places.astype(np.int64)
        return before, np.minimum(before + 1, count - 1), places - before

    @cached_property
    def _identity(self) -> tuple[tuple[int, ...], bytes]:
        return self.array.shape, hashlib.sha256(self.array.data).digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stretched) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        return f"<array {self.array.shape[1]}x{self.array.shape[0]} {self._identity[1].hex()[:8]}>"


class _Operation(Expression):
    """Two operands, with an operator between them."""

    left: Any
    symbol: str
    right: Any

    OPERATORS: ClassVar[dict[str, tuple[Binding, Any]]] = {
        **dict.fromkeys(["<", "<=", ">", ">="], (Binding.COMPARISON, None)),
        "|": (Binding.OR, operator.or_),
        "&": (Binding.AND, operator.and_),
        "+": (Binding.SUM, operator.add),
        "-": (Binding.SUM, operator.sub),
        "*": (Binding.PRODUCT, operator.mul),
        "/": (Binding.PRODUCT, operator.truediv),
    }

    @property
    def binding(self) -> Binding:
        return self.OPERATORS[self.symbol][0]

    @property
    def function(self) -> Any:
        return self.OPERATORS[self.symbol][1]

    def __repr__(self) -> str:
        return f"{self.left.as_operand(self.binding)} {self.symbol} {self.right.as_operand(self.binding + 1)}"


class Arithmetic(_Operation, Field):
    @property
    def step(self) -> int:
        is_curved = self.symbol == "*" and not any(isinstance(each, Number) for each in self.operands)
        return 1 if is_curved else min(self.left.step, self.right.step)

    @cached_property
    def infinities(self) -> set[float]:
        ends = {self.function(left, right) for left in _extremes(self.left) for right in _extremes(self.right)}
        return ends & _INFINITIES

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        values = self.function(self.left.at(context, lattice), self.right.at(context, lattice))
        if self.left.can_be_infinite or self.right.can_be_infinite:
            # No cell is left as nan: infinity times 0 is 0, and less infinity it stays infinite.
            np.copyto(values, 0 if self.symbol == "*" else np.inf, where=np.isnan(values))
        return values

    def bounds(self, area: Area) -> Bounds:
        left = self.left.bounds(area)
        right = self.right.bounds(area)
        ends = [self.function(first, second) for first in left[:2] for second in right[:2]]
        match self.symbol:
            case "*":
                error = left.error * right.largest + right.error * left.largest
            case "/":
                error = left.error / right.largest
            case _:
                error = left.error + right.error
        return Bounds(min(ends), max(ends), error + ROUNDING * max(map(abs, ends)))


def _extremes(field: Field) -> set[float]:
    """A number of each kind that it may give: negative or positive, finite or infinite."""
    if isinstance(field, Number):
        return {field.value}
    return {1.0} if isinstance(field, Counted) else {-1.0, 1.0} | field.infinities


class Counted(Field):
    """A mask as numbers: 1 where it holds, and 0 elsewhere. It is written as the mask itself."""

    mask: Mask

    @property
    def binding(self) -> Binding:
        return self.mask.binding

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        area = lattice.area.enlarged(lattice.step)
        cells = unpack(self.mask.bits(context, area), area.width)
        return cells[:, :: lattice.step, :: lattice.step].astype(np.float64)

    def __repr__(self) -> str:
        return repr(self.mask)


class Negated(Field):
    field: Field

    binding = Binding.SIGN

    @property
    def step(self) -> int:
        return self.field.step

    @property
    def infinities(self) -> set[float]:
        return {-each for each in self.field.infinities}

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        return -self.field.at(context, lattice)

    def bounds(self, area: Area) -> Bounds:
        least, most, error = self.field.bounds(area)
        return Bounds(-most, -least, error)

    def __repr__(self) -> str:
        return f"-{self.field.as_operand(self.binding)}"


class Absolute(Field):
    field: Field

    @property
    def sides(self) -> tuple[Field, Field]:
        """It is the greater of these two."""
        return self.field, unchecked(Negated, field=self.field)

    @property
    def infinities(self) -> set[float]:
        return {abs(each) for each in self.field.infinities}

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        return abs(self.field.at(context, lattice))

    def __repr__(self) -> str:
        return f"abs({self.field!r})"


class Clipped(Field):
    field: Field
    low: float
    high: float

    @property
    def infinities(self) -> set[float]:
        return set()

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        # A clipped cell must equal its bound, such as 0.7, and no float32 does. A cave's fill needs no single cells.
        dtype = np.float64 if lattice.step == 1 else None
        return np.clip(self.field.at(context, lattice), self.low, self.high, dtype=dtype)

    def __repr__(self) -> str:
        return f"{self.field.as_operand(Binding.CALL)}.clip({literal(self.low)}, {literal(self.high)})"


class Comparison(_Operation, Mask):
    """All four kinds are worked out from `<` alone, so each cell is in a mask or else in its opposite.

    A cell where either side is infinite is in neither.
    """

    @property
    def version(self) -> int:
        """In version 1, infinity was compared like any other number."""
        lesser, greater = (self.left, self.right) if "<" in self.symbol else (self.right, self.left)
        return super().version + (-math.inf in lesser.infinities or math.inf in greater.infinities)

    @property
    def effort(self) -> int:
        return 4 + 16 * (self.left.effort + self.right.effort) // min(self.left.step, self.right.step) ** 2

    def words(self, context: Context, area: Area) -> Bits:
        low, high = (self.left, self.right) if self.symbol in ("<", ">=") else (self.right, self.left)
        with np.errstate(all="ignore"):
            words = self._where_less(low, high, context, area)
        return inverted(words, area.width) if "=" in self.symbol else words

    def _where_less(self, low: Field, high: Field, context: Context, area: Area) -> Bits:
        # An absolute value has no lattice, but the field inside it and its negative may.
        if isinstance(low, Absolute) and min(low.field.step, high.step) > 1:
            return operator.and_(*(self._where_less(side, high, context, area) for side in low.sides))
        if isinstance(high, Absolute) and min(high.field.step, low.step) > 1:
            return operator.or_(*(self._where_less(low, side, context, area) for side in high.sides))
        step = min(low.step, high.step)
        bends = {part.bends_in(context.world) for part in self._parts() if step > 1 and isinstance(part, Field)}
        exact = [bend.within(area) for bend in bends if bend]
        if area in exact:
            return self._by_tile(low, high, context, area, 1)
        words = self._by_tile(low, high, context, area, step)
        for part in exact:
            if part.width > 0 and part.height > 0:
                paste(words, part.relative_to(area), self._by_tile(low, high, context, part, 1))
        return words

    def _by_tile(self, low: Field, high: Field, context: Context, area: Area, step: int) -> Bits:
        words = allocate(len(context.seeds), area)
        for maps, own, tile in tiles(context, area, step, self.needs_whole):
            found = self._by_cell(low, high, own, tile) if step == 1 else self._on_lattice(low, high, own, tile, step)
            paste(words[maps], tile.relative_to(area), found)
        return words

    def _by_cell(self, low: Field, high: Field, context: Context, area: Area) -> Bits:
        cells = Lattice(area, 1)
        lows = low.at(context, cells)
        highs = high.at(context, cells)
        words = cells_below(lows, highs, len(context.seeds), area)
        if not (low.can_be_infinite or high.can_be_infinite):
            return words
        infinite = pack(np.broadcast_to(np.isinf(lows) | np.isinf(highs), cells.shape(len(context.seeds))))
        return words | infinite if "=" in self.symbol else words & ~infinite  # With "=", `words` inverts the result.

    def _on_lattice(self, low: Field, high: Field, context: Context, area: Area, step: int) -> Bits:
        """The lattice settles most cells. Those so near a tie that rounding might decide are worked out one by one."""
        lattice = Lattice.around(area, step)
        gap = Gap.between(low.at(context, lattice), high.at(context, lattice), len(context.seeds), area, step)
        is_exact = any(one.is_interpolated and isinstance(other, Number) for one, other in [(low, high), (high, low)])
        has_sample = not any(part.needs_size for part in self._parts())
        if is_exact or not has_sample:
            return gap.below()
        difference = unchecked(Arithmetic, left=low, symbol="-", right=high).bounds(lattice.area.enlarged(step))
        doubt = difference.error + 3 * ROUNDING * (difference.largest + abs(gap.level))
        words = gap.below(-doubt)
        for maps, rows, columns in boxes_round(words ^ gap.below(doubt)):
            x = area.x + 64 * columns.start
            box = Area(x, area.y + rows.start, 64 * (columns.stop - columns.start), rows.stop - rows.start)
            words[maps, rows, columns] = self._by_tile(low, high, context.of(maps), box.within(area), 1)
        return words


class Joined(_Operation, Mask):
    def words(self, context: Context, area: Area) -> Bits:
        return self.function(self.left.words(context, area), self.right.words(context, area))


class Inverted(Mask):
    mask: Mask

    binding = Binding.SIGN

    def words(self, context: Context, area: Area) -> Bits:
        return inverted(self.mask.words(context, area), area.width)

    def __repr__(self) -> str:
        return f"~{self.mask.as_operand(self.binding)}"


def _arithmetic(left: object, symbol: str, right: object) -> Field:
    return _operation(Arithmetic, _as_term(left), symbol, _as_term(right))


def _as_term(given: object) -> Field:
    if isinstance(given, Real) and given in _INFINITIES:
        return unchecked(Number, value=float(given))
    return unchecked(Counted, mask=given) if isinstance(given, Mask) else as_field("operand", given)


def _joined(left: object, symbol: str, right: object) -> Mask:
    for operand in (left, right):
        if isinstance(operand, bool):
            raise TypeError(f"{symbol} joins masks, and {operand} is not one: compare with <, <=, > or >=, not ==")
        if isinstance(operand, Field | Real):
            raise TypeError(f"{symbol} joins masks, and {brief(operand)} is not one: {_BRACKETS}")
    return _operation(Joined, as_mask("operand", left), symbol, as_mask("operand", right))


def _operation(kind: type[_Operation], left: Expression, symbol: str, right: Expression) -> Any:
    return unchecked(kind, left=left, symbol=symbol, right=right).within_limits()
