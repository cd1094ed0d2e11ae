"""A map that lacks something is drawn again, alike however it is made."""

import re

import numpy as np
import pytest

from fastgen import Cave, EndlessCave, RoomDungeon, Sketch, Terrain, distances, generate_to, load, metrics, to_dask
from fastgen.fields import Chance, Clouds, Distance, Marked, Near, Wall, X
from fastgen.pipeline import Stage
from fastgen.stages import Connect, Paint, Pick, Scatter, Smooth, Stamp, Zoom
from tests.support import held

STARTED = Cave(40, 30, fill=0.5).then(Pick("start"))
DEMANDING = STARTED.then(Pick("exit", where=(Distance("start") > 30) & (Distance("start") < 999)))
HOPELESS = Cave(40, 30).then(Pick("start", where=X < 0))


class Fussy(Stage):
    """It fails a share of the tries."""

    share: float

    needs_whole = True
    changes_cells = False

    def apply(self, patch, wanted, context):
        context.fail(context.random(wanted)[:, 0, 0] < self.share, "is unlucky")
        return patch


def farthest(level):
    steps = distances(level, level.places["start"])
    return steps[np.isfinite(steps)].max()


def test_every_seed_meets_the_demand_and_one_that_met_it_at_once_keeps_its_map():
    kept = 0
    for first, level in zip(STARTED.batch(range(200)), DEMANDING.batch(range(200)), strict=True):
        ((x, y),) = level.places["exit"]
        assert 30 < distances(level, level.places["start"])[y, x] < 999
        assert np.array_equal(first.walls, level.walls) == (farthest(first) > 30)
        kept += farthest(first) > 30
    assert 20 < kept < 180


@pytest.mark.parametrize("recipe", [DEMANDING, STARTED.then(Fussy(0.93), Paint("moss", Chance(0.2)), Zoom())], ids=repr)
def test_a_seed_gives_one_map_in_batches_threads_files_and_dask(recipe, tmp_path, monkeypatch):
    singles = [recipe.generate(seed) for seed in range(40)]
    monkeypatch.setattr("fastgen.pipeline.pieces.THREAD_CELLS", 100)
    out = np.empty((40, *singles[0].shape), bool)
    generate_to(tmp_path / "a.zarr", recipe, seeds=range(40))
    batches = recipe.batch(range(40), threads=1), recipe.batch(range(40), threads=5, out=out)
    for batch in (*batches, load(tmp_path / "a.zarr")):
        assert [held(level) for level in batch] == [held(level) for level in singles]
        assert [level.seed for level in batch] == list(range(40))
    assert np.array_equal(out, [level.walls for level in singles])
    assert np.array_equal(to_dask(recipe, seeds=range(40)).compute(), out)


def test_clouds_and_a_drawn_fill_follow_the_seed_alone_and_chance_follows_the_try():
    terrain = Terrain(64, 64, walls=Clouds(9) < 0.5).then(Paint("moss", Chance(0.5)))
    first, later = terrain.batch(range(9)), terrain.then(Fussy(0.9)).batch(range(9))
    assert np.array_equal(first.walls, later.walls)
    assert not np.array_equal(first.layers["moss"], later.layers["moss"])
    noise = Cave(200, 200, fill=(0.1, 0.9), steps=0)
    shares = noise.then(Fussy(0.9)).batch(range(9)).walls[:, 1:-1, 1:-1].mean(axis=(1, 2))
    assert shares == pytest.approx(noise.fills(range(9)), abs=0.02)


@pytest.mark.parametrize("threads", [1, 4])
def test_when_every_try_fails_the_error_says_so_and_names_the_first_seeds(threads):
    with pytest.raises(ValueError, match=r"^Pick, seed 5: found no .* All 200 tries .* seeds 6, 7, 8, 9$"):
        HOPELESS.batch(range(5, 100_000), threads=threads)
    with pytest.raises(ValueError, match=r"seed 'a': .* All 200 tries at that seed's map failed$"):
        HOPELESS.generate("a")


def test_a_large_map_gets_fewer_tries():
    with pytest.raises(ValueError, match="All 16 tries"):
        Cave(2048, 2048).then(Pick("start", where=X < 0)).generate(7)


def test_a_stage_with_windows_cannot_have_its_map_drawn_again():
    class Local(Fussy):
        needs_whole = False

    with pytest.raises(ValueError, match=r"^Local, seed 7: is unlucky$"):
        EndlessCave().then(Local(1.0)).window(0, 0, 9, 9, seed=7)


@pytest.mark.parametrize("later", [[Smooth(1)], [Zoom(), Paint("wall", Chance(0.3))]], ids=repr)
def test_a_map_that_loses_a_picked_place_is_drawn_again(later):
    recipe = RoomDungeon(60, 40).then(Pick("start"), Pick("exit", where=Near(Wall, 1)), *later)
    levels = recipe.batch(range(60))
    assert {(len(level.places["start"]), len(level.places["exit"])) for level in levels} == {(1, 1)}
    assert recipe.versions.stages == {"Pick": 2}


def test_a_scattered_place_may_be_lost_even_under_a_picked_name():
    field = Sketch(np.zeros((9, 9), bool)).then(Pick("gold", where=X < 1), Scatter("gold", spacing=2, where=X > 4))
    assert field.then(Paint("wall", X > 4)).generate(7).places["gold"][:, 0].tolist() == [0]


def test_a_place_that_was_walled_up_does_not_come_back():
    torches = Sketch(".....").then(Scatter("torch", spacing=1), Paint("wall", X < 2), Paint("floor", Wall))
    assert torches.generate(7).places["torch"][:, 0].tolist() == [2, 3, 4]


@pytest.mark.parametrize("mask", [~Marked("lave"), Distance("lave") > 3, Distance(Marked("lave")) < 3], ids=repr)
def test_a_name_that_no_earlier_step_can_have_made_is_refused(mask):
    lava = Paint("lava", Clouds(9) < 0.2)
    with pytest.raises(ValueError, match=re.escape("no layer called 'lave': did you mean 'lava'?")):
        Cave(40, 30).then(lava, Scatter("rat", spacing=4, where=mask))
    with pytest.raises(ValueError, match=re.escape("put a stage such as Pick('lave') before it")):
        Cave(40, 30).then(Paint("dry", mask), Stamp(".", name="lave"))
    for may_have_any in (Sketch("...."), Cave(40, 30).then(Fussy(0.0))):
        assert may_have_any.then(Paint("dry", mask)).stages[-1].where == mask


def test_a_map_whose_floor_a_stamp_seals_off_is_drawn_again():
    stamped = Cave(30, 20, steps=0, fill=0.6).then(Stamp("??#/###", at=(1, 1)))
    assert stamped.batch(range(50)).floor[:, 1, 1].any()
    assert (metrics(stamped.then(Connect()).batch(range(50)))["regions"] == 1).all()
