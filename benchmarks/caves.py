"""Caves and smoothing."""

from functools import cache, partial

import cv2
import numba
import numpy as np
from scipy import ndimage

from benchmarks.case import Process, Race, command
from fastgen import Cave, smooth

cv2.setNumThreads(1)


def peer_noise(width, height, seed=7):
    draws = np.random.PCG64(seed).random_raw((width * height + 3) // 4).view(np.uint16)
    return (draws[: width * height] < 29491).view(np.uint8).reshape(height, width)


@numba.njit
def seal(grid):
    grid[0] = grid[-1] = grid[:, 0] = grid[:, -1] = 1


@numba.njit
def byte_pass(grid, out):
    """One flat loop, so that it vectorises at any width."""
    width, flat = grid.shape[1], grid.ravel()
    a, b, c, row = flat, flat[width:], flat[2 * width :], out.ravel()[width + 1 :]
    for i in range(len(c) - 2):
        total = a[i] + a[i + 1] + a[i + 2] + b[i] + b[i + 1] + b[i + 2] + c[i] + c[i + 1] + c[i + 2]
        row[i] = np.uint8(total) > np.uint8(4)
    seal(out)


@numba.njit
def byte_passes(grid, spare):
    seal(grid)
    for _ in range(5):
        byte_pass(grid, spare)
        grid, spare = spare, grid
    return grid


def byte_loop(grid):
    return byte_passes(grid, np.empty_like(grid))


def median_blur(grid):
    seal(grid)
    for _ in range(5):
        seal(grid := cv2.medianBlur(grid, 3))
    return grid


def convolve(grid):
    seal(grid)
    for _ in range(5):
        seal(grid := (ndimage.convolve(grid, np.ones((3, 3)), mode="constant", cval=1) > 4).view(np.uint8))
    return grid


def peer_cave(smoother, width, height):
    return smoother(peer_noise(width, height))


def cave_peers(width, height):
    return {
        "numba byte loop": partial(peer_cave, byte_loop, width, height),
        "OpenCV": partial(peer_cave, median_blur, width, height),
    }


def is_right(cave, made):
    """The peers, given our noise, make our cave."""
    start = Cave(cave.width, cave.height, steps=0).generate(7).walls
    return all(np.array_equal(made, each(start.astype(np.uint8))) for each in (byte_loop, median_blur))


def cave_race(width, height, target, walls=True, short=True):
    cave = Cave(width, height)
    return Race(
        f"cave {width}x{height}, {'.walls' if walls else 'packed'}",
        (lambda: cave.generate(7, threads=1).walls) if walls else partial(cave.generate, 7, threads=1),
        cave_peers(width, height),
        partial(is_right, cave),
        target,
        short=short,
    )


@cache
def user_grid():
    grid = peer_noise(4096, 4096)
    seal(grid)
    return grid.view(bool), grid.copy(), grid.copy()


BIG, LIFE, SMALL = Cave(4096, 4096), Cave(4096, 4096, rule="B3/S23"), Cave(64, 64)

CASES = [
    cave_race(4096, 4096, 6, walls=False),
    cave_race(4096, 4096, 5),
    Race(
        "cave 4096x4096, .walls, beside scipy",
        lambda: BIG.generate(7, threads=1).walls,
        {"scipy": partial(peer_cave, convolve, 4096, 4096)},
        partial(is_right, BIG),
        100,
    ),
    cave_race(1000, 1000, 4),
    cave_race(3001, 5003, 4),
    cave_race(100, 200_000, 4, short=False),
    cave_race(200_000, 100, 4, short=False),
    cave_race(64, 64, 1.3),
    Race(
        "batch of 10,000 caves 64x64, .walls",
        lambda: SMALL.batch(range(10_000), threads=1).walls,
        cave_peers(64, 64),
        lambda made: is_right(SMALL, made[7]),
        8,
        scale=10_000,
    ),
    Race(
        "cave 4096x4096, rule B3/S23",
        partial(LIFE.generate, 7, threads=1),
        {"default rule": partial(BIG.generate, 7, threads=1)},
        lambda made: made == LIFE.generate(7, backend="scipy"),
        1 / 2.5,
    ),
    Race(
        "cave 4096x4096, two threads",
        partial(BIG.generate, 7, threads=2),
        {"one thread": partial(BIG.generate, 7, threads=1)},
        partial(is_right, BIG),
        1.7,
    ),
    Race(
        "smooth a 4096x4096 bool array",
        lambda: smooth(user_grid()[0], threads=1),
        {"numba byte loop": lambda: byte_passes(*user_grid()[1:])},
        lambda made: np.array_equal(made, smooth(user_grid()[0], backend="scipy")),
        2,
    ),
    Process("fastgen --help", command("--help")),
    Process("fastgen cave 120x40", command("cave 120x40"), cold=True),
    Process("first-ever cave 4096x4096 to PNG", command("cave 4096x4096 -o a.png"), most_seconds=10, cold=True),
    Process("cave 16384x16384 to PNG", command("cave 16384x16384 --seed 7 -o a.png")),
    Process("100,000 caves 64x64 to .npy", command("cave 64x64 --seeds 0:100000 -o a.npy"), short=False),
    Process(
        "cave 65536x65536, packed",
        "import fastgen; fastgen.Cave(65536, 65536).generate(7)",
        most_megabytes=1000,
    ),
]
