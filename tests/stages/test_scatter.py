"""Scattered places, judged by scipy."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import cKDTree

from fastgen import Cave, EndlessCave, Maze, RoomDungeon, Sketch
from fastgen.fields import Chance, Clouds, Distance, Floor, Marked, Near, Wall, X
from fastgen.pipeline import Area
from fastgen.stages import Paint, Pick, Scatter, Stamp, Vaults, Zoom
from tests.support import noise


def check(level, spacing, clearance, allowed=True):
    places = level.places["a"]
    room = ndimage.distance_transform_cdt(np.pad(level.floor, 1), "chessboard")[1:-1, 1:-1] > clearance
    room &= allowed
    for name in level.places.keys() - {"a"}:
        room[*level.places[name].T[::-1]] = False
    assert room[places[:, 1], places[:, 0]].all()
    assert places[:, ::-1].tolist() == sorted(places[:, ::-1].tolist())
    if room.any():
        tree = cKDTree(places)
        assert not tree.query_pairs(spacing - 1e-6)
        assert tree.query(np.argwhere(room)[:, ::-1])[0].max() < spacing


def test_places_keep_their_distance_and_no_more_would_fit():
    random = np.random.default_rng(0)
    for seed in range(300):
        spacing, clearance = random.choice([1, 2, 3, 5, 9, 30, 64, 65, 1000]), random.choice([0, 0, 1, 2, 5])
        walls = noise(*random.integers(1, 200, 2), random.choice([0, 0.01, 0.5, 0.999]), seed)
        level = Sketch(walls).then(Scatter("a", spacing=spacing, clearance=clearance)).generate(seed)
        assert np.array_equal(level.walls, walls)
        check(level, spacing, clearance)


@pytest.mark.parametrize(
    ("recipe", "spacing", "clearance"),
    [
        (Maze(200, 100), 6, 0),
        (RoomDungeon(200, 100), 4, 1),
        (Cave(500, 300, zoom=2), 70, 4),
        (Cave(640, 500, fill=0, steps=0), 20, 150),
    ],
    ids=repr,
)
def test_each_map_of_a_batch_is_covered(recipe, spacing, clearance):
    for level in recipe.then(Scatter("a", spacing=spacing, clearance=clearance)).batch(range(3)):
        check(level, spacing, clearance)


@pytest.mark.parametrize(
    "where", [Clouds(20) < 0.3, Chance(0.01), Near(Wall, 2), Distance("start") > 12, X < 0], ids=repr
)
@pytest.mark.parametrize(("spacing", "clearance"), [(1, 0), (6, 1), (70, 0)])
def test_no_more_would_fit_within_a_mask(where, spacing, clearance):
    scatter = Scatter("a", spacing=spacing, clearance=clearance, where=where)
    for level in Cave(201, 90).then(Pick("start"), Paint("mask", where), scatter).batch(range(2)):
        check(level, spacing, clearance, level.layers["mask"])


def test_without_a_mask_it_takes_all_the_floor_but_other_places():
    cave = Cave(90, 60).then(Pick("start"))
    level = cave.then(Scatter("a", spacing=1)).generate(7)
    assert len(level.places["a"]) == level.floor.sum() - 1
    plain, masked = (cave.then(Scatter("a", spacing=5, where=where)).generate(7) for where in (None, Floor))
    assert np.array_equal(plain.places["a"], masked.places["a"])
    assert repr(Scatter("a", spacing=5)) == "Scatter('a', spacing=5)"


@pytest.mark.parametrize(
    ("spacing", "clearance", "where"),
    [(3, 0, None), (9, 2, None), (40, 0, None), (64, 0, None), (65, 3, None), (30, 1, ~Near(Marked("nest"), 90))],
)
@pytest.mark.parametrize("corner", [0, -(2**52), 2**40 + 13])
def test_a_window_has_the_places_of_the_whole(spacing, clearance, where, corner):
    nests = [] if where is None else [Paint("nest", Chance(0.00002))]
    world = EndlessCave(fill=0.4).then(*nests, Scatter("a", spacing=spacing, clearance=clearance, where=where))
    whole = world.window(corner, corner, 1500, 900, seed=7).places["a"]
    for x, y, width, height in np.random.default_rng(0).integers([0, 0, 1, 1], [1300, 700, 200, 200], (25, 4)):
        inside = whole[((whole >= (x, y)) & (whole < (x + width, y + height))).all(axis=1)]
        assert np.array_equal(world.window(corner + x, corner + y, width, height, seed=7).places["a"], inside - (x, y))


@pytest.mark.parametrize("spacing", [4, 12, 40])
def test_open_floor_shows_no_lattice(spacing):
    places = EndlessCave(fill=0).then(Scatter("a", spacing=spacing)).window(0, 0, 2048, 2048, seed=7).places["a"]
    for period in (spacing, 2 * spacing, 16, 32, 64, 128):
        assert np.abs(np.exp(2j * np.pi * places / period).mean(axis=0)).max() < 0.05


def test_names_and_seeds_give_other_places():
    cave, torch, chest = Cave(200, 100), Scatter("torch", spacing=9), Scatter("chest", spacing=9)
    both = cave.then(torch, chest).generate(7).places
    others = both["chest"], cave.then(chest).generate(7).places["chest"], cave.then(torch).generate(8).places["torch"]
    for other in others:
        assert len({*map(tuple, other)} & {*map(tuple, both["torch"])}) < len(other) / 5


@pytest.mark.parametrize("spacing", [1, 2, 3, 7, 20])
def test_only_places_that_would_be_on_others_move(spacing):
    scatter = Scatter("a", spacing=spacing)
    crowded, empty = (
        Cave(150, 70).then(Scatter("gold", spacing=2, where=where), scatter).batch(range(8)) for where in (None, X < 0)
    )
    for level, alone in zip(crowded, empty, strict=True):
        check(level, spacing, 0)
        places, gold, first = ({*map(tuple, cells)} for cells in (*reversed(level.places.values()), alone.places["a"]))
        assert first - gold <= places


@pytest.mark.parametrize(
    "piece", [Vaults(".....\n.....\n.....", count=3), Stamp("......../........", at=(9, 9))], ids=repr
)
def test_it_fills_up_to_a_set_piece_and_stays_out(piece):
    for level in Cave(70, 40).then(piece, Scatter("a", spacing=3)).batch(range(20)):
        inside = level.layers.get("vault", np.pad(np.ones((2, 8), bool), [(9, 29), (9, 53)]))
        check(level, 3, 0, ~inside)


@pytest.mark.parametrize("spacings", [(2, 2, 3), (1, 5), (2, 17, 2), (3,) * 20], ids=str)
def test_a_window_has_the_places_of_crowded_stages(spacings):
    stages = [Scatter(f"a{i}", spacing=each, where=Chance(0.6, salt=i)) for i, each in enumerate(spacings)]
    world = EndlessCave(fill=0.4).then(*stages)
    whole = world.window(-200, -200, 400, 400, seed=7).places
    cells = np.concatenate([*whole.values()])
    assert len(np.unique(cells, axis=0)) == len(cells)
    for x, y in np.random.default_rng(0).integers(0, 336, (6, 2)):
        for name, found in world.window(x - 200, y - 200, 64, 64, seed=7).places.items():
            moved = whole[name] - (x, y)
            assert np.array_equal(found, moved[((moved >= 0) & (moved < 64)).all(axis=1)])


def test_it_keeps_off_the_places_of_a_sketch():
    level = Sketch("...").generate().replace(places={"key": [(1, 0)]})
    for each in Sketch(level).then(Scatter("a", spacing=3)).batch(range(20)):
        check(each, 3, 0)


def test_earlier_marks_stay():
    dungeon = RoomDungeon(80, 50).then(Zoom(1))
    assert np.array_equal(dungeon.then(Scatter("a", spacing=5)).generate(7).rooms, dungeon.generate(7).rooms)


@pytest.mark.parametrize("name", ["", "a b", "a/b", "a\n", "a" * 65])
def test_a_name_that_a_command_could_not_hold_is_refused(name):
    with pytest.raises(ValueError, match=r"^name=.*: should be 1 to 64 letters, digits, underscores or hyphens$"):
        Scatter(name, spacing=3)


def test_the_halos_of_many_stages_do_not_add_up():
    stages = [Paint("grass", "Clouds(30) < 0.7")]
    for number in range(16):
        stages += [Scatter(f"thing{number}", spacing=9, where="Marked('grass')"), Paint("moss", "Wall")]
    one, many = EndlessCave().then(*stages[:2]), EndlessCave().then(*stages)
    assert many.plan.work(Area(0, 0, 32, 32)) < 40 * one.plan.work(Area(0, 0, 32, 32))


def test_a_window_has_the_places_of_stages_that_read_each_other_or_do_not():
    recipe = Cave(1500, 900).then(
        Scatter("torch", spacing=7),
        Scatter("rat", spacing=5),
        Paint("light", "Near(Marked('torch'), 2)"),
        Scatter("bat", spacing=6, where="~Marked('light')"),
        Scatter("cat", spacing=8, where="Near(Marked('bat'), 3)"),
        Scatter("gold", spacing=4),
    )
    whole = recipe.generate(7, threads=1)
    for name, cells in recipe.window(700, 400, 90, 70, seed=7).places.items():
        inside = ((whole.places[name] >= (700, 400)) & (whole.places[name] < (790, 470))).all(axis=1)
        assert np.array_equal(cells + np.array([700, 400]), whole.places[name][inside])
