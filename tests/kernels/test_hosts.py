"""The right maps on the kinds of host that users have."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from fastgen import Cave, CorridorDungeon, RoomDungeon, UnityCave, WalkDungeon, metrics
from fastgen.core.threads import thread_count
from tests.support import run_python

RECIPES = [Cave(1500, 1500), Cave(700, 700, connect=True, min_floor=9), UnityCave(300, 200)]
RECIPES += [kind(300, 200) for kind in (WalkDungeon, CorridorDungeon, RoomDungeon)]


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

        make = partial(Cave(3000, 3000).generate, backend="numba", threads=3)
        expected = list(map(make, range(4)))
        with multiprocessing.get_context({method!r}).Pool(2) as pool:
            print(pool.map(make, range(4)) == expected)
    """
    assert run_python(code).stdout == "True\n"


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_the_default_thread_count_respects_affinity():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert thread_count(None) == 1
    finally:
        os.sched_setaffinity(0, cores)
    assert thread_count(None) == len(cores)
