"""Fields and masks, and a walk through a `World`."""

from functools import partial

import numpy as np

import fastgen
from benchmarks.case import Peer, Process, Race, process, race
from benchmarks.peers import OPENCV
from benchmarks.peers.worlds import fast_noise_lite, pyramid, worlds_in_numba

SIDE = 4096
SIZES_AND_OCTAVES = [(256, 4), (64, 3), (16, 2), (16, 3)]
FAST_NOISE_LITE = Peer("FastNoiseLite", ("pyfastnoiselite",))

# The player starts a few steps from a square's edge, and crosses three edges. The walk prints its longest wait.
WALK = """
import time
import fastgen

vaults = fastgen.stages.Vaults("#######/#$...$#/#.#$#.#/#.....#/###.###", legend={"$": "gold"}, spacing=64)
recipe = fastgen.EndlessCave(fill=0.5, zoom=2, connect=True).then(vaults)
world = recipe.world(7)
waits = []
for x in range(970, 3370, 10):
    started = time.perf_counter()
    world.prefetch(x, 500)
    view = world.window(x - 40, 475, 80, 50)
    waits.append(time.perf_counter() - started)
    time.sleep(max(1 / 60 - waits[-1], 0))
assert view == recipe.window(x - 40, 475, 80, 50, seed=7)
print(max(waits[1:]))
"""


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


@race("cave 4096x4096, then `Paint` of `{where}`", "the cave alone", where="Floor & ~Room")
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


@process("4 s of walking with `prefetch`, in which no frame after the first waits 4 ms", gated=False)
def walking_in_real_time():
    """A busy machine can hold up any one frame, so the gate leaves this out."""
    return Process(WALK, lambda folder: float((folder / "printed.txt").read_text()) < 0.004)


@race("100 frames of `prefetch` and a window 80x50, among ready squares", "the windows alone")
def prefetching():
    recipe = fastgen.EndlessCave(connect=True)
    world = recipe.world(7)
    world.window(-1024, -1024, 3072, 3072)

    def walk(prefetches):
        for x in range(0, 1000, 10):
            if prefetches:
                world.prefetch(x, 500)
            view = world.window(x - 40, 475, 80, 50)
        return view

    last = recipe.window(950, 475, 80, 50, seed=7)
    return Race(partial(walk, True), [partial(walk, False)], lambda made: made == last)
