"""A random walk that digs, and that takes no step out of its box.

It is drawn on a canvas, four steps at a time. A *path* is where those steps end along one axis. It depends only on the
four random picks and on the *fence*, which is how near the box's two sides are on that axis. So it is looked up in a
table, and needs no branch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import CARDINAL, Rectangle
from fastgen.core.packing import Bits
from fastgen.core.random_streams import State, draw
from fastgen.kernels.arrays import Table
from fastgen.kernels.bitwise import Cell, dig_cell, is_in, is_within
from fastgen.kernels.dungeons.canvas import LONGEST_SIDE, Canvas, centre_on, holds
from fastgen.kernels.jit import allocating, helper, inlined

Paths = tuple[int, int]  # The path along x, and the path along y.

_REACH = 4  # Four steps lead no further than this.
_PICKS = 256  # There are this many ways to pick four steps, at two bits each.
_PATHS_AN_AXIS = (_REACH + 1) ** 2 * _PICKS
_NARROWEST_WITH_OPEN_GROUND = 32  # In a narrower box, a walk is too often near a side for open ground to pay.


def _paths() -> Table:
    """The path for each axis, each fence and each four picks. Its 16-bit fields say how far the walk has then moved:

    | after step 4, signed | after step 3, plus _REACH | after step 2, plus _REACH | after step 1, plus _REACH |
    """
    axis, cut_before, cut_after, picks = np.indices((2, _REACH + 1, _REACH + 1, _PICKS)).reshape(4, -1)
    place, paths = np.zeros((2, len(picks)), np.int64)
    for step in range(4):
        place += np.array(CARDINAL)[picks >> 2 * step & 3, axis]
        place = place.clip(cut_before - _REACH, _REACH - cut_after)
        paths |= place + (_REACH if step < 3 else 0) << 16 * step
    return paths


# Kernels take this as an argument, since a loop would build a constant's address anew on each turn.
PATHS = _paths()


class Guides(NamedTuple):
    """The tables that steps are looked up in."""

    paths: Table
    fences: NDArray[np.int16]  # For each axis and each place along the box, where its part of `paths` starts.
    box_size: Table  # The width and height that the fences were last set for.


class Pen(NamedTuple):
    """The box that a walk is penned in, and how it lies on the canvas. Cells in a pen count from the box's corner."""

    box: Rectangle
    origin: int  # Where its cell (-_REACH, -_REACH) is, or would be, among the canvas's cells.
    open_ground: Rectangle  # The cells from which four steps can leave neither the box nor the canvas.
    is_fenced: bool  # Whether all of the box is on the canvas, and its fences are set.


@allocating
def new_guides(paths: Table) -> Guides:
    return Guides(paths, np.empty((2, LONGEST_SIDE), np.int16), np.zeros(2, np.int64))


@inlined
def enter(bits: Bits, canvas: Canvas, guides: Guides, box: Rectangle, centre: Cell) -> Pen:
    """Get ready for walks in `box`, which start at `centre` on the map."""
    if not canvas.is_worth_using:
        return Pen(box, 0, (0, 0, 0, 0), False)
    if not holds(canvas, box):
        centre_on(bits, canvas, centre, 0)
    is_fenced = holds(canvas, box)
    for axis in range(2):
        if is_fenced and guides.box_size[axis] != box[2 + axis]:
            _set_fences(guides, axis, box[2 + axis])
    return _pen(canvas, box, is_fenced)


@helper
def _set_fences(guides: Guides, axis: int, length: int) -> None:
    guides.box_size[axis] = length
    for place in range(length):
        cut_before = max(_REACH - place, 0)
        cut_after = max(_REACH - (length - 1 - place), 0)
        guides.fences[axis, place] = axis * _PATHS_AN_AXIS + (cut_before * (_REACH + 1) + cut_after) * _PICKS


@inlined
def _pen(canvas: Canvas, box: Rectangle, is_fenced: bool) -> Pen:
    left, top = canvas.corner[0] - box[0], canvas.corner[1] - box[1]
    origin = -(top + _REACH) * canvas.width - (left + _REACH)
    if is_fenced and min(box[2], box[3]) < _NARROWEST_WITH_OPEN_GROUND:
        return Pen(box, origin, (0, 0, 0, 0), True)
    x, width = _open_span(left, canvas.width, box[2])
    y, height = _open_span(top, canvas.height, box[3])
    return Pen(box, origin, (x, y, width, height), is_fenced)


@inlined
def _open_span(canvas_start: int, canvas_length: int, box_length: int) -> tuple[int, int]:
    """Along one axis, where the open ground starts and how long it is."""
    start = max(canvas_start, 0) + _REACH
    stop = min(canvas_start + canvas_length, box_length) - _REACH
    return start, max(stop - start, 0)


@inlined
def wander(
    bits: Bits, canvas: Canvas, guides: Guides, pen: Pen, state: State, cell: Cell, steps: int
) -> tuple[Cell, Pen, State]:
    """Walk on from a floor cell of the pen, 16 steps to a draw. After a map's last walk, call `dig_out`."""
    while steps > 0:
        picks, state = draw(state)
        rest = min(steps, 16)
        steps -= 16
        # On open ground there are no fences, so these steps need not wait for them to be loaded.
        for _ in range(4):
            if rest < 4 or not is_in(cell, pen.open_ground):
                break
            cell = _draw_path(canvas, pen, cell, _open_paths(guides, picks), 4)
            picks >>= 8
            rest -= 4
        if rest and pen.is_fenced:
            cell = _draw_fenced(canvas, guides, pen, cell, picks, rest)
        elif rest:
            cell = _dig_steps(bits, guides, pen.box, cell, picks, rest)
            pen = _follow(bits, canvas, pen, cell)
    return cell, pen, state


@inlined
def radiate(
    bits: Bits, canvas: Canvas, guides: Guides, pen: Pen, state: State, centre: Cell, steps: int, leg: int
) -> State:
    """Take `steps` steps in all, and start again from the floor cell `centre` after every `leg` of them."""
    if pen.is_fenced and not pen.open_ground[2]:
        return _radiate_fenced(canvas, guides, pen, state, centre, steps, leg)
    while steps > 0:
        _, pen, state = wander(bits, canvas, guides, pen, state, centre, min(leg, steps))
        steps -= leg
    return state


@helper
def _radiate_fenced(
    canvas: Canvas, guides: Guides, pen: Pen, state: State, centre: Cell, steps: int, leg: int
) -> State:
    """`radiate` for a small room, where the tests in `wander` would take a quarter of the time."""
    while steps > 0:
        cell = centre
        rest = min(leg, steps)
        steps -= leg
        while rest >= 16:
            picks, state = draw(state)
            cell = _draw_fenced(canvas, guides, pen, cell, picks, 16)
            rest -= 16
        if rest:
            picks, state = draw(state)
            _draw_fenced(canvas, guides, pen, cell, picks, rest)
    return state


@inlined
def _draw_fenced(canvas: Canvas, guides: Guides, pen: Pen, cell: Cell, picks: int, steps: int) -> Cell:
    for _ in range(steps >> 2):
        cell = _draw_path(canvas, pen, cell, _fenced_paths(guides, cell, picks), 4)
        picks >>= 8
    if steps & 3:
        cell = _draw_path(canvas, pen, cell, _fenced_paths(guides, cell, picks), steps & 3)
    return cell


@inlined
def _fenced_paths(guides: Guides, cell: Cell, picks: int) -> Paths:
    across, down = guides.fences[0, np.uint64(cell[0])], guides.fences[1, np.uint64(cell[1])]
    four = picks & _PICKS - 1
    return guides.paths[np.uint64(across + four)], guides.paths[np.uint64(down + four)]


@inlined
def _open_paths(guides: Guides, picks: int) -> Paths:
    four = picks & _PICKS - 1
    return guides.paths[four], guides.paths[_PATHS_AN_AXIS + four]


@inlined
def _draw_path(canvas: Canvas, pen: Pen, cell: Cell, paths: Paths, steps: int) -> Cell:
    """Draw up to four steps, and give the cell that they end on."""
    x, y = cell
    xs, ys = paths
    here = pen.origin + y * canvas.width + x
    offsets = ys * canvas.width + xs  # No field overflows, so one product does for all four.
    for step in range(3):
        if step < steps:
            canvas.cells[np.uint64(here + _field(offsets, step))] = 1
    if steps < 4:
        return x + _field(xs, steps - 1) - _REACH, y + _field(ys, steps - 1) - _REACH
    canvas.cells[np.uint64(here + _REACH * (canvas.width + 1) + (offsets >> 48))] = 1
    return x + (xs >> 48), y + (ys >> 48)


@inlined
def _field(path: int, step: int) -> int:
    return path >> 16 * step & 0xFFFF


@inlined
def _dig_steps(bits: Bits, guides: Guides, box: Rectangle, cell: Cell, picks: int, steps: int) -> Cell:
    """Where the canvas is of no use, take one step at a time, straight into the map."""
    x, y = cell
    left, top, width, height = box
    for _ in range(steps):
        xs, ys = _open_paths(guides, picks)
        to_x, to_y = x + _field(xs, 0) - _REACH, y + _field(ys, 0) - _REACH
        x = to_x if is_within(to_x, width) else x
        y = to_y if is_within(to_y, height) else y
        dig_cell(bits, left + x, top + y)
        picks >>= 2
    return x, y


@inlined
def _follow(bits: Bits, canvas: Canvas, pen: Pen, cell: Cell) -> Pen:
    """Move the canvas, if the walk has come too near its edge."""
    if not canvas.is_worth_using:
        return pen
    centre_on(bits, canvas, (pen.box[0] + cell[0], pen.box[1] + cell[1]), canvas.width // 2 - _REACH - 1)
    return _pen(canvas, pen.box, False)
