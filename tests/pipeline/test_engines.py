"""All engines give the same cells, and "auto" picks the one that ends first."""

import itertools
import re
from functools import partial

import numpy as np
import pytest

from fastgen import Cave, EndlessCave, Rule, kernels, reference, smooth
from fastgen.core.rules import BORDERS, UPDATES
from fastgen.fields import Clouds
from fastgen.kernels.automaton import shifting
from fastgen.pipeline import engines
from tests.support import ROOT, in_numpy, noise, run_python

GRID = noise(40, 30)
LOADED = "\nimport sys; print(*sorted({'numba', 'scipy'} & sys.modules.keys()))"


def random_rule(rng):
    match rng.integers(5):
        case 0:
            return "B5678/S45678"
        case 1:
            return "two-radius"
        case 2:
            kernel = rng.integers(-2, 4, rng.choice([1, 3, 5], 2)) * rng.choice([1, 9, 3000])
        case _:
            return Rule(*(np.flatnonzero(rng.random(9) < 0.5) for _ in range(2)))
    counts = np.unique([(kernel * (rng.random(kernel.shape) < 0.5)).sum() for _ in range(60)])
    return Rule(*(counts[rng.random(len(counts)) < 0.5] for _ in range(2)), kernel)


def random_call(rng, rules):
    """A call that takes a backend, and the cells that it should give."""
    width, height = rng.permutation([rng.choice([1, 2, 3, 7, 12, 63, 64, 65]), rng.integers(1, 7)]).tolist()
    options = {"steps": int(rng.integers(4)), "rule": rules[rng.integers(len(rules))]}
    if rng.random() < 0.25:
        options["fill"] = rng.random()
        cave = Cave(width, height, **options)
        seed = int(rng.integers(2**62))
        expected = reference.cave(width, height, seed=seed, **options)
        return lambda **backend: cave.generate(seed, **backend).walls, expected
    grid, locked = rng.random((2, height, width)) < [[[0.45]], [[0.2]]]
    options |= {"border": str(rng.choice(BORDERS)), "update": str(rng.choice(UPDATES))}
    options["locked"] = locked if rng.random() < 0.3 else None
    return partial(smooth, grid, **options), reference.smooth(grid, **options)


def test_a_thousand_random_calls_give_the_same_cells_in_every_engine():
    rng = np.random.default_rng(0)
    rules = [random_rule(rng) for _ in range(40)]
    for number in range(1000):
        call, expected = random_call(rng, rules)
        with in_numpy():
            assert np.array_equal(call(), expected), (number, "numpy")
        for backend in ("scipy", "numba"):
            assert np.array_equal(call(backend=backend), expected), (number, backend)


@pytest.mark.parametrize(
    "job",
    [
        lambda: smooth(noise(1501, 900), 3, threads=3),
        lambda: smooth(noise(70, 9000).reshape(300, 30, 70), rule="two-radius", border="wrap"),
        lambda: Cave(1300, 1100, fill=0.4 + 0.2 * Clouds(99)).generate(7).walls,
        lambda: Cave(50, 40, fill=(0.4, 0.6)).batch(range(600), out=np.empty((600, 40, 50), np.uint8)).walls,
        lambda: EndlessCave().window(-(2**40) - 9, 5, 1200, 1000, seed=7).walls,
    ],
)
def test_pieces_batches_and_windows_are_the_same_in_numpy(job):
    with in_numpy():
        made = job()
    assert np.array_equal(made, job())


@pytest.fixture
def used(monkeypatch):
    """The engines that smooth, in order, in a process that is as if new. Each reading of its clock takes 1 ms."""
    names = []

    def spy(module, attribute, name):
        usual = getattr(module, attribute)
        monkeypatch.setattr(module, attribute, lambda *arguments: (usual(*arguments), names.append(name))[0])

    spy(shifting, "weighted_sums", "numpy")
    spy(kernels.automaton.numba_engine, "smooth", "numba")
    spy(kernels.automaton.numba_engine, "grow", "numba")
    monkeypatch.setattr(engines, "_seconds_left", engines._LOADING_NUMBA)
    monkeypatch.setattr(engines, "_runs_without_compiling", lambda job: False)
    monkeypatch.setattr(engines, "thread_time", itertools.count(0, 0.001).__next__)
    return names


def test_a_loop_of_small_calls_moves_to_numba_for_good(used):
    for _ in range(300):
        smooth(GRID, 1)
    assert [name for name, _ in itertools.groupby(used)] == ["numpy", "numba"]


@pytest.mark.parametrize(
    "job",
    [
        lambda: Cave(10_000, 10_000).generate(7),
        lambda: Cave(64, 64).batch(range(10_000)),
        lambda: smooth(noise(9, 2000), update="by-row"),
    ],
)
def test_a_long_job_never_begins_in_numpy(used, job):
    job()
    assert set(used) == {"numba"}


def test_a_pass_that_overruns_is_made_again_in_numba(used):
    """Under this rule, each guess at a row has just one more cell right."""
    grid, options = noise(3000, 2), {"steps": 1, "rule": "B1357/S1357", "update": "by-row"}
    assert np.array_equal(smooth(grid, **options), reference.smooth(grid, **options))
    assert used == ["numpy", "numba"]


def test_naming_numba_moves_auto_too(used):
    for backend in ("auto", "scipy", "auto", "numba", "auto"):
        smooth(GRID, 1, backend=backend)
    assert used == ["numpy", "numpy", "numba", "numba"]


def test_numba_is_used_once_it_is_loaded_unless_it_would_compile(tmp_path):
    code = """
        import fastgen, numba
        from fastgen.kernels.automaton import tiles
        fastgen.smooth([[0, 1]])
        print(len(tiles.smooth.signatures))
    """
    run_python("import fastgen; fastgen.smooth([[0, 1]], backend='numba')")  # This fills the usual cache.
    assert run_python(code).stdout == "1\n"
    assert run_python(code, NUMBA_CACHE_DIR=tmp_path).stdout == "0\n"


def test_a_short_script_makes_reads_and_saves_maps_without_numba_or_scipy(tmp_path):
    code = """
import fastgen, numpy as np
from fastgen.cli import main
fastgen.smooth(np.eye(999, dtype=bool), locked=np.eye(999, dtype=bool))
fastgen.Cave(64, 64).batch(range(99), out=np.empty((99, 64, 64), bool)).walls
level = fastgen.Cave(1100, 1000).generate(7)
level.walls, level.floor, str(level), repr(level)
fastgen.save("a.png", level)
main(["cave", "1100x1000", "--seed", "7", "-o", "b.png"], standalone_mode=False)
assert fastgen.load("a.png") == fastgen.load("b.png") == level
"""
    assert run_python(code + LOADED, tmp_path).stdout == "\n"


def test_the_examples_that_replace_a_loop_load_only_what_they_import():
    examples = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/replace-your-loop.md").read_text("utf-8"))
    assert examples
    for example in examples:
        assert run_python(example + LOADED).stdout.split() == ["scipy"] * ("scipy" in example)
