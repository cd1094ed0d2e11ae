"""Every case as pytest-benchmark tests: one for fastgen and one for each peer, in a group named after the case."""

import tempfile
import time
from contextlib import ExitStack, closing
from functools import lru_cache

import numpy as np
import pytest

from benchmarks.case import Peer, Process, Race, all_cases, missing, move_to_numba

CASES = all_cases()
FASTGEN = Peer("fastgen")


def entry(case, who):
    wall_clock = {"timer": time.perf_counter} if case.parallel else {}  # This overrules --benchmark-timer.
    marks = [pytest.mark.benchmark(group=case.name, **wall_clock)]
    if case.quick:
        marks.append(pytest.mark.quick)
    if who is not FASTGEN:
        marks.append(pytest.mark.peer)
    for subject, needs in ((case.job, case.needs), (who.name, who.needs)):
        if absent := missing(needs):
            marks.append(pytest.mark.skip(reason=f"{subject} needs what is not installed: {', '.join(absent)}"))
    searchable = case.name.replace("=", ":")  # pytest's -k refuses an equals sign.
    return pytest.param(case.name, who.name, marks=marks, id=f"{case.table}: {searchable}: {who.name}")


def entries(kind):
    return [entry(case, who) for case in CASES.values() if case.kind is kind for who in (FASTGEN, *case.peers)]


@pytest.fixture(scope="module")
def scratch():
    """pytest would keep its own temporary folders, and some of these files are large."""
    with tempfile.TemporaryDirectory() as folder:
        yield folder


@pytest.fixture(scope="module", autouse=True)
def settled_heap():
    """Once it has freed a large block, glibc reuses memory for smaller ones, where before it took fresh pages.

    Without this, the first tests would pay for page faults that later ones do not, and peers would pay most.
    """
    np.empty(31 * 2**20, np.uint8)


@pytest.fixture(autouse=True)
def in_scratch(scratch, monkeypatch):
    monkeypatch.chdir(scratch)


@pytest.fixture(scope="module")
def race_called():
    """Gives the race of that name. It keeps the latest, so that fastgen and its peers share one setup."""
    move_to_numba()
    with ExitStack() as latest:

        @lru_cache(maxsize=1)
        def build(name):
            latest.close()
            return latest.enter_context(closing(CASES[name].build()))

        yield build


@pytest.mark.parametrize(("name", "who"), entries(Race))
def test_race(benchmark, race_called, name, who):
    race = race_called(name)
    jobs = dict(zip([peer.name for peer in CASES[name].peers], race.peers, strict=True))
    job = race.ours if who == FASTGEN.name else jobs[who]
    if benchmark.enabled:
        job()  # The first call compiles.
    result = benchmark(job)
    if who == FASTGEN.name:
        assert race.correct(result), "wrong result"
    benchmark.extra_info.update(who=who, scale=race.scale)  # The tables take only the tests that got this far.


@pytest.mark.parametrize(("name", "who"), entries(Process))
def test_process(benchmark, name, who):
    case = CASES[name]
    with closing(case.build()) as process:
        if benchmark.enabled and not process.cold:
            case.build(**case.rehearsal or {}).run()  # This compiles the kernels.
        rounds = 1 if case.rehearsal or process.cold else 2
        folder = benchmark.pedantic(process.start_and_wait, setup=process.empty_folder, rounds=rounds)
        assert process.correct(folder), "wrong result"
        benchmark.extra_info.update(who=who, **process.peak_memory())
