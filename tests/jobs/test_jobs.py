import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster
from PIL import Image

from fastgen import Cave, EndlessCave, RoomDungeon, generate_to, load, save, to_dask
from fastgen.stages import Scatter
from tests.command_line import running
from tests.formats.marked import listed
from tests.formats.test_store import SLOW, WIDE, chunks, drafted
from tests.support import cli, drawn, mistake, posix_only, wait_for

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.mark.parametrize(
    ("name", "read"), [("a.npy", np.load), ("a.png", lambda name: ~np.array(Image.open(name))), ("a.zarr", load)]
)
def test_a_window_streams_in_bands(name, read):
    cave, window = EndlessCave(min_floor=9), (-4099, -37, 9001, 8300)
    generate_to(name, cave, seed="a", window=window)
    assert np.array_equal(read(name), cave.window(*window, seed="a"))


def test_a_file_for_each_map(tmp_path):
    seeds = [7, "../x", "..", "", "a/b", "a%2Fb", "동굴", "x" * 999]
    generate_to("maps/{seed}.txt", Cave(20, 20), seeds=seeds)
    assert {drawn(file.read_text()) for file in tmp_path.glob("maps/*.txt")} == set(Cave(20, 20).batch(seeds))
    assert {"7.txt", "동굴.txt"} < set(os.listdir("maps"))
    assert os.listdir() == ["maps"]


@posix_only
@pytest.mark.parametrize("name", ["a.zarr", "a.png"])
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 1), (signal.SIGTERM, 143)])
def test_a_signal_ends_an_endless_job_cleanly(tmp_path, name, sent, status):
    command = ["cave", "100000x1000000", "--connect", "-o", name]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # which a shell's background job ignores
    with running(*command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as job:
        wait_for(lambda: any(file.is_file() and file.stat().st_size > 10**5 for file in tmp_path.rglob("*")))
        job.send_signal(sent)
        assert "Traceback" not in job.communicate(timeout=20)[1]
    assert job.returncode == status
    assert os.listdir() == ["a.zarr.draft"] * (name == "a.zarr")


@posix_only
@pytest.mark.parametrize("name", ["a.zarr", "a.npy", "a.png"])
def test_a_write_failure_is_one_line_and_spares_the_old_file(name):
    import resource

    WIDE.generate(1)  # compiles, while the cache can still be written
    if name != "a.zarr":
        Path(name).write_text("old")
    done = subprocess.run(
        [sys.executable, "-m", "fastgen", "cave", "9001x4200", "-o", name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, os.listdir()) == (2, [name + ".draft" * (name == "a.zarr")])
    assert name in done.stderr.splitlines()[-1]
    assert done.stderr.endswith("File too large\n")
    if name != "a.zarr":
        assert Path(name).read_text() == "old"


class Watched(ThreadPoolExecutor):
    def __init__(self):
        super().__init__(2)
        self.futures, self.most = [], 0

    def submit(self, *arguments):
        self.futures.append(super().submit(*arguments))
        self.most = max(self.most, sum(not future.done() for future in self.futures))
        return self.futures[-1]


@pytest.mark.parametrize(("name", "read"), [("a.zarr", load), ("a.npy", np.load)])
def test_tasks_in_flight_are_bounded(name, read):
    with Watched() as executor:
        generate_to(name, Cave(3, 64), seeds=range(100_000), executor=executor, in_flight=3)
    assert executor.most <= 3 < len(executor.futures)
    assert np.array_equal(read(name), Cave(3, 64).batch(range(100_000)))


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        host="127.0.0.1",
        protocol="tcp://",
        processes=True,
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    ) as running:
        yield running


def test_a_cluster_stores_rooms_and_places(cluster):
    recipe = RoomDungeon(4200, 4200, min_room=40).then(Scatter("torch", spacing=50))
    with Client(cluster) as client:
        generate_to("a.zarr", recipe, seed=7, executor=client.get_executor())
    assert listed(load("a.zarr")) == listed(recipe.generate(7))


@posix_only
def test_a_cluster_survives_a_killed_worker(cluster):
    with Client(cluster) as client:
        victim, seen = min(client.run(os.getpid).values()), []

        def kill_one():
            wait_for(lambda: len(drafted()) >= 2)
            os.kill(victim, signal.SIGKILL)
            seen.append(len(drafted()))

        (killer := threading.Thread(target=kill_one)).start()
        generate_to("a.zarr", SLOW, seed=7, executor=client.get_executor())
        killer.join()
    assert seen[0] < len(chunks())
    assert load("a.zarr") == SLOW.generate(7)
    assert (
        cli("cave", "9001x4200", "--seed", 7, "-o", "b.zarr", "--scheduler", cluster.scheduler_address).exit_code == 0
    )
    assert load("b.zarr") == WIDE.generate(7)


def test_a_retry_on_a_cluster_is_a_new_attempt(cluster):
    with Client(cluster) as client:
        Path("maps/1.txt").mkdir(parents=True)
        job = partial(generate_to, "maps/{seed}.txt", Cave(9, 9), seeds=range(2), executor=client.get_executor())
        with pytest.raises(ValueError, match="is a folder") as kept:  # and with it the failed task
            job()
        Path("maps/1.txt").rmdir()
        job()
    assert (load("maps/1.txt"), kept.type) == (Cave(9, 9).generate(1), ValueError)


class Elsewhere(Executor):
    """Workers with a disk of their own, which is empty at the job's path."""

    def submit(self, function, *arguments):
        here, future = Path.cwd(), Future()
        away = here.rename(f"{here}-away")
        here.mkdir()
        try:
            future.set_result(function(*arguments))
        finally:
            shutil.rmtree(here)
            away.rename(here)
        return future


@posix_only
@pytest.mark.parametrize("name", ["maps/{seed}.png", "{seed}.zarr", "a.zarr"])
def test_workers_need_not_share_the_disk(name):
    generate_to(name, cave := Cave(20, 20), seeds=range(3), executor=Elsewhere())
    made = [load(name.format(seed=seed)) for seed in range(3)] if "{" in name else list(load(name))
    assert made == list(cave.batch(range(3)))


@pytest.mark.parametrize("name", ["s3://bucket/{seed}.zarr", "gs://bucket/a.png", "zip::file://a/{seed}.txt"])
def test_an_address_is_no_folder(name):
    assert "local paths only" in mistake("cave", "9x9", "--seeds", "0:2", "-o", name)
    with pytest.raises(ValueError, match="local paths only"):
        save(name, [[1]])
    assert os.listdir() == []


def test_a_tilde_is_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    generate_to("~/maps/{seed}.txt", Cave(9, 9), seeds=[1])
    assert (load("~/maps/1.txt"), os.listdir()) == (Cave(9, 9).generate(1), ["home"])


@pytest.mark.parametrize("option", [{"overwrite": False}, {"packed": True}])
def test_a_stores_options_are_not_ignored_elsewhere(option):
    with pytest.raises(TypeError, match=f"no option '{min(option)}'"):
        generate_to("a.npy", Cave(9, 9), **option)


@posix_only
def test_a_killed_saves_draft_is_removed_and_a_live_ones_is_not():
    with running("cave", "100000x1000000", "--threads", "1", "-o", "a.png"):
        wait_for(lambda: any(file.stat().st_size for file in Path().iterdir()))
        save("b.txt", [[1]])
        assert sorted(file.suffix for file in Path().iterdir()) == [".lock", ".part", ".txt"]
    subprocess.run([sys.executable, "-m", "fastgen", "cave", "9x9", "-o", "b.txt"], check=True)
    assert os.listdir() == ["b.txt"]


def test_lazy_arrays():
    world = Cave(10**6, 10**6, connect=True)
    assert np.array_equal(
        to_dask(world, seed=7)[4000:4200, -100:].compute(), world.window(10**6 - 100, 4000, 100, 200, seed=7)
    )
    rooms = RoomDungeon(64, 64)
    assert np.array_equal(to_dask(rooms, seeds=range(10**6))[4095:4097].compute(), rooms.batch([4095, 4096]))
    assert np.array_equal(to_dask(rooms, seed="a").compute(), rooms.generate("a"))
    assert (to_dask(rooms, seed=1) != to_dask(rooms, seed=2)).any().compute()
    with pytest.raises(TypeError, match="needs seed"):
        to_dask(world)


def test_windows_on_the_command_line():
    result = cli("cave", "endless", "--window", "-50,-9,70x20", "--connect", "--seed", 7)
    assert drawn(result.stdout) == EndlessCave(connect=True).window(-50, -9, 70, 20, seed=7)
    assert "give a window" in cli("cave", "endless").stderr
    assert "has no windows" in cli("corridors", "40x40", "--window", "0,0,5x5").stderr


@pytest.mark.parametrize(
    ("module", "extra", "arguments"), [("zarr", "zarr", []), ("distributed", "dask", ["--scheduler", "x"])]
)
def test_a_missing_extra_says_how_to_install_it(module, extra, arguments):
    """It runs in a new process, since this one remembers what the extra gave to earlier tests."""
    code = f"import sys; sys.modules[{module!r}] = None; from fastgen.cli import main; main()"
    command = [sys.executable, "-c", code, "cave", "9x9", "-o", "a.zarr", *arguments]
    assert f'pip install ".[{extra}]"' in subprocess.run(command, capture_output=True, text=True).stderr


@posix_only
def test_a_job_ends_when_nobody_reads_its_progress():
    with running("cave", "100000x1000000", "--threads", "4", "-o", "a.zarr", stderr=subprocess.PIPE) as job:
        job.stderr.close()
        assert job.wait(60) != 0
