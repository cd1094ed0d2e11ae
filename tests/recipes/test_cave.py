import dataclasses
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastgen import Cave, Rule, reference
from tests.support import fills, rules, seeds, widths


def check_against_reference(width, height, seed, **fields):
    expected = reference.cave(width, height, seed=seed, **fields)
    made = [Cave(width, height, **fields).generate(seed, backend=backend) for backend in ("numba", "scipy")]
    assert made[0] == made[1]
    assert np.array_equal(made[0].walls, expected)


@settings(max_examples=120)
@given(widths, st.integers(1, 20), seeds, fills, st.integers(0, 6), rules)
def test_both_engines_equal_the_reference(width, height, seed, fill, steps, rule):
    check_against_reference(width, height, seed, fill=fill, steps=steps, rule=rule)


@settings(max_examples=15)
@given(widths, st.integers(3, 7), st.integers(7, 100), rules)
def test_many_steps(width, height, steps, rule):
    check_against_reference(width, height, 1, steps=steps, rule=rule)


@pytest.mark.parametrize(("width", "height"), [(1, 1), (2, 2), (5, 17_000), (5300, 6)])
def test_extreme_shapes(width, height):
    check_against_reference(width, height, 1, steps=2)


def test_custom_kernel():
    rule = Rule(range(13, 25), range(12, 26), np.ones((5, 5)))
    assert np.array_equal(Cave(70, 20, rule=rule).generate(1), reference.cave(70, 20, seed=1, rule=rule))
    assert Cave(1500, 1500, rule=rule).generate(1, threads=1) == Cave(1500, 1500, rule=rule).generate(1, threads=3)


@settings(max_examples=20)
@given(
    st.sampled_from([(5121, 420), (10_500, 210), (63, 40_000), (129, 17_000), (300_000, 8)]),
    st.sampled_from([0, 1, 5, 9]),
    rules,
    st.integers(1, 5),
)
def test_tile_edges_and_threads_do_not_show(size, steps, rule, threads):
    cave = Cave(*size, steps=steps, rule=rule)
    assert cave.generate(3, threads=threads) == cave.generate(3, backend="scipy")


@pytest.mark.parametrize("steps", [64, 65, 100])
def test_a_halo_wider_than_a_word(steps):
    cave = Cave(5300, 430, steps=steps, rule="B1357/S02468")  # parity carries any error at full speed
    assert cave.generate(3, threads=1) == cave.generate(3, backend="scipy")


@given(widths, st.lists(seeds, max_size=5), st.sampled_from(["numba", "scipy"]))
def test_a_batch_holds_the_single_maps(width, chosen, backend):
    cave = Cave(width, 12)
    assert list(cave.batch(chosen, backend=backend)) == [cave.generate(seed) for seed in chosen]


@pytest.mark.parametrize(
    "chosen",
    [range(5, -5, -3), range(2**63 - 2, 2**63 + 2), range(-(2**63), 2**63 - 1, 2**63 - 1), np.arange(3)],
)
def test_ranges_of_seeds(chosen):
    cave = Cave(20, 20)
    assert list(cave.batch(chosen)) == [cave.generate(seed) for seed in chosen]


@pytest.mark.parametrize(("dtype", "last"), [(bool, 70), (np.uint8, 70), (np.uint64, 2)])
@pytest.mark.parametrize("order", "CF")
def test_a_threaded_batch_fills_a_memory_map(tmp_path, dtype, last, order):
    cave = Cave(70, 30)
    out = np.memmap(tmp_path / "out", dtype, "w+", shape=(2000, 30, last), order=order)
    batch, expected = cave.batch(range(2000), threads=3, out=out), cave.batch(range(2000), threads=1)
    assert batch == expected
    assert np.array_equal(out, expected.bits if dtype is np.uint64 else expected.walls)
    assert out.flags.writeable


def test_seed_spellings():
    generate = Cave(40, 40).generate
    assert generate(7) == generate("7") == generate(np.uint8(7))
    assert generate(10**5000) == generate("1" + "0" * 5000)
    assert len({generate(seed) for seed in (7, "007", " 7", -7, 7 + 2**64, 0, "-0", "", "\ud800")}) == 9
    fresh = generate()
    assert generate(fresh.seed) == fresh != generate()


def test_a_recipe_is_frozen_and_picklable():
    cave = Cave(np.int32(9), 9, fill=np.float64(0.5), rule="b3/s32")
    assert pickle.loads(pickle.dumps(cave)) == cave == Cave(9, 9, fill=0.5, rule=Rule([3], [2, 3]))
    assert dataclasses.replace(cave, width=5).width == 5
    with pytest.raises(dataclasses.FrozenInstanceError):
        cave.fill = 0.1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Cave(0, 9), "width=0"),
        (lambda: Cave(9), "needs a value for height"),
        (lambda: Cave(9, 9, 0.5), "keyword"),
        (lambda: Cave(True, 9), "width=True"),
        (lambda: Cave(9.0, 9), "width=9.0"),
        (lambda: Cave(9, 9, fill=45), r"fill=45.*did you mean 0\.45\?"),
        (lambda: Cave(9, 9, fill=float("nan")), "fill=nan"),
        (lambda: Cave(9, 9, fill=True), "fill=True"),
        (lambda: Cave(9, 9, fil=0.4), "'fil'.*did you mean 'fill'"),
        (lambda: Cave(9, 9, steps=-1), "steps=-1"),
        (lambda: Cave(9, 9, rule="life"), "rule='life'"),
        (lambda: Cave(9, 9, rule=5), "rule=5"),
        (lambda: Cave(9, 9).generate(1.0), "seed=1.0"),
        (lambda: Cave(9, 9).generate(True), "seed=True"),
        (lambda: Cave(9, 9).batch("abc"), "seeds='abc'"),
        (lambda: Cave(9, 9).batch(5), "seeds=5"),
        (lambda: Cave(9, 9).batch([1, None]), "seed=None"),
        (lambda: Cave(9, 9).batch([1], out=np.empty((1, 9, 8), bool)), r"should be \(1, 9, 9\)"),
        (lambda: Cave(9, 9).batch([1], out=np.empty((1, 9, 9))), "float64"),
    ],
)
def test_bad_arguments_get_one_line(call, message):
    with pytest.raises((ValueError, TypeError), match=message) as raised:
        call()
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("call", [lambda: Cave(10**8, 10**8).generate(), lambda: Cave(64, 64).batch(range(10**13))])
def test_a_job_past_memory_is_refused(call):
    with pytest.raises(MemoryError, match="generate_to"):
        call()
