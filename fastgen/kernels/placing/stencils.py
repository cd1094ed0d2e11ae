"""A vault's pictures as bits, in every turn, and the blocks that space vaults out. This needs only numpy.

A picture's frame is its box and a margin round it, and `boards` says how a frame's cells are held.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import CARDINAL, EIGHT
from fastgen.core.packing import Bits, Cells, pack

# A stencil is one turn of one picture, held as these boards.
DRAWN = 0  # The picture draws these cells.
FLOOR = 1  # It draws these as floor.
BODY = 2  # These are the drawn cells, and the undrawn holes that they enclose.
RIM = 3  # This floor touches the outside, if only at a corner.
ENTRANCES = 4  # This floor is one step from the outside.
OPEN = 5  # This is the part of the body that is neither drawn wall nor a closed pocket.
OWNED = 6  # These are the drawn cells and the closed pockets. They are locked, and join the layer.
BOARDS = 7

# These are the columns of `shapes`. `START` is the index of the stencil's first word, and `WORDS` the size of a board.
WIDTH, HEIGHT, START, WORDS, HAS_ENTRANCE = range(5)


class Stencils(NamedTuple):
    """The turns of the first picture, then those of the second, and so on."""

    boards: Bits  # These are all the boards of all the stencils, end to end.
    shapes: NDArray[np.int64]  # It has a row for each stencil.


class VaultBlocks(NamedTuple):
    """With a spacing, the world is cut into square blocks, and each gets at most one vault."""

    block_side: int
    site_side: int  # A vault's middle lies in a square of this side, in its block's corner.
    searched_side: int  # Only a part of that square is searched, which bounds the halo.
    reach: int  # A frame reaches this far from its middle.


def turns_of(cells: NDArray[np.generic], count: int) -> list[NDArray[np.generic]]:
    """The first `count` of the eight ways to turn and mirror the last two axes."""
    return [np.rot90(cells[..., ::-1] if turn >= 4 else cells, turn, (-2, -1)) for turn in range(count)]


def stencils_of(pictures: Sequence[tuple[Cells, Cells]], turns: int, margin: int) -> Stencils:
    """Each picture is given as its drawn cells and its floor."""
    boards = []
    shapes = []
    start = 0
    for drawn, floor in pictures:
        for parts in turns_of(_parts(drawn, floor), turns):
            height, width = (side - 2 for side in parts.shape[1:])
            frame = np.pad(parts, [(0, 0), (margin, margin), (margin - 1, margin)])
            boards.append(pack(frame).ravel())
            shapes.append((width, height, start, len(boards[-1]) // BOARDS, parts[ENTRANCES].any()))
            start += len(boards[-1])
    return Stencils(np.concatenate(boards), np.array(shapes, np.int64))


def _parts(drawn: Cells, floor: Cells) -> Cells:
    """The boards of one picture, each as an array of bools that is one cell larger all round."""
    outside = outside_of(drawn)
    drawn = np.pad(drawn, 1)
    floor = np.pad(floor, 1)
    rim = floor & grown(outside, EIGHT)
    entrances = floor & grown(outside, CARDINAL)
    within_reach = reached(entrances, ~outside & (floor | ~drawn))
    owned = drawn | ~(outside | within_reach)
    return np.stack([drawn, floor, ~outside, rim, entrances, within_reach, owned])


def outside_of(drawn: Cells) -> Cells:
    """The undrawn cells that a picture does not enclose. The result is one cell larger all round."""
    beyond = np.pad(np.zeros_like(drawn), 1, constant_values=True)
    return reached(beyond, ~np.pad(drawn, 1))


def grown(cells: Cells, steps: Sequence[tuple[int, int]]) -> Cells:
    height, width = cells.shape
    wider = np.zeros((height + 2, width + 2), np.bool_)
    for dx, dy in ((0, 0), *steps):
        wider[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width] |= cells
    return wider[1:-1, 1:-1]


def reached(cells: Cells, passable: Cells) -> Cells:
    while not np.array_equal(further := grown(cells, CARDINAL) & passable, cells):
        cells = further
    return cells
