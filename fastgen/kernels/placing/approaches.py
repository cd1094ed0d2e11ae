"""Digging round one vault, within its frame: the ways that it cut are joined again, and so is each entrance.

Floor that was joined within the frame is joined within it afterwards. So the whole map's floor is never split, and no
cell beyond the frame need be seen. A site where that cannot be done is refused.
"""

from typing import NamedTuple

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import copy_row
from fastgen.kernels.bit_logic import ONE, Word
from fastgen.kernels.bitwise import NOTHING, first_shared, has_cell, put, sideways
from fastgen.kernels.hashing import hash_at
from fastgen.kernels.jit import helper, inlined
from fastgen.kernels.placing.boards import above_or_below, around, beside, flood_from, overlaps
from fastgen.kernels.placing.stencils import BODY, DRAWN, ENTRANCES, FLOOR, OPEN, RIM
from fastgen.kernels.regions.flooding import UNTIL_FULL, flood_board

# `work` is a stack of boards, with these rows. The caller fills in the first four, and reads `DUG`.
OLD_FLOOR = 0
ROOMS = 1
KEPT = 2  # These are the locked cells and the places. No way leads over them, and no tunnel comes next to them.
DIGGABLE = 3
DUG = 4
_PASSABLE = 5  # These can be walked on without digging.
_ACROSS = 6  # A tunnel may enter and leave these cells along x.
_DOWN = 7  # The same holds here along y. So a tunnel can go straight through a room's wall, but never along it.
_WAITING = 8  # These are the vault's cells, or its entrances, that have not been dealt with yet.
_GOAL = 9  # A tunnel may end at any of these.
_JOINED = 10  # It may start from any of these.
_PATH = 11  # This is its middle line.
_SIDES = 12  # These cells give it its width.
WAVES = 13  # From here on, each board has the cells within one more step of where a tunnel starts.

_WIDEST_DOOR = 5  # A longer entrance is an open side, and its tunnel need not be as wide.


class Digging(NamedTuple):
    stride: int  # A row of a board has this many words.
    girth: int  # Tunnels are about this wide.
    wanders: bool
    key: Word


@helper
def dig_approaches(work: Bits, stencil: Bits, digging: Digging, longest_detour: int, longest_approach: int) -> bool:
    """Work out `DUG`, and return whether the site will do. The limits are in steps, for each tunnel."""
    _survey(work, stencil, digging.stride)
    return (
        _join_cut_ways(work, stencil, digging, longest_detour)
        and _join_entrances(work, stencil, digging, longest_approach)
        and _join_holes(work, stencil, digging)
    )


@helper
def _survey(work: Bits, stencil: Bits, stride: int) -> None:
    """Work out which cells can be walked on, and which can be dug along each axis."""
    work[DUG:WAVES].fill(0)
    rooms = work[ROOMS]
    kept = work[KEPT]
    for word in range(stride, len(rooms) - stride):
        # These are the walls of the rooms: those that run along x, those along y, and the corners where they meet.
        level_walls = above_or_below(rooms, word, stride)
        upright_walls = beside(rooms, word)
        corners = around(rooms, word, stride) & ~level_walls & ~upright_walls
        work[DIGGABLE, word] &= ~(stencil[BODY, word] | rooms[word] | corners | around(kept, word, stride))
        work[OLD_FLOOR, word] &= ~kept[word]
        passable = work[OLD_FLOOR, word] & ~stencil[BODY, word] | stencil[RIM, word]
        work[_PASSABLE, word] = passable
        work[_ACROSS, word] = passable | work[DIGGABLE, word] & ~level_walls
        work[_DOWN, word] = passable | work[DIGGABLE, word] & ~upright_walls


@helper
def _join_cut_ways(work: Bits, stencil: Bits, digging: Digging, longest: int) -> bool:
    """Rejoin the floor that the vault has split. Ways lead round it, not through, since a game may lock its doors."""
    waiting = work[_WAITING]
    goal = work[_GOAL]
    copy_row(waiting, stencil[BODY])
    while overlaps(waiting, work[OLD_FLOOR]):
        # Take one old region that the vault lies on. What is left of it round the vault must become one region again.
        flood_from(goal, first_shared(waiting, work[OLD_FLOOR]), work[OLD_FLOOR], digging.stride)
        for word in range(len(goal)):
            waiting[word] &= ~goal[word]
            goal[word] &= ~stencil[BODY, word]
        cell = first_shared(goal, goal)
        if cell >= 0:
            work[_JOINED].fill(0)
            put(work[_JOINED], cell)
            if not _join_all(work, stencil, digging, longest):
                return False
    return True


@helper
def _join_entrances(work: Bits, stencil: Bits, digging: Digging, longest: int) -> bool:
    """Dig from each entrance to the nearest floor outside the vault."""
    waiting = work[_WAITING]
    joined = work[_JOINED]
    copy_row(waiting, stencil[ENTRANCES])
    while overlaps(waiting, waiting):
        flood_from(joined, first_shared(waiting, waiting), stencil[RIM], digging.stride)
        for word in range(len(waiting)):
            waiting[word] &= ~joined[word]
            work[_GOAL, word] = work[_PASSABLE, word] & ~stencil[BODY, word]
        if not _tunnel(work, stencil, digging, longest):
            return False
    return True


@helper
def _join_holes(work: Bits, stencil: Bits, digging: Digging) -> bool:
    """Where the map shows through a hole in the picture, it must neither block the vault nor leave floor cut off."""
    any_holes = NOTHING
    for word in range(work.shape[1]):
        holes = stencil[OPEN, word] & ~stencil[DRAWN, word]
        any_holes |= holes
        work[DIGGABLE, word] = holes
        floor = stencil[OPEN, word] & stencil[FLOOR, word] | holes & work[OLD_FLOOR, word]
        work[_PASSABLE, word] = work[_GOAL, word] = floor
        work[_ACROSS, word] = work[_DOWN, word] = stencil[OPEN, word]
        work[_JOINED, word] = stencil[ENTRANCES, word]
    return not any_holes or _join_all(work, stencil, digging, len(work))


@helper
def _join_all(work: Bits, stencil: Bits, digging: Digging, longest: int) -> bool:
    """Dig until every cell of the goal can be reached from the joined ones."""
    goal = work[_GOAL]
    while True:
        flood_board(work[_JOINED], work[_PASSABLE], digging.stride, UNTIL_FULL)
        for word in range(len(goal)):
            goal[word] &= ~work[_JOINED, word]
        if not overlaps(goal, goal):
            return True
        if not _tunnel(work, stencil, digging, longest):
            return False


@helper
def _tunnel(work: Bits, stencil: Bits, digging: Digging, longest: int) -> bool:
    """Dig a shortest way from the joined cells to any of the goal's, if it takes no more than `longest` steps."""
    stride = digging.stride
    across = work[_ACROSS]
    down = work[_DOWN]
    copy_row(work[WAVES], work[_JOINED])
    for steps in range(1, min(longest + 1, len(work) - WAVES)):
        last = work[WAVES + steps - 1]
        wave = work[WAVES + steps]
        wave.fill(0)
        fresh = NOTHING
        for word in range(stride, len(wave) - stride):
            along_x = sideways(
                last[word - 1] & across[word - 1], last[word] & across[word], last[word + 1] & across[word + 1]
            )
            along_y = last[word - stride] & down[word - stride] | last[word + stride] & down[word + stride]
            wave[word] = last[word] | along_x & across[word] | along_y & down[word]
            fresh |= wave[word] ^ last[word]
        end = first_shared(wave, work[_GOAL])
        if end >= 0:
            if steps > 1:
                _dig_back(work, stencil, digging, end, steps)
            return True
        if not fresh:
            break
    return False


@helper
def _dig_back(work: Bits, stencil: Bits, digging: Digging, end: int, steps: int) -> None:
    """Dig from `end` back to the start, one wave at a time. Unless the way wanders, it turns only when it must."""
    stride, girth, wanders, key = digging
    path = work[_PATH]
    sides = work[_SIDES]
    path.fill(0)
    sides.fill(0)
    cell = end
    heading = 0
    for step in range(steps - 1, -1, -1):
        random = int(np.int64(hash_at(key, cell) >> ONE))
        if wanders:
            heading = random & 3
        while not _leads_back(work, cell, heading, step, stride):
            heading = (heading + 1) % 4
        cell += _move(heading, stride)
        if not has_cell(work[_PASSABLE], cell):
            put(path, cell)
            _add_blob(sides, cell, girth, random >> 2 if wanders else 0, stride)
    if has_cell(stencil[ENTRANCES], cell):
        _match_door(sides, path, stencil[ENTRANCES], cell, _move(heading + 1, stride))
    crossed_walls = NOTHING  # These cells of the path go through a room's wall.
    for word in range(len(path)):
        crossed_walls |= path[word] & ~(work[_ACROSS, word] & work[_DOWN, word])
    for word in range(len(path)):
        sides[word] &= work[DIGGABLE, word] & ~work[_PASSABLE, word]
        if not crossed_walls:  # A tunnel that only passes a room leaves its wall whole.
            sides[word] &= work[_ACROSS, word] & work[_DOWN, word]
    flood_board(path, sides, stride, UNTIL_FULL)  # A side cell is dug only if it joins the path.
    for word in range(len(path)):
        work[DUG, word] |= path[word]
        work[_PASSABLE, word] |= path[word]
        work[_ACROSS, word] |= path[word]
        work[_DOWN, word] |= path[word]


@inlined
def _move(heading: int, stride: int) -> int:
    """What a step adds to a cell. Headings 0 to 3 are right, down, left and up."""
    length = 64 * stride if heading & 1 else 1
    return -length if heading & 2 else length


@inlined
def _leads_back(work: Bits, cell: int, heading: int, step: int, stride: int) -> bool:
    """Whether a move from `cell` is allowed, and ends within `step` steps of the tunnel's start."""
    allowed = work[_DOWN if heading & 1 else _ACROSS]
    neighbour = cell + _move(heading, stride)
    return has_cell(allowed, cell) and has_cell(allowed, neighbour) and has_cell(work[WAVES + step], neighbour)


@helper
def _add_blob(board: Bits, cell: int, girth: int, random: int, stride: int) -> None:
    """Add a square round `cell`. Bits of `random` enlarge it, shift it, and cut the corners off a large one."""
    side = girth + (random & 1)
    left = (side - (random >> 1 & 1)) // 2
    top = (side - (random >> 2 & 1)) // 2
    for y in range(side):
        inset = 1 if random and side > 3 and y in (0, side - 1) else 0
        for x in range(inset, side - inset):
            _add_if_held(board, cell + 64 * stride * (y - top) + x - left)


@helper
def _match_door(board: Bits, path: Bits, entrances: Bits, cell: int, along: int) -> None:
    """Make a tunnel as wide as the entrance at `cell`, by adding shifted copies of its path. `along` is one shift."""
    first = last = 0
    while has_cell(entrances, cell + (first - 1) * along):
        first -= 1
    while has_cell(entrances, cell + (last + 1) * along):
        last += 1
    if 0 < last - first < _WIDEST_DOOR:
        for each in range(64 * len(path)):
            if has_cell(path, each):
                for offset in range(first, last + 1):
                    _add_if_held(board, each + offset * along)


@inlined
def _add_if_held(board: Bits, cell: int) -> None:
    if 0 <= cell < 64 * len(board):
        put(board, cell)
