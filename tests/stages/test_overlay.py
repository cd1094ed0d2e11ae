"""`Overlay`, and a recipe as a stage's parameter."""

import shlex

import numpy as np
import pytest
from scipy import ndimage

import fastgen
from fastgen import Cave, EndlessCave, EndlessRooms, Maze, RoomDungeon, Sketch, Terrain
from fastgen.analysis.set_pieces import set_pieces
from fastgen.fields import Chance, Clouds, Floor, Marked, X
from fastgen.fields.text import span_of
from fastgen.jobs.digests import digest_of, holds_code
from fastgen.maps import patch_of, provenance_of
from fastgen.pipeline import Stage
from fastgen.recipes.as_code import command_line, python_line
from fastgen.recipes.as_data import from_dict, is_portable, to_dict
from fastgen.recipes.as_text import stages_from_text
from fastgen.recipes.recipe import MAX_NESTING
from fastgen.recipes.request import Request
from fastgen.stages import Connect, Local, Paint, Pick, Scatter, Smooth, Stamp, Vaults, Zoom
from fastgen.stages.overlay import Overlay
from tests.support import held

EVERYWHERE = X >= 0
PATCHES = Clouds(40) < 0.5
PLUS = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])


def mask_of(where, recipe, seed):
    return Terrain(recipe.width, recipe.height, walls=where).generate(seed).walls


def cells_of(room):
    x, y, width, height = room
    return np.s_[y : y + height, x : x + width]


def test_it_shows_each_map_on_its_own_side_of_the_mask():
    lower = Cave(90, 50).then(Paint("moss", Chance(0.3)), Scatter("bat", spacing=3))
    upper = Cave(90, 50, fill=0.4).then(Paint("moss", Chance(0.5)), Paint("ice", Floor), Scatter("bat", spacing=4))
    for seed in range(4):
        mask = mask_of(PATCHES, lower, seed)
        below = lower.generate(seed)
        above = lower.then(Overlay(upper, EVERYWHERE)).generate(seed)
        level = lower.then(Overlay(upper, PATCHES)).generate(seed)
        assert np.array_equal(level.walls, np.where(mask, above.walls, below.walls))
        assert np.array_equal(level.layers["moss"], np.where(mask, above.layers["moss"], below.layers["moss"]))
        assert np.array_equal(level.layers["ice"], mask & above.floor)
        bats = {(x, y) for x, y in below.places["bat"] if not mask[y, x]}
        bats |= {(x, y) for x, y in above.places["bat"] if mask[y, x]}
        assert sorted(map(tuple, level.places["bat"])) == sorted(bats)


def test_each_recipe_has_random_numbers_of_its_own():
    for recipe in (Cave(90, 50), Terrain(90, 50)):
        whole = Overlay(recipe, EVERYWHERE)
        recipes = [recipe, recipe.then(whole), recipe.then(whole, whole)]
        recipes.append(recipe.then(Overlay(recipe.then(whole), EVERYWHERE)))
        walls = [each.generate(7).walls for each in recipes]
        assert all((one != other).mean() > 0.2 for index, one in enumerate(walls) for other in walls[:index])


@pytest.mark.parametrize("upper", [RoomDungeon(80, 45), EndlessRooms(min_room=3)], ids=repr)
def test_rooms_are_whole_or_gone_and_no_corridor_leads_nowhere(upper):
    lower = RoomDungeon(80, 45)
    for seed, level in enumerate(lower.then(Overlay(upper, PATCHES)).batch(range(40))):
        mask = mask_of(PATCHES, lower, seed)
        above = lower.then(Overlay(upper, EVERYWHERE)).generate(seed).rooms
        below = lower.generate(seed).rooms
        rooms = [room for room in above.tolist() if mask[cells_of(room)].all()]
        rooms += [room for room in below.tolist() if not mask[cells_of(room)].any()]
        assert sorted(level.rooms.tolist()) == sorted(rooms)
        corridors = level.floor.copy()
        for room in rooms:
            assert level.floor[cells_of(room)].all()
            corridors[cells_of(room)] = False
        assert all(level.floor[cells_of(door)].all() for door in level.doors)
        assert not ndimage.binary_erosion(corridors, np.ones((3, 3))).any()
        assert ndimage.convolve(level.floor.astype(int), PLUS)[corridors].min(initial=2) >= 2
        assert level.walls[[0, -1]].all()
        assert level.walls[:, [0, -1]].all()


def test_a_wide_corridor_is_filled_back_to_its_room():
    rock = Terrain(120, 60, walls=EVERYWHERE)
    for level in RoomDungeon(120, 60, corridor=2, loops=0).then(Overlay(rock, X > 70)).batch(range(10)):
        ends = np.array([[1, 1, 1, 1], [1, 0, 0, 1], [1, 0, 0, 1]])
        ends = ends.astype(bool) & ~np.array([[1, 0, 0, 1], [0] * 4, [0] * 4], bool), ends == 0
        for turn in range(4):
            assert not ndimage.binary_hit_or_miss(level.walls, *(np.rot90(each, turn) for each in ends)).any()


def test_a_mask_of_specks_leaves_no_stub():
    rock = Terrain(80, 45, walls=EVERYWHERE)
    for level in RoomDungeon(80, 45, min_room=3, loops=1).then(Overlay(rock, Chance(0.2))).batch(range(5)):
        assert ndimage.convolve(level.floor.astype(int), PLUS)[level.floor].min(initial=2) >= 2


def test_a_maze_keeps_its_dead_ends():
    maze = Maze(41, 21)
    level = maze.then(Overlay(Terrain(41, 21, walls=EVERYWHERE), X > 20)).generate(7)
    assert np.array_equal(level.walls[:, :21], maze.generate(7).walls[:, :21])


def test_the_locks_of_both_maps_hold():
    open_ground = Sketch("/".join(["." * 12] * 3))
    upper = open_ground.then(Stamp("#.", at=(7, 1), name="well"), Stamp("#", at=(0, 0)))
    lower = open_ground.then(Stamp(".#", at=(4, 1), name="altar"))
    covered = lower.then(Overlay(upper, X > 2))
    assert str(covered.then(Paint("floor", EVERYWHERE)).generate()) == "............\n.....#.#....\n............"
    level = covered.then(Paint("wall", EVERYWHERE)).generate()
    assert str(level) == "############\n####.###.###\n############"
    assert {name: cells.tolist() for name, cells in level.places.items()} == {"altar": [[4, 1]], "well": [[8, 1]]}


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("edge", range(3, 10))
def test_a_stamp_is_whole_or_gone_even_if_its_parts_lie_apart(edge, nested):
    ground = Sketch("/".join(["." * 12] * 3))
    upper = ground.then(Stamp("#.?.#", at=(3, 1), name="well"), Stamp("#", at=(2, 1)))
    upper = ground.then(Overlay(upper, EVERYWHERE)) if nested else upper
    covered = ground.then(Overlay(upper, edge > X))
    level = covered.generate()
    assert str(level).split()[1] == ("..##...#...." if edge > 7 else "..#.........")
    assert level.places["well"].tolist() == ([[4, 1], [6, 1]] if edge > 7 else [])
    assert covered.then(Paint("wall", EVERYWHERE)).generate().floor.sum() == len(level.places["well"])


SHRINES = Vaults("#########/#.......#/#.$...$.#/#.......#/####.####", spacing=20, legend="$:gold")


@pytest.mark.parametrize("zoom", [1, 2])
def test_vaults_are_whole_or_gone(zoom):
    lower = Cave(200, 120)
    upper = EndlessCave().then(SHRINES, *[Zoom()] * (zoom - 1))
    for seed, level in enumerate(lower.then(Overlay(upper, PATCHES)).batch(range(3))):
        mask = mask_of(PATCHES, lower, seed)
        above = lower.then(Overlay(upper, EVERYWHERE)).generate(seed)
        vaults, _ = ndimage.label(above.layers["vault"])
        whole = (vaults > 0) & ~np.isin(vaults, vaults[~mask])
        assert 0 < whole.sum() < (above.layers["vault"] & mask).sum()
        inner = np.s_[20:-20, 20:-20]  # The edge of the map cuts vaults too.
        assert np.array_equal(level.layers["vault"][inner], whole[inner])
        assert np.array_equal(level.walls[whole], above.walls[whole])
        assert all(level.layers["vault"][y, x] for x, y in level.places["gold"])


def test_only_the_inner_layers_that_are_locked_are_set_pieces():
    upper = Cave(60, 40).then(Paint("moss", Floor), Vaults("###/#.#/#.#", name="shrine"))
    level = Cave(60, 40).then(Overlay(upper, EVERYWHERE)).generate(7)
    assert np.array_equal(set_pieces(patch_of(level), provenance_of(level)), patch_of(level).layers["shrine"])


def test_a_map_that_loses_a_picked_place_is_drawn_again():
    recipe = Cave(60, 40).then(Pick("start"), Overlay(Cave(60, 40).then(Pick("exit")), X >= 30))
    for seed, level in enumerate(recipe.batch(range(12))):
        assert level.places["start"][0, 0] < 30 <= level.places["exit"][0, 0]
        assert held(level) == held(recipe.generate(seed))
    with pytest.raises(ValueError, match="Overlay, seed 7: its mask leaves out the place 'start'"):
        Cave(60, 40).then(Pick("start"), Overlay(Cave(60, 40), EVERYWHERE)).generate(7)


def test_a_failure_in_its_recipe_redraws_the_map_and_names_the_users_seed():
    rare = Cave(30, 20).then(Pick("gem", where=Floor & Chance(0.001)))
    assert all(len(level.places["gem"]) == 1 for level in Cave(30, 20).then(Overlay(rare, EVERYWHERE)).batch(range(9)))
    with pytest.raises(ValueError, match="Overlay, seed 7: in its recipe, Pick: "):
        Cave(30, 20).then(Overlay(Cave(30, 20).then(Pick("gem", where=X < 0)), EVERYWHERE)).generate(7)


WORLDS = [
    EndlessCave(fill=0.52).then(Overlay(EndlessRooms(), Clouds(90) < 0.4), Connect()),
    EndlessRooms(corridor=2).then(
        Scatter("torch", spacing=5),
        Overlay(EndlessCave(connect=True).then(Paint("moss", Floor), Scatter("bat", spacing=4)), Clouds(50) < 0.4),
        Overlay(EndlessRooms(min_room=12).then(Zoom()), Clouds(200) < 0.4),
    ),
    EndlessRooms(room_share=0.1).then(Overlay(EndlessRooms(room_share=0.05), Clouds(150) < 0.5)),
    EndlessCave().then(Overlay(EndlessCave().then(SHRINES), PATCHES)),
]


@pytest.mark.parametrize("recipe", WORLDS)
@pytest.mark.parametrize("corner", [(-130, -100), (2**45 + 5, -(2**50))])
def test_windows_equal_the_whole(recipe, corner):
    left, top = corner
    whole = recipe.window(left, top, 400, 300, seed=7)
    for x, y in np.random.default_rng(0).integers(0, 260, (12, 2)).tolist():
        part = recipe.window(left + x, top + y, 70, 30, seed=7)
        expected = patch_of(whole).window(fastgen.pipeline.Area(x, y, 70, 30)).moved_to(0, 0)
        assert held(part) == held(fastgen.maps.from_patch(expected))


def test_later_stages_know_the_names_of_its_recipe():
    covered = Cave(40, 30).then(Overlay(Cave(40, 30).then(Paint("moss", Floor)), PATCHES))
    assert covered.then(Paint("slime", Marked("moss"))).generate(7).layers["slime"].any()
    with pytest.raises(ValueError, match="no layer called 'mos'"):
        covered.then(Paint("slime", Marked("mos")))
    pond = Sketch(fastgen.Map(np.zeros((30, 40), bool), layers={"pond": np.ones((30, 40), bool)}))
    assert Cave(40, 30).then(Overlay(pond, PATCHES), Paint("ice", Marked("pond"))).generate(7).layers["ice"].any()


def test_a_recipe_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match=r"recipe=Cave\(9, 9\): should be endless, or 40x30"):
        Cave(40, 30).then(Overlay(Cave(9, 9), PATCHES))
    with pytest.raises(ValueError, match="should be endless, as the map is"):
        EndlessCave().then(Overlay(Cave(9, 9), PATCHES))
    with pytest.raises(ValueError, match="has no windows: its recipe has none"):
        Cave(41, 31).then(Overlay(Maze(41, 31), PATCHES)).window(0, 0, 5, 5, seed=7)
    with pytest.raises(TypeError, match="should be a recipe"):
        Overlay("Floor", PATCHES)


def test_a_users_rooms_need_their_size_declared():
    class Hall(Stage):
        def apply(self, patch, wanted, context):
            return context.patch(rooms=[(2, 2, 30, 5)])

    class DeclaredHall(Hall):
        longest_room = 30

    cover = Overlay(EndlessCave(), X > 20)
    with pytest.raises(ValueError, match=r"30 cells long: .* longest_room"):
        EndlessCave().then(Hall(), cover).window(0, 0, 9, 9, seed=7)
    assert not len(EndlessCave().then(DeclaredHall(), cover).window(0, 0, 9, 9, seed=7).rooms)


INNER = [
    Cave(40, 30, fill=(0.4, 0.5), connect=True).then(Stamp("#.#/...", at=(3, 4), name="altar")),
    Cave(40, 30).then(Smooth(2, rule=fastgen.Rule(range(8, 16), range(7, 16), np.ones((3, 5))))),
    Sketch(np.eye(30, 40, dtype=bool)).then(Vaults("#.#/.x.", legend="x:chest")),
    EndlessRooms(shape="walk").then(Paint("moss", ~Floor & (Clouds(9, salt=2).clip(0.1, 0.9) < 0.5))),
]


@pytest.mark.parametrize("inner", INNER, ids=range(len(INNER)))
def test_a_recipe_is_read_from_its_text(inner):
    assert Overlay(repr(inner), PATCHES).recipe == inner


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "Cave(9, 9).generate()",
        "Cave(9, 9).then(Local(abs, reach=1))",
        "Cave(9, 9).plan",
        "Cave(*[9, 9])",
        "Cave(9, 9, fill=[0.5] * 9**9)",
        "Cave(9, 9) # note",
        "Cave(9, 9)" + ".then()" * 5000,
    ],
    ids=lambda text: text[:40],
)
def test_no_text_is_run(text):
    with pytest.raises(ValueError, match="at character") as caught:
        Overlay(text, PATCHES)
    assert span_of(caught.value)


def test_nesting_has_a_limit():
    recipe = EndlessCave()
    for _ in range(MAX_NESTING):
        recipe = EndlessCave().then(Overlay(recipe, PATCHES))
    for deep in (recipe, repr(recipe)):
        with pytest.raises(ValueError, match="at most 8 deep"):
            Overlay(deep, PATCHES)


def test_the_versions_and_code_of_its_recipe_count():
    def over(inner):
        return Cave(40, 30).then(Overlay(inner, PATCHES))

    assert over(Cave(40, 30)).versions.stages == {}
    assert over(RoomDungeon(40, 30)).versions.stages == {"Overlay": RoomDungeon.version}
    assert over(over(Cave(40, 30).then(Connect()))).versions.stages == {"Overlay": 2}
    assert digest_of(over(Cave(40, 30))) != digest_of(over(Cave(40, 30, steps=4)))
    with_code = over(Cave(40, 30).then(Local(np.invert, reach=0)))
    assert holds_code(with_code)
    assert not is_portable(with_code)
    assert not holds_code(over(Cave(40, 30)))


@pytest.mark.parametrize("inner", INNER, ids=range(len(INNER)))
def test_data_the_command_and_the_python_line_hold_a_recipe_within_a_recipe(inner):
    recipe = Cave(40, 30).then(Overlay(Cave(40, 30).then(Overlay(inner, X > 9)), PATCHES))
    request = Request.checked(recipe, 7)
    assert from_dict(to_dict(recipe)) == recipe
    assert eval(python_line(request)).recipe == recipe
    words = shlex.split(command_line(request))
    assert stages_from_text([words[words.index("--then") + 1]]) == [recipe.parts[1]]
    assert stages_from_text([f"overlay:{inner!r},where=X > 9"]) == [Overlay(inner, X > 9)]
