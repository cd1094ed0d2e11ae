"""Ctrl-C reaches the long kernels that make arrays of their own, and they free those arrays."""

import gc
import tracemalloc

import numpy as np
import pytest

from fastgen import Map, Sketch, connect
from fastgen.fields import X
from fastgen.stages import Obstacle

SIDE = 1500


def round_a_long_wall():
    walls, locked = np.ones((SIDE, SIDE), bool), np.zeros((SIDE, SIDE), bool)
    walls[1, [700, 710]] = False
    locked[:-2, 705] = True
    grid = Map(walls)
    return lambda: connect(grid, locked=locked, threads=1)


def across_a_wide_lake():
    recipe = Sketch(np.zeros((SIDE, SIDE), bool)).then(Obstacle("lava", (X > 9) & (X < SIDE - 9)))
    return lambda: recipe.generate(7, threads=1)


@pytest.mark.parametrize("prepare", [round_a_long_wall, across_a_wide_lake])
@pytest.mark.parametrize("checks", [1, 2, 3])
def test_a_long_search_stops_at_any_check_and_keeps_no_memory(prepare, checks, monkeypatch):
    def check():
        calls.append(None)
        if len(calls) >= checks:
            raise KeyboardInterrupt

    job, calls = prepare(), []
    job()  # This loads the kernels, which keep memory of their own.
    monkeypatch.setattr("fastgen.core.threads.stop_if_failed", check)
    tracemalloc.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            job()
        gc.collect()
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(calls) == checks
    assert kept < SIDE * SIDE // 16  # That is half a plane of bits.
