"""Turning marks into cells, and cells into places. The planes' corner is `(left, top)` in the world."""

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.bitwise import fill, ones_in
from fastgen.kernels.jit import kernel


@kernel
def cover(planes: Bits, marks: Table, starts: Table, left: int, top: int, width: int) -> None:
    """Set the cells of rectangles or places. Several kinds of `marks` lie end to end, with a row of `starts` each."""
    for kind in range(len(starts)):
        for index in range(len(planes)):
            plane = planes[index]
            for i in range(starts[kind, index], starts[kind, index + 1]):
                x, y = marks[i, 0] - left, marks[i, 1] - top
                across, down = (marks[i, 2], marks[i, 3]) if marks.shape[1] > 2 else (1, 1)
                fill(plane, x, y, min(across, width - x), down)
        marks = marks[starts[kind, -1] :]


@kernel
def list_places(cells: Table, starts: Table, planes: Bits, left: int, top: int) -> None:
    """List the `(x, y)` of each set bit, in reading order. `starts` gets the row at which each later map begins."""
    count = 0
    for index in range(len(planes)):
        for y in range(planes.shape[1]):
            for word in range(planes.shape[2]):
                for bit in ones_in(planes[index, y, word]):
                    cells[count, 0], cells[count, 1] = left + 64 * word + bit, top + y
                    count += 1
        starts[index + 1] = count
