"""Every kind of rule, with every border and order, in all three engines."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from fastgen import (
    Batch,
    Cave,
    EndlessCave,
    Map,
    RoomDungeon,
    Rule,
    connect,
    cull,
    generate_to,
    load,
    reference,
    smooth,
)
from fastgen.core.rules import BORDERS, UPDATES
from fastgen.kernels.automaton.circuit import circuit_for
from fastgen.stages import Smooth
from tests.support import cli, noise

BLOCK, ROUNDED = np.ones((3, 3), int), np.ones((5, 5), int)
ROUNDED[::4, ::4] = 0
DISC = (np.hypot(*np.mgrid[-3:4, -3:4]) <= 3.5).astype(int)


def chaotic(rng, *kernels):
    return Rule.where(lambda *counts: rng.random(counts[0].shape) < 0.5, *kernels)


def balanced(kernel):
    """Walls where the count is above its middle, which keeps noise alive."""
    return Rule.where(lambda count: count > kernel.sum() / 2, kernel)


def side(rng, most):
    return 2 * rng.integers(0, most // 2 + 1, 2) + 1


KINDS = {
    "default": lambda rng: "B5678/S45678",
    "B/S": lambda rng: Rule(*(np.flatnonzero(rng.random(9) < 0.5) for _ in range(2))),
    "two-radius": lambda rng: "two-radius",
    "zeros and ones": lambda rng: chaotic(rng, [[1]], rng.integers(0, 2, side(rng, 7))),
    "mixed weights": lambda rng: balanced(rng.integers(-3, 6, side(rng, 5))),
    "three kernels": lambda rng: chaotic(rng, *(rng.integers(-1, 2, side(rng, 3)) for _ in range(3))),
    "large weights": lambda rng: balanced(rng.integers(-90_000, 90_000, (3, 5))),
    "many outcomes": lambda rng: chaotic(rng, rng.integers(200, 600, (5, 3))),
    "long": lambda rng: balanced(np.ones(rng.permutation([1, rng.choice([9, 63])]), int)),
}
sizes = st.tuples(st.one_of(st.integers(1, 9), st.sampled_from([62, 63, 64, 65, 127, 128, 129])), st.integers(1, 7))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("update", UPDATES)
@settings(max_examples=12)
@given(size=sizes, upright=st.booleans(), steps=st.integers(0, 3), seed=st.integers(0, 2**32))
def test_the_engines_equal_the_reference(kind, update, size, upright, steps, seed):
    grid, rule = noise(*size[:: -1 if upright else 1], 0.4, seed), KINDS[kind](np.random.default_rng(seed))
    for border in BORDERS:
        options = {"rule": rule, "update": update, "border": border}
        expected = reference.smooth(grid, steps, **options)
        for backend in ("numba", "scipy"):
            assert smooth(Map(grid), steps, backend=backend, **options) == Map(expected), (border, backend)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (5, 1), (2, 5)])
def test_a_thin_map_is_all_ring(shape):
    floor, options = np.zeros(shape, bool), {"rule": "two-radius", "update": "by-row"}
    assert smooth(floor, border="ring", **options).all()
    assert not smooth(floor, border="keep", **options).any()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("border", BORDERS)
def test_tiles_rounds_and_threads_do_not_show(kind, border):
    options = {"rule": KINDS[kind](np.random.default_rng(1)), "border": border}
    for width, height, steps in [(5250, 210, 2), (64, 17_000, 1), (191, 70, 27)]:
        grid = noise(width, height)
        assert np.array_equal(
            smooth(grid, steps, threads=3, **options), smooth(grid, steps, backend="scipy", **options)
        )


@given(st.integers(0, 999), st.sampled_from([("wall", "constant", 1), ("floor", "constant", 0), ("wrap", "wrap", 0)]))
def test_the_reference_equals_a_rules_own_words(seed, borders):
    """The engines share how a rule is stored, so this one check starts from what the user wrote."""
    rng, (border, mode, outside) = np.random.default_rng(seed), borders
    grid, kernels = noise(12, 11, 0.3, seed), [rng.integers(-2, 3, side(rng, 5)) for _ in range(2)]
    near, far = (ndimage.correlate(grid.astype(int), each, mode=mode, cval=outside) for each in kernels)
    rule = Rule.where(lambda near, far: (near > far) ^ (far % 3 == 0), *kernels)
    assert np.array_equal(reference.smooth(grid, 1, rule=rule, border=border), (near > far) ^ (far % 3 == 0))
    born, survive = (rng.choice(near.ravel(), 3) for _ in range(2))
    rule, expected = Rule(born, survive, kernels[0]), np.where(grid, np.isin(near, survive), np.isin(near, born))
    assert np.array_equal(reference.smooth(grid, 1, rule=rule, border=border), expected)
    assert (rule.born, rule.survive) == (tuple(np.unique(born)), tuple(np.unique(survive)))


def test_any_kernel_of_zeros_and_ones_up_to_7x7_is_bit_sliced():
    rng = np.random.default_rng(0)
    assert all(circuit_for(chaotic(rng, [[1]], rng.random((7, 7)) < share)) for share in np.linspace(0, 1, 50))
    assert not circuit_for(KINDS["large weights"](rng))


@pytest.mark.parametrize("kind", KINDS)
def test_a_rule_is_plain_data(kind):
    rule = KINDS[kind](np.random.default_rng(2))
    rule = Rule.parse(rule) if isinstance(rule, str) else rule
    assert rule == Rule.parse(str(rule)) == pickle.loads(pickle.dumps(rule)) == eval(repr(rule))


def test_two_radius_by_name():
    rule = Rule.where(lambda near, far: (near >= 5) | (far <= 2), BLOCK, ROUNDED)
    assert Cave(9, 9, rule=rule) == Cave(9, 9, rule=" Two-Radius") == eval(repr(Cave(9, 9, rule=rule)))


@pytest.mark.usefixtures("in_scratch_folder")
@pytest.mark.parametrize(
    "rule", ["two-radius", balanced(DISC), balanced(DISC * 5000)], ids=["two-radius", "disc", "heavy"]
)
@pytest.mark.parametrize("steps", [4, 14])
def test_a_cave_with_a_wide_rule_has_windows_and_streams(rule, steps, monkeypatch):
    monkeypatch.setattr("fastgen.formats.store.chunks.CHUNK_SIDE", 128)
    cave = Cave(300, 200, fill=0.48, steps=steps, rule=rule)
    whole = cave.generate(7)
    assert whole == cave.generate(7, backend="scipy")
    assert np.array_equal(cave.window(70, 90, 100, 30, seed=7).walls, whole.walls[90:120, 70:170])
    generate_to("a.zarr", cave, seed=7)
    cli("cave", "300x200", "--fill", 0.48, "--steps", steps, "--rule", rule, "--seed", 7, "-o", "a.png")
    assert [(each, each.recipe) for each in map(load, ["a.zarr", "a.png"])] == [(whole, cave)] * 2
    world = EndlessCave(steps=steps, rule=rule)
    assert world.window(-(2**40), 5, 99, 9, seed=7) == world.window(-(2**40), 5, 99, 9, seed=7, backend="scipy")


@pytest.mark.parametrize("border", ["wall", "floor", "keep"])
def test_windows_at_the_border(border):
    recipe = Cave(320, 90, steps=0).then(
        Smooth(1, rule="B012/S0", border="floor"), Smooth(2, rule=balanced(DISC), border=border)
    )
    whole = recipe.generate(7).walls
    for x, y, width, height in [(0, 0, 3, 3), (317, 88, 3, 2), (64, 0, 64, 90), (0, 40, 320, 1)]:
        assert np.array_equal(recipe.window(x, y, width, height, seed=7).walls, whole[y : y + height, x : x + width])


@pytest.mark.parametrize(
    "change",
    [
        lambda grid, **more: smooth(grid, **more),
        lambda grid, **more: smooth(grid, 2, rule="two-radius", border="keep", **more),
        lambda grid, **more: smooth(grid, 2, update="by-row", border="wrap", **more),
        lambda grid, **more: smooth(grid, 1, update="sequential", rule=balanced(DISC), **more),
        lambda grid, **more: cull(grid, min_floor=30, min_wall=9, **more),
        lambda grid, **more: connect(grid, passage=2, **more),
    ],
)
def test_a_batch_is_changed_as_its_maps_are(change):
    batch = Cave(70, 40, steps=1).batch(range(700))
    made = change(batch, threads=3)
    assert (type(made), made.seeds, made.recipe) == (Batch, range(700), None)
    assert all(made[index] == change(batch[index]) for index in (0, 350, 699))
    assert np.array_equal(change(batch.walls), made.walls)
    assert change(batch.walls[:0]).shape == (0, 40, 70)
    assert change(rooms := RoomDungeon(40, 40).batch(range(3))).rooms == rooms.rooms


def test_the_map_that_cannot_be_connected_is_named():
    grids = np.ones((900, 40, 40), bool)
    grids[:, 5, 5] = grids[800, 0, 0] = False
    locked = np.zeros((40, 40), bool)
    locked[0, 1] = locked[1, 0] = True
    with pytest.raises(ValueError, match=r"map 800: the floor at \(0, 0\) is sealed off"):
        connect(grids, locked=locked, threads=2)
