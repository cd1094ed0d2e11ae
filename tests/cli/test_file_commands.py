"""`fastgen run`, `convert` and `info`."""

import json
import shlex
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image

import fastgen
from fastgen import (
    Cave,
    EndlessCave,
    RoomDungeon,
    Rule,
    UnityCave,
    WalkDungeon,
    connect,
    cull,
    load,
    metrics,
    save,
    smooth,
)
from fastgen.formats.recipe_file import to_toml
from fastgen.recipes.request import Request
from tests.browser import serving
from tests.support import cli, mistake, noise

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

TOML = 'recipe = "Cave"\nwidth = 40\nheight = 20\nfill = 0.5\n'
CAVE = Cave(40, 20, fill=0.5)
LEVELS = [
    Cave(40, 20, min_floor=9, connect=True, rule=Rule([3, 4], [2, 3, 4], [[0, 1, 0], [1, 0, 1], [0, 1, 0]])).generate(
        "a'b $x"
    ),
    EndlessCave(fill=0.5).window(-70, -3, 30, 9, seed="-x"),
    UnityCave(30, 20, fill=0.29).generate("동굴"),
    WalkDungeon(30, 20, restart=not WalkDungeon(30, 20).restart, walks=3).generate(-(10**30)),
    RoomDungeon(30, 20, shape="walk").generate(""),
]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.toml", TOML + "seed = 7"),
        ("A.TOML", "\ufeff" + TOML.lower().replace("\n", "\r\n") + 'seed = "7"\r\n\r\n'),
        ("a.json", '\ufeff{"recipe": "Cave", "width": 40, "height": 20, "fill": 0.5, "seed": 7}'),
    ],
)
def test_run(name, text):
    Path(name).write_bytes(text.encode())
    assert cli("run", name).stdout == f"{CAVE.generate(7)}\n"
    cli("run", name, "--seeds", "0:3", "-o", "a.npz")
    assert load("a.npz") == CAVE.batch(range(3))


@pytest.mark.parametrize("seeds", ['"2:4"', '[2, "3"]'])
def test_run_a_batch(seeds):
    Path("a.toml").write_text(f"{TOML}seeds = {seeds}")
    cli("run", "a.toml", "-o", "{seed}.txt")
    assert [load("2.txt"), load("3.txt")] == list(CAVE.batch([2, 3]))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.toml", TOML + "\nmin-flor = 3", "line 6: min-flor: no such key for Cave; did you mean 'min_floor'?"),
        ("a.toml", TOML.replace("0.5", "45"), "line 4: fill=45"),
        ("a.toml", TOML.replace("Cave", "Cav"), "line 1: recipe='Cav': did you mean 'Cave'?"),
        ("a.toml", TOML + "seed = 1.5", "line 5: seed=1.5"),
        ("a.toml", TOML + "seed = ", "end of document"),
        ("a.toml", TOML + 'seeds = "5:3"', "line 5: seeds='5:3'"),
        ("a.toml", TOML + "window = [0, 0, 0, 5]", "line 5: window width=0"),
        ("a.toml", "width = 3", 'no key "recipe"'),
        ("a.json", '{"recipe": "rooms",\n "widht": 3}', "line 2: widht: no such key for rooms; did you mean 'width'?"),
        ("a.json", "[]", "should be a table"),
        ("a.yaml", "", ".toml or .json"),
    ],
)
def test_a_bad_recipe_file(name, text, message):
    Path(name).write_text(text)
    said = mistake("run", name)
    assert said.startswith(f"Error: {name}: ")
    assert message in said


@pytest.mark.parametrize("level", LEVELS, ids=lambda level: type(level.recipe).__name__)
def test_the_command_the_python_line_and_the_recipe_file_make_the_map_again(level):
    save("a.png", level)
    facts = json.loads(cli("info", "a.png", "--json").stdout)
    Path("a.toml").write_text(to_toml(Request.behind(level._provenance, level.shape)), "utf-8")
    assert cli(*shlex.split(facts["command"])[1:]).stdout == cli("run", "a.toml").stdout == f"{level}\n"
    assert eval(facts["python"], {"fastgen": fastgen}) == level
    assert facts["metrics"] == metrics(level) | {"digest": f"{metrics(level)['digest']:016x}"}
    assert facts["command"] in cli("info", "a.png").stdout


def test_info_on_a_batch_and_on_a_plain_grid():
    save("a.npy", CAVE.batch(range(5)))
    shown = cli("info", "a.npy").stdout
    assert "distinct       5" in shown
    assert "fastgen cave 40x20 --fill 0.5 --seeds 0:5" in shown
    save("a.txt", noise(7, 3))
    assert json.loads(cli("info", "a.txt", "--json").stdout)["command"] is None


def test_info_prints_no_control_characters():
    save("a.npz", CAVE.generate("\x1b[2J"))
    assert r"'\x1b[2J'" in cli("info", "a.npz").stdout


def test_info_reads_only_a_window_of_a_huge_store(monkeypatch):
    monkeypatch.setattr("fastgen.cli.info._MOST_MEASURED", 640)
    save("a.zarr", CAVE.generate(7))
    assert "path_length" not in cli("info", "a.zarr").stdout
    assert "path_length" in cli("info", "a.zarr", "--window", "5,5,10x10").stdout


def test_convert_keeps_the_recipe_of_an_unchanged_map():
    save("a.npz", level := LEVELS[-1])
    cli("convert", "a.npz", "a.tmx")
    back = load("a.tmx")
    assert (back, back.recipe, back.rooms.tolist()) == (level, level.recipe, level.rooms.tolist())


def test_convert_smooths_culls_and_connects():
    np.savetxt("a.txt", grid := noise(90, 50, 0.5), fmt="%d")
    cli("convert", "a.txt", "a.png", "--steps", 3, "--min-floor", 9, "--connect", "--passage", 2, "--scale", 2)
    assert np.array_equal(load("a.png"), connect(cull(smooth(grid, 3), min_floor=9), passage=2))


def test_convert_a_batch():
    save("a.npy", batch := CAVE.batch(["x", "../y"]))
    cli("convert", "a.npy", "b.npz", "--update", "sequential")
    cli("convert", "a.npy", "maps/{seed}.txt", "--update", "sequential")
    expected = [smooth(level, update="sequential") for level in batch]
    assert list(load("b.npz")) == [load("maps/x.txt"), load("maps/%2E.%2Fy.txt")] == expected


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".zarr"])
@pytest.mark.parametrize("options", [["--connect"], ["--window", "3,2,20x10"], ["--window", "3,2,20x10", "--steps", 1]])
def test_convert_names_files_by_their_real_seeds(suffix, options):
    save(f"a{suffix}", CAVE.batch(range(100, 103)))
    cli("convert", f"a{suffix}", "maps/{seed}.txt", *options)
    assert sorted(path.stem for path in Path("maps").iterdir()) == ["100", "101", "102"]


@pytest.mark.parametrize("suffix", [".png", ".npy", ".npz", ".tmx", ".zarr"])
def test_convert_names_a_window_of_one_dungeon_by_its_real_seed(suffix):
    save(f"a{suffix}", level := RoomDungeon(30, 20).generate(100))
    cli("convert", f"a{suffix}", "{seed}.txt", "--window", "3,2,20x10")
    assert np.array_equal(load("100.txt"), level.walls[2:12, 3:23])


def test_made_up_numbers_replace_nothing():
    np.save("a.npy", batch := CAVE.batch(range(100, 103)))
    save("2.txt", real := CAVE.generate(2))
    assert "would replace 2.txt" in mistake("convert", "a.npy", "{seed}.txt")
    assert (list(Path().glob("*.txt")), load("2.txt")) == ([Path("2.txt")], real)
    cli("convert", "a.npy", "new/{seed}.txt")
    assert [load(f"new/{number}.txt") for number in range(3)] == list(batch)


def test_convert_keeps_the_rooms_of_a_cleaned_batch():
    save("a.npz", batch := RoomDungeon(40, 30).batch(range(3)))
    cli("convert", "a.npz", "b.npz", "--connect", "--min-floor", 3)
    assert [level.rooms.tolist() for level in load("b.npz")] == [level.rooms.tolist() for level in batch]


def test_every_command_that_reads_a_file_takes_a_threshold():
    Image.fromarray(np.array([[0, 205, 254, 254]], np.uint8)).save("a.png")
    assert "--threshold" in mistake("info", "a.png")
    cli("convert", "a.png", "a.txt", "--threshold", 250)
    assert Path("a.txt").read_text() == "##..\n"
    assert json.loads(cli("info", "a.png", "--threshold", 100, "--json").stdout)["metrics"]["floor_share"] == 0.75
    with serving("a.png", "--threshold", 250) as address, urlopen(f"{address}api/tile?area=0,0,4,1") as reply:
        assert list(reply.read()) == [1, 1, 0, 0]


def test_a_threshold_where_it_means_nothing():
    save("a.zarr", noise(7, 3))
    assert ".zarr has no option 'threshold' for loading" in mistake("info", "a.zarr", "--threshold", 9)
    assert "--threshold needs a FILE" in mistake("view", "--threshold", 9)


def test_missing_files_and_idle_options():
    save("a.txt", noise(7, 3))
    assert "nowhere.png: No such file" in mistake("info", "nowhere.png")
    assert "no option 'scale'" in mistake("convert", "a.txt", "b.txt", "--scale", 2)


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_skip_rows_passes_over_a_header(name):
    Path(name).write_text("x,y,z\n1,0,1\n0,0,1\n")
    cli("convert", name, "b.npz", "--skip-rows", 1)
    assert str(load("b.npz")) == "#.#\n..#"
