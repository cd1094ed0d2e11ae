"""A store holds rooms, doors, links and places by chunk, and is a Zarr group if it holds more than walls."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tensorstore
import zarr

from fastgen import Batch, Cave, CorridorDungeon, EndlessRooms, Map, RoomDungeon, generate_to, load, save
from fastgen.formats.saved import open_saved
from fastgen.formats.store import draft
from fastgen.formats.store.mark_tables import MarkTables
from fastgen.pipeline import Stage
from fastgen.stages import Local, Paint, Scatter, Smooth
from fastgen.viewer import replies
from tests.formats.marked import Offices, listed
from tests.support import ROOT, cli

pytestmark = [pytest.mark.usefixtures("in_scratch_folder"), pytest.mark.filterwarnings("error::UserWarning")]


class Lighthouse(Stage):
    """Only one chunk has any mark."""

    changes_cells = False

    def apply(self, patch, wanted, context):
        is_here = wanted.x <= 150 < wanted.right and wanted.y <= 150 < wanted.bottom
        return context.patch(places={"lamp": [(150, 150)]}) if is_here else patch


LIT = RoomDungeon(301, 280).then(Scatter("torch", spacing=5))
SPARSE = Cave(301, 280, fill=0, steps=0).then(Lighthouse())
RECIPES = {
    "dungeon": LIT,
    "changed dungeon": LIT.then(Smooth(1), Paint("water", "X < 99")),
    "odd names": Offices(301, 280, names=("rooms", "none", "places/a", "Desk", "desk")),
    "one mark": SPARSE,
    "no windows": CorridorDungeon(301, 280).then(Scatter("torch", spacing=5)),
}
WINDOWS = [(0, 0, 301, 280), (101, 99, 70, 60), (128, 128, 128, 128), (127, 0, 2, 280), (140, 140, 20, 20)]
TABLE = Path("a.zarr/fastgen_marks/1-1")


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr("fastgen.formats.store.chunks.CHUNK_SIDE", 128)
    monkeypatch.setattr("fastgen.formats.store.finished.PART_CELLS", 50_000)


def written_tables(monkeypatch, stop_after=None):
    written = []

    def write(self, start, table, write=MarkTables._write_table):
        if len(written) == stop_after:
            raise KeyboardInterrupt
        written.append(start)
        write(self, start, table)

    monkeypatch.setattr(MarkTables, "_write_table", write)
    return written


def interrupt(recipe, monkeypatch, stop_after):
    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        written_tables(stopping, stop_after)
        generate_to("a.zarr", recipe, seed=7, threads=1, job="same")


def as_version_3(folder):
    """Leave a draft as fastgen 0.3 would have: the same, but without marks."""
    shutil.rmtree(folder / "fastgen_marks", ignore_errors=True)
    (file := folder / "zarr.json").write_text(file.read_text().replace('"format_version": 4', '"format_version": 3'))


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_a_store_has_the_marks_of_its_map_and_of_every_window(recipe):
    with ThreadPoolExecutor(2) as executor:
        generate_to("streamed.zarr", recipe, seed=7, executor=executor)
    save("saved.zarr", level := recipe.generate(7))
    assert level.places
    for name in ("streamed.zarr", "saved.zarr"):
        assert listed(load(name)) == listed(level)
        assert cli("convert", name, "b.npz").exit_code == 0
        assert listed(load("b.npz")) == listed(level)
        for window in WINDOWS:
            expected = recipe.world(7).window(*window)
            assert listed(load(name, window=window)) == listed(expected)


def test_the_command_keeps_torches_and_rooms():
    assert cli("rooms", "80x50", "--then", "scatter:torch,spacing=5", "--seed", 7, "-o", "a.zarr").exit_code == 0
    assert listed(load("a.zarr")) == listed(RoomDungeon(80, 50).then(Scatter("torch", spacing=5)).generate(7))


def test_a_window_far_out_in_an_endless_world():
    recipe = EndlessRooms().then(Scatter("torch", spacing=5))
    generate_to("a.zarr", recipe, seed=7, window=(-77, 2**40, 300, 200))
    assert listed(load("a.zarr")) == listed(recipe.window(-77, 2**40, 300, 200, seed=7))
    assert listed(load("a.zarr", window=(100, 100, 70, 60))) == listed(recipe.window(23, 2**40 + 100, 70, 60, seed=7))


@pytest.mark.parametrize("part_cells", [20_000, 2**26], ids=["in windows", "whole"])
@pytest.mark.parametrize(("size", "count"), [((40, 30), 30), ((301, 140), 2), ((40, 30), 0)])
def test_a_batch_keeps_each_maps_marks(size, count, part_cells, monkeypatch):
    monkeypatch.setattr("fastgen.recipes.request.PART_CELLS", part_cells)
    recipe = RoomDungeon(*size).then(Scatter("torch", spacing=5))
    generate_to("streamed.zarr", recipe, seeds=range(count))
    save("saved.zarr", batch := recipe.batch(range(count)))
    save("a.npz", batch)
    for name in ("streamed.zarr", "saved.zarr"):
        assert [*map(listed, load(name))] == [*map(listed, batch)]
        window = (5, 6, 20, 15)
        assert [*map(listed, load(name, window=window))] == [*map(listed, load("a.npz", window=window))]
        assert cli("convert", name, "b.npz").exit_code == 0
        assert [*map(listed, load("b.npz"))] == [*map(listed, batch)]


def test_marks_keep_the_order_that_they_were_given_in():
    rooms = [(200, 200, 9, 9), (100, 100, 150, 50), (3, 3, 4, 4)]
    level = Map(np.zeros((280, 301)), rooms=rooms, places={"route": [(300, 279), (0, 0), (130, 5)], "none": []})
    save("a.zarr", level)
    assert listed(load("a.zarr")) == listed(level)
    save("a.zarr", level)
    with pytest.raises(ValueError, match="holds another job"):
        save("a.zarr", level.replace(places={"route": [(0, 0)]}))


def test_other_programs_find_every_array_in_the_group():
    recipe = LIT.then(Paint("water", "X < 99"))
    generate_to("a.zarr", recipe, seed=7)
    level = recipe.generate(7)
    group = zarr.open_group("a.zarr", mode="r")
    arrays = {name: node for name, node in group.members(max_depth=None) if isinstance(node, zarr.Array)}
    tables = [f"fastgen_marks/{y}-{x}" for y in range(3) for x in range(3)]
    assert sorted(arrays) == ["fastgen_layers/water", *tables, "walls"]
    for name, array in arrays.items():
        spec = {"driver": "zarr3", "kvstore": {"driver": "file", "path": os.path.abspath(f"a.zarr/{name}")}}
        assert np.array_equal(tensorstore.open(spec).result().read().result(), array[:])
        assert sorted(os.listdir(f"a.zarr/{name}")) == ["c", "zarr.json"]
    assert np.array_equal(arrays["walls"][:], np.packbits(level.walls, axis=1, bitorder="little"))
    rows = {(arrays[name].attrs["kinds"][row[0]], *row[3:]) for name in tables for row in arrays[name][:].tolist()}
    assert {row[1:] for row in rows if row[0] == "rooms"} == {*map(tuple, level.rooms.tolist())}
    assert {row[1:3] for row in rows if row[0] == "places/torch"} == {*map(tuple, level.places["torch"].tolist())}


@pytest.mark.parametrize(("recipe", "stop_after"), [(LIT, 4), (SPARSE, 1), (SPARSE, 5)])
def test_a_job_resumes_with_the_tables_that_it_has(recipe, stop_after, monkeypatch):
    interrupt(recipe, monkeypatch, stop_after)
    written = written_tables(monkeypatch)
    generate_to("a.zarr", recipe, threads=1, job="same")
    assert (listed(load("a.zarr")), len(written)) == (listed(recipe.generate(7)), 9 - stop_after)


def test_a_job_that_is_killed_as_it_becomes_a_group_resumes(monkeypatch):
    def stop_at_the_root(folder, attributes, declare=draft.declare_group):
        if attributes:
            raise KeyboardInterrupt
        declare(folder, attributes)

    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        stopping.setattr(draft, "declare_group", stop_at_the_root)
        generate_to("a.zarr", LIT, seed=7)
    written = written_tables(monkeypatch)
    generate_to("a.zarr", LIT)
    assert (listed(load("a.zarr")), written, os.listdir()) == (listed(LIT.generate(7)), [], ["a.zarr"])


@pytest.mark.parametrize("file", ["c/0/0", "zarr.json"])
@pytest.mark.parametrize("harm", [Path.unlink, lambda file: file.write_bytes(b"")], ids=["lost", "emptied"])
def test_a_power_cut_costs_a_draft_no_marks(file, harm, monkeypatch):
    interrupt(LIT, monkeypatch, 4)
    harm(next(Path().glob(f"a.zarr.draft/*/fastgen_marks/0-1/{file}")))
    generate_to("a.zarr", LIT)
    assert listed(load("a.zarr")) == listed(LIT.generate(7))


@pytest.mark.parametrize("part", ["c/0/0", "zarr.json", ".", "../../walls/c/1/1", "../../walls/zarr.json"])
def test_damage_is_an_error_until_the_job_is_run_again(part, monkeypatch):
    generate_to("a.zarr", LIT, seed=7)
    zarr.open_group("a.zarr").attrs["note"] = "mine"
    shutil.rmtree(TABLE) if part == "." else (TABLE / part).write_bytes(b"damaged")
    with pytest.raises(ValueError, match="run its job again"):
        load("a.zarr")
    written = written_tables(monkeypatch)
    generate_to("a.zarr", LIT)
    assert (listed(load("a.zarr")), zarr.open_group("a.zarr").attrs["note"]) == (listed(LIT.generate(7)), "mine")
    assert len(written) == (part != "../../walls/zarr.json")


def test_a_window_and_a_look_at_the_cells_need_no_other_table():
    generate_to("a.zarr", LIT, seed=7)
    (TABLE / "c/0/0").unlink()
    assert listed(load("a.zarr", window=(0, 0, 99, 99))) == listed(LIT.window(0, 0, 99, 99, seed=7))
    assert {tuple(part.places) for part in open_saved(Path("a.zarr")).outgoing(with_marks=False).parts} == {("torch",)}


def test_an_edited_table_is_kept_and_the_recipe_dropped():
    generate_to("a.zarr", SPARSE, seed=7)
    zarr.open_array(TABLE).append(np.array([[0, 0, -1, 160, 170, 1, 1]]))
    with pytest.raises(ValueError, match="may have been edited"):
        generate_to("a.zarr", SPARSE, seed=7)
    assert load("a.zarr").places["lamp"].tolist() == [[150, 150], [160, 170]]
    zarr.open_array(TABLE)[1, 5] = -3
    with pytest.raises(ValueError, match="places/lamp with a negative width"):
        load("a.zarr")


def test_the_viewer_draws_the_marks_of_a_store():
    generate_to("a.zarr", LIT, seed=7)
    generate_to("a.npz", LIT, seed=7)
    seen = {"area": "100,100,90,80"}
    found, expected = (
        replies.marks(replies.Query(seen, replies.Opened(name, open_saved(Path(name))))) for name in ("a.zarr", "a.npz")
    )
    assert found == expected
    assert found["rooms"]
    assert found["places.torch"]


def test_doors_are_found_again_in_edited_walls():
    generate_to("a.zarr", LIT, seed=7)
    zarr.open_array("a.zarr/walls")[:64] = 255
    with pytest.warns(UserWarning, match="edited"):
        back = load("a.zarr")
    assert listed(back) == listed(LIT.generate(7).replace(walls=back.walls))


def test_a_group_and_an_array_replace_each_other_and_keep_a_users_files():
    generate_to("a.zarr", LIT, seed=7)
    Path("a.zarr/walls/notes.txt").write_text("mine")
    generate_to("a.zarr", Cave(9, 9), seed=7, overwrite=True)
    assert zarr.open_array("a.zarr").shape == (9, 2)
    assert sorted(file.name for file in Path("a.zarr").rglob("*.*")) == ["notes.txt", "zarr.json"]
    generate_to("a.zarr", LIT, seed=8, overwrite=True)
    assert (load("a.zarr"), Path("a.zarr/walls/notes.txt").read_text()) == (LIT.generate(8), "mine")
    assert sorted(os.listdir("a.zarr")) == ["fastgen_marks", "walls", "zarr.json"]


@pytest.mark.parametrize("recipe", [LIT, LIT.then(Local(np.copy, reach=0))], ids=["recipe", "code"])
def test_a_draft_of_version_3_that_lacks_its_marks_starts_again(recipe, monkeypatch):
    interrupt(recipe, monkeypatch, 4)
    as_version_3(*Path("a.zarr.draft").iterdir())
    with pytest.warns(UserWarning, match="stored no rooms or places, so the job starts again"):
        assert generate_to("a.zarr", recipe, job="same") == 7
    assert listed(load("a.zarr")) == listed(recipe.generate(7))


def test_a_draft_of_version_3_with_walls_alone_resumes(monkeypatch):
    with monkeypatch.context() as stopping, pytest.raises(ZeroDivisionError):  # noqa: PT012
        stopping.setattr(draft, "_seal", lambda *_: 1 / 0)
        generate_to("a.zarr", cave := Cave(301, 280).then(Smooth(1)), seed=7)
    as_version_3(*Path("a.zarr.draft").iterdir())
    monkeypatch.delattr("fastgen.formats.store.chunks.Chunks._write_chunk")
    generate_to("a.zarr", cave)
    assert load("a.zarr") == cave.generate(7)


def test_a_store_of_version_3_gains_its_marks_when_its_job_is_run_again(monkeypatch):
    shutil.copytree(ROOT / "tests/data/version-3/saved.zarr", "a.zarr")
    with pytest.raises(ValueError, match="stage_versions differs"):  # Its Scatter is of version 1.
        generate_to("a.zarr", load("a.zarr").recipe)
    monkeypatch.setattr(Scatter, "added_to", lambda stage, earlier: earlier.then(stage))
    recipe = load("a.zarr").recipe
    generate_to("a.zarr", recipe)
    assert listed(load("a.zarr")) == listed(recipe.generate(7))
    assert json.loads(Path("a.zarr/zarr.json").read_text())["node_type"] == "group"


def test_a_batch_that_lost_its_marks_does_not_pass_for_the_job():
    save("a.npz", LIT.batch([1]))
    with pytest.warns(UserWarning, match="left out"):
        save("a.npy", LIT.batch([2]))
    save("a.zarr", Batch.concatenate([load("a.npz"), load("a.npy")]))
    with pytest.raises(ValueError, match="holds another job"):
        generate_to("a.zarr", LIT, seeds=(1, 2))
