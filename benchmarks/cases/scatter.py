"""Scattered places, beside darts thrown at a grid of bytes."""

from functools import partial

import numba
import numpy as np
from scipy.spatial import cKDTree

import fastgen
from benchmarks.case import Race, race
from benchmarks.cases.playable import cave


@numba.njit(error_model="numpy")
def byte_darts(floor, spacing):
    """Four darts for each square of side `spacing`, each clearing a disc if it hits. Gaps are left."""
    (height, width), free, state = floor.shape, floor.copy(), np.uint64(0x9E3779B97F4A7C15)
    reaches = np.sqrt(spacing**2 - np.arange(spacing) ** 2 - 1).astype(np.int64)
    places, count = np.empty((4 * floor.size // spacing**2, 2), np.int64), 0
    for _ in range(len(places)):
        state ^= state << np.uint64(13)
        state ^= state >> np.uint64(7)
        state ^= state << np.uint64(17)
        x, y = np.int64(state >> np.uint64(32)) * width >> 32, np.int64(np.uint32(state)) * height >> 32
        if free[y, x]:
            places[count, 0], places[count, 1] = x, y
            count += 1
            for row in range(max(y - spacing + 1, 0), min(y + spacing, height)):
                reach = reaches[abs(row - y)]
                for column in range(max(x - reach, 0), min(x + reach + 1, width)):
                    free[row, np.uint64(column)] = False
    return places[:count]


def scattering(source, floor, spacing):
    recipe = source.then(fastgen.stages.Scatter("torch", spacing=spacing))

    def is_spread(made):
        return not cKDTree(made.places["torch"]).query_pairs(spacing - 1e-6)

    peers = {"numba darts on bytes": partial(byte_darts, floor, spacing)}
    return Race(partial(recipe.generate, 7, threads=1), peers, is_spread)


@race("cave 4096x4096, scattered at spacing {}", (3,), (12,))
def scattered(spacing):
    return scattering(fastgen.Cave(4096, 4096), cave().floor, spacing)


@race("scatter at spacing 40 on a given map 3001x2003")
def scattered_widely():
    level = fastgen.Cave(3001, 2003).generate(7)
    return scattering(fastgen.Sketch(level), level.floor, 40)
