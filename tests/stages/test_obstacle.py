"""Obstacle, judged by scipy's labels."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from fastgen import Cave, Maze, RoomDungeon, Sketch, save
from fastgen.fields import Chance, Clouds, Floor, Marked, X, Y
from fastgen.stages import Connect, Paint, Pick, Scatter, Smooth, Stamp, Zoom
from fastgen.stages.obstacle import Obstacle

LAVA = Obstacle("lava", Clouds(12) < 0.3, crossing="bridge")


def hall(width, height):
    return Sketch(np.pad(np.zeros((height - 2, width - 2), bool), 1, constant_values=True))


def check(before, after):
    lava, bridge = after.layers["lava"], after.layers["bridge"]
    assert np.array_equal(after.walls, before.walls | lava)
    assert not (lava & before.walls).any()
    assert not (bridge & after.walls).any()
    old, _ = ndimage.label(before.floor)
    _, count = ndimage.label(after.floor)
    assert count == len(np.unique(old[after.floor]))
    for name, cells in before.places.items():
        assert np.array_equal(after.places[name], cells)


@pytest.mark.parametrize("where", [Clouds(12) < 0.15, Clouds(7) < 0.6, Chance(0.5), Floor], ids=repr)
@pytest.mark.parametrize(
    "recipe",
    [
        Cave(80, 45, fill=0.5),
        Cave(131, 40, steps=0, fill=0.3),
        RoomDungeon(64, 64),
        Cave(80, 45).then(Scatter("chest", spacing=7)),
        Sketch(np.zeros((30, 128), bool)),
        Sketch(np.zeros((1, 70), bool)),
        Sketch(np.ones((3, 3), bool)),
    ],
    ids=["pockets", "noise", "rooms", "places", "no ring", "one row", "solid"],
)
def test_regions_stay_as_they_were(recipe, where):
    covered = recipe.then(Obstacle("lava", where, crossing="bridge"))
    for before, after in zip(recipe.batch(range(25)), covered.batch(range(25)), strict=True):
        check(before, after)


def test_a_lake_that_divides_nothing_is_the_mask():
    where = (X > 9) & (X < 20) & (Y > 4) & (Y < 9)
    level = hall(30, 15).then(Paint("mask", where), Obstacle("lava", where, crossing="bridge")).generate()
    assert np.array_equal(level.layers["lava"], level.layers["mask"])
    assert not level.layers["bridge"].any()


def test_a_crossing_is_straight_and_runs_through_the_middle():
    level = hall(100, 9).then(Obstacle("lava", (X > 59) & (X < 70), crossing="bridge")).generate()
    assert np.argwhere(level.layers["bridge"]).tolist() == [[4, x] for x in range(60, 70)]


def test_an_island_gets_one_crossing_where_the_moat_is_narrowest():
    lake = (X > 5) & (X < 34) & (Y > 5) & (Y < 34)
    island = (X > 7) & (X < 25) & (Y > 12) & (Y < 25)
    level = hall(40, 40).then(Obstacle("lava", lake & ~island, crossing="bridge")).generate()
    assert np.argwhere(level.layers["bridge"])[:, 1].tolist() == [6, 7]


def test_a_sliver_of_shore_is_covered_unless_it_holds_a_place():
    lava = Obstacle("lava", (X > 1) & (X < 6), crossing="bridge")
    assert hall(20, 9).then(lava).generate().walls[:, :6].all()
    assert hall(20, 9).then(Pick("chest", where=X < 2), lava).generate().layers["bridge"].sum() == 4


def test_a_corridor_between_two_lakes_is_no_sliver():
    rooms = Sketch("#############/#.....###...#/#...........#/#.....###...#/#############")
    level = rooms.then(Pick("start", where=X < 2), Obstacle("lava", Floor)).generate()
    assert level.floor[2, 6:9].all()
    assert ndimage.label(level.floor)[1] == 1


def test_a_small_pocket_away_from_any_lake_stays():
    sketch = Sketch("#######/#..#..#/#..#..#/#######")
    assert str(sketch.then(Obstacle("lava", X < 2)).generate()) == "#######\n####..#\n####..#\n#######"


def test_ways_of_one_cell_are_left_alone():
    maze = Maze(41, 21)
    assert np.array_equal(maze.then(Obstacle("lava", Floor)).generate(1).walls, maze.generate(1).walls)


def test_a_set_piece_is_not_covered():
    recipe = hall(30, 20).then(Stamp("..../..../....", at=(12, 8)), Obstacle("lava", X > 5))
    level = recipe.generate()
    assert level.floor[8:11, 12:16].all()
    assert ndimage.label(level.floor)[1] == 1


@pytest.mark.parametrize("later", [Connect(), Smooth(2), Zoom(), Paint("floor", Marked("lava")), LAVA], ids=repr)
def test_no_later_stage_makes_floor_of_it(later):
    levels = Cave(80, 45, fill=0.52).then(LAVA, later).batch(range(30))
    assert levels.layers["lava"].any()
    assert levels.walls[levels.layers["lava"]].all()


def test_a_picture_shows_it_although_it_is_locked_wall(tmp_path):
    save(tmp_path / "lava.png", hall(20, 9).then(Obstacle("lava", X > 15)).generate(), colour="layers", scale=1)
    with Image.open(tmp_path / "lava.png") as picture:
        assert picture.getpixel((17, 4)) != picture.getpixel((0, 0))


def test_earlier_paint_of_its_name_stays_only_on_wall():
    level = hall(20, 9).then(Paint("lava", Y < 2), Obstacle("lava", X > 15)).generate()
    assert level.layers["lava"][0].all()
    assert level.walls[level.layers["lava"]].all()


@pytest.mark.parametrize(("name", "crossing"), [("wall", None), ("lava", "floor"), ("lava", "lava")])
def test_names_that_cannot_be_its_layers_are_refused(name, crossing):
    with pytest.raises(ValueError, match=r"another name|should differ from name"):
        Obstacle(name, Floor, crossing=crossing)


def test_a_map_with_too_many_cells_to_number_is_refused():
    with pytest.raises(ValueError, match="too many for Obstacle"):
        Cave(50_000, 50_000).then(LAVA)
