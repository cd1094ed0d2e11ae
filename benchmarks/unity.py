"""The Unity scripts' algorithms."""

from functools import partial

import numba
import numpy as np
import tcod.bsp

from benchmarks.case import Process, Race
from fastgen import binary_space_partition, random_walk, reference, unity

M = 2**31 - 1
STEPS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])


@numba.njit
def subtract(a, b):
    wrapped = np.int32(a - b)
    return wrapped + M if wrapped < 0 else wrapped


@numba.njit
def ported_script(width, height, seed, percent):
    """The script's loops, line by line."""
    s = np.zeros(56, np.int64)
    s[55] = mj = 161803398 - abs(seed)
    mk = 1
    for i in range(1, 55):
        s[21 * i % 55] = mk
        mj, mk = mk, subtract(mj, mk)
    for _ in range(4):
        for i in range(1, 56):
            s[i] = subtract(s[i], s[1 + (i + 30) % 55])
    a, b = 0, 21
    cells = np.ones((width, height), np.int32)
    for x in range(1, width - 1):
        for y in range(1, height - 1):
            a, b = 1 if a == 55 else a + 1, 1 if b == 55 else b + 1
            s[a] = subtract(s[a], s[b]) - (s[a] - s[b] == M)
            cells[x, y] = s[a] * 100 // M < percent
    for _ in range(5):
        for x in range(width):
            for y in range(height):
                walls = 0
                for i in range(x - 1, x + 2):
                    for j in range(y - 1, y + 2):
                        if 0 <= i < width and 0 <= j < height:
                            if i != x or j != y:
                                walls += cells[i, j]
                        else:
                            walls += 1
                if walls != 4:
                    cells[x, y] = walls > 4
    return cells


def script_race(width, height, target):
    generator = unity.MapGenerator(width, height, "abc", 45)
    port = partial(ported_script, width, height, unity.string_hash("abc"), 45)
    return Race(
        f"MapGenerator {width}x{height}",
        generator.generate_map,
        {"numba port": port},
        lambda _: np.array_equal(generator.map, port()),
        target,
    )


@numba.njit
def set_walk(length):
    x = y = 0
    seen, state = {0}, 88172645463325252
    for _ in range(length):
        state = state * 6364136223846793005 + 1442695040888963407
        x, y = x + STEPS[state >> 62 & 3, 0], y + STEPS[state >> 62 & 3, 1]
        seen.add(x * 0x9E3779B1 + y * 0x85EBCA77C2B2AE)
    return len(seen)


def tcod_rooms(side):
    tree = tcod.bsp.BSP(0, 0, side, side)
    tree.split_recursive(64, 8, 8, 1.5, 1.5, tcod.random.Random(seed=7))
    return [(node.x, node.y, node.width, node.height) for node in tree.pre_order() if not node.children]


def beside_reference(name, function, *arguments):
    slow = partial(getattr(reference, function.__name__), *arguments, seed=7)
    ours = partial(function, *arguments, seed=7)
    return Race(name, ours, {"plain Python": slow}, lambda made: np.array_equal(made, slow()), 1)


CASES = [
    script_race(4096, 4096, 10),
    script_race(128, 72, 3),
    Race(
        "walk of 1,000,000 steps",
        partial(random_walk, (0, 0), 10**6, seed=7),
        {"numba set": partial(set_walk, 10**6)},
        lambda made: np.array_equal(made, reference.random_walk((0, 0), 10**6, seed=7)),
        3,
    ),
    Race(
        "BSP 2048x2048, cover, for as many rooms",
        partial(binary_space_partition, (0, 0, 2048, 2048), 8, 8, seed=7, cover=True),
        {"tcod": partial(tcod_rooms, 2048)},
        lambda made: (made[:, 2] * made[:, 3]).sum() == 2048**2,
        200,
        scale=lambda made: len(made) / len(tcod_rooms(2048)),
    ),
    beside_reference("walk of 10 steps", random_walk, (0, 0), 10),
    beside_reference("BSP 40x40", binary_space_partition, (0, 0, 40, 40), 8, 8),
    Process("walk of 10^8 steps", "import fastgen; fastgen.random_walk((0, 0), 10**8, seed=7)", short=False),
    Process(
        "walk of 10^8 steps that never turns back",
        "import fastgen; fastgen.random_walk((0, 0), 10**8, seed=7, directions=[(1, 0), (0, 1)])",
        short=False,
    ),
]
