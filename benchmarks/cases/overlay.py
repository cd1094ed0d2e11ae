"""One map on part of another. The peer is fastgen making just the two maps and the mask, which is the least work."""

from functools import partial

import fastgen
from benchmarks.case import Race, race

PEER = "its two maps and its mask"


@race("rooms in a cave, 2,000 maps 80x45", PEER, width=80, height=45, count=2000, patches=40)
@race("rooms in a cave, a map 2048x2048", PEER, width=2048, height=2048, count=1, patches=300)
def overlaying(width, height, count, patches):
    cave = fastgen.Cave(width, height, fill=0.54, min_floor=12)
    dungeon = fastgen.RoomDungeon(width, height)
    where = fastgen.fields.Clouds(patches) < 0.5
    mask = fastgen.Terrain(width, height, walls=where)
    recipe = cave.then(fastgen.stages.Overlay(dungeon, where))

    def peer():
        return [each.batch(range(count), threads=1) for each in (cave, dungeon, mask)]

    def keeps_the_cave(made):
        covered = mask.generate(count - 1).walls
        return len(made.rooms.values) and (made[-1].walls == cave.generate(count - 1).walls)[~covered].all()

    return Race(partial(recipe.batch, range(count), threads=1), [peer], keeps_the_cave)
