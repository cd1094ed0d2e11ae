"""Lava with bridges. Both sides include the making of the caves and of the mask, which fastgen does for the peer."""

from functools import partial

import fastgen
from benchmarks.case import Race, Size, race
from benchmarks.checks import one_region
from benchmarks.peers.obstacle import with_lava


def lava_race(size, count):
    caves = fastgen.Cave(*size, fill=0.5).then(fastgen.stages.Connect())
    where = fastgen.fields.Clouds(12) < 0.15
    recipe = caves.then(fastgen.stages.Obstacle("lava", where, crossing="bridge"))
    painted = caves.then(fastgen.stages.Paint("mask", where))

    def by_hand():
        made = painted.batch(range(count), threads=1)
        return with_lava(made.floor, made.layers["mask"])

    def has_lava_and_bridges(made):
        return one_region(made[0]) and made.layers["bridge"].any() and made.walls[made.layers["lava"]].all()

    return Race(partial(recipe.batch, range(count), threads=1), [by_hand], has_lava_and_bridges)


@race("1,000 connected caves 80x45, with `Obstacle`", "numba floods and a search")
def many_small():
    return lava_race(Size(80, 45), 1000)


@race("connected cave 2048x2048, with `Obstacle`", "numba floods and a search")
def one_large():
    return lava_race(Size(2048, 2048), 1)
