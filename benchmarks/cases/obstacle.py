"""Lava with bridges. Both sides start from a ready cave, and fastgen makes each seed's mask for the peer too."""

from functools import partial

import fastgen
from benchmarks.case import Race, Size, race
from benchmarks.checks import one_region
from benchmarks.peers.obstacle import with_lava


def lava_race(size, count):
    cave = fastgen.Sketch(fastgen.Cave(*size, fill=0.5, connect=True).generate(7).walls)
    where = fastgen.fields.Clouds(12) < 0.15
    recipe = cave.then(fastgen.stages.Obstacle("lava", where, crossing="bridge"))
    painted = cave.then(fastgen.stages.Paint("mask", where))

    def by_hand():
        made = painted.batch(range(count), threads=1)
        return with_lava(made.floor, made.layers["mask"])

    def has_lava_and_bridges(made):
        return one_region(made[0]) and made.layers["bridge"].any() and made.walls[made.layers["lava"]].all()

    return Race(partial(recipe.batch, range(count), threads=1), [by_hand], has_lava_and_bridges)


@race("`Obstacle` on 1,000 maps 80x45", "numba floods and a search")
def many_small():
    return lava_race(Size(80, 45), 1000)


@race("`Obstacle` on one map 2048x2048", "numba floods and a search")
def one_large():
    return lava_race(Size(2048, 2048), 1)
