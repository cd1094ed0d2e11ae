"""Strategies and helpers that several test modules use."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import strategies as st
from scipy import ndimage

from fastgen import Map, Rule
from fastgen.cli import main
from fastgen.pipeline import engines

ROOT = Path(__file__).parent.parent
ENGINES = ROOT / "tests/engines"
MOVINGAI = ROOT.parent / "shared" / "movingai"  # published maps, which the project may not carry
needs_movingai = pytest.mark.skipif(not MOVINGAI.is_dir(), reason="no MovingAI samples beside the checkout")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

widths = st.one_of(st.integers(1, 70), st.sampled_from([63, 64, 65, 127, 128, 129]))
fills = st.one_of(st.floats(0, 1), st.floats(0.4, 0.6), st.sampled_from([0, 1]))
seeds = st.one_of(st.integers(), st.integers(-(2**70), 2**70), st.text(max_size=8))
rules = st.one_of(st.just("B5678/S45678"), st.builds(Rule, st.sets(st.integers(0, 8)), st.sets(st.integers(0, 8))))


def noise(width, height, fill=0.45, seed=0):
    return np.random.default_rng(seed).random((height, width)) < fill


def grids(max_height=24):
    return st.builds(noise, widths, st.integers(1, max_height), fills, st.integers(0, 2**32))


def drawn(picture):
    """A Map from rows of # and dots."""
    return Map([[cell == "#" for cell in row] for row in picture.split()])


def regions(walls):
    return ndimage.label(~np.asarray(walls))[1]


def in_numpy():
    """A context in which "auto" works in numpy, however long that takes."""
    return mock.patch.multiple(engines, _seconds_left=float("inf"), _runs_without_compiling=lambda job: False)


def cli(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def run_python(code, cwd=None, **environment):
    """Run `code` in a new interpreter, and return what it printed."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def needs_program(name):
    """Skips where the program is absent, except in CI."""
    return pytest.mark.skipif(not shutil.which(name) and not os.environ.get("FASTGEN_NO_SKIPS"), reason=f"needs {name}")


def mistake(*arguments):
    """The one line that a wrong command gets."""
    done = cli(*arguments)
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.output
    return done.stderr


def wait_for(condition):
    deadline = time.monotonic() + 120
    while True:
        with suppress(FileNotFoundError):  # A running job may rename a file that the condition has just listed.
            if condition():
                return
        assert time.monotonic() < deadline
        time.sleep(0.005)


needs_engines = pytest.mark.skipif(
    not (ENGINES / "node_modules").is_dir() and not os.environ.get("FASTGEN_NO_SKIPS"), reason="needs npm's packages"
)


def read_by_engine(script, path):
    return json.loads(subprocess.check_output(["node", ENGINES / script, path]))


def held(level):
    """All that a map holds, as plain values to compare."""
    return {
        "walls": (level.shape, level.walls.tobytes()),
        **{kind: getattr(level, kind).tolist() for kind in ("rooms", "doors", "links")},
        "places": [(name, cells.tolist()) for name, cells in level.places.items()],
        "layers": [(name, cells.tobytes()) for name, cells in level.layers.items()],
    }
