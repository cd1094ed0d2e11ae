"""A store of a recipe that no file can hold never passes for another job's, and resumes where that is safe."""

import os
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import zarr
from scipy import ndimage

from fastgen import Cave, Map, RoomDungeon, Sketch, generate_to, load
from fastgen.fields.algebra import Field
from fastgen.formats.store.chunks import Chunks
from fastgen.jobs.digests import digest_of, holds_code
from fastgen.pipeline import Stage
from fastgen.recipes import Generator
from fastgen.stages import Local, Paint, Scatter, Vaults, Zoom
from tests.formats.test_store import chunks, drafted, interrupted
from tests.pipeline.test_every_step import CASES
from tests.support import ROOT, noise, run_python

pytestmark = pytest.mark.usefixtures("in_scratch_folder", "small_chunks")

CORNER = np.zeros((256, 256), bool)
CORNER[200:, 200:] = True  # walls that the first chunk does not see


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr("fastgen.formats.store.chunks.CHUNK_SIDE", 128)


class Clearing(Stage):
    is_on: bool = False

    def apply(self, patch, wanted, context):
        return context.patch(patch.walls(wanted) & (not self.is_on))


class Pillars(Generator):
    has_windows = True

    gap: int = 4

    def make(self, wanted, context):
        y, x = np.mgrid[wanted.slices()]
        return context.patch((x % self.gap == 0) & (y % self.gap == 0) & (context.random(wanted) < 0.9))


def by_closure(is_on):
    return Sketch(CORNER).then(Local(lambda walls: walls & (not is_on), reach=0))


def by_field(is_on):
    return Sketch(CORNER).then(Clearing(is_on))


CHANGES = pytest.mark.parametrize(
    ("recipe_with", "old_job", "new_job"),
    [
        (by_closure, None, None),
        (by_closure, "first", None),
        (by_closure, None, "second"),
        (by_closure, "first", "second"),
        (by_field, "same", "same"),
    ],
)


@CHANGES
def test_a_store_does_not_pass_for_code_that_now_gives_other_cells(recipe_with, old_job, new_job):
    generate_to("a.zarr", recipe_with(False), seed=7, job=old_job)
    with pytest.raises(ValueError, match=r"holds another job.*overwrite"):
        generate_to("a.zarr", recipe_with(True), seed=7, job=new_job)
    assert load("a.zarr") == Map(CORNER)
    generate_to("a.zarr", recipe_with(True), seed=7, job=new_job, overwrite=True)
    assert not load("a.zarr").walls.any()
    assert not Path("a.zarr.draft").exists()


@CHANGES
def test_chunks_of_the_earlier_code_are_not_mixed_in(recipe_with, old_job, new_job, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr("fastgen.formats.store.draft._seal", lambda *_: sys.exit())
        killed.setattr("fastgen.formats.store.draft._remove_array", lambda _: None)
        with pytest.raises(SystemExit):
            generate_to("a.zarr", recipe_with(False), seed=7, job=old_job)
    assert len(drafted()) == 4
    generate_to("a.zarr", recipe_with(True), seed=7, job=new_job)
    assert not load("a.zarr").walls.any()
    assert not Path("a.zarr.draft").exists()


def test_code_that_has_plainly_changed_is_refused_even_under_its_old_name():
    generate_to("a.zarr", Sketch(CORNER).then(Local(np.copy, reach=0)), seed=7, job="same")
    with pytest.raises(ValueError, match="holds another job"):
        generate_to("a.zarr", Sketch(CORNER).then(Local(np.invert, reach=0)), seed=7, job="same")


def test_a_users_field_within_our_stage_is_code_too():
    class Own(Field):
        pass

    assert holds_code(Paint("moss", Own() < 0.5))


def test_a_name_is_text():
    with pytest.raises(TypeError, match="job=3: should be a name"):
        generate_to("a.zarr", by_closure(False), job=3)


def test_only_a_users_code_needs_a_name():
    more = [Vaults("#$#", legend={"$": "gold"}), Sketch(RoomDungeon(60, 40).generate(1))]
    for part in more + [part for recipe in CASES for part in recipe.parts]:
        assert holds_code(part) == (isinstance(part, Local) or type(part).__module__.startswith("tests."))


def test_a_painted_sketch_is_another_job():
    walls = noise(600, 600)
    recipe = Sketch(walls).then(Zoom(1))
    walls[500:, 500:] = False
    painted = Sketch(walls).then(Zoom(1))
    generate_to("b.zarr", recipe, seed=7)
    with pytest.raises(ValueError, match="holds another job"):
        generate_to("b.zarr", painted, seed=7)
    interrupted(recipe, seed=7)
    with pytest.raises(ValueError, match=r"another job .* is unfinished"):
        generate_to("a.zarr", painted, seed=7)
    generate_to("a.zarr", painted, seed=7, overwrite=True)
    assert load("a.zarr") == painted.generate(7)


def test_a_sketch_is_told_by_its_marks_too():
    plain = RoomDungeon(60, 40).generate(1)
    marked = [Sketch(plain).then(Scatter("key", spacing=5)).generate(seed) for seed in (1, 2)]
    levels = [Map(plain), plain, *marked]
    assert len(set(levels)) == 1
    assert len({digest_of(Sketch(level)) for level in levels}) == 4


def resumable():
    """Recipes, each with the name that it needs to resume."""
    cave = Cave(300, 200)
    return [
        (Sketch(noise(600, 450)), None),
        (Cave(300, 200, fill=0.3 + 0.2 * noise(9, 9)), None),
        (cave.then(Local(ndimage.binary_opening, reach=2)), "opened"),
        (cave.then(Local(lambda walls: walls | np.roll(walls, 1, axis=1), reach=1)), "thick"),
        (cave.then(Clearing()), "cleared"),
        (Pillars(300, 200), "pillars"),
    ]


@pytest.mark.parametrize("index", range(len(resumable())))
def test_data_and_named_code_resume(index, monkeypatch):
    recipe, job = resumable()[index]
    written = []

    def write_three(self, corner, maps, write=Chunks.write):
        if len(written) == 3:
            raise KeyboardInterrupt
        written.append(write(self, corner, maps))

    with monkeypatch.context() as stopping:
        stopping.setattr(Chunks, "write", write_three)
        with pytest.raises(KeyboardInterrupt):
            generate_to("a.zarr", recipe, seed=7, threads=1, job=job)
    before = drafted()
    time.sleep(0.01)  # so that a chunk which is written again has a later time
    generate_to("a.zarr", resumable()[index][0], job=job)
    assert len(before) == 3
    assert before.items() < chunks().items()
    assert load("a.zarr") == recipe.generate(7)


def test_a_digest_is_the_same_in_another_process():
    code = """
        from tests.jobs.test_identity import digest_of, resumable
        print([digest_of(recipe.parts) for recipe, _ in resumable()])
    """
    here = [digest_of(recipe.parts) for recipe, _ in resumable()]
    assert run_python(code, ROOT, PYTHONHASHSEED=1).stdout.strip() == str(here)
    assert len(set(here)) == len(here)


def test_code_without_a_name_runs_again_and_mends_its_store():
    recipe = by_closure(False)
    generate_to("a.zarr", recipe, seed=7)
    zarr.open_array("a.zarr").attrs["note"] = "mine"
    os.remove("a.zarr/c/1/1")
    assert generate_to("a.zarr", recipe) == 7
    assert load("a.zarr") == Map(CORNER)
    assert zarr.open_array("a.zarr").attrs["note"] == "mine"
