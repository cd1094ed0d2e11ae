"""Clouds and Chance."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from fastgen import EndlessTerrain, Terrain, reference
from fastgen.fields import Chance, Clouds, Floor, Wall, X, Y
from fastgen.stages import Paint
from tests.support import run_python, seeds

coordinates = st.one_of(st.integers(-300, 300), st.sampled_from([-(2**52), 2**52 - 5]))


def share(recipe):
    return np.bitwise_count(recipe.generate(7).bits).sum() / (recipe.width * recipe.height)


@given(
    st.one_of(st.floats(2, 200), st.sampled_from([8, 16, 64, 2**31 - 1])),
    st.integers(1, 6),
    st.integers(0, 3),
    seeds,
    coordinates,
    coordinates,
)
def test_clouds_equal_the_reference(size, octaves, salt, seed, left, top):
    ours = Clouds(size, octaves=octaves, salt=salt).sample(left, top, 3, 2, seed=seed)
    for (y, x), value in np.ndenumerate(ours):
        plain = reference.clouds(left + x, top + y, size, seed=seed, octaves=octaves, salt=salt)
        assert value == pytest.approx(plain, abs=3e-6)


@pytest.mark.parametrize("size", [4, 8, 16, 30, 64])
@pytest.mark.parametrize("octaves", [1, 2, 3])
def test_a_threshold_covers_that_share(size, octaves):
    for wanted in (0.05, 0.3, 0.5):
        side = min(200 * size, 6000)
        assert share(Terrain(side, side, walls=Clouds(size, octaves=octaves) < wanted)) == pytest.approx(
            wanted, abs=0.02
        )


def test_a_threshold_of_huge_clouds_covers_that_share_over_many_seeds():
    for wanted in (0.05, 0.3, 0.5):
        walls = Terrain(8, 8, walls=Clouds(1000) < wanted).batch(range(20_000)).walls
        assert walls.mean() == pytest.approx(wanted, abs=0.02)


@pytest.mark.parametrize("corner", [0, -(2**52), 2**52 - 1024])
def test_clouds_have_no_direction_grid_or_repeat(corner):
    values = Clouds(16).sample(corner, corner, 1024, 1024, seed=7) - 0.5
    likeness = np.fft.fftshift(np.fft.irfft2(abs(np.fft.rfft2(values)) ** 2)) / (values**2).sum()
    at_ten_cells = [likeness[512 + dy, 512 + dx] for dx, dy in ((10, 0), (0, 10), (6, 8), (8, -6))]
    assert 0.4 < min(at_ten_cells) < max(at_ten_cells) < min(at_ten_cells) + 0.03
    likeness[512 - 48 : 512 + 48, 512 - 48 : 512 + 48] = 0
    assert abs(likeness).max() < 0.12
    by_place_among_the_knots = values[:1020, :1020].reshape(85, 12, 85, 12).std(axis=(0, 2))
    assert np.ptp(by_place_among_the_knots) < 0.02


def test_equal_clouds_agree_in_every_stage_and_others_are_unrelated():
    level = Terrain(500, 500, walls=Clouds(9) < 0.5).then(Paint("a", Wall), Paint("b", Clouds(9.0) < 0.5)).generate(7)
    assert np.array_equal(level.layers["a"], level.layers["b"])
    assert np.array_equal(level.walls, Clouds(9).sample(0, 0, 500, 500, seed=7) < 0.5)
    others = [Clouds(9), Clouds(9.01), Clouds(9, salt=1), Clouds(9, octaves=2, salt=2)]
    samples = [each.sample(0, 0, 500, 500, seed=seed).ravel() for each in others for seed in (7, 8)]
    assert abs(np.corrcoef(samples) - np.eye(8)).max() < 0.1


@pytest.mark.parametrize("octaves", [2, 4, 5, 16])
def test_more_octaves_add_detail_to_the_same_pattern(octaves):
    usual, other = (Clouds(70, octaves=each).sample(0, 0, 700, 700, seed=7) for each in (3, octaves))
    assert np.corrcoef(usual.ravel(), other.ravel())[0, 1] > 0.9
    assert (abs(np.diff(other)).mean() > abs(np.diff(usual)).mean()) == (octaves > 3)


@pytest.mark.parametrize("mask", [Wall & Chance(0.02), Clouds(8) < 0.1], ids=repr)
def test_two_layers_of_one_random_mask_are_refused(mask):
    gold = Terrain(50, 50).then(Paint("gold", mask), Paint("floor", mask), Paint("gold", mask))
    with pytest.raises(ValueError, match=r"'gold' and 'iron' would draw the very same cells .* another salt"):
        gold.then(Paint("iron", mask))


def test_code_for_any_cpu_gives_the_same_numbers():
    numbers = "fastgen.fields.Clouds(70, octaves=4).sample(-9, 2**40, 50, 50, seed=7).tolist()"
    printed = run_python(f"import fastgen; print({numbers})", NUMBA_CPU_NAME="generic").stdout
    assert printed == f"{Clouds(70, octaves=4).sample(-9, 2**40, 50, 50, seed=7).tolist()}\n"


def test_a_winding_way_parts_the_land_on_its_two_sides():
    values = Clouds(200).sample(0, 0, 1500, 1500, seed=7)
    land = Terrain(1500, 1500, walls=abs(Clouds(200) - 0.5) < 0.02).generate(7).floor
    labels, _ = ndimage.label(land)
    assert not np.intersect1d(labels[land & (values < 0.5)], labels[land & (values > 0.5)]).size


def test_a_horizon_far_away_keeps_its_detail():
    top = 2**52 - 100
    level = EndlessTerrain(walls=Y - top > 50 * Clouds(40)).window(0, top, 300, 60, seed=7)
    assert np.array_equal(level.walls, np.arange(60)[:, None] > 50 * Clouds(40).sample(0, top, 300, 60, seed=7))


@pytest.mark.parametrize("wanted", [0, 0.001, 0.2, 1])
def test_chance_covers_its_share(wanted):
    assert share(Terrain(2000, 2000, walls=Chance(wanted))) == pytest.approx(wanted, rel=0.05)


def test_chance_follows_a_field():
    walls = Terrain(100, 10_000, walls=Chance(X / 50 - 0.5)).generate(7).walls
    assert abs(walls.mean(axis=0) - (np.arange(100) / 50 - 0.5).clip(0, 1)).max() < 0.02


def test_different_chances_are_unrelated():
    stages = Paint("a", Floor & Chance(0.1)), Paint("b", Wall & Chance(0.5, salt=1)), Paint("c", Floor & Chance(0.5))
    layers = Terrain(500, 500, walls=Chance(0.5)).then(*stages).generate(7).layers
    assert [layers[name].mean() for name in "abc"] == pytest.approx([0.05, 0.25, 0], abs=0.005)
