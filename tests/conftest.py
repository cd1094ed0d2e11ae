from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from fastgen.pipeline.engines import move_to_numba

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Otherwise the engine that a test checks would depend on which tests came first. `support.in_numpy` picks the other.
move_to_numba()

# `pytest -m quick` runs these files. They reach most of the package, and take about a minute once kernels are compiled.
QUICK = (
    "analysis/test_measures.py",
    "analysis/test_searches.py",
    "cli/test_arguments.py",
    "cli/test_file_commands.py",
    "core/test_ragged.py",
    "fields/test_masks.py",
    "fields/test_text.py",
    "formats/test_formats.py",
    "formats/test_layers.py",
    "formats/test_tiled.py",
    "formats/test_versions.py",
    "jobs/test_naming.py",
    "maps/test_maps.py",
    "maps/test_marks.py",
    "maps/test_replace.py",
    "pipeline/test_every_step.py",
    "pipeline/test_own_steps.py",
    "pipeline/test_pipelines.py",
    "recipes/test_catalogue.py",
    "recipes/test_maze.py",
    "recipes/test_sketch.py",
    "recipes/test_windows.py",
    "stages/test_pick.py",
    "stages/test_public_loops.py",
    "stages/test_regions.py",
    "stages/test_stamp.py",
    "stages/test_vault_pictures.py",
    "test_docs.py",
    "test_unity.py",
)
QUICK_PATHS = {Path(__file__).parent / name for name in QUICK}


def pytest_configure(config):
    if missing := [str(path) for path in QUICK_PATHS if not path.exists()]:
        raise pytest.UsageError(f"QUICK in tests/conftest.py names files that are gone: {missing}")
    config.addinivalue_line("markers", "quick: a subset of the tests that takes about a minute")


def pytest_itemcollected(item):
    if item.path in QUICK_PATHS:
        item.add_marker("quick")


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
