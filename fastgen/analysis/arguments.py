"""The arguments of analysis functions: one map or many, and the cells that a caller names in them."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import bad_type, bad_value
from fastgen.core.geometry import Point
from fastgen.core.packing import Bits, walls_at
from fastgen.core.ragged import Ragged
from fastgen.core.threads import run_all, thread_count
from fastgen.maps import Batch, Grid, as_maps
from fastgen.pipeline.pieces import batch_slices

Result = TypeVar("Result")
Points = NDArray[np.int64]


class Maps(NamedTuple):
    """A caller's map or batch, held as a batch either way."""

    bits: Bits  # Its shape is (maps, height, words).
    width: int
    is_batch: bool

    @staticmethod
    def of(grid: Grid | Batch) -> "Maps":
        maps = as_maps(grid)
        return Maps(maps.bits if isinstance(maps, Batch) else maps.bits[None], maps.width, isinstance(maps, Batch))

    @property
    def height(self) -> int:
        return self.bits.shape[1]

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.bits), self.height, self.width

    def in_slices(self, work: Callable[[slice], Result], threads: int | None, each: int = 1) -> list[Result]:
        """Run `work` on slices of a list that has `each` items for each map. Slices are short, so Ctrl-C is prompt."""
        count = each * len(self.bits)
        if count == 1 and threads is None:
            return [work(slice(0, 1))]
        threads = thread_count(threads)
        a_map_an_item = np.broadcast_to(np.uint64(0), (count, *self.bits.shape[1:]))  # Only its shape is read.
        return run_all(work, batch_slices(a_map_an_item, 2**22, threads), threads)

    def gathered(self, work: Callable[[slice], Ragged], threads: int | None, each: int = 1) -> Ragged:
        """As `in_slices`, with the results joined."""
        return Ragged.joined(self.in_slices(work, threads, each) or [work(slice(0))])

    def as_given(self, results: Any) -> Any:
        """The results as the caller expects them: without the leading axis, if there was one map."""
        return results if self.is_batch else results[0]

    def named(self, index: int) -> str:
        """How an error names one of the maps."""
        return f"map {index}" if self.is_batch else "the grid"

    def floor_cells(self, name: str, given: Any, several: bool = False, other_form: str = "") -> Points:
        """Check that the argument `name` gives floor cells, and return them as `(maps, 2)`.

        If `several` are allowed and given, the shape is `(maps, k, 2)`. One `(x, y)` serves every map. `other_form` is
        what else the caller takes, for an error's message.
        """
        count = len(self.bits)
        if count == 1 and type(given) in (Point, tuple) and len(point := (*given,)) == 2:
            x, y = point  # One good point is checked without numpy, whose calls would take longer.
            if (
                type(x) is type(y) is int
                and 0 <= x < self.width
                and 0 <= y < self.height
                and not self.bits.item(0, y, x >> 6) >> (x & 63) & 1
            ):
                return np.array([point], np.int64)
        cells = self._as_points(name, given, several, other_form)
        points = cells if cells.ndim == 3 else cells[:, None]
        x, y = points[..., 0], points[..., 1]
        if (wrong := (points.view(np.uint64) >= (self.width, self.height)).any(axis=2)).any():
            reason = f"should be an (x, y) within {self.width}x{self.height}"
        elif (wrong := walls_at(self.bits, np.arange(count)[:, None], x, y)).any():
            reason = "is a wall, and should be the (x, y) of a floor cell"
        else:
            return cells
        index, which = np.argwhere(wrong)[0]
        if self.is_batch:
            reason = f"in map {index}, {reason}"
        raise bad_value(name, tuple(points[index, which].tolist()), reason)

    def _as_points(self, name: str, given: Any, several: bool, other_form: str) -> Points:
        if isinstance(given, Point):
            given = (*given,)
        elif isinstance(given, Iterable) and not isinstance(given, np.ndarray | str):
            given = [(*each,) if isinstance(each, Point) else each for each in given]
        try:
            points = np.asarray(given)
        except ValueError:
            points = np.empty(0)
        if points.dtype.kind in "iu" and points.shape[-1:] == (2,):
            if points.ndim == 1:
                return np.tile(points.astype(np.int64), (len(self.bits), 1))
            points = points if self.is_batch else points[None]
            if points.ndim <= 2 + several and len(points) == len(self.bits):
                return np.array(points, np.int64, order="C")
        forms = ["(x, y)", "(N, 2)"] if self.is_batch else ["(x, y)"]
        if several:
            forms.append("(N, k, 2)" if self.is_batch else "(k, 2)")
        if other_form:
            forms.append(other_form)
        raise bad_type(name, given, f"should be whole numbers, as {' or '.join(forms)}")
