import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fastgen import Cave, EndlessCave, RoomDungeon, Sketch, WalkDungeon, autotile


@pytest.fixture(autouse=True)
def small_cache(monkeypatch):
    monkeypatch.setattr("fastgen.recipes.world.SQUARE_SIDE", 128)
    monkeypatch.setattr("fastgen.recipes.world.MOST_SQUARES", 24)


def windows(width, height, count):
    draw = random.Random(0)
    for _ in range(count):
        across, down = (draw.choice([1, 32, draw.randint(1, side)]) for side in (width, height))
        yield *(draw.choice([0, most, draw.randint(0, most)]) for most in (width - across, height - down)), across, down


@pytest.mark.parametrize("recipe", [Cave(700, 650, zoom=1, connect=True), WalkDungeon(700, 650)], ids=repr)
def test_windows_and_tiles_equal_the_whole_on_any_thread(recipe):
    world, whole = pickle.loads(pickle.dumps(recipe.world(7))), recipe.generate(7)
    tiles = autotile(whole, index=True)

    def check(window):
        x, y, width, height = window
        part = np.s_[y : y + height, x : x + width]
        assert np.array_equal(world.window(*window).walls, whole.walls[part])
        assert np.array_equal(world.autotile(*window, index=True), tiles[part])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, windows(700, 650, 200)))
    assert len(world._squares._kept) <= 24


def test_an_endless_world_gives_the_recipes_own_windows():
    cave, window = EndlessCave(connect=True), (-(2**40) - 20, -20, 50, 40)
    ours, theirs = cave.world("a").window(*window), cave.window(*window, seed="a")
    assert (ours, ours.origin, ours.recipe, ours.seed) == (theirs, theirs.origin, cave, "a")


def test_rooms_are_those_of_the_window():
    recipe = Sketch(RoomDungeon(300, 300).generate(7))
    for window in windows(300, 300, 30):
        ours, theirs = recipe.world(0).window(*window), recipe.window(*window, seed=0)
        assert sorted(ours.rooms.tolist()) == sorted(theirs.rooms.tolist())


def test_nearest_floor_equals_a_plain_search():
    cave = Cave(400, 300, fill=0.68)
    floor, world = np.argwhere(cave.generate(7).floor), cave.world(7)
    for x, y, _, _ in windows(400, 300, 100):
        assert world.nearest_floor(x, y).yx == tuple(floor[((floor - (y, x)) ** 2).sum(1).argmin()])


def test_mistakes():
    with pytest.raises(ValueError, match="no floor within"):
        Cave(50, 50, fill=1).world(7).nearest_floor(3, 3)
    with pytest.raises(ValueError, match="should lie within"):
        Cave(50, 50).world(7).window(40, 0, 11, 1)
    with pytest.raises(TypeError, match="seed=None"):
        Cave(50, 50).world(None)
