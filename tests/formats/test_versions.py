"""Files of earlier releases open whole, and no file leads to a command that makes another map."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import zarr

import fastgen
from fastgen import Cave, RoomDungeon, generate_to, load, save
from fastgen.formats.saved import open_saved
from fastgen.stages import Connect, Local, Stamp, Widen
from fastgen.viewer import replies
from tests.formats.marked import listed
from tests.support import ROOT, cli, drawn, mistake

pytestmark = [pytest.mark.usefixtures("in_scratch_folder"), pytest.mark.filterwarnings("error::UserWarning")]

SUFFIXES = [".png", ".txt", ".npy", ".npz", ".tmx", ".tmj", ".map", ".zarr"]
FIRST, SECOND, THIRD, FOURTH = (ROOT / f"tests/data/version-{number}" for number in (1, 2, 3, 4))
WITH_RECIPE = [".png", ".npy", ".npz", ".tmx", ".tmj", ".zarr"]
WITH_MARKS = [".npz", ".tmx", ".tmj"]


def offers(path, **query):
    """What `info` and the viewer give for making the map again."""
    facts = json.loads(cli("info", path, "--json").stdout)
    asked = replies.Query(query, replies.Opened("a", open_saved(Path(path))))
    found = facts["command"], facts["python"], replies.code(asked), replies.outline(asked)["made"]
    return [each for each in found if each]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_files_of_format_version_1_open(suffix):
    back = load(FIRST / f"saved{suffix}")
    assert back == drawn((FIRST / "saved.txt").read_text())
    assert (back.recipe, back.seed) == ((RoomDungeon(47, 22), 7) if suffix in WITH_RECIPE else (None, None))
    with np.load(FIRST / "saved.npz") as arrays:
        assert back.rooms.tolist() == (arrays["rooms"].tolist() if suffix in WITH_MARKS else [])
    assert not offers(FIRST / f"saved{suffix}")


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".csv", ".json"])
def test_files_of_format_version_2_open(suffix):
    back = load(SECOND / f"saved{suffix}")
    assert back == drawn((SECOND / "saved.txt").read_text())
    with np.load(SECOND / "saved.npz") as arrays:
        marks = {kind: arrays[kind].tolist() for kind in ("rooms", "doors", "links")}
        marks["places"] = [("torch", torches := arrays["places"].tolist())]
    assert all([torches, *marks.values()])
    assert listed(back) == (marks if suffix in [*WITH_MARKS, ".json"] else {kind: [] for kind in marks})
    recipe = RoomDungeon(40, 30).then(fastgen.stages.Scatter("torch", spacing=6))
    assert (back.recipe, back.seed) == ((recipe, 7) if suffix in [*WITH_RECIPE, ".json"] else (None, None))


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".csv", ".json"])
@pytest.mark.parametrize("folder", [THIRD, FOURTH], ids=["3", "4"])
def test_files_of_format_versions_3_and_4_open(folder, suffix):
    back = load(folder / f"saved{suffix}")
    assert back == drawn((folder / "saved.txt").read_text())
    with np.load(folder / "saved.npz") as arrays:
        marks = {kind: arrays[kind].tolist() for kind in ("rooms", "doors", "links")}
        start, *torches = arrays["places"].tolist()
    assert all([torches, *marks.values()])
    marks["places"] = [("start", [start]), ("torch", torches)]
    holds_marks = suffix in [*WITH_MARKS, ".json"] or (suffix, folder) == (".zarr", FOURTH)
    assert listed(back) == (marks if holds_marks else {kind: [] for kind in marks})
    layers = (
        {"water": (back.floor & (np.arange(40) < 15)).tolist()} if suffix in [*WITH_MARKS, ".json", ".zarr"] else {}
    )
    assert {name: cells.tolist() for name, cells in back.layers.items()} == layers
    if suffix in [*WITH_RECIPE, ".json"]:
        assert (len(back.recipe.parts), back.seed, back.recipe.generate(7)) == (6, 7, back)


@pytest.mark.parametrize("source", WITH_RECIPE)
def test_an_old_dungeon_keeps_its_age_when_saved_again(source):
    old = pickle.loads(pickle.dumps(load(FIRST / f"saved{source}")))
    assert repr(old) == "<Map 47x22 from version 1 of RoomDungeon(47, 22), seed 7>"
    for suffix in WITH_RECIPE:
        save(f"a{suffix}", old)
        cli("convert", FIRST / f"saved{source}", f"b{suffix}")
        assert repr(load(f"a{suffix}")) == repr(load(f"b{suffix}")) == repr(old)
    assert "made by version 1 of RoomDungeon; this fastgen has version 2" in cli("info", "a.zarr").stdout
    assert load(FIRST / f"saved{source}", window=(1, 1, 9, 9)).recipe is None


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".zarr"])
def test_a_batch_from_a_newer_version(suffix, monkeypatch):
    recipe = Cave(30, 20).then(Connect())
    with monkeypatch.context() as newer:
        newer.setattr(Cave, "version", 3)
        generate_to(f"a{suffix}", recipe, seeds=range(4))
        assert len(offers(f"a{suffix}", map="1")) == 4
    batch = load(f"a{suffix}")
    save("slice.npz", batch[1:3])
    save("one.png", batch[2])
    cli("convert", f"a{suffix}", "{seed}.tmx")
    assert (batch.recipe, load("slice.npz").seeds, load("one.png").seed) == (recipe, range(1, 3), 2)
    for name in (f"a{suffix}", "slice.npz", "one.png", "3.tmx"):
        assert not offers(name, map="1")
        assert "made by version 3 of Cave; this fastgen has version 1" in cli("info", name).stdout


@pytest.mark.parametrize("recipe", [RoomDungeon(47, 22), RoomDungeon(47, 22).then(Connect())], ids=repr)
def test_a_new_dungeon_has_its_command(recipe):
    save("a.npz", level := recipe.generate(7))
    assert eval(offers("a.npz")[1], {"fastgen": fastgen}) == level
    assert "note" not in cli("info", "a.npz").stdout


@pytest.mark.parametrize("state", ["whole", "damaged", "unfinished"])
def test_an_old_dungeons_store_gets_no_new_cells(state):
    shutil.copytree(FIRST / "saved.zarr", "a.zarr")
    if state == "damaged":
        Path("a.zarr/c/0/0").write_bytes(b"lost")
    if state == "unfinished":
        (file := Path("a.zarr/zarr.json")).write_text(file.read_text().replace('"complete": true', '"complete": false'))
    before = Path("a.zarr/c/0/0").read_bytes()
    assert "its generator_version differs" in mistake("rooms", "47x22", "-o", "a.zarr")
    assert Path("a.zarr/c/0/0").read_bytes() == before
    cli("rooms", "47x22", "--seed", 7, "-o", "a.zarr", "--overwrite")
    assert load("a.zarr") == RoomDungeon(47, 22).generate(7)


def test_saving_onto_an_old_store_that_cannot_be_checked_is_not_skipped():
    shutil.copytree(FIRST / "saved.zarr", "a.zarr")
    zarr.open_array("a.zarr")[0, 0] = 0
    with pytest.raises(ValueError, match="holds another job"):
        save("a.zarr", load(FIRST / "saved.npz"))


def test_a_store_of_a_users_stage_has_the_version_of_its_base(monkeypatch):
    generate_to("a.zarr", recipe := Cave(30, 20).then(Local(np.copy, reach=0)), seed=7)
    monkeypatch.setattr(Cave, "version", 2)
    with pytest.raises(ValueError, match="generator_version differs"):
        generate_to("a.zarr", recipe, seed=7)


@pytest.mark.parametrize(
    ("recipe", "changed"),
    [
        (Cave(40, 30).then(Connect()), "Connect; this fastgen has version 2"),
        (RoomDungeon(40, 30).then(Stamp("#.#")), "Stamp; this fastgen has version 2"),
        (RoomDungeon(40, 30).then(Stamp("#.#", at=(3, 3)), Connect()), "Connect; this fastgen has version 3"),
        (Cave(40, 30).then(Widen(2)), "Widen; this fastgen has version 2"),
        (Cave(40, 30, connect=True).then(Stamp("#.#")), None),
        (Cave(2049, 2048).then(Connect(), Widen(2)), None),
    ],
    ids=repr,
)
def test_a_stage_from_format_version_2_has_a_command_only_if_its_maps_are_the_same(recipe, changed):
    save("a.npy", level := recipe.generate(7))
    record = json.loads(Path("a.npy.json").read_text())
    record.pop("stage_versions", None)
    Path("a.npy.json").write_text(json.dumps(record | {"format_version": 2}))
    cli("convert", "a.npy", "b.npz")
    assert (load("b.npz"), load("b.npz").recipe, load("b.npz").seed) == (level, recipe, 7)
    facts = json.loads(cli("info", "b.npz", "--json").stdout)
    if changed:
        assert not offers("b.npz")
        assert facts["note"].startswith(f"made by version 1 of {changed}")
    else:
        assert eval(facts["python"], {"fastgen": fastgen}) == level
