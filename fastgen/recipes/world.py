"""One map of any size, for a game that asks for small chunks."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastgen.analysis.autotile import autotile
from fastgen.core.checks import MAX_COORDINATE, bad_value, rectangle, whole
from fastgen.core.geometry import Area, Point
from fastgen.core.seeds import Seed, as_seed
from fastgen.maps import Map, from_patch, patch_of
from fastgen.maps.patch import Assembly, Patch
from fastgen.maps.provenance import Provenance
from fastgen.recipes.squares import Square, Squares

if TYPE_CHECKING:
    from fastgen.recipes.recipe import Recipe

SQUARE_SIDE = 1024
MOST_SQUARES = 256  # They hold 32 MB of cells, and as much again for each layer.
FARTHEST_FLOOR = 4096


class World:
    """The map of a `recipe` and a `seed`, made a square at a time and kept in a bounded cache.

    Threads may share it. A recipe without windows is one square.

    >>> world = fastgen.EndlessCave(zoom=2, connect=True).world(seed=7)
    >>> x, y = world.nearest_floor(0, 0)
    >>> world.window(x, y, 32, 32).floor[0, 0].item()
    True
    """

    def __init__(self, recipe: "Recipe", seed: Seed) -> None:
        self.recipe = recipe
        self.seed = as_seed(seed)
        self._bounds = recipe.plan.bounds
        self._side = SQUARE_SIDE if recipe.plan.has_windows else 2**31
        # Only a recipe with windows can make a window again by itself.
        self._maker: Recipe | None = recipe if recipe.plan.has_windows else None
        self._squares = Squares(partial(_make_square, recipe, self.seed, self._side), MOST_SQUARES)
        self._prefetched: list[Square] = []
        self._is_first_window = True

    def window(self, x: int, y: int, width: int, height: int) -> Map:
        """The rectangle `(x, y, width, height)`, as `recipe.window` gives it."""
        area = self._area(x, y, width, height)
        if self._prefetched:
            self._get_head_start(area)
        self._is_first_window = False
        return self._cut(area)

    def prefetch(self, x: int, y: int) -> None:
        """Return at once, and make the 3x3 squares around the cell `(x, y)` in the background, nearest first.

        Call it in every frame, before `window`. If a square cannot be made, the call that needs it gets the error.

        >>> world = fastgen.EndlessCave(connect=True).world(seed=7)
        >>> for x in range(0, 100, 10):
        ...     world.prefetch(x, 0)
        ...     view = world.window(x - 40, -25, 80, 50)
        """
        cell = self._cell(x, y)

        def squared_distance(square: Square) -> int:
            area = Area(*square, 1, 1).enlarged(self._side)
            across = max(area.x - cell.x, cell.x - area.right + 1, 0)
            down = max(area.y - cell.y, cell.y - area.bottom + 1, 0)
            return across**2 + down**2

        self._prefetched = sorted(self._squares_in(cell.grown(self._side)), key=squared_distance)
        self._squares.want(self._prefetched)

    def autotile(self, x: int, y: int, width: int, height: int, **options: Any) -> NDArray[np.uint8]:
        """`fastgen.autotile` with these `options`, for `(x, y, width, height)`. It sees beyond that rectangle."""
        area = self._area(x, y, width, height)
        seen = area.grown(1).within(self._bounds)
        masks = autotile(self.window(*seen), **options)
        more = len(masks) - seen.height  # Masks of corners have one more row and column.
        return masks[Area(area.x, area.y, area.width + more, area.height + more).relative_to(seen).slices()].copy()

    def nearest_floor(self, x: int, y: int) -> Point:
        """The floor cell nearest to `(x, y)` in a straight line. Of several, it is the first in reading order."""
        x, y, _, _ = self._cell(x, y)
        for radius in (4**power for power in range(1, FARTHEST_FLOOR.bit_length() // 2 + 1)):
            seen = Area(x, y, 1, 1).grown(radius).within(self._bounds)
            found = _nearest(self._cut(seen), x - seen.x, y - seen.y)
            if found is None:
                continue
            squared_distance, row, column = found
            if squared_distance <= radius**2 or seen == self._bounds:
                return Point(seen.x + column, seen.y + row)
        raise ValueError(f"there is no floor within {FARTHEST_FLOOR} cells of {(x, y)}")

    def _cell(self, x: int, y: int) -> Area:
        x, y = (whole(name, value, -MAX_COORDINATE, MAX_COORDINATE) for name, value in (("x", x), ("y", y)))
        return self._area(x, y, 1, 1)

    def _area(self, x: int, y: int, width: int, height: int) -> Area:
        left, top, across, down = self._bounds
        if not type(x) is type(y) is type(width) is type(height) is int or width < 1 or height < 1:
            x, y, width, height = rectangle("window", (x, y, width, height), 1)
        if not (left <= x <= left + across - width and top <= y <= top + down - height):
            raise bad_value("window", (x, y, width, height), f"should lie within {tuple(self._bounds)}")
        return Area(x, y, width, height)

    def _squares_in(self, area: Area) -> list[Square]:
        return [Square(x, y) for x, y, _, _ in area.within(self._bounds).shrunk(self._side).tiles(1, 1)]

    def _get_head_start(self, view: Area) -> None:
        """If the player has just arrived, wait for the prefetched squares that are only a few steps from `view`.

        The background could not make those in time, so the next frames would have to wait as well.
        """
        if max(view.width, view.height) > self._side:
            return  # This is no player's view.
        if self._is_first_window or not all(map(self._squares.ready, self._squares_in(view))):
            for square in self._squares_in(view.grown(self._side // 4)):
                if square in self._prefetched:
                    with suppress(Exception):  # The error is for the call that needs this square.
                        self._squares.get(square)

    def _cut(self, area: Area) -> Map:
        x, y, width, height = area
        side = self._side
        if x % side + width <= side and y % side + height <= side:
            held = self._squares.get(Square(x // side, y // side))
        elif (squares := area.shrunk(side)).width * squares.height <= MOST_SQUARES // 4:
            held = self._joined(squares, area)
        else:  # That many squares would only push all others out of the cache.
            return self.recipe.window(*area, seed=self.seed)
        return from_patch(held.window(area), Provenance(self._maker, (self.seed,), (x, y)))

    def _joined(self, squares: Area, wanted: Area) -> Patch:
        """The wanted rows of these squares, as one patch."""
        rows = squares.enlarged(self._side)._replace(y=wanted.y, height=wanted.height).within(self._bounds)
        whole = Assembly(1, rows)
        for column, row, _, _ in squares.tiles(1, 1):
            square = self._squares.get(Square(column, row))
            whole.add(square.window(rows.within(square.area)))
        return whole.finished()

    def __reduce__(self) -> tuple[Any, ...]:
        return World, (self.recipe, self.seed)

    def __repr__(self) -> str:
        return f"{self.recipe!r}.world({self.seed!r})"


def _make_square(recipe: "Recipe", seed: Seed, side: int, square: Square, threads: int | None) -> Patch:
    if not recipe.plan.has_windows:
        return patch_of(recipe.generate(seed, threads=threads))
    area = Area(*square, 1, 1).enlarged(side).within(recipe.plan.bounds)
    # With "auto", the first squares would be made in numpy, and some later frame would wait for numba to load.
    return patch_of(recipe.window(*area, seed=seed, backend="numba", threads=threads)).moved_to(area.x, area.y)


def _nearest(level: Map, x: int, y: int) -> tuple[int, int, int] | None:
    """The floor cell nearest to (x, y), as its squared distance, its row and its column.

    In each row, only the first floor to the left of column x and the first to the right need be tried.
    """
    found = []
    for side, way in ((level.floor[:, x::-1], -1), (level.floor[:, x:], 1)):
        steps = side.argmax(1)
        rows = np.arange(level.height)
        rows = rows[side[rows, steps]]
        if len(rows):
            squares = steps[rows] ** 2 + (rows - y) ** 2
            row = int(rows[squares.argmin()])
            found.append((int(squares.min()), row, x + way * int(steps[row])))
    return min(found, default=None)
