"""Where a stamp goes, what it draws, and how it is written down."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from fastgen import Cave, EndlessCave, RoomDungeon, Sketch, load, save
from fastgen.core.geometry import Point
from fastgen.recipes.as_text import stage_text, stages_from_text
from fastgen.stages import Smooth, Stamp
from tests.support import cli, mistake


def floor(width, height):
    return Sketch(np.zeros((height, width), bool))


def corners(recipe, count, name="it"):
    return Counter(tuple(level.places[name][0].tolist()) for level in recipe.batch(range(count)))


def test_it_draws_across_words_and_lists_its_floor():
    walls = Cave(130, 9, steps=0).generate(7).walls.copy()
    level = Cave(130, 9, steps=0).then(Stamp("#.?\r\n .# \r\n", at=(62, 3), name="it")).generate(7)
    walls[3, 62:64], walls[4, 63:65] = (True, False), (False, True)
    assert np.array_equal(level.walls, walls)
    assert level.places["it"].tolist() == [[63, 3], [63, 4]]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (["###", "#.#"], "###/#.#"),
        ("\n     #\n    #.#\n    ", "?#?/#.#"),
        ("###\n    # #", "###/#.#"),
        ("???/?#?", "???/?#?"),
    ],
)
def test_a_picture_reads_as_a_vaults_does_and_keeps_its_margin(typed, meant):
    assert Stamp(typed).picture == meant


@pytest.mark.parametrize("second", [Stamp(["....."] * 4, name="it"), Stamp(".", at=(3, 4), name="it")], ids=repr)
def test_a_map_whose_locks_are_in_the_way_is_drawn_again(second):
    first = floor(7, 10).then(Stamp("###/###"))
    recipe = first.then(second)
    levels = recipe.batch(range(40))
    assert list(levels) == [recipe.generate(seed) for seed in range(40)]
    assert all(level.floor[*level.places["it"].T[::-1]].all() for level in levels)
    assert len(set(levels.walls.sum(axis=(1, 2)))) == 1
    assert 0 < sum(map(np.array_equal, first.batch(range(40)).walls, levels.walls)) < 40


def test_rooms_stay_and_two_stamps_may_share_a_name():
    level = RoomDungeon(80, 50).then(Stamp(".", name="key"), Stamp(".", name="key"), Stamp("#", name="no")).generate(7)
    assert np.array_equal(level.rooms, RoomDungeon(80, 50).generate(7).rooms)
    assert (len(level.places["key"]), len(level.places["no"])) == (2, 0)


def test_it_keeps_clear_of_rooms_and_doors_where_there_is_space():
    dungeons = RoomDungeon(80, 50)
    stamped = dungeons.then(Stamp("/".join(["." * 7] * 5), name="it")).batch(range(300))
    for before, after in zip(dungeons.batch(range(300)), stamped, strict=True):
        taken = np.zeros(before.shape, bool)
        for x, y, width, height in before.rooms.tolist():
            taken[y - 1 : y + height + 1, x - 1 : x + width + 1] = True
        has_space = not sliding_window_view(taken[1:-1, 1:-1], (5, 7)).any(axis=(2, 3)).all()
        x, y = after.places["it"].T
        assert taken[y, x].any() != has_space
    assert len(RoomDungeon(9, 9).then(Stamp("...", name="it")).generate(7).places["it"]) == 3


def test_every_place_with_a_gap_round_it_is_as_likely():
    found = corners(floor(9, 7).then(Stamp("../..", name="it")), 1600)
    assert set(found) == {(x, y) for x in range(2, 6) for y in range(2, 4)}
    assert 150 < min(found.values()) <= max(found.values()) < 250


def test_it_finds_the_last_places_between_locked_cells():
    sea = np.full((40, 150), "#")
    sea[5:7, 63:66] = sea[37:39, 146:149] = sea[0:2, 9:12] = "?"
    recipe = floor(150, 40).then(Stamp("/".join(map("".join, sea)), at=(0, 0)), Stamp(".../...", name="it"))
    assert set(corners(recipe, 40)) == {(63, 5), (146, 37)}
    with pytest.raises(
        ValueError, match=r"^Stamp number 4, seed 7: earlier locked cells leave no room for a 3x2 stamp"
    ):
        recipe.then(Stamp(".../..."), Stamp(".../...")).generate(7)


def test_it_may_repeat_a_locked_cell_but_not_change_it():
    first = floor(4, 1).then(Stamp("##", at=(0, 0)))
    assert str(first.then(Stamp("##", at=(1, 0))).generate()) == "###."
    with pytest.raises(ValueError, match=r"would change the locked cell \(1, 0\)"):
        first.then(Stamp(".#", at=(1, 0))).generate()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Stamp("#x"), "picture='#x': should hold only"),
        (lambda: Stamp("##\n\n##"), "should be one picture"),
        (lambda: Stamp([]), "should be one picture"),
        (lambda: Stamp([[1]]), r"picture=\[\[1\]\]: should be text"),
        (lambda: Stamp("#", at=3), r"at=3: should be \(x, y\)"),
        (lambda: Stamp("#", at=(1.5, 2)), "should be a whole number"),
        (lambda: floor(5, 5).then(Stamp("#", at=(-1, 2))), "beyond the 5x5 map"),
        (lambda: Stamp("#", name=""), "name=''"),
        (lambda: floor(5, 5).then(Stamp("###", at=(3, 0))), r"at=\(3, 0\): puts a 3x1 stamp beyond the 5x5 map"),
        (lambda: floor(5, 5).then(Stamp("####")), "5x5 is too small for a 4x1 stamp"),
        (lambda: EndlessCave().then(Stamp("#")), r"has no windows: .* give it at=\(x, y\)"),
        (lambda: Cave(9, 9).then(Stamp("#"), Smooth()).window(0, 0, 2, 2, seed=7), r"^Stamp\('#'\) has no windows"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


@pytest.mark.usefixtures("in_scratch_folder")
def test_at_is_the_same_in_code_commands_and_files():
    stamp = Stamp("###/#.#", at=(3, 4))
    assert all(Stamp("###\n#.#", at=at) == stamp for at in ([3, 4], np.array([3, 4]), Point(3, 4), "(3, 4)"))
    assert stages_from_text([stage_text(stamp)]) == [stamp]
    assert " " not in stage_text(stamp)
    save("a.png", level := Cave(20, 10).then(stamp).generate(7))
    assert load("a.png").recipe == level.recipe
    table = '[[stages]]\nstage = "Stamp"\npicture = """\n###\n#.#\n"""\nat = [3, 4]\n'
    Path("a.toml").write_text(f'recipe = "Cave"\nwidth = 20\nheight = 10\n{table}')
    for words in (["run", "a.toml"], ["cave", "20x10", "--then", "stamp:###/#.#,at=3,4"]):
        assert cli(*words, "--seed", 7).stdout == f"{level}\n"
    assert "should be x,y" in mistake("cave", "20x10", "--then", "stamp:#,at=3")
    Path("a.toml").write_text(Path("a.toml").read_text().replace("[3, 4]", "3"))
    assert "at=3" in mistake("run", "a.toml")
