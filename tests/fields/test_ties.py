"""A mask agrees with its opposite and with `sample`, even where the two sides are equal or nearly so."""

import operator

import numpy as np
import pytest

from fastgen import EndlessTerrain, Terrain
from fastgen.fields import Clouds, Radius, X, Y

COMPARISONS = operator.lt, operator.le, operator.gt, operator.ge
FAR = 2**40


def check(field, other, x=0, y=0, width=200, height=120):
    numbers = field.sample(x, y, width, height, seed=7)
    others = other if isinstance(other, float) else other.sample(x, y, width, height, seed=7)
    for compare in COMPARISONS:
        walls = EndlessTerrain(walls=compare(field, other)).window(x, y, width, height, seed=7).walls
        assert np.array_equal(walls, compare(numbers, others)), compare(field, other)


@pytest.mark.parametrize(
    ("field", "other"),
    [
        (abs(Y / 100 - 0.5), 0.33),
        (Y / 100, 0.83),
        (0.1 * X + 0.1 * Y, 7.3),
        (X / 7, Y / 7),
        (X / 10, abs(Y / 10 - 3)),
        (Clouds(16).clip(0.2, 0.7), 0.7),
        (2 * Clouds(16).clip(0.2, 0.7), 0.4),
        (3 * Clouds(40) / 3, Clouds(40)),
        (Clouds(40) + X / 10 - Clouds(40), X / 10),
        (Clouds(100) + Clouds(9) - Clouds(9), Clouds(100)),
    ],
    ids=repr,
)
def test_exact_ties_fall_as_the_numbers_do(field, other):
    check(field, other)
    check(field, other, FAR + 3, FAR - 5)


@pytest.mark.parametrize(
    "field",
    [
        Clouds(5),
        Clouds(10),
        Clouds(30),
        Clouds(100),
        -Clouds(30),
        0.4 + 0.2 * Clouds(60),
        Clouds(12) + Clouds(90),
        Y - 40 * Clouds(80),
        abs(Clouds(70) - 0.5),
        Clouds(20) * Clouds(30),
    ],
    ids=repr,
)
def test_a_level_at_or_just_beside_a_cells_own_number_parts_the_cells_as_the_numbers_do(field):
    for number in np.random.default_rng(7).choice(field.sample(0, 0, 200, 120, seed=7).ravel(), 8).tolist():
        for level in (number, number + 1e-12, number - 1e-12):
            check(field, level)


def test_a_clipped_cell_is_its_bound():
    numbers = Clouds(16).clip(0.2, 0.7).sample(0, 0, 100, 100, seed=7)
    assert (numbers.min(), numbers.max()) == (0.2, 0.7)


def test_each_map_of_a_batch_has_its_own_ties():
    field = Clouds(40) + X / 10 - X / 10
    made = Terrain(70, 30, walls=field < Clouds(40)).batch(range(40))
    for seed, level in enumerate(made):
        numbers, others = (each.sample(0, 0, 70, 30, seed=seed) for each in (field, Clouds(40)))
        assert np.array_equal(level.walls, numbers < others)


@pytest.mark.parametrize("field", [Radius, abs(Radius - 0.5), Radius + Clouds(50)], ids=repr)
def test_a_mask_of_a_field_without_a_sample_agrees_with_its_opposite(field):
    less, at_most, more, at_least = (
        Terrain(1001, 1001, walls=compare(field, 0.4)).generate(7).walls for compare in COMPARISONS
    )
    assert (less != at_least).all()
    assert (more != at_most).all()
    assert not (less & more).any()
