"""Walks, partitions and the dungeons made of them."""

from collections import defaultdict
from functools import partial
from operator import attrgetter

import numba
import numpy as np

import fastgen
from benchmarks.case import Race, command, process, race
from benchmarks.cases.caves import byte_loop, caves_in_numba, peer_cave
from benchmarks.cases.playable import one_region, tenfold, two_threads

DX, DY = np.array([0, 1, 0, -1]), np.array([1, 0, -1, 0])


@numba.njit(cache=True)
def below(state, stop):
    """A draw from a linear congruential generator, and its next state."""
    state = state * 6364136223846793005 + 1442695040888963407
    return (state >> 32 & 0xFFFFFFFF) * stop >> 32, state


@numba.njit(cache=True)
def grid_walk(state, length):
    """Walk once for the bounding box, and again to mark first visits in a grid of that size."""
    x = y = left = right = top = bottom = 0
    first_state = state
    for _ in range(length):
        way, state = below(state, 4)
        x, y = x + DX[way], y + DY[way]
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    seen, cells = np.zeros((bottom - top + 1, right - left + 1), np.uint8), np.empty((length + 2, 2), np.int64)
    x, y, count, state = 0, 0, 0, first_state
    for _ in range(length + 1):
        cells[count, 0], cells[count, 1] = x, y
        count += 1 - seen[y - top, x - left]
        seen[y - top, x - left] = 1
        way, state = below(state, 4)
        x, y = x + DX[way], y + DY[way]
    return cells[:count]


@numba.njit(cache=True)
def stack_partition(state, side, least):
    """Depth first, so each room comes soon after a neighbour."""
    rooms, count, stack = np.empty(((side // least) ** 2, 4), np.int64), 0, [(0, 0, side, side)]
    while stack:
        x, y, width, height = stack.pop()
        while width >= 2 * least or height >= 2 * least:
            coin, state = below(state, 2)
            if height >= 2 * least and (coin or width < 2 * least):
                cut, state = below(state, height - 2 * least + 1)
                stack.append((x, y + least + cut, width, height - least - cut))
                height = least + cut
            else:
                cut, state = below(state, width - 2 * least + 1)
                stack.append((x + least + cut, y, width - least - cut, height))
                width = least + cut
        rooms[count, 0], rooms[count, 1], rooms[count, 2], rooms[count, 3] = x, y, width, height
        count += 1
    return rooms[:count]


@numba.njit(cache=True)
def wander(walls, state, x, y, steps, box):
    left, top, right, bottom = box
    for _ in range(steps):
        walls[np.uint64(y), np.uint64(x)] = False
        way, state = below(state, 4)
        x, y = min(max(x + DX[way], left), right), min(max(y + DY[way], top), bottom)
    walls[y, x] = False
    return x, y, state


@numba.njit(cache=True)
def join(walls, x, y, to_x, to_y):
    walls[y, min(x, to_x) : max(x, to_x) + 1] = False
    walls[min(y, to_y) : max(y, to_y) + 1, to_x] = False


@numba.njit(cache=True)
def walk_dungeon(walls, state, walks, length):
    """Each walk starts where an earlier one ended."""
    side = len(walls)
    ends = [(side // 2, side // 2)]
    for _ in range(walks):
        pick, state = below(state, len(ends))
        x, y, state = wander(walls, state, *ends[pick], length, (1, 1, side - 2, side - 2))
        ends.append((x, y))


@numba.njit(cache=True)
def corridor_dungeon(walls, state, corridors, length, room_steps):
    """Half of the corridors' ends get a room, each end at most once."""
    side = len(walls)
    nodes = (side - 2) // length
    seen, column, row = np.zeros((nodes, nodes), np.bool_), nodes // 2, nodes // 2
    for _ in range(corridors):
        x, y = column * length + length // 2, row * length + length // 2
        first, state = below(state, 4)
        for turn in range(4):  # towards a node with no corridor yet, if there is one
            way = (first + turn) % 4
            to_column, to_row = min(max(column + DX[way], 0), nodes - 1), min(max(row + DY[way], 0), nodes - 1)
            if not seen[to_row, to_column]:
                break
        join(walls, x, y, x + (to_column - column) * length, y + (to_row - row) * length)
        coin, state = below(state, 2)
        if coin and not seen[row, column]:
            state = wander(walls, state, x, y, room_steps, (1, 1, side - 2, side - 2))[2]
        seen[row, column], column, row = True, to_column, to_row


@numba.njit(cache=True)
def room_dungeon(walls, state, walked):
    """A room at least 5 wide in each piece, with a corridor to the room before it."""
    last_x = last_y = 3
    for x, y, across, down in stack_partition(state, len(walls), 7):
        spare_x, state = below(state, across - 6)
        spare_y, state = below(state, down - 6)
        left, top, width, height = x + 1 + spare_x // 2, y + 1 + spare_y // 2, across - 2 - spare_x, down - 2 - spare_y
        x, y = left + width // 2, top + height // 2
        if walked:
            box = left, top, left + width - 1, top + height - 1
            state = wander(walls, state, x, y, width * height * 4 // 3, box)[2]
        else:
            walls[top : top + height, left : left + width] = False
        join(walls, last_x, last_y, x, y)
        last_x, last_y = x, y


def many(dig):
    """A peer that digs a whole batch in one call."""

    @numba.njit
    def dig_all(count, side, settings):
        maps = np.ones((count, side, side), np.bool_)
        for index in range(count):
            dig(maps[index], 7 + index, *settings)
        return maps

    return dig_all


@race("walk of {:,} steps", (10**6,), (30_000,), (10,))
def walk(length):
    return Race(
        partial(fastgen.random_walk, (0, 0), length, seed=7),
        {"numba grid": partial(grid_walk, 7, length)},
        lambda made: np.array_equal(made, fastgen.reference.random_walk((0, 0), length, seed=7)),
    )


@race("BSP {0}x{0}, cover", (2048,), (700,), (40,))
def partition(side):
    arguments = (0, 0, side, side), 8, 8
    return Race(
        partial(fastgen.binary_space_partition, *arguments, seed=7, cover=True),
        {"numba stack": partial(stack_partition, 7, side, 8)},
        lambda made: np.array_equal(made, fastgen.reference.binary_space_partition(*arguments, seed=7, cover=True)),
    )


# The recipe for a side, its peer, and for some sides the settings with which the peer takes as many steps.
DUNGEONS = {
    "WalkDungeon": (
        lambda side: fastgen.WalkDungeon(side, side),
        walk_dungeon,
        {4096: (106, 263_535), 700: (95, 7692), 64: (56, 80)},
    ),
    "CorridorDungeon": (
        lambda side: fastgen.CorridorDungeon(side, side),
        corridor_dungeon,
        {4096: (13_005, 40, 1608), 700: (405, 38, 1452), 64: (31, 12, 152)},
    ),
    "RoomDungeon": (lambda side: fastgen.RoomDungeon(side, side), room_dungeon, defaultdict(lambda: (False,))),
    "RoomDungeon of walks": (
        lambda side: fastgen.RoomDungeon(side, side, shape="walk"),
        room_dungeon,
        defaultdict(lambda: (True,)),
    ),
}


def generating(kind, side):
    return partial(DUNGEONS[kind][0](side).generate, 7, threads=1)


def peers(kind, side, count=1):
    _, dig, settings = DUNGEONS[kind]
    return {"numba byte loop": partial(many(dig), count, side, settings[side])}


@race("{} 4096x4096", *zip(DUNGEONS))
def dungeon(kind):
    yardsticks = {
        "a byte-loop cave": partial(caves_in_numba, 1, 4096, 4096),
        "one on numpy's noise": partial(peer_cave, byte_loop, 4096, 4096),
    }
    return Race(generating(kind, 4096), peers(kind, 4096), one_region, yardsticks=yardsticks)


@race("{0} {1}x{1}", ("WalkDungeon", 700), ("CorridorDungeon", 700), ("RoomDungeon", 64))
def smaller_dungeon(kind, side):
    return Race(generating(kind, side), peers(kind, side), one_region)


@race("batch of 2,000 {}s 64x64", ("WalkDungeon",), ("CorridorDungeon",), ("RoomDungeon",))
def batch(kind):
    ours = partial(DUNGEONS[kind][0](64).batch, range(2000), threads=1)
    return Race(ours, peers(kind, 64, 2000), lambda made: all(map(one_region, made[::100])))


@race("RoomDungeon 4096x4096, with its {} read", ("rooms", 1 / 2), ("links", 1 / 4))
def marks(kind, target):
    generate = generating("RoomDungeon", 4096)
    read = attrgetter(kind)
    return Race(lambda: read(generate()), {"the cells alone": generate}, lambda rows: len(rows) > 70_000, target)


@race("batch of 5,000 RoomDungeons 64x64, two threads")
def rooms_batch():
    return two_threads(fastgen.RoomDungeon(64, 64))


@race("{}, ten times the area", *zip(DUNGEONS))
def growth(kind):
    return tenfold(partial(generating, kind))


LONG_WALK = "import fastgen; fastgen.random_walk((0, 0), 10**8, seed=7, directions={})"

process("walk of 10^8 steps", LONG_WALK.format("fastgen.directions.CARDINAL"), gated=False)
process("walk of 10^8 steps that never turns back", LONG_WALK.format([(1, 0), (0, 1)]), gated=False)
process("RoomDungeon 100000x100000 to Zarr", command("rooms 100000x100000 -o a.zarr"), most_megabytes=500, gated=False)
