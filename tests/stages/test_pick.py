"""Picked places, judged by numpy and scipy."""

import hashlib
from collections import Counter
from functools import partial

import numpy as np
import pytest
from scipy.stats import chisquare

from fastgen import Cave, EndlessCave, Maze, RoomDungeon, Sketch
from fastgen.fields import Chance, Clouds, Distance, Floor, Marked, Near, Room, Wall, X, Y
from fastgen.recipes.as_data import from_dict, to_dict
from fastgen.recipes.as_text import stage_text, stages_from_text
from fastgen.stages import Paint, Pick, Scatter, Stamp, Vaults
from tests.fields.test_distance import cells_of, steps
from tests.support import noise

INSIDE = Room & ~Near(Wall, 1)
LEVEL = RoomDungeon(80, 50).then(
    Pick("start", where=INSIDE),
    Pick("exit", where=INSIDE, best=Distance("start")),
    Pick("key", count=3, best=Distance(Marked("start") | Marked("exit"))),
    Scatter("monster", spacing=6, where=(Distance("start") > 12) & Chance(0.01 * Distance("start"))),
)


def outcomes(recipe, maps):
    return Counter(map(bytes, recipe.batch(range(maps)).places["a"].values.reshape(maps, -1)))


@pytest.mark.parametrize("recipe", [Cave(60, 40), Cave(150, 30), RoomDungeon(80, 50), Maze(21, 21)], ids=repr)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_best_is_that_of_an_independent_search(recipe, sign):
    picks = Pick("start", count=3), Pick("a", best=sign * Distance("start"))
    for level in recipe.then(*picks).batch(range(40))[::13]:
        found = steps(level.floor, cells_of(level, "start"))
        assert sign * found[cells_of(level, "a")].item() == (sign * found[(found > 0) & (found < np.inf)]).max()


def test_several_are_the_best_ones_within_the_mask():
    random = np.random.default_rng(0)
    for seed in range(60):
        walls = noise(*random.integers(8, 140, 2), 0.4, seed)
        y, x = np.indices(walls.shape)
        allowed = ~walls & (y > 2)
        count = int(random.choice([1, 2, 7, allowed.sum() // 2, allowed.sum()]))
        level = Sketch(walls).then(Pick("a", count=count, where=Y > 2, best=2 * Y - abs(X - 70))).generate(seed)
        chosen = cells_of(level, "a")
        scores = 2 * y - abs(x - 70)
        assert not (chosen & ~allowed).any()
        assert np.array_equal(np.sort(scores[chosen]), np.sort(scores[allowed])[-count:])


def test_each_floor_cell_is_as_likely():
    walls = noise(131, 3, 0.5, 1)
    walls[1, :100] = True
    counts = outcomes(Sketch(walls).then(Pick("a")), 10_000)
    assert len(counts) == (~walls).sum()
    assert chisquare([*counts.values()]).pvalue > 0.001


@pytest.mark.parametrize(
    ("pick", "sets"),
    [(Pick("a", count=3), 35), (Pick("a", best=X.clip(0, 2)), 5), (Pick("a", count=4, best=abs(X - 3).clip(0, 1)), 15)],
    ids=repr,
)
def test_each_set_of_equally_good_cells_is_as_likely(pick, sets):
    counts = outcomes(Sketch(".......").then(pick), 5_000)
    assert len(counts) == sets
    assert chisquare([*counts.values()]).pvalue > 0.001


def test_it_takes_no_cell_that_is_a_place_but_any_of_a_layer():
    earlier = Paint("a", X < 9), Scatter("rat", spacing=9), Pick("a", count=2), Pick("b", best=X)
    for level in Sketch("..#....").then(*earlier, Pick("a", count=2)).batch(range(30)):
        assert sorted(np.concatenate([*level.places.values()])[:, 0]) == [0, 1, 3, 4, 5, 6]


VAULTED = RoomDungeon(60, 40).then(
    Vaults("#######/#$....#/#.....#/###.###", legend={"$": "gold"}), Paint("rug", Marked("vault")), Pick("start")
)


def in_vault(stage):
    levels = VAULTED.then(stage).batch(range(300))
    places = levels.places["a"]
    return levels.layers["vault"][places.owners(), *places.values.T[::-1]]


@pytest.mark.parametrize("stage", [partial(Pick, count=9), partial(Scatter, spacing=2)])
def test_a_place_is_in_a_set_piece_only_if_its_mask_asks_for_that(stage):
    for where in (Floor, Room, Distance("start") > 12, Distance("gold") > 1, ~Marked("gold")):
        assert not in_vault(stage("a", where=where)).any()
    for where in (Marked("vault"), Marked("rug") & (X > 0), Near(Marked("gold"), 4), Distance("gold") < 7):
        assert in_vault(stage("a", where=where)).sum() >= 300


def test_the_best_cell_is_the_best_outside_the_set_pieces():
    for level in VAULTED.then(Pick("a", count=2, best=-Distance("gold"))).batch(range(30)):
        found = steps(level.floor, cells_of(level, "gold"))
        allowed = level.floor & ~level.layers["vault"] & ~cells_of(level, "start")
        assert np.array_equal(np.sort(found[cells_of(level, "a")]), np.sort(found[allowed])[:2])


def test_each_cell_outside_a_set_piece_is_as_likely():
    counts = outcomes(Sketch("........").then(Stamp("...", at=(2, 0)), Pick("a", count=2)), 5_000)
    assert len(counts) == 10
    assert chisquare([*counts.values()]).pvalue > 0.001


def test_a_dungeon_keeps_its_cells_and_doors():
    level = LEVEL.generate(7)
    plain = RoomDungeon(80, 50).generate(7)
    assert np.array_equal(level.walls, plain.walls)
    assert np.array_equal(level.doors, plain.doors)


def test_a_batch_is_its_single_maps():
    batch = LEVEL.batch(range(70))
    assert all(batch[seed] == LEVEL.generate(seed) for seed in range(0, 70, 3))


@pytest.mark.parametrize(
    ("picks", "message"),
    [
        ([Pick("a", count=10**6)], r"^Pick, seed 7: found only 3 of 1,000,000 free cells for 'a': lower count\."),
        ([Pick("a", where=Room)], r"^Pick, seed 7: found no free cell for 'a': widen where\."),
        ([Pick("a", where=X < 1), Pick("b", best=Distance("a"))], r"^Pick number 2, seed 7: .*: connect the floor"),
    ],
)
def test_too_few_cells_are_refused_with_a_cure(picks, message):
    with pytest.raises(ValueError, match=message):
        Sketch(".#..").then(*picks).generate(7)


def test_the_error_names_the_seed_that_failed():
    pick = Pick("a", where=Clouds(9) < 0.5)
    filled = Sketch(".").then(Paint("a", pick.where)).batch(range(20)).layers["a"].ravel()
    seeds = [*np.flatnonzero(filled).tolist(), int(filled.argmin())]
    with pytest.raises(ValueError, match=f"^Pick, seed {seeds[-1]}: "):
        Sketch(".").then(pick).batch(seeds)


def test_an_endless_world_is_refused():
    with pytest.raises(ValueError, match=r"^Pick\('a'\) has no windows: .*Scatter"):
        EndlessCave().then(Pick("a"))


def test_data_and_text_make_it_again():
    assert from_dict(to_dict(LEVEL)) == LEVEL
    assert stages_from_text(map(stage_text, LEVEL.parts[1:])) == list(LEVEL.parts[1:])


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        (LEVEL, "1e39e934e1594680"),
        (
            Cave(200, 100).then(Pick("a", count=50), Scatter("b", spacing=4, where=Near(Marked("a"), 5))),
            "ee86ec8f6605fca2",
        ),
    ],
)
def test_the_places_are_unchanged(recipe, expected):
    """This is the seed promise: they may change only if a stage's version goes up."""
    places = np.concatenate([*recipe.generate(7).places.values()])
    assert hashlib.sha256(places.astype("<i8").tobytes()).hexdigest()[:16] == expected
