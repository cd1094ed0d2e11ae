"""What holds for every format."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastgen import Batch, Cave, EndlessCave, Map, RoomDungeon, Rule, generate_to, load, save
from fastgen.formats import table
from fastgen.formats.outgoing import Outgoing
from tests.support import cli, grids, noise

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

LOADABLE = [suffix for suffix, each in table.FORMATS.items() if each.read]
FILES = [suffix for suffix in LOADABLE if suffix != ".zarr"]
WITH_RECIPE = [".png", ".npy", ".npz", ".tmx", ".tmj", ".json", ".zarr"]
DUNGEON = RoomDungeon(47, 22).generate(7)


@pytest.mark.parametrize("suffix", FILES)
@given(grid=grids())
def test_cells_come_back(suffix, grid):
    save(f"a{suffix}", grid)
    assert np.array_equal(load(f"a{suffix}").walls, grid)


@pytest.mark.parametrize("suffix", LOADABLE)
def test_windows_and_upper_case(suffix):
    level, name = Cave(301, 77).generate(3), f"A{suffix.upper()}"
    save(name, level)
    part = load(name, window=(61, 5, 130, 70))
    assert np.array_equal(part.walls, level.walls[5:75, 61:191])
    assert part.recipe is None or part.recipe.window(*part.origin, 130, 70, seed=part.seed) == part
    with pytest.raises(ValueError, match="should lie within the 301x77 map"):
        load(name, window=(300, 0, 2, 2))


@pytest.mark.parametrize("suffix", WITH_RECIPE)
@pytest.mark.parametrize("seed", ["../x", '<b>&"', "동굴", "007", "", " a\n\0\ud800", -(10**30)], ids=ascii)
def test_the_recipe_and_seed_come_back(suffix, seed):
    recipe = EndlessCave(fill=0.5, rule=Rule([2], [1, 2], [[1, 0, 1]]))
    save(f"a{suffix}", level := recipe.window(-70, 2**40, 33, 9, seed=seed))
    back = load(f"a{suffix}")
    assert (back, back.recipe, back.seed, back.origin) == (level, recipe, seed, (-70, 2**40))


@pytest.mark.parametrize("suffix", [".npz", ".tmx", ".tmj"])
def test_rooms_come_back(suffix):
    save(f"a{suffix}", DUNGEON)
    assert load(f"a{suffix}").rooms.tolist() == DUNGEON.rooms.tolist() != []


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".zarr"])
@pytest.mark.parametrize("seeds", [range(3, 9, 2), ["a", 7], []])
def test_batches_come_back(suffix, seeds):
    save(f"a{suffix}", batch := DUNGEON.recipe.batch(seeds))
    back = load(f"a{suffix}")
    assert (type(back), back, back.recipe, list(back.seeds)) == (Batch, batch, batch.recipe, list(seeds))


def test_npz_streams_and_opens_in_plain_numpy(monkeypatch):
    monkeypatch.setattr("fastgen.jobs.to_disk.PART_CELLS", 5000)
    generate_to("a.npz", DUNGEON.recipe, seeds=range(9))
    with np.load("a.npz", allow_pickle=False) as arrays:
        walls = np.unpackbits(arrays["bits"].view(np.uint8), axis=-1, count=arrays["width"], bitorder="little")
        rooms = arrays["rooms"][slice(*arrays["room_starts"][7:9])]
        assert json.loads(arrays["metadata"].item())["format_version"] == 4
    assert np.array_equal(walls[7], DUNGEON.walls)
    assert rooms.tolist() == DUNGEON.rooms.tolist() == load("a.npz")[7].rooms.tolist()


@pytest.mark.parametrize("dtype", [bool, np.uint8, ">i4", float])
def test_arrays_that_numpy_saved(dtype):
    grid = np.asfortranarray(noise(70, 9).astype(dtype))
    np.save("a.npy", grid)
    np.savez_compressed("a.npz", grid)
    assert load("a.npy") == load("a.npz") == Map(grid)


def test_edited_cells_lose_their_recipe_with_a_warning():
    save("a.npy", DUNGEON)
    np.save("a.npy", DUNGEON.floor)
    with pytest.warns(UserWarning, match=r"a\.npy: was edited or damaged"):
        assert load("a.npy").recipe is None
    assert cli("info", "a.npy").stderr.startswith("Warning: a.npy: was edited or damaged")


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".zarr"])
def test_a_window_of_a_batch_keeps_its_seeds(suffix):
    save(f"a{suffix}", DUNGEON.recipe.batch(range(100, 103)))
    save(f"b{suffix}", load(f"a{suffix}", window=(1, 1, 5, 5)))
    assert (load(f"b{suffix}").recipe, load(f"b{suffix}").seeds) == (None, range(100, 103))


@pytest.mark.parametrize("suffix", FILES)
def test_a_failed_save_leaves_the_old_file(suffix):
    def failing():
        yield DUNGEON
        raise OSError("the disk is full")

    save(path := Path(f"a{suffix}"), noise(5, 5))
    before = {each: each.read_bytes() for each in Path().iterdir()}
    with pytest.raises(OSError, match="full"):
        table.write(path, Outgoing.of(DUNGEON)._replace(parts=failing()), {})
    assert {each: each.read_bytes() for each in Path().iterdir()} == before


def test_a_failed_save_leaves_the_old_store(monkeypatch):
    save("a.zarr", DUNGEON)
    with monkeypatch.context() as patch:
        patch.setattr("fastgen.formats.store.chunks.Chunks._write_chunk", lambda *_: Path("missing").read_bytes())
        with pytest.raises(FileNotFoundError):
            save("a.zarr", noise(5, 5), overwrite=True)
    with pytest.raises(ValueError, match="cannot make RoomDungeon"):
        generate_to("a.zarr", DUNGEON.recipe, overwrite=True, backend="scipy")
    assert load("a.zarr") == DUNGEON
    save("a.zarr", noise(5, 5), overwrite=True)
    assert (load("a.zarr"), sorted(each.name for each in Path("a.zarr").iterdir())) == (
        Map(noise(5, 5)),
        ["c", "zarr.json"],
    )


def test_the_file_beside_an_array_is_used_only_if_it_belongs():
    save("a.npy", batch := Cave(64, 8).batch(range(3)))
    save("a.npy", batch.walls.reshape(-1, 64))
    assert (load("a.npy").recipe, Path("a.npy.json").exists()) == (None, False)
    Path("a.npy.json").write_text("my labels")
    with pytest.raises(ValueError, match="is not fastgen's"):
        save("a.npy", batch)
    assert (load("a.npy").height, Path("a.npy.json").read_text()) == (24, "my labels")


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.zarr", "{seed}.png", "{seed}.zarr"])
def test_a_batch_of_large_caves_streams_in_windows(name, monkeypatch):
    expected = Cave(300, 200).batch([3, "b"])
    for limit in ("recipes.request.PART_CELLS", "jobs.to_disk.PART_CELLS"):
        monkeypatch.setattr(f"fastgen.{limit}", 1000)
    monkeypatch.setattr("fastgen.formats.store.chunks.CHUNK_SIDE", 128)
    monkeypatch.setattr(Cave, "generate", None)
    monkeypatch.setattr(Cave, "batch", None)
    generate_to(name, expected.recipe, seeds=expected.seeds)
    made = [load(name.format(seed=seed)) for seed in expected.seeds] if "{" in name else list(load(name))
    assert (made, [level.seed for level in made]) == (list(expected), [3, "b"])


def test_pickles_are_never_read():
    np.save("a.npy", np.array([[None]]))
    np.savez("a.npz", np.array([[None]]))
    for name in ("a.npy", "a.npz"):
        with pytest.raises(ValueError, match=f"{name}: holds pickled"):
            load(name)


def test_absurd_array_headers_are_refused():
    with open("a.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "|b1", "fortran_order": False, "shape": (10**9, 10**9)})
    with zipfile.ZipFile("a.npz", "w") as archive:
        archive.write("a.npy")
    for name in ("a.npy", "a.npz"):
        with pytest.raises(ValueError, match=r"claims \(1000000000, 1000000000\)"):
            load(name)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"metadata": '{"format_version": 5}'}, "needs a newer fastgen"),
        ({"width": 3}, "cells beyond width 3"),
        ({"width": 65}, "rows of 2 uint64"),
        ({"room_starts": [0, 99]}, "room_starts"),
    ],
)
def test_an_unsound_npz_is_refused(change, message):
    save("a.npz", DUNGEON)
    np.savez("b.npz", **dict(np.load("a.npz")) | change)
    with pytest.raises(ValueError, match=message):
        load("b.npz")


edits = st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 1, 9, 10**6]), st.binary(max_size=3)), max_size=3)
STORE_MEMBERS = ["zarr.json", "walls/c/0/0", "fastgen_marks/0-0/zarr.json", "fastgen_marks/0-0/c/0/0"]


@pytest.mark.parametrize(
    ("suffix", "member"), [*((suffix, "") for suffix in FILES), *((".zarr", member) for member in STORE_MEMBERS)]
)
@pytest.mark.filterwarnings("ignore:.*edited or damaged")
@given(edits=edits, digits=st.none() | st.integers(-9, 10**20))
def test_a_mutated_file_is_a_map_or_a_clear_error(suffix, member, edits, digits):
    shutil.rmtree("a.zarr", ignore_errors=True)
    Path("a.json").unlink(missing_ok=True)  # a broken one is not replaced
    save(path := Path(f"a{suffix}"), DUNGEON)
    data = bytearray((path / member).read_bytes())
    for share, removed, inserted in edits:
        data[(at := int(share * len(data))) : at + removed] = inserted
    (path / member).write_bytes(data if digits is None else data.replace(b"47", b"%d" % digits, 1))
    try:
        outcome = load(path)
    except ValueError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert outcome.startswith(f"{path}: ")
        assert "\n" not in outcome
    else:
        assert outcome == Map(outcome.walls)
        assert outcome == DUNGEON or outcome.recipe is None
