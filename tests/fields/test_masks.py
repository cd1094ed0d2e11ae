"""Positions, arrays, Paint and Terrain, and fields that a user declares."""

import operator
import pickle

import numpy as np
import pytest
from scipy import ndimage

from fastgen import Cave, EndlessCave, EndlessTerrain, RoomDungeon, Sketch, Terrain, generate_to, load, save
from fastgen.fields import Chance, Clouds, Field, Floor, Marked, Near, Radius, Wall, X, Y
from fastgen.fields.text import read
from fastgen.jobs.digests import digest_of
from fastgen.stages import Connect, Paint, Scatter, Stamp, Zoom
from tests.support import held, noise


@pytest.mark.parametrize("compare", [operator.lt, operator.le, operator.gt, operator.ge])
@pytest.mark.parametrize("corner", [-20, 2**52 - 100])
def test_whole_numbers_compare_exactly(compare, corner):
    y, x = np.mgrid[:40, :70]
    across = X - corner
    for mask, cells in [
        (compare(X, corner + 13), compare(x, 13)),
        (compare(across + 2 * (Y - corner), 37), compare(x + 2 * y, 37)),
        (compare(abs(across - 30), 5), compare(abs(x - 30), 5)),
    ]:
        assert np.array_equal(EndlessTerrain(walls=mask).window(corner, corner, 70, 40, seed=7).walls, cells)


def test_the_radius_is_0_at_the_centre_and_1_at_the_middle_of_each_side():
    assert str(Terrain(7, 3, walls=Radius >= 1).generate()) == "#######\n#.....#\n#######"
    assert np.argwhere(Terrain(7, 3, walls=Radius <= 0).generate().walls).tolist() == [[1, 3]]


def test_an_array_is_stretched_as_scipy_does_it():
    heights = np.random.default_rng(0).random((5, 7))
    stretched = ndimage.zoom(heights, (12, 20), order=1, mode="nearest", grid_mode=True)
    assert np.array_equal(Terrain(140, 60, walls=heights < X / 140).generate().walls, stretched < np.arange(140) / 140)


@pytest.mark.parametrize(("width", "height"), [(1500, 1100), (3000, 700), (40, 5000)])
@pytest.mark.parametrize("level", [0.003, 0.05, 0.3, 0.9])
def test_the_outline_of_a_radius_is_within_a_tenth_of_a_cell_on_a_large_map(width, height, level):
    across, down = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height), sparse=True)
    walls = Terrain(width, height, walls=Radius < level).generate().walls
    y, x = np.nonzero(walls != (np.hypot(across, down) < level))
    radius = np.hypot(across[0, x], down[y, 0])
    per_cell = 2 * np.hypot(across[0, x] / width, down[y, 0] / height) / radius
    assert (abs(radius - level) < 0.1 * per_cell).all()


def test_a_small_array_on_a_large_map_is_stretched_nearly_as_scipy_does_it():
    heights = np.random.default_rng(0).random((5, 7))
    stretched = ndimage.zoom(heights, (70, 100), order=1, mode="nearest", grid_mode=True)
    walls = Terrain(700, 350, walls=heights < 0.5 + 0 * X).generate().walls
    assert abs(stretched - 0.5)[walls != (stretched < 0.5)].max(initial=0) < 0.02


def test_windows_and_batches_agree_where_only_the_middle_is_worked_out_for_each_cell():
    recipe = Terrain(900, 700, walls=abs(Clouds(90) - Radius) < 0.1)
    whole = recipe.batch([1, 7]).walls[1]
    for x, y, width, height in [(0, 0, 900, 700), (400, 300, 70, 50), (131, 201, 650, 33), (3, 5, 100, 100)]:
        assert np.array_equal(recipe.window(x, y, width, height, seed=7).walls, whole[y : y + height, x : x + width])


def test_an_array_of_bools_is_a_mask_that_keeps_its_own_copy():
    cells = noise(70, 30)
    recipe = Terrain(70, 30, walls=cells)
    cells[:] = False
    assert np.array_equal(recipe.generate().walls, noise(70, 30))


@pytest.mark.usefixtures("in_scratch_folder")
def test_a_recipe_with_an_array_is_not_saved_but_is_told_apart():
    first, twin, other = (Cave(90, 60, fill=0.2 * noise(40, 40, seed=seed) + 0.3) for seed in (1, 1, 2))
    assert len({first, twin, pickle.loads(pickle.dumps(first)), other}) == 2
    assert digest_of(first) == digest_of(twin) != digest_of(other)
    save("a.npz", first.generate(7))
    assert load("a.npz").recipe is None
    generate_to("a.zarr", first, seed=7)
    generate_to("a.zarr", twin, seed=7)
    with pytest.raises(ValueError, match="holds another job"):
        generate_to("a.zarr", other, seed=7)


def test_painting_a_layer_adds_to_it_and_leaves_all_else():
    dungeon = RoomDungeon(80, 50)
    level = dungeon.then(Paint("a", X < 5), Paint("a", Y < 5)).generate(7)
    assert held(level) | {"layers": []} == held(dungeon.generate(7))
    assert level.layers["a"].sum() == 5 * (80 + 50 - 5)


def test_a_layer_keeps_the_walls_as_they_were_when_it_was_painted():
    cave = Cave(128, 90, fill=0.55)
    assert np.array_equal(cave.then(Paint("old", Wall), Connect()).generate(7).layers["old"], cave.generate(7).walls)


def test_painting_the_cells_spares_locked_ones():
    recipe = Sketch("#.#.#.").then(Stamp("#.", at=(2, 0)))
    assert str(recipe.then(Paint("wall", X < 5)).generate()) == "###.#."
    assert str(recipe.then(Paint("floor", X > 0)).generate()) == "#.#..."


def test_a_place_that_was_walled_up_is_not_marked():
    stages = Scatter("rat", spacing=1), Paint("wall", X < 2), Paint("a", Marked("rat") | Marked("nothing"))
    assert Sketch("....").then(*stages).generate().layers["a"].tolist() == [[False, False, True, True]]


def test_positions_are_those_of_the_map_as_each_stage_sees_it():
    layers = Sketch("....").then(Paint("a", X < 1), Zoom(), Paint("b", X < 1)).generate(7).layers
    assert [layers[name].sum() for name in "ab"] == [4, 2]


class FloorSoFar(Field):
    reads_map = True
    reads_whole = True

    def at(self, context, lattice):
        floor = ~context.given.walls(context.world)
        return floor.cumsum(axis=2)[:, *lattice.area.slices()]


def test_a_field_that_needs_the_whole_map_gets_it_and_takes_away_the_windows():
    stage = Paint("a", Near(2 * FloorSoFar() > 600, 0))
    batch = Cave(900, 500).then(stage).batch([1, 2])
    assert np.array_equal(batch.layers["a"], (~batch.walls).cumsum(axis=2) > 300)
    with pytest.raises(ValueError, match=r"Paint.* has no windows"):
        EndlessCave().then(stage)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Wall and Floor, r"write &, \| and ~"),
        (lambda: 0.2 < Clouds(9) < 0.4, r"\(a < f\) & \(f < b\)"),
        (lambda: Wall & Clouds(9) < 0.4, "in brackets"),
        (lambda: X < 3 & Y < 4, "in brackets"),
        (lambda: Wall & (X == 3), "not =="),
        (lambda: X / Y, "divisor=Y: should be a number"),
        (lambda: X / 0, "should not be 0"),
        (lambda: X + float("nan"), "should lie within"),
        (lambda: X.clip(1, 0), "should be at most high"),
        (lambda: X + np.zeros(3), "should be 2-D"),
        (lambda: X + np.full((2, 2), np.nan), "nan"),
        (lambda: sum([X] * 100), "at most 64 operations deep"),
        (lambda: Clouds(0), "size=0"),
        (lambda: Chance(20), "share=20: should be from 0 to 1"),
        (lambda: Paint("a", Clouds(9)), r"where=Clouds\(9\): should be a mask"),
        (lambda: Terrain(9, 9, walls=Near(Wall, 1)), "Wall reads a map"),
        (lambda: EndlessCave().then(Paint("a", Radius < 1)), "Radius needs a map with a size"),
        (lambda: Radius.sample(0, 0, 1, 1, seed=7), "Radius needs a map with a size"),
        (lambda: X.sample(2**52, 0, 1, 1, seed=7), "should lie within"),
        (lambda: X / Wall, "divisor=Wall: should be a number"),
    ],
)
def test_a_mistake_says_what_to_write(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 4 * (X < 2)", [5, 5, 1, 1]),
        ("(X < 2) + (X < 3) - ~(X < 1)", [2, 1, 0, -1]),
        ("-((X < 1) | (X > 2)) / 2 + X * (X > 1)", [-0.5, 0, 2, 2.5]),
    ],
)
def test_a_mask_counts_as_0_or_1_in_arithmetic_and_in_text(text, expected):
    field = read("cost", text)
    assert repr(field) == text
    assert field.sample(0, 0, 4, 1, seed=7).tolist() == [expected]


def test_sums_of_masks_agree_with_their_cells_in_windows_and_as_a_fill():
    both = Near(Wall, 2) + (Clouds(20) < 0.4) > 1.5
    recipe = EndlessCave().then(Paint("sum", both), Paint("and", Near(Wall, 2) & (Clouds(20) < 0.4)))
    layers = recipe.window(-77, -13, 700, 90, seed=7).layers
    assert layers["sum"].any()
    assert np.array_equal(layers["sum"], layers["and"])
    walls = EndlessCave(fill=0.2 + 0.8 * (X > 100)).window(0, 0, 200, 50, seed=7).walls
    assert walls[:, :80].mean() < 0.05 < 0.95 < walls[:, 120:].mean()
