"""A field or a mask that gives other cells than it once did raises the version of whatever holds it."""

import pytest

from fastgen import Cave, EndlessTerrain, Terrain, load, save
from fastgen.fields import Chance, Clouds, Distance, Marked, Near, Wall, X
from fastgen.maps.provenance import Versions
from fastgen.recipes.recipe import Recipe
from fastgen.stages import Paint, Pick

STEPS = Distance("start")
LEVEL = Cave(40, 30).then(Pick("start"), Paint("mud", X < 9))
ROUGH = Clouds(30, octaves=4)


@pytest.mark.parametrize(
    "mask",
    [STEPS > 9, STEPS + 1 >= 9, 1 - STEPS < 0, abs(-STEPS) > X, Chance(STEPS / 9), ~Near(ROUGH < 0.5, 1)],
    ids=repr,
)
def test_a_stage_takes_on_the_version_of_its_mask(mask):
    assert LEVEL.then(Paint("a", mask)).versions == Versions(1, {"Paint": 2})


@pytest.mark.parametrize(
    "mask",
    [STEPS < 9, Marked("mud") * STEPS <= X, STEPS.clip(0, 9) > 3, Chance(1 - STEPS / 9), Wall & (Clouds(30) < 0.5)],
    ids=repr,
)
def test_a_mask_whose_cells_are_as_ever_keeps_its_version(mask):
    assert LEVEL.then(Paint("a", mask)).versions == Versions(1, {})


@pytest.mark.parametrize(
    "recipe",
    [Cave(40, 30, fill=ROUGH), Terrain(40, 30, walls=ROUGH < 0.5), EndlessTerrain(walls=ROUGH < 0.5)],
    ids=repr,
)
def test_a_recipe_takes_on_the_version_of_its_own_fields(recipe):
    assert recipe.versions == recipe.then(Paint("a", Wall)).versions == Versions(2, {})


def test_a_file_of_the_old_cells_opens_whole_and_is_told_apart(tmp_path, monkeypatch):
    level = LEVEL.then(Paint("a", STEPS > 9)).generate(7)
    with monkeypatch.context() as patch:
        patch.setattr(Recipe, "versions", Versions(1, {}))
        save(tmp_path / "old.npz", level)
    old = load(tmp_path / "old.npz")
    assert (old.layers["a"] == level.layers["a"]).all()
    assert "version 1 of Paint" in repr(old)
