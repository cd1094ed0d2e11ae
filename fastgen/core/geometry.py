"""Points and rectangles of cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

# An Area as a plain tuple. A call to a kernel is far quicker with these than with named tuples.
Rectangle = tuple[int, int, int, int]

CARDINAL = ((0, 1), (1, 0), (0, -1), (-1, 0))
DIAGONAL = ((1, 1), (1, -1), (-1, -1), (-1, 1))
EIGHT = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))


@dataclass(frozen=True, slots=True)
class Point:
    """A cell. It unpacks as `x, y` but is no tuple, so `walls[point]` raises: write `walls[point.yx]`.

    >>> Point(3, 1).yx
    (1, 3)
    """

    x: int
    y: int

    @property
    def yx(self) -> tuple[int, int]:
        return self.y, self.x

    def __iter__(self) -> Iterator[int]:
        return iter((self.x, self.y))


class Area(NamedTuple):
    """A rectangle `(x, y, width, height)`.

    >>> Area(0, 0, 4, 2).grown(1)
    Area(x=-1, y=-1, width=6, height=4)
    """

    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def grown(self, margin: int) -> "Area":
        return Area(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)

    def shrunk(self, factor: int) -> "Area":
        """The cells that cover this area, in a map whose sides are `factor` times shorter."""
        if factor == 1:
            return self
        x, y = self.x // factor, self.y // factor
        return Area(x, y, ceil_div(self.right, factor) - x, ceil_div(self.bottom, factor) - y)

    def enlarged(self, factor: int) -> "Area":
        return Area(factor * self.x, factor * self.y, factor * self.width, factor * self.height)

    def within(self, other: "Area") -> "Area":
        """The part of this area that lies in `other`."""
        x, y, width, height = self
        left, top, across, down = other
        if left <= x and top <= y and x + width <= left + across and y + height <= top + down:
            return self
        right, bottom = min(x + width, left + across), min(y + height, top + down)
        x, y = max(x, left), max(y, top)
        return Area(x, y, max(right - x, 0), max(bottom - y, 0))

    def joined(self, other: "Area") -> "Area":
        """The least area that holds both."""
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Area(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def relative_to(self, other: "Area") -> "Area":
        return Area(self.x - other.x, self.y - other.y, self.width, self.height)

    def word_aligned(self) -> "Area":
        """This area, stretched left to the start of a 64-cell word."""
        spare = self.x % 64
        return Area(self.x - spare, self.y, self.width + spare, self.height) if spare else self

    def slices(self) -> tuple[slice, slice]:
        """The index of this area in a `[y, x]` array."""
        return slice(self.y, self.bottom), slice(self.x, self.right)

    def tiles(self, width: int, height: int) -> Iterator["Area"]:
        """Tiles that cover this area, in reading order. Those at the far edges are cut short."""
        for y in range(self.y, self.bottom, height):
            for x in range(self.x, self.right, width):
                yield Area(x, y, min(width, self.right - x), min(height, self.bottom - y))

    def pieces(self, cells: int, shortest: int, unit: int = 1) -> list["Area"]:
        """Cut this area into nearly equal tiles of about `cells` cells, with sides of at least about `shortest`.

        The cuts fall between words, and on multiples of `unit` from the area's corner.
        """
        height = _even_share(self.height, max(ceil_div(cells, self.width), shortest))
        width = _even_share(self.width, max(ceil_div(cells, height), shortest))
        across = max(unit, 64)
        return list(self.tiles(across * ceil_div(width, across), unit * ceil_div(height, unit)))


def ceil_div(total: int, part: int) -> int:
    return -(-total // part)


def _even_share(total: int, about: int) -> int:
    """The length of each part, if `total` is cut into equal parts of `about` that length."""
    return ceil_div(total, max(round(total / about), 1))


# Every window of an endless world lies within ENDLESS_WINDOWS. The world's own edge is so far beyond that none sees it.
ENDLESS_WINDOWS = Area(0, 0, 0, 0).grown(2**52)
ENDLESS = ENDLESS_WINDOWS.grown(2**52)
