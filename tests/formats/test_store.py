"""A store is whole or absent, and never claims a recipe that makes another map."""

import json
import os
import shutil
import signal
import subprocess
import threading
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tensorstore
import zarr

from fastgen import Cave, Map, RoomDungeon, generate_to, load, save
from fastgen.formats.table import FORMATS
from tests.command_line import running
from tests.support import ROOT, cli, mistake, noise, posix_only, wait_for

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

WIDE = Cave(9001, 4200)
SLOW = Cave(20_000, 16_000, connect=True)
SLOW_COMMAND = ["cave", "20000x16000", "--connect", "--threads", "1", "-o", "a.zarr"]


def chunks(folder="a.zarr"):
    """When each chunk was written."""
    return {file.parts[-2:]: file.stat().st_mtime_ns for file in Path().glob(f"{folder}/c/*/[0-9]*")}


def drafted():
    return chunks("a.zarr.draft/*")


def released(name):
    """A copy of a store that 0.1 wrote."""
    shutil.copytree(ROOT / "tests/data/version-1" / name, "a.zarr")


class Stalling(Executor):
    """Runs the first task, and keeps the others for later, as a cluster does with a job that was cancelled."""

    def __init__(self):
        self.late = []

    def submit(self, *call):
        future = Future()
        self.late.append(call)
        future.set_result(call[0](*call[1:])) if len(self.late) == 1 else future.set_exception(TimeoutError())
        return future


def interrupted(recipe, **options):
    with pytest.raises(TimeoutError):
        generate_to("a.zarr", recipe, executor=(executor := Stalling()), **options)
    return executor.late


@pytest.mark.parametrize("packed", [True, False])
def test_other_programs_open_a_store(packed):
    generate_to("a.zarr", WIDE, seed=7, packed=packed)
    level, loaded = WIDE.generate(7), load("a.zarr")
    assert (loaded, loaded.recipe, loaded.seed, os.listdir()) == (level, WIDE, 7, ["a.zarr"])
    expected = np.packbits(level.walls, axis=1, bitorder="little") if packed else level.walls
    assert np.array_equal(zarr.open_array("a.zarr")[:], expected)
    spec = {"driver": "zarr3", "kvstore": {"driver": "file", "path": os.path.abspath("a.zarr")}}
    assert np.array_equal(tensorstore.open(spec).result().read().result(), expected)


@pytest.mark.parametrize(("recipe", "count"), [(RoomDungeon(67, 30), 9000), (Cave(4200, 4100), 2), (Cave(9, 9), 0)])
def test_a_batch_in_a_store(recipe, count):
    generate_to("a.zarr", recipe, seeds=range(count))
    assert (load("a.zarr"), load("a.zarr").seeds) == (recipe.batch(range(count)), range(count))


def test_a_window_reads_only_its_chunks():
    generate_to("a.zarr", WIDE, seed=7)
    os.remove("a.zarr/c/0/0")
    part = load("a.zarr", window=(8101, 4000, 300, 200))
    assert part == part.recipe.window(*part.origin, 300, 200, seed=part.seed)
    assert part.origin == (8101, 4000)
    with pytest.raises(ValueError, match="within the 9001x4200"):
        load("a.zarr", window=(9000, 0, 2, 2))


@pytest.mark.parametrize(
    ("packed", "place"), [(packed, place) for packed in (True, False) for place in (4, 1000, -1)] + [(True, None)]
)
def test_damage_is_an_error_until_the_job_is_run_again(packed, place):
    generate_to("a.zarr", WIDE, seed=7, packed=packed)
    zarr.open_array("a.zarr").attrs["note"] = "mine"
    data = bytearray((file := Path("a.zarr/c/0/1")).read_bytes())
    data[place or 0] ^= 4
    file.write_bytes(data) if place else file.unlink()
    with pytest.raises(ValueError, match=r"a\.zarr: .*chunk .*is (damaged|missing).*run its job again"):
        load("a.zarr")
    generate_to("a.zarr", WIDE, packed=packed)
    assert (load("a.zarr"), zarr.open_array("a.zarr").attrs["note"]) == (WIDE.generate(7), "mine")


def test_a_changed_record_is_an_error():
    generate_to("a.zarr", Cave(9, 9), seed=7)
    (file := Path("a.zarr/zarr.json")).write_text(file.read_text().replace('"7"', '"6"'))
    with pytest.raises(ValueError, match="damaged"):
        load("a.zarr")


def test_another_job_replaces_a_store_only_on_request(monkeypatch):
    generate_to("a.zarr", WIDE, seed=7)
    Path("a.zarr/notes.txt").write_text("mine")
    with pytest.raises(ValueError, match=r"seeds differ.*overwrite"):
        generate_to("a.zarr", WIDE, seed=8)
    with pytest.raises(ValueError, match="another job"):
        save("a.zarr", noise(9001, 4200))
    with monkeypatch.context() as upgraded:
        upgraded.setattr(Cave, "version", 2)
        with pytest.raises(ValueError, match="generator_version differs"):
            generate_to("a.zarr", WIDE, seed=7)
    save("a.zarr", np.zeros((9, 70)), overwrite=True)
    assert (load("a.zarr"), len(chunks()), Path("a.zarr/notes.txt").read_text()) == (Map(np.zeros((9, 70))), 1, "mine")
    assert os.listdir() == ["a.zarr"]


def test_a_folder_of_someone_elses_is_never_touched():
    zarr.create_array("a.zarr", data=np.arange(5))
    assert "not a fastgen store" in cli("cave", "9x9", "-o", "a.zarr", "--overwrite").stderr
    assert zarr.open_array("a.zarr")[4] == 4


@posix_only
def test_a_killed_job_shows_no_store_and_resumes():
    with running(*SLOW_COMMAND):
        wait_for(lambda: len(drafted()) >= 2)
    before = drafted()
    with pytest.raises(FileNotFoundError):
        zarr.open_array("a.zarr", mode="r")
    seed = json.loads(next(Path().glob("a.zarr.draft/*/zarr.json")).read_text())["attributes"]["fastgen"]["seeds"][0]
    assert f"seed: {seed}" in cli(*SLOW_COMMAND).stderr
    assert before.items() < chunks().items()
    assert (load("a.zarr"), os.listdir()) == (SLOW.generate(seed), ["a.zarr"])


@posix_only
def test_a_suspended_job_cannot_write_into_its_successor():
    with running(*SLOW_COMMAND, "--seed", "1", stderr=subprocess.PIPE, text=True) as job:
        wait_for(lambda: any(Path().rglob("c/0/0")))
        job.send_signal(signal.SIGSTOP)
        try:
            generate_to("a.zarr", WIDE, seed=2, overwrite=True)
        finally:
            job.send_signal(signal.SIGCONT)
        said = job.communicate()[1]
    assert (load("a.zarr"), load("a.zarr").seed, os.listdir()) == (WIDE.generate(2), 2, ["a.zarr"])
    assert (job.returncode, "another run has finished or replaced this job" in said) == (2, True)


def test_a_cancelled_task_cannot_write_into_the_next_job():
    late = interrupted(WIDE, seed=1)
    generate_to("a.zarr", WIDE, seed=2, overwrite=True)
    for function, *arguments in late:
        function(*arguments)
    assert (load("a.zarr"), os.listdir()) == (WIDE.generate(2), ["a.zarr"])


def test_a_store_that_appears_meanwhile_is_not_replaced():
    class Overtaken(ThreadPoolExecutor):
        once = threading.Lock()

        def submit(self, *call):
            if self.once.acquire(blocking=False):
                save("b.zarr", noise(5, 5))
                os.rename("b.zarr", "a.zarr")
            return super().submit(*call)

    with Overtaken(1) as executor, pytest.raises(ValueError, match="holds another job"):
        generate_to("a.zarr", WIDE, seed=1, executor=executor)
    assert load("a.zarr") == Map(noise(5, 5))


def test_unfinished_work_is_given_up_only_on_request():
    interrupted(WIDE, seed=1)
    assert "is unfinished in a.zarr.draft" in mistake("cave", "9x9", "-o", "a.zarr")
    assert "is unfinished; run its job again" in mistake("info", "a.zarr")
    assert len(drafted()) == 1


@pytest.mark.parametrize("job", ["corridors 800000x800000", "cave 2000000000x2000000000"])
def test_a_refused_job_leaves_the_old_store(job):
    save("a.zarr", level := Cave(9, 9).generate(1))
    assert "GiB" in mistake(*job.split(), "-o", "a.zarr", "--overwrite")
    assert (load("a.zarr"), os.listdir()) == (level, ["a.zarr"])


@posix_only
def test_drafted_chunks_count_as_free_space_though_a_file_vanishes_meanwhile(monkeypatch):
    interrupted(WIDE, seed=1)
    chunk = next(Path().glob("a.zarr.draft/*/c/0/0"))
    chunk.with_name(".fastgen-gone.lock").symlink_to("nowhere")  # It is listed, and then not found.
    (chunk.parents[2] / "notes.txt").write_bytes(bytes(2 * chunk.stat().st_size))  # A user's file saves no space.
    monkeypatch.setitem(FORMATS, ".zarr", FORMATS[".zarr"]._replace(least_bits=1))
    needed = WIDE.width * WIDE.height // 8
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=needed - 2 * chunk.stat().st_size))
    with pytest.raises(ValueError, match="needs at least"):
        generate_to("a.zarr", WIDE)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=needed - chunk.stat().st_size))
    assert generate_to("a.zarr", WIDE) == 1


def test_the_old_store_stays_until_the_new_one_is_whole():
    save("a.zarr", level := Cave(9, 9).generate(1))
    interrupted(WIDE, overwrite=True)
    assert load("a.zarr") == level
    before = drafted()
    seed = generate_to("a.zarr", WIDE, overwrite=True)
    assert (load("a.zarr"), before.items() < chunks().items()) == (WIDE.generate(seed), True)


def test_a_draft_has_the_folder_and_record_that_the_second_release_gave_it():
    interrupted(WIDE, seed=1)
    assert os.listdir("a.zarr.draft") == ["7e02aad96046d5c1"]
    before = drafted()
    assert generate_to("a.zarr", WIDE) == 1
    assert before.items() < chunks().items()


def test_a_half_made_store_of_the_first_release_resumes():
    released("half-made.zarr")
    before, cave = chunks(), Cave(262_144 + 500, 3, fill=0.3, steps=0, min_floor=3)
    with pytest.raises(ValueError, match="unfinished"):
        load("a.zarr")
    assert generate_to("a.zarr", cave) == 7
    assert before.items() < chunks().items()
    assert (load("a.zarr"), os.listdir()) == (cave.generate(7), ["a.zarr"])


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("edited", [np.s_[5, 1], np.s_[:4096, :4096]], ids=["a cell", "whole chunks"])
def test_an_edit_is_kept_and_the_recipe_dropped(packed, edited):
    generate_to("a.zarr", WIDE, seed=7, packed=packed)
    array = zarr.open_array("a.zarr")
    array[edited] = ~array[edited] if edited[0] == 5 else 0
    walls = np.unpackbits(array[:], axis=1, count=9001, bitorder="little") if packed else array[:]
    assert "may have been edited" in mistake("cave", "9001x4200", "-o", "a.zarr", f"--{'no-' * (not packed)}packed")
    with pytest.warns(UserWarning, match="edited"):
        back = load("a.zarr")
    assert (back, back.recipe, back.seed) == (Map(walls), None, None)
    assert json.loads(cli("info", "a.zarr", "--json").stdout)["command"] is None
    assert load("a.zarr", window=(0, 4100, 9, 9)).recipe == WIDE


def test_an_edit_of_a_store_of_the_first_release():
    released("half-made.zarr")
    generate_to("a.zarr", Cave(262_144 + 500, 3, fill=0.3, steps=0, min_floor=3))
    del zarr.open_array("a.zarr").attrs["chunk_crc32c"]
    assert load("a.zarr").seed == 7
    zarr.open_array("a.zarr")[0, 0] = 0
    with pytest.warns(UserWarning, match="edited"):
        assert load("a.zarr").recipe is None


def test_an_emptied_chunk_in_a_store_of_the_first_release():
    released("saved.zarr")
    zarr.open_array("a.zarr")[:] = 0
    with pytest.raises(ValueError, match="an edit left it all floor"):
        load("a.zarr")
