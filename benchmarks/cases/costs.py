"""fastgen beside itself: what a feature costs, what a thread gains, and how time grows with area."""

import itertools
from functools import partial, reduce
from pathlib import Path

import numpy as np
from scipy import ndimage, sparse

import fastgen
from benchmarks.case import Race, race
from benchmarks.checks import enclosed, one_region, region_sizes, top_area
from benchmarks.peers.caves import peer_noise
from benchmarks.peers.paths import queue_distances

VAULT = "#########/#.......#/#.#.#.#.#/#.......#/####.####"
HUT = "#####/#$.$#/##.##"
KEEP = "/".join(["#" * 40] * 30)  # It fits in a dungeon of 80x50, but not between the rooms.
SHRINE = "?##.##/##...##/...A.../##...##/?##.##"


def generating(recipe):
    return partial(recipe.generate, 7, threads=1)


def cave(side, **options):
    return fastgen.Cave(side, side, **options).generate(7)


def job_and_check(job, side):
    """A call on a map of that side, and a check of its result."""
    match job:
        case "cave":
            recipe = fastgen.Cave(side, side)
            return generating(recipe), lambda made: made == recipe.generate(7, backend="scipy")
        case "connected cave":
            return generating(fastgen.Cave(side, side, fill=0.55, connect=True)), one_region
        case "walk dungeon":
            return generating(fastgen.WalkDungeon(side, side)), one_region
        case "corridor dungeon":
            return generating(fastgen.CorridorDungeon(side, side)), one_region
        case "room dungeon":
            return generating(fastgen.RoomDungeon(side, side)), one_region
        case "connect":
            return partial(fastgen.connect, cave(side, fill=0.55), threads=1), one_region
        case "cull":
            cull = partial(fastgen.cull, cave(side, fill=0.55), min_floor=50, threads=1)
            return cull, lambda made: region_sizes(made.floor).min() >= 50
    level = cave(side, connect=True)
    match job:
        case "smooth":
            smooth = partial(fastgen.smooth, level.walls, threads=1)
            return smooth, lambda made: np.array_equal(made, smooth(backend="scipy"))
        case "distances":
            start = fastgen.endpoints(level)[0]
            farthest = queue_distances(level.floor, *start).max()
            return partial(fastgen.distances, level, start), lambda made: made[level.floor].max() == farthest
        case "outlines":
            trace = partial(fastgen.outlines, level, style="square")
            return trace, lambda made: enclosed(made.values, made.starts) == level.floor.sum()
        case "mesh":
            return partial(fastgen.mesh, level), lambda made: top_area(*made) == level.walls.sum()


@race("one call on a map 32x32", job=["cave", "room dungeon", "smooth", "distances", "outlines"], quick=True)
def fixed_cost(job):
    ours, correct = job_and_check(job, 32)
    return Race(ours, [], correct)


@race("saving and loading one map 32x32", suffix=[".txt", ".png", ".npz", ".tmx"])
def fixed_cost_of_a_file(suffix):
    level = cave(32)

    def save_and_load():
        fastgen.save(path := Path(f"small{suffix}"), level)
        return fastgen.load(path)

    return Race(save_and_load, [], lambda made: made == level)


@race(
    "one map 6476x6476",
    "ten of 2048x2048",
    job=["connected cave", "walk dungeon", "corridor dungeon", "room dungeon", "connect", "cull", "distances", "mesh"],
    gated=False,
)
def tenfold(job):
    ours, correct = job_and_check(job, 6476)
    return Race(ours, [job_and_check(job, 2048)[0]], correct, scale=10)


@race("two threads", "one thread", job=["one large cave", "many connected caves", "many dungeons"], parallel=True)
def two_threads(job):
    make = {
        "one large cave": partial(fastgen.Cave(4096, 4096).generate, 7),
        "many connected caves": partial(fastgen.Cave(64, 64, connect=True).batch, range(5000)),
        "many dungeons": partial(fastgen.RoomDungeon(64, 64).batch, range(5000)),
    }[job]
    alone = partial(make, threads=1)
    return Race(partial(make, threads=2), [alone], lambda made: made == alone())


@race("cave 4096x4096 with the rule B3/S23", "the default rule")
def other_rule():
    life = generating(fastgen.Cave(4096, 4096, rule="B3/S23"))
    return Race(life, [generating(fastgen.Cave(4096, 4096))], lambda made: made == life(backend="scipy"))


@race("`smooth` 2048x2048 with other borders", "the default border", border=["floor", "wrap", "ring", "keep"])
def borders(border):
    smooth = partial(fastgen.smooth, peer_noise(2048, 2048).view(bool), threads=1)
    ours = partial(smooth, border=border)
    return Race(ours, [smooth], lambda made: np.array_equal(made, ours(backend="scipy")))


@race("window 1024x1024 at 2⁴⁰", "a whole cave of that size", connect=[False, True])
def window(connect):
    far = partial(fastgen.EndlessCave(connect=connect).window, 2**40, -(2**40), 1024, 1024, seed=7, threads=1)
    whole = generating(fastgen.Cave(1024, 1024, connect=connect))
    return Race(far, [whole], lambda made: made == far(backend="scipy"))


@race("a connected `World` in chunks of 32x32", "a window for each", zoom=[0, 3], parallel=True)
def walking(zoom):
    """A view of 9 chunks moves 4,000 cells, from an empty cache."""
    recipe = fastgen.EndlessCave(zoom=zoom, connect=True)
    chunks = [(2**30 + x, y, 32, 32) for x, y in itertools.product(range(0, 4000, 32), range(100, 388, 32))]
    some = chunks[::45]

    def walk():
        world = recipe.world(7)
        return [world.window(*chunk) for chunk in chunks]

    def each_alone():
        return [recipe.window(*chunk, seed=7) for chunk in some]

    scale = len(chunks) / len(some)
    return Race(walk, [each_alone], lambda made: made[::45] == each_alone(), scale=scale)


@race("cave 16384x16384 to `.zarr`", "generating and compressing alone", needs=["zarr"])
def store():
    import numcodecs

    recipe = fastgen.Cave(16384, 16384)
    seam = 4000, 4000, 200, 200

    def generate_and_compress():
        for corner in itertools.product(range(0, 16384, 4096), repeat=2):
            numcodecs.Zstd(level=1).encode(recipe.window(*corner, 4096, 4096, seed=7, threads=1).bits)

    return Race(
        partial(fastgen.generate_to, "world.zarr", recipe, seed=7, threads=1, overwrite=True),
        [generate_and_compress],
        lambda _: fastgen.load("world.zarr", window=seam) == recipe.window(*seam, seed=7, backend="scipy"),
    )


@race("cave 2048x2048, then a scipy opening in `Local`", "the same by hand")
def own_filter():
    recipe = fastgen.Cave(2048, 2048)
    ours = generating(recipe.then(fastgen.stages.Local(ndimage.binary_opening, reach=2)))

    def by_hand():
        return ndimage.binary_opening(np.pad(generating(recipe)().walls, 2, constant_values=True))[2:-2, 2:-2]

    return Race(ours, [by_hand], lambda made: np.array_equal(made.walls, by_hand()))


@race("4 million cells of connected cave, a vault in each map", "without the vault", side=[64, 2048])
def vaults(side):
    recipe = fastgen.Cave(side, side)
    seeds = range((2048 // side) ** 2)
    ours = partial(recipe.then(fastgen.stages.Stamp(VAULT), fastgen.stages.Connect()).batch, seeds, threads=1)
    plain = partial(recipe.then(fastgen.stages.Connect()).batch, seeds, threads=1)
    return Race(ours, [plain], lambda made: one_region(made[0]))


@race("cave 4096x4096, then `Vaults(spacing={spacing})`", "the cave alone", spacing=[128, 400])
def spaced_vaults(spacing):
    cave = fastgen.Cave(4096, 4096)
    recipe = cave.then(fastgen.stages.Vaults(SHRINE, spacing=spacing, legend={"A": "altar"}))

    def has_shrines_all_over(made):
        x, y = made.places["altar"].T
        return len(x) > (4096 / spacing) ** 2 / 2 and (made.layers["vault"] & made.floor)[y, x].all()

    return Race(generating(recipe), [generating(cave)], has_shrines_all_over)


@race("10,000 room dungeons 80x50, each with a vault", "the dungeons alone")
def vault_in_each():
    dungeon = fastgen.RoomDungeon(80, 50)
    recipe = dungeon.then(fastgen.stages.Vaults(HUT, legend={"$": "gold"}))
    ours, peer = (partial(each.batch, range(10_000), threads=1) for each in (recipe, dungeon))
    return Race(ours, [peer], lambda made: np.all(made.layers["vault"].sum(axis=(1, 2)) == 15))


@race("1,000 room dungeons 80x50, with a second vault picture that has no site", "the first picture alone")
def picture_without_a_site():
    recipes = (fastgen.RoomDungeon(80, 50).then(fastgen.stages.Vaults(each)) for each in ([HUT, KEEP], HUT))
    ours, peer = (partial(recipe.batch, range(1000), threads=1) for recipe in recipes)
    return Race(ours, [peer], lambda made: np.all(made.layers["vault"].sum(axis=(1, 2)) == 15))


@race("400 chained calls of `then`", "ten chains of 40")
def long_chain():
    def chain(length):
        return reduce(lambda recipe, _: recipe.then(fastgen.stages.Smooth(1)), range(length), fastgen.Cave(32, 32))

    at_once = fastgen.Cave(32, 32).then(*[fastgen.stages.Smooth(1)] * 400)
    return Race(partial(chain, 400), [partial(chain, 40)], lambda made: made == at_once, scale=10)


@race("cave 80x50 with 100 `Pick` stages", "ten with 10")
def many_picks():
    def picking(count):
        return generating(fastgen.Cave(80, 50).then(*(fastgen.stages.Pick(f"place{n}") for n in range(count))))

    def are_all_different(made):
        return len(np.unique(np.concatenate([*made.places.values()]), axis=0)) == 100

    return Race(picking(100), [picking(10)], are_all_different, scale=10)


@race("window 64x64 with 16 `Scatter` stages", "16 with one")
def many_scatters():
    def scattering(count):
        stages = (fastgen.stages.Scatter(f"place{n}", spacing=12) for n in range(count))
        return partial(fastgen.EndlessCave().then(*stages).window, 0, 0, 64, 64, seed=7, threads=1)

    def has_each_kind(made):
        return len(made.places) == 16 and all(len(cells) for cells in made.places.values())

    return Race(scattering(16), [scattering(1)], has_each_kind, scale=16)


@race("room dungeon 4096x4096, with its marks read", "the cells alone", marks=["rooms", "links"])
def reading_marks(marks):
    generate = generating(fastgen.RoomDungeon(4096, 4096))

    def are_in_place(made):
        """Each room starts on the floor, and there are enough links to join them all."""
        level, _ = made
        return level.floor[level.rooms[:, 1], level.rooms[:, 0]].all() and len(level.links) >= len(level.rooms) - 1 > 0

    def generate_and_read():
        level = generate()
        return level, getattr(level, marks)

    return Race(generate_and_read, [generate], are_in_place)


@race("ruined dungeon 2048x2048, with its doors and links worked out", "the cells alone")
def finding_doors():
    stages = fastgen.stages
    generate = generating(fastgen.RoomDungeon(2048, 2048).then(stages.Smooth(2), stages.Connect(blocks=False)))

    def generate_and_read():
        level = generate()
        return level, level.doors, level.links

    def join_every_room(made):
        level, doors, links = made
        rooms = len(level.rooms)
        graph = sparse.coo_array((np.ones(len(links)), links.T), (rooms, rooms))
        return level.floor[doors[:, 1], doors[:, 0]].all() and sparse.csgraph.connected_components(graph)[0] == 1

    return Race(generate_and_read, [generate], join_every_room)


@race("saving and loading 2048x2048 with two layers", "without them", suffix=[".npz", ".zarr", ".tmx"], needs=["zarr"])
def keeping_layers(suffix):
    plain = cave(2048)
    layered = plain.replace(layers={"water": plain.floor, "gold": cave(2048, fill=0.3).walls})
    numbers = itertools.count()

    def round_trip(level):
        path = f"{next(numbers)}{suffix}"  # A store that is there already would not be written again.
        fastgen.save(path, level)
        return fastgen.load(path)

    def has_them(made):
        return all(np.array_equal(made.layers[name], cells) for name, cells in layered.layers.items())

    return Race(partial(round_trip, layered), [partial(round_trip, plain)], has_them)
