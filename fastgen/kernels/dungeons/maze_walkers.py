"""Depth-first mazes, dug by six walkers that take turns.

A maze is a grid of nodes, where its passages may cross. A step mostly waits for loads and has no branch, so the
processor overlaps the steps of all six walkers. They need no stack, since each node points back to the one that it was
dug from. Small mazes get a walker each. A large one gets all six: now and then a walker's way back is cut off from it,
and handed to the next walker that runs out of work.
"""

from typing import NamedTuple

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Bytes, Table
from fastgen.kernels.bit_logic import Word
from fastgen.kernels.hashing import number_below
from fastgen.kernels.jit import allocating, helper, inlined

Around = tuple[Bytes, Bytes, Bytes, Bytes]  # Four shifted views of the nodes: `around[side][i]` is next to node i.
Walker = tuple[int, int, Word]  # The index of its node, that node's byte, and its random state.
Walkers = tuple[Table, Bits]  # The indices of their nodes, and their random states.

EAST, SOUTH, WEST, NORTH = range(4)  # The opposite of a side is `side ^ 2`.

# A node is one byte, `0SBB000D`. The three zeros let four neighbours, each shifted by its side, merge their D bits.
DUG = 0x01
BACK = 0x30  # The side that the node was dug from.
STOP = 0x40  # A walker does not go back from here.
BACK_SHIFT = 4
ALL_SIDES = 0x0F

WALKERS = 6
CHOICE_BITS = 4
MULTIPLIER = np.uint64(0xD1342543DE82EF95)  # A state is multiplied by this at each step. Its top bits are the choice.
_SPELL = 256  # The walkers take this many steps between looks for idle ones.
_SPELLS_A_CUT = 32  # Each cut makes a fork in the maze, so cuts are rare.


class Layout(NamedTuple):
    """How a maze's nodes lie in a flat array. A ring of nodes that count as dug goes round them."""

    columns: int
    rows: int
    stride: int


def _move(node: int, choice: int) -> tuple[int, int, int]:
    """A walker's step in x and in y, and the byte that it adds there. `node` has its dug sides in its low bits."""
    steps = (1, 0), (0, 1), (-1, 0), (0, -1)
    sides = [side for side in range(4) if not node >> side & 1]
    if not sides:
        return (0, 0, 0) if node & STOP else (*steps[node >> BACK_SHIFT], 0)
    # Of three sides, straight on gets the odd choice, so that no side is favoured.
    side = sorted(sides, key=lambda side: side ^ 2 in sides)[choice % len(sides)]
    return *steps[side], DUG | (side ^ 2) << BACK_SHIFT


_MOVES = np.array([_move(node, choice) for node in range(2 * STOP) for choice in range(2**CHOICE_BITS)], np.int8)


@allocating
def moves_for(stride: int) -> Table:
    """The moves, by `node << CHOICE_BITS | choice`. Each is `change of index << 8 | byte to add to the new node`."""
    moves = np.empty(len(_MOVES), np.int64)
    for index in range(len(moves)):
        moves[index] = _MOVES[index, 0] + _MOVES[index, 1] * stride << 8 | _MOVES[index, 2]
    return moves


@helper
def plant(nodes: Bytes, corner: int, layout: Layout, random: Word) -> int:
    """Clear the maze that starts at index `corner`, dig one random node as its root, and return the root's index."""
    columns, rows, stride = layout
    for row in range(1, rows + 1):
        ring = corner + row * stride
        # The rest of the ring points east. This side must not, or it would seem to lead into the maze.
        nodes[ring] = DUG | STOP | WEST << BACK_SHIFT
        nodes[ring + 1 : ring + 1 + columns] = 0
    row, column = divmod(number_below(random, columns * rows), columns)
    root = corner + (row + 1) * stride + column + 1
    nodes[root] = DUG | STOP
    return root


@allocating
def walk_together(nodes: Bytes, around: Around, moves: Table, walkers: Walkers, offsets: Table) -> None:
    """Dig one maze with all the walkers. One that is idle takes up a way back that was cut off from another."""
    places = walkers[0]
    ways_back = [0][:0]  # It starts empty, but numba needs to see what it will hold.
    spells = 0
    busy = WALKERS
    while busy:
        walk(nodes, around, moves, walkers, _SPELL)
        spells += 1
        busy = 0
        for walker in range(WALKERS):
            here = places[walker]
            if not nodes[here] & STOP and (spells % _SPELLS_A_CUT == 0 or not ways_back):
                ways_back.append(here + offsets[nodes[here] >> BACK_SHIFT])
                nodes[here] |= STOP
            elif ways_back and _is_idle(nodes, around, here):
                places[walker] = ways_back.pop()
            busy += not _is_idle(nodes, around, places[walker])
        busy += len(ways_back)


@inlined
def _is_idle(nodes: Bytes, around: Around, here: int) -> bool:
    return bool(nodes[here] & STOP and _dug_neighbours(around, here) == ALL_SIDES)


@helper
def walk(nodes: Bytes, around: Around, moves: Table, walkers: Walkers, steps: int) -> None:
    """Let each walker take `steps` steps. Each has a variable of its own, which keeps it in registers."""
    a = _walker(nodes, walkers, 0)
    b = _walker(nodes, walkers, 1)
    c = _walker(nodes, walkers, 2)
    d = _walker(nodes, walkers, 3)
    e = _walker(nodes, walkers, 4)
    f = _walker(nodes, walkers, 5)
    for _ in range(steps):
        a = _step(nodes, around, moves, a)
        b = _step(nodes, around, moves, b)
        c = _step(nodes, around, moves, c)
        d = _step(nodes, around, moves, d)
        e = _step(nodes, around, moves, e)
        f = _step(nodes, around, moves, f)
    for index, (here, _, state) in enumerate((a, b, c, d, e, f)):
        walkers[0][index] = here
        walkers[1][index] = state


@inlined
def _walker(nodes: Bytes, walkers: Walkers, index: int) -> Walker:
    places, states = walkers
    return places[index], np.int64(nodes[places[index]]), states[index]  # type: ignore[return-value]


@inlined
def _step(nodes: Bytes, around: Around, moves: Table, walker: Walker) -> Walker:
    here, node, state = walker
    seen = np.uint64(node & ~ALL_SIDES | _dug_neighbours(around, here))
    move = moves[seen << np.uint64(CHOICE_BITS) | state >> np.uint64(64 - CHOICE_BITS)]
    here += move >> 8
    nodes[np.uint64(here)] = node = nodes[np.uint64(here)] + (move & 0xFF)
    return here, node, state * MULTIPLIER


@inlined
def _dug_neighbours(around: Around, here: int) -> Word:
    at = np.uint64(here)
    east = around[EAST][at]
    south = around[SOUTH][at]
    west = around[WEST][at]
    north = around[NORTH][at]
    return np.int64(east | south << SOUTH | west << WEST | north << NORTH) & ALL_SIDES
