"""Every recorded result of the C# scripts."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

import fastgen
from fastgen import UnityCave, reference, unity
from tests.support import cli, drawn


def cases(*names):
    files = [Path(__file__).parent / "data" / f"{name}.json" for name in names]
    return pytest.mark.parametrize("case", [case for file in files for case in json.loads(file.read_bytes())["cases"]])


def sha256(items, dtype="<i4"):
    return hashlib.sha256(np.array(items, dtype).tobytes()).hexdigest()


@cases("string_hash")
def test_string_hash(case):
    assert unity.string_hash(case["text"]) == case["hash"]


@cases("system_random")
def test_system_random(case):
    random = unity.SystemRandom(case["seed"])
    draws = [random.next() for _ in range(100_000)]
    assert (draws[:8], draws[-1]) == (case["next"], case["next_100000th"])
    random = unity.SystemRandom(case["seed"])
    assert [random.next(0, 100) for _ in range(60)] == case["next_0_100"]


def test_system_random_takes_at_most_two_bounds():
    with pytest.raises(TypeError, match="at most a start and a stop, not 3 numbers"):
        unity.SystemRandom(0).next(1, 2, 3)


@cases("unity_random", "unity_random_real")
def test_unity_random(case):
    random = unity.Random(case["seed"])
    for call, *values in case["calls"]:
        if call == "value" and "digits" in case:
            assert f"{random.value():.7g}" == f"{values[0]:.7g}"
        elif call == "value":
            assert random.value() == float(np.float32(values[0]))
        elif call == "range":
            assert random.range(*values[:2]) == values[2]
        elif call == "state":
            assert list(random.state) == values[0]
        else:
            for _ in range(values[0]):
                random.value()


def check_cave(case):
    cave = unity.MapGenerator(case["width"], case["height"], case["seed"], case["percent"])
    cave.random_fill_map()
    assert sha256(cave.map, "u1") == case["fill_sha256"]
    for walls in case["walls"][1:]:
        cave.smooth_map()
        assert cave.map.sum() == walls
    cave.generate_map()
    assert sha256(cave.map, "u1") == case["final_sha256"]
    level = UnityCave(case["width"], case["height"], fill=case["percent"] / 100).generate(case["seed"])
    assert level == fastgen.Map(cave.map.T)


def checked_length(function, case, random):
    """The script takes a negative length as 0. Here it is an error, which leaves the stream alone."""
    if case["length"] < 0:
        with pytest.raises(ValueError, match="length"):
            function(case["start"], case["length"], seed=random)
    return function(case["start"], max(case["length"], 0), seed=random)


def check_step(op, case, random, module):
    if op == "walk":
        assert sha256(checked_length(module.random_walk, case, random)) == case["order_sha256"]
    elif op == "corridor":
        assert checked_length(module.random_walk_corridor, case, random).tolist() == case["cells"]
    elif op == "bsp" and min(case["space"][2:]) < 0:  # the script finds no rooms
        with pytest.raises(ValueError, match="at least 0"):
            module.binary_space_partition(case["space"], case["min_width"], case["min_height"], seed=random)
    elif op == "bsp":
        rooms = module.binary_space_partition(case["space"], case["min_width"], case["min_height"], seed=random)
        assert sha256(rooms) == case["rooms_sha256"]
    elif op == "cave":
        check_cave(case)
    else:
        assert (random.value() if op == "value" else random.range(case["min"], case["max"])) == case["result"]
    assert list(random.state) == case["state_after"]


@cases("caves")
def test_caves(case):
    check_cave(case)


@pytest.mark.parametrize("module", [fastgen, reference])
@cases("walks", "corridors", "bsp")
def test_single_calls(case, module):
    op = "bsp" if "space" in case else "corridor" if "cells" in case else "walk"
    check_step(op, case, unity.Random(case["seed"]), module)


@pytest.mark.parametrize("module", [fastgen, reference])
@cases("mixed")
def test_calls_in_a_row(case, module):
    random = unity.Random(case["seed"])
    for step in case["steps"]:
        check_step(step["op"], step, random, module)


def test_the_map_can_be_edited_between_passes():
    cave = unity.MapGenerator(width=30, height=20, use_random_seed=True)
    cave.random_fill_map()
    assert np.array_equal(UnityCave(30, 20).generate(cave.seed), reference.smooth(cave.map.T, update="sequential"))
    held = cave.map
    held[:, :5] = 0
    assert [cave.get_surrounding_wall_count(*cell) for cell in [(0, 0), (3, 0), (3, 2), (-5, 0)]] == [
        5,
        3,
        0,
        8,
    ]
    expected = reference.smooth(held.T, 1, update="sequential").T
    cave.smooth_map()
    assert np.array_equal(held, expected)


@pytest.mark.parametrize("seeds", [range(-3, 12), ["a\0b", "", 10**30, "😀"]])
def test_batches(seeds):
    cave = UnityCave(70, 66, fill=0.29)
    assert list(cave.batch(seeds)) == [cave.generate(str(seed)) for seed in seeds]


def test_the_command():
    assert drawn(cli("cave", "30x20", "--unity", "--seed", "abc").stdout) == UnityCave(30, 20).generate("abc")
    assert "--steps" in cli("cave", "30x20", "--unity", "--steps", 3).stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: UnityCave(9, 9, fill=0.456), "whole percent"),
        (lambda: UnityCave(9, 9).generate(1, backend="scipy"), "cannot make UnityCave"),
        (unity.MapGenerator(random_fill_percent=0.45).generate_map, "random_fill_percent=0.45"),
        (unity.MapGenerator().smooth_map, "no map yet"),
        (lambda: unity.Random(2**40), "seed="),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
