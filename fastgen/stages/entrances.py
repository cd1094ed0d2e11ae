"""Cutting an entrance in a picture that was drawn without one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastgen.core.geometry import CARDINAL
from fastgen.core.packing import Cells
from fastgen.kernels.placing.stencils import grown, outside_of, reached


class _Cut(NamedTuple):
    """A straight way through the wall. Its cells are given as `(y, x)`."""

    cells: list[tuple[int, int]]
    leads_to: tuple[int, int]


def entrance_for(drawn: Cells, floor: Cells) -> Cells:
    """The wall cells to open. There are none if the picture has an entrance already, or no floor.

    The entrance leads to the largest room behind the outer wall. It is where that wall is thinnest, and then as near
    the middle of a side as it can be.

    >>> floor = np.array([[0, 0, 0, 0, 0, 0, 0], [0, 1, 0, 1, 1, 1, 0], [0, 0, 0, 0, 0, 0, 0]], bool)
    >>> np.argwhere(entrance_for(np.ones_like(floor), floor)).tolist()
    [[2, 3]]
    """
    outside = outside_of(drawn)
    floor = np.pad(floor, 1)
    entrance = np.zeros_like(floor)
    if floor.any() and not (floor & grown(outside, CARDINAL)).any():
        inside = floor | ~(outside | np.pad(drawn, 1))  # The map shows through a hole, which may be walked over.
        cuts = list(_cuts(inside, outside))
        room_sizes = np.full(floor.shape, -1)
        for cut in cuts:
            if room_sizes[cut.leads_to] < 0:
                room = np.zeros_like(floor)
                room[cut.leads_to] = True
                room = reached(room, inside)
                room_sizes[room] = (room & floor).sum()
        best = min(cuts, key=lambda cut: (-room_sizes[cut.leads_to], len(cut.cells), _off_centre(cut, floor.shape)))
        entrance[*np.transpose(best.cells)] = True
    return entrance[1:-1, 1:-1]


def _cuts(inside: Cells, outside: Cells) -> Iterator[_Cut]:
    """Each cut from the outside that has nothing of the inside to its left or right, and so opens only one room."""
    for dy, dx in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        for start_y, start_x in np.argwhere(inside).tolist():
            cells = []
            y, x = start_y + dy, start_x + dx
            while not (outside[y, x] or inside[y, x] or inside[y + dx, x + dy] or inside[y - dx, x - dy]):
                cells.append((y, x))
                y, x = y + dy, x + dx
            if outside[y, x]:
                yield _Cut(cells, (start_y, start_x))


def _off_centre(cut: _Cut, shape: tuple[int, ...]) -> float:
    """How far along its side the cut is from the picture's middle."""
    axis = 1 if cut.cells[0][1] == cut.leads_to[1] else 0
    return abs(cut.leads_to[axis] - (shape[axis] - 1) / 2)
