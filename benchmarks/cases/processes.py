"""New processes on all cores, for their time and their peak memory."""

import numpy as np
from PIL import Image
from scipy import ndimage

import fastgen
from benchmarks.case import Process, command, process

# A rehearsal must be large enough to be made in pieces, as the real job is.
SMALL_WORLD = {"side": 9000}

# Each has the start of its command, and its recipe for a side.
WORLDS = {
    "cave": ("cave", lambda side: fastgen.Cave(side, side)),
    "connected cave": ("cave --connect", lambda side: fastgen.Cave(side, side, connect=True)),
    "connected cave at zoom 3": (
        "cave --connect --zoom 3",
        lambda side: fastgen.Cave(side, side, connect=True, zoom=3),
    ),
    "room dungeon": ("rooms", lambda side: fastgen.RoomDungeon(side, side)),
}


def corner(side):
    return side - 300, side - 300, 300, 300


def ends_like(recipe, path):
    """Whether the file's last corner is the recipe's."""
    return fastgen.load(path, window=corner(recipe.width)) == recipe.window(*corner(recipe.width), seed=7)


@process("`fastgen --help`", quick=True)
def asking_for_help():
    return Process(command("--help"), lambda folder: b"cave" in (folder / "printed.txt").read_bytes())


@process("first-ever `fastgen cave 120x40`")
def first_small_cave():
    def is_drawn(folder):
        return (folder / "printed.txt").read_text().split() == str(fastgen.Cave(120, 40).generate(7)).split()

    return Process(command("cave 120x40 --seed 7"), is_drawn, cold=True)


@process("{kind} {side}x{side} to `{suffix}`", kind="room dungeon", side=4096, suffix=[".npz", ".tmx"])
@process("{kind} {side}x{side} to `{suffix}`", kind="room dungeon", side=80, suffix=".tmx")
@process("{kind} {side}x{side} to `{suffix}`", kind="connected cave", side=20_000, suffix=".png", quick=True)
@process("first-ever {kind} {side}x{side}", kind="room dungeon", side=80, cold=True, gated=False)
@process("first-ever {kind} {side}x{side}", kind="connected cave at zoom 3", side=4096, cold=True, gated=False)
@process("first-ever {kind} {side}x{side}", kind="cave", side=4096, cold=True)
def to_file(kind, side, suffix=".png", cold=False):
    start, recipe = WORLDS[kind]

    def is_saved(folder):
        level = fastgen.load(folder / f"a{suffix}")
        expected = recipe(side).generate(7)
        return level == expected and (suffix == ".png" or np.array_equal(level.rooms, expected.rooms))

    return Process(command(f"{start} {side}x{side} --seed 7 -o a{suffix}"), is_saved, cold)


@process("first-ever `fastgen cave 3000x2000 -o a.png`")
def first_picture():
    def is_saved(folder):
        return fastgen.load(folder / "a.png") == fastgen.Cave(3000, 2000).generate(7)

    return Process(command("cave 3000x2000 --seed 7 -o a.png"), is_saved, cold=True)


@process("a script that smooths 100,000 grids 32x32, one at a time")
def many_small_calls():
    code = """
import fastgen, numpy
noise = numpy.random.default_rng(7).random((32, 32)) < 0.45
for _ in range(100_000):
    walls = fastgen.smooth(noise)
numpy.save("a.npy", walls)
"""
    expected = fastgen.reference.smooth(np.random.default_rng(7).random((32, 32)) < 0.45)
    return Process(code, lambda folder: np.array_equal(np.load(folder / "a.npy"), expected))


@process("cave 30000x30000 at zoom 3 to an overview")
def overview():
    def shows_floor_shares(folder):
        floor = fastgen.Cave(30_000, 30_000, zoom=3).window(*corner(30_000), seed=7).floor
        greys = np.asarray(Image.open(folder / "a.png"))[-10:, -10:]
        return np.allclose(greys, 255 * floor.reshape(10, 30, 10, 30).mean(axis=(1, 3)), atol=1)

    return Process(command("cave 30000x30000 --zoom 3 --seed 7 --shrink 30 -o a.png"), shows_floor_shares)


@process("cave {side}x{side} in memory, packed", side=[20_000, 65536])
def in_memory(side):
    code = f"import fastgen, numpy; numpy.save('a.npy', fastgen.Cave({side}, {side}).generate(7).bits[-64:])"
    last_rows = fastgen.Cave(side, side).window(0, side - 64, side, 64, seed=7)
    return Process(code, lambda folder: np.array_equal(np.load(folder / "a.npy"), last_rows.bits))


@process(
    "{kind} {side}x{side} to `.zarr`",
    kind=list(WORLDS),
    side=100_000,
    needs=["zarr"],
    rehearsal=SMALL_WORLD,
    gated=False,
)
def to_store(kind, side):
    start, recipe = WORLDS[kind]
    code = command(f"{start} {side}x{side} --seed 7 -o a.zarr")
    return Process(code, lambda folder: ends_like(recipe(side), folder / "a.zarr"))


@process(
    "cave {side}x{side}, then a scipy opening, to `.zarr`",
    side=30_000,
    needs=["zarr"],
    rehearsal=SMALL_WORLD,
    gated=False,
)
def through_a_filter(side):
    code = f"""
import fastgen, scipy.ndimage
opening = fastgen.stages.Local(scipy.ndimage.binary_opening, reach=2)
fastgen.generate_to("a.zarr", fastgen.Cave({side}, {side}).then(opening), seed=7)
"""
    recipe = fastgen.Cave(side, side).then(fastgen.stages.Local(ndimage.binary_opening, reach=2))
    return Process(code, lambda folder: ends_like(recipe, folder / "a.zarr"))


@process("{count:,} caves 64x64 to `.npy`", count=10**6, rehearsal={"count": 10**4}, gated=False)
@process("{count:,} caves 64x64 to `.npy`", count=10**5)
def batch_to_file(count):
    def ends_with_the_last_cave(folder):
        caves = np.load(folder / "a.npy", mmap_mode="r")
        return len(caves) == count and np.array_equal(caves[-1], fastgen.Cave(64, 64).generate(count - 1).walls)

    return Process(command(f"cave 64x64 --seeds 0:{count} -o a.npy"), ends_with_the_last_cave)


@process("{count:,} connected caves 64x64, each with a path", count=10**6, rehearsal={"count": 10**4}, gated=False)
def labelled(count):
    code = f"""
import fastgen, numpy
for first in range(0, {count}, {count // 10}):
    batch = fastgen.Cave(64, 64, connect=True).batch(range(first, first + {count // 10}))
    starts, goals = fastgen.sample_pairs(batch, seed=7)
    paths = fastgen.shortest_path(batch, starts[:, 0], goals[:, 0])
numpy.save("a.npy", paths[-1])
"""

    def walks_the_last_cave(folder):
        path = np.load(folder / "a.npy")
        steps = abs(np.diff(path, axis=0)).sum(axis=1)
        floor = fastgen.Cave(64, 64, connect=True).generate(count - 1).floor
        return len(steps) and all(steps == 1) and floor[path[:, 1], path[:, 0]].all()

    return Process(code, walks_the_last_cave)
