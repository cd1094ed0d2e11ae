"""Each setting of each recipe and stage over its usual range, on 2048x2048, so that a cliff cannot hide."""

from functools import partial

import numpy as np

import fastgen
from benchmarks.case import Race, race
from benchmarks.checks import is_spread, joins, lets_through, one_region, region_sizes

SIDE = 2048


def sweep(title, **settings):
    """Declare one row, in which each setting varies in turn while the others keep their defaults."""

    def declare(build):
        for name, values in settings.items():
            race(title, gated=False, **{name: values})(build)
        return build

    return declare


def generating(recipe, correct):
    return Race(partial(recipe.generate, 7, threads=1), [], correct)


def equal_to_scipy(recipe):
    return generating(recipe, lambda made: made == recipe.generate(7, backend="scipy"))


def given(**options):
    """A ready-made cave, and the recipe that starts from it."""
    level = fastgen.Cave(SIDE, SIDE, **options).generate(7)
    return level, fastgen.Sketch(level)


@sweep("`Cave`", fill=[0.35, 0.5, 0.65], steps=[1, 5, 10, 20], zoom=[1, 2, 4])
def cave(**setting):
    return equal_to_scipy(fastgen.Cave(SIDE, SIDE, **setting))


@sweep("`Cave` at fill 0.5", min_floor=[5, 20, 100, 500, 2000], min_wall=[5, 20, 100, 500, 2000])
def culled_cave(min_floor=0, min_wall=0):
    def is_culled(made):
        return region_sizes(made.floor).min() >= min_floor and region_sizes(made.walls).min() >= min_wall

    return generating(fastgen.Cave(SIDE, SIDE, fill=0.5, min_floor=min_floor, min_wall=min_wall), is_culled)


@sweep("connected `Cave`", fill=[0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7])
@sweep(
    "connected `Cave` at fill 0.5",
    steps=[0, 1, 2, 3, 5, 10],
    min_floor=[5, 20, 100, 500, 2000],
    passage=[1, 2, 3, 5],
    zoom=[1, 2, 4],
)
def connected_cave(fill=0.5, **setting):
    return generating(fastgen.Cave(SIDE, SIDE, fill=fill, connect=True, **setting), one_region)


@sweep("connected `UnityCave`", fill=[0.4, 0.5, 0.55])
def unity_cave(fill):
    return generating(fastgen.UnityCave(SIDE, SIDE, fill=fill, connect=True), one_region)


@sweep("`WalkDungeon`", walks=[10, 100, 10_000], length=[100, 10_000, 1_000_000], restart=[True, False])
def walk_dungeon(**setting):
    return generating(fastgen.WalkDungeon(SIDE, SIDE, **setting), one_region)


@sweep("`CorridorDungeon`", length=[5, 20, 200], room_share=[0, 1], room_steps=[100, 10_000])
def corridor_dungeon(**setting):
    return generating(fastgen.CorridorDungeon(SIDE, SIDE, **setting), one_region)


@sweep("`RoomDungeon`", min_room=[3, 5, 20], margin=[0, 3], loops=[0, 0.5, 1], room_share=[0.2, 1], corridor=[1, 3])
def room_dungeon(**setting):
    return generating(fastgen.RoomDungeon(SIDE, SIDE, **setting), one_region)


@sweep("`Maze`", corridor=[1, 2, 5], loops=[0, 0.1, 0.5, 1])
def maze(**setting):
    return generating(fastgen.Maze(SIDE, SIDE, **setting), one_region)


@sweep("`Smooth`", steps=[1, 5, 20], update=["synchronous", "by-row", "sequential"])
def smooth(**setting):
    """The reference is plain Python, so it smooths only the first corner."""
    level, source = given(steps=0)

    def is_right(made):
        corner = fastgen.reference.smooth(level.walls[:100, :100], border="ring", **setting)
        return np.array_equal(made.walls[:30, :30], np.asarray(corner)[:30, :30])

    return generating(source.then(fastgen.stages.Smooth(**setting)), is_right)


@sweep("`Connect` on a cave", fill=[0.45, 0.5, 0.55, 0.6])
@sweep("`Connect` on a cave at fill 0.5", passage=[1, 2, 5])
def connect(fill=0.5, **setting):
    level, source = given(fill=fill)
    return generating(source.then(fastgen.stages.Connect(**setting)), partial(joins, level.floor))


@sweep("`Zoom`", times=[1, 2, 4], roughness=[0, 1])
def zoom(times=1, **setting):
    small = fastgen.Cave(SIDE >> times, SIDE >> times, connect=True).generate(7)
    return generating(fastgen.Sketch(small).then(fastgen.stages.Zoom(times, **setting)), one_region)


@sweep("`Widen` on a connected cave at fill 0.5", width=[2, 3, 5, 8])
def widen(width):
    _, source = given(fill=0.5, connect=True)
    return generating(source.then(fastgen.stages.Widen(width)), partial(lets_through, width))


@sweep("`Scatter`", spacing=[2, 3, 9, 40, 200], clearance=[0, 1, 4])
def scatter(spacing=9, **setting):
    _, source = given()
    stage = fastgen.stages.Scatter("torch", spacing=spacing, **setting)
    return generating(source.then(stage), partial(is_spread, spacing))


def after_connecting(*stages, correct=one_region):
    _, source = given(fill=0.52, connect=True)
    return generating(source.then(*stages), correct)


@sweep("`Overlay` of rooms, then `Connect`", patches=[20, 100, 1000], share=[0.1, 0.9])
def overlay(patches=100, share=0.5):
    where = fastgen.fields.Clouds(patches) < share
    return after_connecting(fastgen.stages.Overlay(fastgen.EndlessRooms(), where), fastgen.stages.Connect())


@sweep("`Shortcuts`", detour=[15, 40, 200], reach=[2, 12])
def shortcuts(**setting):
    return after_connecting(fastgen.stages.Shortcuts(**setting))


@sweep("`Obstacle`", lakes=[6, 30, 300], share=[0.05, 0.6])
def obstacle(lakes=12, share=0.15):
    return after_connecting(fastgen.stages.Obstacle("lava", fastgen.fields.Clouds(lakes) < share))


@sweep("`Roads` between scattered towns", spacing=[10, 45, 400], reach=[60, 200])
def roads(spacing=45, **setting):
    stages = fastgen.stages.Scatter("town", spacing=spacing), fastgen.stages.Roads("town", **setting)
    return after_connecting(*stages, correct=lambda made: (made.layers["road"] & made.floor).any())


@sweep("`Gate` in a room dungeon", gates=[1, 3, 8])
def gates(gates):
    recipe = fastgen.RoomDungeon(SIDE, SIDE).then(*[fastgen.stages.Gate()] * gates)
    return generating(recipe, lambda made: len(made.places["key"]) == gates)
