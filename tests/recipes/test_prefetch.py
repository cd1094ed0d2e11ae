import gc
import os
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fastgen import Cave, EndlessCave, WalkDungeon
from fastgen.core.background import in_background
from fastgen.recipes import world as worlds
from tests.support import run_python, wait_for

SIDE = 128


class Workshop:
    """It lists the squares that are made, holds up the background until it is opened, and fails the `broken` ones."""

    def __init__(self, make):
        self.make = make
        self.made = []
        self.broken = set()
        self.opened = threading.Event()
        self.is_idle = False

    def __call__(self, recipe, seed, side, square, threads):
        self.made.append(square)
        if threading.current_thread().name == "fastgen-background":
            assert self.opened.wait(120)
        if square in self.broken:
            raise ValueError(f"no square at {tuple(square)}")
        return self.make(recipe, seed, side, square, threads)

    def finish(self):
        self.is_idle = False
        self.opened.set()
        in_background(self.note_idle)
        wait_for(lambda: self.is_idle)

    def note_idle(self):
        self.is_idle = True


@pytest.fixture
def workshop(monkeypatch):
    workshop = Workshop(worlds._make_square)
    monkeypatch.setattr(worlds, "_make_square", workshop)
    monkeypatch.setattr(worlds, "SQUARE_SIDE", SIDE)
    yield workshop
    workshop.finish()


def around(column, row):
    return {(column + right, row + down) for right in (-1, 0, 1) for down in (-1, 0, 1)}


def test_it_returns_at_once_and_makes_the_nearest_first(workshop):
    cave = EndlessCave()
    world = cave.world(7)
    world.prefetch(np.int64(120), 20)
    workshop.finish()
    assert workshop.made[:4] == [(0, 0), (1, 0), (0, -1), (1, -1)]
    assert world.window(-SIDE, -SIDE, 3 * SIDE, 3 * SIDE) == cave.window(-SIDE, -SIDE, 3 * SIDE, 3 * SIDE, seed=7)
    assert sorted(workshop.made) == sorted(around(0, 0))


@pytest.mark.parametrize(("recipe", "squares"), [(Cave(200, 100), 2), (WalkDungeon(200, 100), 1)], ids=repr)
def test_it_stays_within_the_map(workshop, recipe, squares):
    world = recipe.world(7)
    world.prefetch(199, 99)
    workshop.finish()
    assert len(workshop.made) == squares
    assert np.array_equal(world.window(0, 0, 200, 100).walls, recipe.generate(7).walls)
    with pytest.raises(ValueError, match="should lie within"):
        world.prefetch(200, 0)
    with pytest.raises(TypeError, match=r"x=1\.5"):
        world.prefetch(1.5, 0)


def test_threads_never_make_a_square_twice(workshop):
    world = EndlessCave().world(7)
    workshop.opened.set()

    def walk(_):
        for x in range(0, 20 * SIDE, 50):
            world.prefetch(x, 0)
            world.window(x, -5, 10, 10)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(walk, range(4)))
    workshop.finish()
    assert len(workshop.made) == len(set(workshop.made)) >= 40


def test_teleports_do_not_pile_up(workshop):
    world = EndlessCave().world(7)
    world.prefetch(0, 0)
    wait_for(lambda: workshop.made)
    for column in range(10, 1001, 10):
        world.prefetch(column * SIDE, 0)
    workshop.finish()
    assert set(workshop.made) == {(0, 0)} | around(1000, 0)


def test_a_player_whose_squares_are_ready_cancels_no_others(workshop):
    world = EndlessCave().world(7)
    world.window(-SIDE, -SIDE, 3 * SIDE, 3 * SIDE)
    world.prefetch(10 * SIDE, 0)
    world.prefetch(0, 0)
    workshop.finish()
    assert set(workshop.made) == around(0, 0) | around(10, 0)


def test_an_arrival_beside_an_edge_waits_for_the_square_beyond_it(workshop):
    busy, world = EndlessCave().world(1), EndlessCave().world(7)
    busy.prefetch(-50 * SIDE, 0)
    wait_for(lambda: workshop.made)
    world.nearest_floor(100, 64)
    for column in (0, 10):
        world.prefetch(column * SIDE + 100, 64)
        world.window(column * SIDE + 95, 59, 10, 10)
    assert workshop.made[1:] == [(0, 0), (1, 0), (10, 0), (11, 0)]


def test_an_error_comes_where_the_square_is_asked_for(workshop):
    world = EndlessCave().world(7)
    workshop.broken.add((1, 0))
    for _ in range(3):
        world.prefetch(120, 64)
        workshop.finish()
    assert sorted(workshop.made) == sorted(around(0, 0))
    world.window(115, 59, 10, 10)
    with pytest.raises(ValueError, match=r"no square at \(1, 0\)"):
        world.window(125, 59, 10, 10)
    workshop.broken.clear()
    assert world.window(125, 59, 10, 10) == EndlessCave().window(125, 59, 10, 10, seed=7)


def test_ctrl_c_leaves_no_square_claimed(workshop):
    def interrupt(*_):
        raise KeyboardInterrupt

    world = EndlessCave().world(7)
    usual, workshop.make = workshop.make, interrupt
    with pytest.raises(KeyboardInterrupt):
        world.window(0, 0, 9, 9)
    workshop.make = usual
    world.prefetch(0, 0)
    workshop.finish()
    assert workshop.made.count((0, 0)) == 2


def test_a_dropped_world_is_freed_and_its_work_ends(workshop):
    usual = sys.getswitchinterval()
    world = EndlessCave().world(7)
    world.prefetch(0, 0)
    wait_for(lambda: workshop.made)
    assert sys.getswitchinterval() < 0.001
    squares = weakref.ref(world._squares)
    del world
    workshop.finish()
    gc.collect()
    assert (squares(), workshop.made) == (None, [(0, 0)])
    wait_for(lambda: sys.getswitchinterval() == usual)


SLOW_WORLD = """
import os, threading, time
import fastgen

started = threading.Event()

def slowly(walls):
    print("step", flush=True)
    started.set()
    time.sleep(0.2)
    return walls

recipe = fastgen.EndlessCave().then(fastgen.stages.Local(slowly, reach=0))
world = recipe.world(7)
world.prefetch(500, 500)
started.wait()
"""


def test_the_exit_does_not_wait_for_the_queue():
    done = run_python(SLOW_WORLD)
    assert (done.stdout.count("step") < 9, done.stderr) == (True, "")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_prefetches_too():
    fork = """
if not os.fork():
    started.clear()
    world.prefetch(9000, 500)
    assert started.wait(60)
    same = world.window(1000, 500, 50, 9) == fastgen.EndlessCave().window(1000, 500, 50, 9, seed=7)
    os._exit(0 if same else 1)
assert os.wait()[1] == 0
"""
    run_python(SLOW_WORLD + fork)
