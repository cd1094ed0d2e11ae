"""Loops in caves. The peer gets its caves from fastgen, and that time counts for both."""

from functools import partial

import fastgen
from benchmarks.case import Race, race
from benchmarks.checks import joins
from benchmarks.peers.shortcuts import dig_straight_shortcuts

DETOUR = 40
REACH = 6


@race("`Shortcuts`, 1,000 connected caves 80x45", "numba loop", width=80, height=45, count=1000)
@race("`Shortcuts`, a connected cave 2048x2048", "numba loop", width=2048, height=2048, count=1)
def shortcuts(width, height, count):
    cave = fastgen.Cave(width, height, fill=0.55, connect=True)
    recipe = cave.then(fastgen.stages.Shortcuts(DETOUR, reach=REACH))

    def floors():
        return cave.batch(range(count), threads=1).floor

    def peer():
        return dig_straight_shortcuts(floors().copy(), DETOUR, REACH)

    def digs_about_as_much(made):
        before = floors()
        ours, theirs = (made.floor > before).sum(), (peer() > before).sum()
        return joins(before[-1], made[-1]) and 0.9 * theirs < ours < 1.5 * theirs

    return Race(partial(recipe.batch, range(count), threads=1), [peer], digs_about_as_much)
