"""Fields and masks."""

from functools import partial

import numpy as np

import fastgen
from benchmarks.case import Peer, Race, race
from benchmarks.peers import OPENCV
from benchmarks.peers.worlds import fast_noise_lite, pyramid, worlds_in_numba

SIDE = 4096
SIZES_AND_OCTAVES = [(256, 4), (64, 3), (16, 2), (16, 3)]
FAST_NOISE_LITE = Peer("FastNoiseLite", ("pyfastnoiselite",))


def generating(recipe):
    return partial(recipe.generate, 7, threads=1)


@race("terrain 4096x4096, `Clouds({noise[0]}, octaves={noise[1]})`", OPENCV, FAST_NOISE_LITE, noise=SIZES_AND_OCTAVES)
def terrain(noise):
    size, octaves = noise
    clouds = fastgen.fields.Clouds(size, octaves=octaves)
    coordinates = np.indices((SIDE, SIDE), np.float32).reshape(2, -1)
    peers = [partial(pyramid, SIDE, size, octaves), partial(fast_noise_lite, coordinates, size, octaves)]

    def is_below_half(made):
        return np.array_equal(made.walls[:500, :500], clouds.sample(0, 0, 500, 500, seed=7) < 0.5)

    return Race(generating(fastgen.Terrain(SIDE, SIDE, walls=clouds < 0.5)), peers, is_below_half)


@race("cave 4096x4096, `fill=0.4 + 0.2 * Clouds(300)`", "a plain cave")
def varied_cave():
    varied = generating(fastgen.Cave(SIDE, SIDE, fill=0.4 + 0.2 * fastgen.fields.Clouds(300)))
    return Race(varied, [generating(fastgen.Cave(SIDE, SIDE))], lambda made: made == varied(backend="scipy"))


@race("cave 4096x4096, then `Paint` of `{where}`", "the cave alone", where="Floor & ~Marked('water')")
def painting(where):
    cave = fastgen.Cave(SIDE, SIDE)
    painted = generating(cave.then(fastgen.stages.Paint("dry", where)))
    return Race(painted, [generating(cave)], lambda made: np.array_equal(made.layers["dry"], made.floor))


@race("10,000 {kind} 64x64 of `Clouds(32)`", "numba loop", kind=["caves", "terrains"])
def batch(kind):
    clouds = fastgen.fields.Clouds(32)
    are_caves = kind == "caves"
    recipe = fastgen.Cave(64, 64, fill=0.4 + 0.2 * clouds) if are_caves else fastgen.Terrain(64, 64, walls=clouds < 0.5)
    ours = partial(recipe.batch, range(10_000), threads=1)
    peer = partial(worlds_in_numba, 10_000, 64, 32, are_caves)
    return Race(ours, [peer], lambda made: made[7] == recipe.generate(7))
