"""A start, an exit, a gate and its key. The peer gets its maps from fastgen, and that time counts for both."""

from functools import partial

from scipy import ndimage

import fastgen
from benchmarks.case import Race, race
from benchmarks.peers.gate import gated


@race("`Gate`, 1,000 dungeons 80x45", "numba floods", width=80, height=45, count=1000)
@race("`Gate`, a dungeon 2048x2048", "numba floods", width=2048, height=2048, count=1)
def gating(width, height, count):
    dungeon = fastgen.RoomDungeon(width, height)
    recipe = dungeon.then(fastgen.stages.Gate())

    def peer():
        return gated(dungeon.batch(range(count), threads=1).floor)

    def bars_only_the_exit(made):
        level = made[-1]
        floor = level.floor.copy()
        floor[*level.places["gate"].T[::-1]] = False
        regions, _ = ndimage.label(floor)
        start, key, beyond = (regions[*level.places[name][0][::-1]] for name in ("start", "key", "exit"))
        return start == key != beyond

    return Race(partial(recipe.batch, range(count), threads=1), [peer], bars_only_the_exit)
