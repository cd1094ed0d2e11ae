"""The cells at the points of a lattice, from as many small windows as there is time for."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from fastgen.core.geometry import Area, ceil_div
from fastgen.core.packing import pack, walls_at
from fastgen.maps.marks import Rows
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Job
from fastgen.pipeline.plan import Plan
from fastgen.viewer.limits import check_work, is_huge

_CALL_WORK = 2**21  # Calling a step takes about as long as so many cell updates.
_LEAST_ROWS = 32  # Sources work in blocks, so a single row takes about as long as so many.
_LEAST_SIDE = 64  # These bound the side of a window that stands for its surroundings.
_MOST_SIDE = 512


class Likeness(NamedTuple):
    patch: Patch  # It has a cell for each point.
    is_blurred: bool = False  # Whether each point shows some cell of its surroundings, and not its own.
    left_out: tuple[str, ...] = ()  # These name the stages that it does not show.


class _Spans(NamedTuple):
    """Where the windows lie along one axis."""

    starts: Rows
    length: int


class _Windows(NamedTuple):
    across: _Spans
    down: _Spans

    @property
    def first(self) -> Area:
        return Area(int(self.across.starts[0]), int(self.down.starts[0]), self.across.length, self.down.length)

    def work(self, plan: Plan) -> float:
        area = self.first._replace(height=max(self.down.length, _LEAST_ROWS))
        count = len(self.across.starts) * len(self.down.starts)
        return math.inf if is_huge(area) else count * (plan.work(area) + _CALL_WORK * len(plan.chain.slots))


def sample(plan: Plan, job: Job, columns: Rows, rows: Rows, most_work: float) -> Likeness:
    """The cells where these columns and rows cross. If that takes too long, each is drawn from a window nearby."""
    windows, stride = _affordable(plan, columns, rows, most_work)
    check_work(plan, windows.first)
    spacing = int(max(np.diff(columns[:2]).sum(), np.diff(rows[:2]).sum()))
    blur = 0 if stride == 1 else stride * spacing

    # Drawing at random keeps the true shares of wall and of each layer, and makes up no shapes.
    random = np.random.default_rng(0)
    shape = len(rows), len(columns)
    in_column, x = _drawn(windows.across, np.broadcast_to(columns, shape), blur, random)
    in_row, y = _drawn(windows.down, np.broadcast_to(rows[:, None], shape), blur, random)

    corners = itertools.product(windows.down.starts.tolist(), windows.across.starts.tolist())
    made = [plan.run(windows.first._replace(x=left, y=top), job) for top, left in corners]
    which = in_row * len(windows.across.starts) + in_column
    bits = pack(walls_at(np.concatenate([each.bits for each in made]), which, x, y)[None])
    layers = {
        name: pack(walls_at(np.concatenate([each.layers[name] for each in made]), which, x, y)[None])
        for name in made[0].layers
    }
    return Likeness(Patch(bits, Area(0, 0, len(columns), len(rows)), planes={**layers}), is_blurred=stride > 1)


def _affordable(plan: Plan, columns: Rows, rows: Rows, most_work: float) -> tuple[_Windows, int]:
    """The closest windows that take at most `most_work`, and how many points lie from one to the next."""
    if not is_huge((whole := _Windows(_spanning(columns), _spanning(rows))).first):
        return whole, 1
    side = min(max(plan.halo, _LEAST_SIDE), _MOST_SIDE)  # A window as wide as its halo takes little longer.
    for stride in (2**power for power in itertools.count()):
        bands = _Windows(whole.across, _apart(rows, stride, side))
        squares = bands._replace(across=_apart(columns, stride, side))
        windows = min(bands, squares, key=lambda each: each.work(plan))
        if windows.work(plan) <= most_work or stride > len(columns) + len(rows):
            break
    return windows, stride


def _spanning(points: Rows) -> _Spans:
    return _Spans(points[:1], int(points[-1] - points[0]) + 1)


def _apart(points: Rows, stride: int, side: int) -> _Spans:
    """Windows amid each run of `stride` points. None reaches past the last point, where the map may end."""
    if stride == 1:
        return _Spans(points, 1)
    length = min(side, _spanning(points).length)
    count = ceil_div(len(points), stride)
    middles = points[(2 * np.arange(count) + 1) * len(points) // (2 * count)]
    return _Spans(np.minimum(middles, points[-1] + 1 - length), length)


def _drawn(spans: _Spans, points: Rows, blur: int, random: np.random.Generator) -> tuple[Rows, Rows]:
    """For each point, the window to take its cell from, and how far into that window the cell lies."""
    if blur:
        points = points + random.integers(-blur // 2, blur // 2, points.shape)
    nearest = np.searchsorted((spans.starts[:-1] + spans.starts[1:]) // 2, points)
    offsets = points - spans.starts[nearest]
    return nearest, offsets % spans.length
