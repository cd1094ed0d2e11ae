"""Caves and smoothing."""

from functools import partial

import cv2
import numba
import numpy as np
from scipy import ndimage

import fastgen
from benchmarks.case import CAVE_GOAL, Race, command, process, race

cv2.setNumThreads(1)

WALL_BELOW = int(0.45 * 2**16)


def peer_noise(width, height, seed=7):
    draws = np.random.PCG64(seed).random_raw((width * height + 3) // 4).view(np.uint16)
    return (draws[: width * height] < WALL_BELOW).view(np.uint8).reshape(height, width)


@numba.njit(cache=True)
def seal(grid):
    grid[0] = grid[-1] = grid[:, 0] = grid[:, -1] = 1


@numba.njit(cache=True)
def byte_pass(grid, out):
    """One flat loop, so that it vectorises at any width."""
    width, flat = grid.shape[1], grid.ravel()
    a, b, c, row = flat, flat[width:], flat[2 * width :], out.ravel()[width + 1 :]
    for i in range(len(c) - 2):
        total = a[i] + a[i + 1] + a[i + 2] + b[i] + b[i + 1] + b[i + 2] + c[i] + c[i + 1] + c[i + 2]
        row[i] = np.uint8(total) > np.uint8(4)
    seal(out)


@numba.njit(cache=True)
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


@numba.njit(cache=True)
def caves_in_numba(count, width, height, smoothed=True):
    """Noise too is drawn here, by SplitMix64, which spares small caves all of Python's and numpy's overhead."""
    caves = np.empty((count, height, width), np.uint8)
    grid, words = np.empty((height, width), np.uint8), np.empty((width + 3) // 4, np.uint64)
    state, draws = np.uint64(7), words.view(np.uint16)
    for index in range(count):
        for y in range(height):
            for i in range(len(words)):
                state += np.uint64(0x9E3779B97F4A7C15)
                z = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
                z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
                words[i] = z ^ z >> np.uint64(31)
            for x in range(width):
                grid[y, x] = draws[x] < np.uint16(WALL_BELOW)
        if not smoothed:
            return grid.reshape(1, height, width)
        byte_passes(grid, caves[index])  # an odd number of passes ends in the spare
    return caves


def peer_cave(smoother, width, height):
    return smoother(peer_noise(width, height))


def cave_peers(width, height):
    return {
        "numba byte loop": partial(caves_in_numba, 1, width, height),
        "the loop on numpy's noise": partial(peer_cave, byte_loop, width, height),
        "OpenCV": partial(peer_cave, median_blur, width, height),
    }


def is_right(cave, made):
    """The peers, given our noise, make our cave."""
    start = fastgen.Cave(cave.width, cave.height, steps=0).generate(7).walls
    return all(np.array_equal(made, each(start.astype(np.uint8))) for each in (byte_loop, median_blur))


@race("cave 4096x4096, packed")
def packed():
    cave = fastgen.Cave(4096, 4096)
    peers = cave_peers(4096, 4096) | {"scipy": partial(peer_cave, convolve, 4096, 4096)}
    return Race(lambda: cave.generate(7, threads=1), peers, partial(is_right, cave), CAVE_GOAL)


@race("cave {}x{}, .walls", (4096, 4096), (1000, 1000), (3001, 5003), (100, 200_000), (200_000, 100), (64, 64))
def walls(width, height):
    cave = fastgen.Cave(width, height)
    peers = cave_peers(width, height)
    return Race(lambda: cave.generate(7, threads=1).walls, peers, partial(is_right, cave), CAVE_GOAL)


@race("a new Cave(64, 64) for each map")
def made_anew():
    cave = partial(fastgen.Cave, 64, 64)
    return Race(lambda: cave().generate(7, threads=1).walls, cave_peers(64, 64), partial(is_right, cave()), CAVE_GOAL)


@race("batch of 10,000 caves 64x64, .walls")
def batch():
    cave = fastgen.Cave(64, 64)
    return Race(
        lambda: cave.batch(range(10_000), threads=1).walls,
        {"numba byte loop": partial(caves_in_numba, 10_000, 64, 64)},
        lambda made: is_right(cave, made[7]),
        CAVE_GOAL,
    )


@race("cave 4096x4096, rule B3/S23")
def other_rule():
    life, usual = fastgen.Cave(4096, 4096, rule="B3/S23"), fastgen.Cave(4096, 4096)
    return Race(
        lambda: life.generate(7, threads=1),
        {"default rule": lambda: usual.generate(7, threads=1)},
        lambda made: made == life.generate(7, backend="scipy"),
        1 / 2.5,
    )


@race("cave 4096x4096, two threads")
def two_threads():
    cave = fastgen.Cave(4096, 4096)
    peers = {"one thread": lambda: cave.generate(7, threads=1)}
    return Race(lambda: cave.generate(7, threads=2), peers, partial(is_right, cave), 1.7, parallel=True)


@race("smooth a {0}x{0} bool array", (4096,), (64,))
def smoothing(side):
    seal(grid := peer_noise(side, side))
    return Race(
        lambda: fastgen.smooth(grid.view(bool), threads=1),
        {"numba byte loop": partial(byte_passes, grid.copy(), grid.copy()), "OpenCV": partial(median_blur, grid)},
        lambda made: np.array_equal(made, median_blur(grid)),
    )


process("fastgen --help", command("--help"))
process("fastgen cave 120x40", command("cave 120x40"), cold=True)
process("first-ever cave 4096x4096 to PNG", command("cave 4096x4096 -o a.png"), most_seconds=10, cold=True)
process("cave 16384x16384 to PNG", command("cave 16384x16384 --seed 7 -o a.png"))
process("100,000 caves 64x64 to .npy", command("cave 64x64 --seeds 0:100000 -o a.npy"))
process("cave 65536x65536, packed", "import fastgen; fastgen.Cave(65536, 65536).generate(7)", most_megabytes=1000)
