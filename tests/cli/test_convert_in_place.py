"""`fastgen convert` replaces its source only with `--overwrite`, unless that is a whole Tiled map."""

import os
from pathlib import Path

import pytest

from fastgen import Cave, connect, load, save
from tests.support import cli, drawn, mistake, posix_only

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

LEVEL = drawn("##### #.#.# #####")


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def is_refused(source, target, *options):
    before = files()
    said = mistake("convert", source, target, *options)
    return "saving over the source" in said and "--overwrite" in said and files() == before


@pytest.mark.parametrize("name", ["a.png", "a.txt", "a.csv", "a.npy", "a.npz", "a.map", "a.zarr"])
def test_saving_over_the_source_takes_overwrite(name):
    save(name, LEVEL)
    assert is_refused(name, name, "--connect")
    assert cli("convert", name, name, "--connect", "--overwrite").exit_code == 0
    assert load(name) == connect(LEVEL) != LEVEL


def test_smoothing_in_place_does_not_wear_a_stamp_away_unasked():
    cli("cave", "40x30", "--seed", 1, "--then", "stamp:###/#.#/###,name=chest", "-o", "a.npz")
    assert is_refused("a.npz", "a.npz", "--steps", 2)
    assert len(load("a.npz").places["chest"]) == 1


@pytest.mark.parametrize("name", ["a.tmx", "a.tmj", "a.json"])
def test_a_tiled_map_needs_overwrite_only_to_be_cropped(name):
    save(name, LEVEL)
    assert cli("convert", name, name, "--connect").exit_code == 0
    assert load(name) == connect(LEVEL)
    assert is_refused(name, name, "--window", "1,1,3x2")
    assert cli("convert", name, name, "--window", "1,1,3x2", "--overwrite").exit_code == 0
    assert load(name).shape == (2, 3)


@posix_only
def test_the_source_is_known_under_any_name():
    save("a.txt", LEVEL)
    Path("here").symlink_to(".")
    Path("soft.txt").symlink_to("a.txt")
    os.link("a.txt", "hard.txt")
    for name in (Path("a.txt").absolute(), f"../{Path.cwd().name}/a.txt", "here/a.txt", "soft.txt", "hard.txt"):
        assert is_refused("a.txt", name)
        assert is_refused(name, "a.txt")


@posix_only
def test_a_link_does_not_turn_a_tiled_map_into_another_format():
    save("a.tmx", LEVEL)
    Path("soft.csv").symlink_to("a.tmx")
    assert is_refused("a.tmx", "soft.csv")


def test_the_source_is_known_under_a_seeds_name():
    save("2.npz", batch := Cave(20, 10).batch(range(3)))
    assert is_refused("2.npz", "{seed}.npz")
    assert is_refused("2.npz", "new/../{seed}.npz")
    cli("convert", "2.npz", "{seed}.npz", "--overwrite")
    assert [load(f"{seed}.npz") for seed in range(3)] == list(batch)
