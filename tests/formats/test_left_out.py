"""A file that cannot hold all of a map warns, and the map that loads from it never passes for the whole."""

import json
import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from fastgen import Batch, Cave, RoomDungeon, generate_to, load, save
from fastgen.formats.metadata import of_walls_alone
from fastgen.formats.table import FORMATS
from fastgen.maps import patch_of, provenance_of
from fastgen.recipes.as_data import is_portable
from fastgen.stages import Paint, Scatter, Stamp
from tests.pipeline.test_every_step import CASES, request_for
from tests.support import ROOT, cli, held

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
quietly = pytest.mark.filterwarnings("ignore:.*left out")

CAVE = Cave(40, 30)
LIT = CAVE.then(Scatter("torch", spacing=5))
FLOODED = CAVE.then(Paint("water", "Floor"))
WITH_RECIPE = [".png", ".npy", ".npz", ".tmx", ".tmj", ".zarr"]


def is_partial(maps):
    return provenance_of(maps).is_partial


@pytest.mark.parametrize("suffix", [".png", ".txt", ".csv", ".npy", ".map", ".svg", ".glb"])
def test_a_format_without_places_warns_of_them(suffix):
    with pytest.warns(UserWarning, match="these places are left out: torch;.*with marks=True$") as caught:
        save(f"a{suffix}", LIT.generate(7))
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor])
@pytest.mark.parametrize("name", ["a.npy", "{seed}.txt"])
def test_a_job_warns_once_of_both_layers_and_places(name, executor):
    with pytest.warns(UserWarning, match="layers are left out: water; and these places are left out: torch") as caught:
        generate_to(name, LIT.then(Paint("water", "Floor")), seeds=range(3), executor=executor and executor(2))
    assert len(caught) == 1


def test_the_command_names_its_own_option():
    said = cli("cave", "40x30", "--then", "scatter:torch,spacing=5", "--seed", 7, "-o", "a.png").stderr
    assert "left out: torch;" in said
    assert said.endswith("with --marks\n")


def test_rooms_and_places_that_are_held_or_drawn_give_no_warning():
    with warnings.catch_warnings(action="error"):
        save("a.png", LIT.generate(7), marks=True)
        save("a.npz", LIT.generate(7))
        for suffix in FORMATS:
            save(f"b{suffix}", RoomDungeon(40, 30).generate(7))


@quietly
@pytest.mark.parametrize("recipe", [LIT, FLOODED, RoomDungeon(40, 30)], ids=["places", "layers", "rooms"])
@pytest.mark.parametrize("source", ["a.png", "a.npy"])
def test_a_map_stays_partial_in_every_format_and_keeps_its_command(source, recipe):
    generate_to(source, recipe, seed=7)
    command = json.loads(cli("info", source, "--json").stdout)["command"]
    assert command
    for suffix in WITH_RECIPE:
        save(name := f"b{suffix}", pickle.loads(pickle.dumps(load(source))))
        assert (is_partial(back := load(name)), back.recipe, back.seed) == (True, recipe, 7)
        assert json.loads(cli("info", name, "--json").stdout)["command"] == command


@quietly
def test_windows_and_maps_of_a_batch_stay_partial():
    save("a.png", FLOODED.generate(7))
    save("a.npy", FLOODED.batch(range(3)))
    for maps in (load("a.png", window=(1, 1, 9, 9)), load("a.npy")[1:], load("a.npy")[1]):
        assert (maps.recipe, is_partial(maps)) == (FLOODED, True)


@pytest.mark.parametrize("suffix", WITH_RECIPE)
def test_a_map_that_lost_nothing_is_whole(suffix):
    save(name := f"a{suffix}", (CAVE if suffix in (".png", ".npy") else LIT).generate(7))
    assert not is_partial(load(name))


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("suffix", WITH_RECIPE)
def test_an_old_file_cannot_vouch_for_its_layers_and_marks(version, suffix):
    save("a.npz", load(ROOT / f"tests/data/version-{version}/saved{suffix}"))
    assert is_partial(load("a.npz"))


def test_an_old_file_of_a_recipe_that_gives_only_walls_is_whole():
    save("a.npy", CAVE.generate(7))
    sidecar = Path("a.npy.json")
    sidecar.write_text(json.dumps(json.loads(sidecar.read_text()) | {"format_version": 3}))
    assert not is_partial(load("a.npy"))


@pytest.mark.parametrize("recipe", [*filter(is_portable, CASES), CAVE.then(Stamp("#.#", name="nook"))], ids=repr)
def test_every_step_that_gives_more_than_walls_is_known_for_it(recipe):
    patch = patch_of(level := request_for(recipe).make())
    assert of_walls_alone(provenance_of(level)).is_partial or not (patch.layers or patch.marks)


@quietly
@pytest.mark.parametrize("recipe", [LIT, FLOODED, RoomDungeon(40, 30)], ids=["places", "layers", "rooms"])
@pytest.mark.parametrize("source", ["a.png", "a.npy"])
def test_a_store_of_a_partial_map_is_never_taken_for_the_whole(source, recipe):
    save(source, level := recipe.generate(7))
    save("w.zarr", load(source))
    with pytest.raises(ValueError, match="its cells, layers or marks may differ"):
        save("w.zarr", level)
    with pytest.raises(ValueError, match="holds another job"):
        generate_to("w.zarr", recipe, seed=7)
    generate_to("w.zarr", recipe, seed=7, overwrite=True)
    with pytest.raises(ValueError, match="holds another job"):
        save("w.zarr", load(source))
    assert held(load("w.zarr")) == held(level)


def test_a_store_that_is_converted_warns_of_its_places():
    generate_to("a.zarr", LIT, seed=7)
    assert "places are left out: torch;" in cli("convert", "a.zarr", "a.png").stderr


@quietly
def test_batches_that_are_joined_are_partial_if_any_is():
    save("a.npy", whole := LIT.batch(range(2)))
    assert is_partial(Batch.concatenate([whole, load("a.npy")]))
    assert not is_partial(Batch.concatenate([whole, whole]))


def test_a_tiled_map_is_partial_once_a_designer_removes_a_place():
    save("a.tmj", level := LIT.generate(7))
    document = json.loads(Path("a.tmj").read_text())
    objects = next(layer["objects"] for layer in reversed(document["layers"]) if layer.get("objects"))
    objects.pop()
    Path("a.tmj").write_text(json.dumps(document))
    back = load("a.tmj")
    assert len(back.places["torch"]) == len(level.places["torch"]) - 1
    assert (back.recipe, is_partial(back)) == (LIT, True)


@pytest.mark.parametrize("edited", [None, "rooms", "doors", "links", "places", "metadata"])
def test_an_npz_is_partial_once_another_program_changes_its_marks(edited):
    recipe = RoomDungeon(40, 30).then(Scatter("torch", spacing=5))
    save("a.npz", recipe.batch(range(2)))
    with np.load("a.npz") as file:
        arrays = dict(file)
    if edited == "metadata":
        arrays[edited] = json.dumps(json.loads(arrays[edited].item()) | {"place_names": ["lamp"]})
    elif edited:
        arrays[edited][0] = arrays[edited][1]
    np.savez_compressed("a.npz", **arrays)
    back = load("a.npz")
    assert (back.recipe, is_partial(back)) == (recipe, edited is not None)
