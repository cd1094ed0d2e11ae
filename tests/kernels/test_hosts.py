"""The right maps on the kinds of host that users have."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import fastgen
from fastgen import Cave, CorridorDungeon, RoomDungeon, UnityCave, WalkDungeon, metrics
from fastgen.core.threads import thread_count
from tests.support import posix_only, run_python

RECIPES = [Cave(1500, 1500), Cave(700, 700, connect=True, min_floor=9), UnityCave(300, 200)]
RECIPES += [kind(300, 200) for kind in (WalkDungeon, CorridorDungeon, RoomDungeon)]

ENGINES_AGREE = """
    import hashlib, fastgen
    cave = fastgen.Cave(1500, 1500)
    assert (made := cave.generate(7)) == cave.generate(7, backend="scipy")
    print(hashlib.sha256(made.bits).hexdigest(), fastgen.__file__)
"""
ONE_KERNEL = "import fastgen; print(fastgen.autotile([[1]]))"


@pytest.fixture
def installed(tmp_path):
    """A copy of the package, which a process that starts in its parent folder imports."""
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(fastgen.__file__).parent, tmp_path / "fastgen", ignore=ignored)


def test_eight_threads_at_once():
    def digests(job, threads):
        return metrics(RECIPES[job % 6].batch([job, -job], threads=threads), threads=threads)["digest"].tolist()

    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(digests, range(48), [3] * 48))
    assert together == [digests(job, 1) for job in range(48)]


@pytest.mark.parametrize("method", ["fork", "spawn"] if sys.platform == "linux" else ["spawn"])
def test_workers_after_the_parent_has_used_threads(method):
    code = f"""
        import multiprocessing
        from functools import partial
        from fastgen import Cave

        make = partial(Cave(3000, 3000).generate, threads=3)
        expected = list(map(make, range(4)))
        with multiprocessing.get_context({method!r}).Pool(2) as pool:
            print(pool.map(make, range(4)) == expected)
    """
    assert run_python(code).stdout == "True\n"


def test_several_processes_on_a_cold_cache(tmp_path):
    def run(_):
        return run_python(ENGINES_AGREE, NUMBA_CACHE_DIR=tmp_path).stdout

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(run, range(4))) == {run("from what they left in the cache")}


@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_made_anew(tmp_path, damaged):
    def run():
        return run_python(ONE_KERNEL, NUMBA_CACHE_DIR=tmp_path).stdout

    before = run()
    for file in (files := list(tmp_path.rglob(damaged))):
        file.write_bytes(b"")
    assert run() == before
    assert [bool(file.stat().st_size) for file in files] == [True]


@posix_only
def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    assert run_python(limit + ONE_KERNEL, NUMBA_CACHE_DIR=tmp_path, PYTHONDONTWRITEBYTECODE=1).stdout == "[[255]]\n"


def test_an_install_with_nowhere_to_write(installed):
    for folder in [installed, *filter(Path.is_dir, installed.rglob("*"))]:
        (folder / "__pycache__").touch()  # a file in the way stops even root, which ignores permissions
    nowhere = installed / "__pycache__" / "home"
    done = run_python(ENGINES_AGREE, installed.parent, HOME=nowhere, XDG_CACHE_HOME=nowhere, NUMBA_CACHE_DIR="")
    assert (done.stderr, str(installed) in done.stdout, list(installed.parent.rglob("*.nbi"))) == ("", True, [])


def test_an_upgrade_never_runs_a_stale_kernel(installed):
    def run():
        return run_python(ENGINES_AGREE, installed.parent, NUMBA_CACHE_DIR=installed.parent / "cache").stdout

    before, callee = run(), installed / "kernels" / "automaton" / "noise.py"
    callee.write_text(callee.read_text().replace("coins << 23 | coins >> 41", "(coins << 22) | (coins >> 42)"))
    assert run() != before


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_the_default_thread_count_respects_affinity():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert thread_count(None) == 1
    finally:
        os.sched_setaffinity(0, cores)
    assert thread_count(None) == len(cores)


def test_a_users_own_kernels_compile_after_ours(tmp_path):
    """They link the pieces of numba that were first compiled for one of ours."""
    code = """
        import gc, fastgen, numba, numpy as np
        usual = gc.get_threshold()
        fastgen.floor_regions([[0]])
        own = numba.njit(lambda count: np.zeros(max(count, 2), np.int64) + np.empty(count, np.int32).size)
        print(own(3).tolist(), gc.get_threshold() == usual)
    """
    assert run_python(code, NUMBA_CACHE_DIR=tmp_path).stdout == "[3, 3, 3] True\n"


def test_cached_kernels_load_without_numbas_compiler():
    code = "import sys, fastgen; fastgen.floor_regions([[0]]); print('numba.np.linalg' in sys.modules)"
    assert [run_python(code).stdout for _ in range(2)][1] == "False\n"


def test_one_version_of_a_kernel_is_never_taken_for_another(tmp_path):
    code = "import fastgen; print([fastgen.distances([[0, 0]], (0, 0), dtype=each) for each in (float, 'i4')])"
    before = run_python(code, NUMBA_CACHE_DIR=tmp_path).stdout
    first, second = tmp_path.rglob("*fields*.nbc")
    swapped = first.read_bytes(), second.read_bytes()
    second.write_bytes(swapped[0]), first.write_bytes(swapped[1])
    assert run_python(code, NUMBA_CACHE_DIR=tmp_path).stdout == before
