"""What fields and masks share: each says what it needs of a map, and is written as the Python that makes it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from typing import Any, ClassVar, Self

from fastgen.core.geometry import ENDLESS, Area
from fastgen.pipeline.declaration import Declaration, as_call, held_by, is_users_own

# These limits hold in Python as in text, so that whatever can be built can be saved and read again.
MAX_LENGTH = 4_000
MAX_DEPTH = 64

TOO_LONG = f"should be at most {MAX_LENGTH:,} characters long"
TOO_DEEP = f"should be at most {MAX_DEPTH} operations deep"


class Binding(IntEnum):
    """How tightly Python's operators hold their operands, loosest first."""

    COMPARISON = 0
    OR = 1
    AND = 2
    SUM = 3
    PRODUCT = 4
    SIGN = 5
    CALL = 6


class Expression(Declaration):
    """A field or a mask. A subclass declares only what it needs itself; what its operands need is added here."""

    reads_map: ClassVar[bool] = False  # It looks at `context.given`, so only a stage can use it.
    needs_size: ClassVar[bool] = False  # It has no meaning in an endless world.
    reads_whole: ClassVar[bool] = False  # Any cell of the map may bear on any other.

    __array_ufunc__ = None  # With this, numpy leaves `array * field` to the field.

    def __post_init__(self) -> None:
        self.within_limits()

    @property
    def operands(self) -> list["Expression"]:
        return expressions_in(self)

    @property
    def halo(self) -> int:
        """How far from a cell it looks."""
        return max((operand.halo for operand in self.operands), default=0)

    @property
    def names(self) -> set[str]:
        """The names of the layers and places that it reads."""
        return {name for operand in self.operands for name in operand.names}

    @property
    def version(self) -> int:
        """It goes up whenever the same expression gives other cells. The stage or recipe that holds it follows."""
        return 1 + revisions_of(self.operands)

    @property
    def is_random(self) -> bool:
        """Whether some part of it follows from the seed and a salt."""
        return any(operand.is_random for operand in self.operands)

    @property
    def needs_whole(self) -> bool:
        return any(part.reads_whole for part in self._parts())

    @property
    def effort(self) -> int:
        """Roughly the time that a cell takes, as `Demands.cost` counts it."""
        return 1 + sum(operand.effort for operand in self.operands)

    @property
    def working_bytes(self) -> int:
        """The memory that it works in, for each cell of the whole map."""
        return max((operand.working_bytes for operand in self.operands), default=0)

    @property
    def is_plain_data(self) -> bool:  # type: ignore[override]
        return not is_users_own(type(self)) and all(each.is_plain_data for each in self.operands)

    def check(self, world: Area, has_map: bool = True) -> None:
        """Refuse a world in which it has no meaning."""
        for part in self._parts():
            if part.reads_map and not has_map:
                raise ValueError(f"{part!r} reads a map, and there is none yet: use it in a stage, such as Paint")
            if part.needs_size and world == ENDLESS:
                raise ValueError(f"{part!r} needs a map with a size: without one, use X, Y and Clouds")

    def within_limits(self) -> Self:
        if self._depth > MAX_DEPTH:
            raise ValueError(f"a field or a mask {TOO_DEEP}")
        if len(repr(self)) > MAX_LENGTH:
            raise ValueError(f"the text of a field or a mask {TOO_LONG}")
        return self

    @property
    def binding(self) -> Binding:
        return Binding.CALL

    def as_operand(self, binding: int) -> str:
        """Its text, in brackets unless it holds together at least this tightly."""
        return repr(self) if self.binding >= binding else f"({self!r})"

    def __repr__(self) -> str:
        return as_call(self, literal)

    def __bool__(self) -> bool:
        raise TypeError(
            f"{self!r} differs from cell to cell: write &, | and ~ for and, or and not, "
            "and (a < f) & (f < b) for a < f < b"
        )

    @cached_property
    def _depth(self) -> int:
        return 1 + max((operand._depth for operand in self.operands), default=0)

    def _parts(self) -> Iterator["Expression"]:
        yield self
        for operand in self.operands:
            yield from operand._parts()


def expressions_in(declaration: Declaration) -> list[Expression]:
    """The fields and masks among a declaration's parameters."""
    return held_by(declaration, Expression)


def repeated_in(expressions: Iterable[Expression]) -> list[Expression]:
    """The parts that read a whole map, and that these fields and masks hold more than once."""
    counts = Counter(part for each in expressions for part in each._parts() if part.reads_whole)
    return [part for part, count in counts.items() if count > 1]


def revisions_of(expressions: Iterable[Expression]) -> int:
    """What these fields and masks add to the version of whatever holds them."""
    return sum(each.version - 1 for each in expressions)


def literal(value: Any) -> str:
    """A value's text in an expression. Equal numbers are written alike, so 8.0 is 8."""
    return repr(value + 0.0).removesuffix(".0") if isinstance(value, float) else repr(value)
