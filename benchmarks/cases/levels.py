"""Starts, exits and monsters. The peer gets its dungeons from fastgen, and that time counts for both."""

from functools import partial

import numpy as np

import fastgen
from benchmarks.case import Race, race
from benchmarks.peers.levels import furnished
from benchmarks.peers.paths import queue_distances

SPACING = 6
SAFE = 12


@race("a start, the farthest exit and monsters, 1,000 dungeons 80x50", "numba loop", width=80, height=50, count=1000)
@race("a start, the farthest exit and monsters, a dungeon 4096x4096", "numba loop", width=4096, height=4096, count=1)
def furnishing(width, height, count):
    fields = fastgen.fields
    stages = fastgen.stages
    inside = fields.Room & ~fields.Near(fields.Wall, 1)
    steps = fields.Distance("start")
    dungeon = fastgen.RoomDungeon(width, height)
    recipe = dungeon.then(
        stages.Pick("start", where=inside),
        stages.Pick("exit", where=inside, best=steps),
        stages.Scatter("monster", spacing=SPACING, where=steps > SAFE),
    )

    def peer():
        maps = dungeon.batch(range(count), threads=1)
        return furnished(maps.floor, maps.rooms.values, maps.rooms.starts, SPACING, SAFE)

    def is_furnished(made):
        level = made[-1]
        found = queue_distances(level.floor, *level.places["start"][0])
        farthest = max(
            found[y + 1 : y + down - 1, x + 1 : x + across - 1].max(initial=0) for x, y, across, down in level.rooms
        )
        at_exit, at_monsters = (found[*level.places[name].T[::-1]] for name in ("exit", "monster"))
        return at_exit[0] >= farthest and np.min(at_monsters) > SAFE

    return Race(partial(recipe.batch, range(count), threads=1), [peer], is_furnished)


@race("1,000 floors 80x45 with ruins, loops, lava, a gate and monsters", "1,000 connected caves")
def whole_floors():
    fields = fastgen.fields
    stages = fastgen.stages
    cave = partial(fastgen.Cave, 80, 45, fill=0.54, min_floor=12)
    steps = fields.Distance("start")
    recipe = cave().then(
        stages.Overlay(fastgen.RoomDungeon(80, 45), where=fields.Clouds(40) < 0.5),
        stages.Connect(),
        stages.Shortcuts(),
        stages.Obstacle("lava", fields.Clouds(12) < 0.15, crossing="bridge"),
        stages.Pick("start"),
        stages.Pick("exit", best=steps),
        stages.Gate("gate", key="key"),
        stages.Scatter("monster", spacing=SPACING, where=steps > SAFE),
    )
    ours, caves = (partial(each.batch, range(1000), threads=1) for each in (recipe, cave(connect=True)))
    return Race(ours, [caves], lambda made: (fastgen.metrics(made)["regions"] == 1).all())
