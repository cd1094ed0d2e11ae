import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tensorstore
import zarr
from distributed import Client, LocalCluster
from PIL import Image

from fastgen import Cave, EndlessCave, Map, RoomDungeon, generate_to, load, save, to_dask
from fastgen.formats import store
from tests.support import cli, drawn, noise

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

WIDE = Cave(9001, 4200)
SLOW = Cave(20_000, 16_000, connect=True)
SLOW_COMMAND = [sys.executable, "-m", "fastgen", "cave", "20000x16000", "--connect", "--threads", "1"]


def chunks(path="a.zarr"):
    return {file: file.stat().st_mtime_ns for file in Path(path).glob("c/*/*") if not file.suffix}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize("packed", [True, False])
def test_other_programs_open_a_store(packed):
    generate_to("a.zarr", WIDE, seed=7, packed=packed)
    level, loaded = WIDE.generate(7), load("a.zarr")
    assert (loaded, loaded.recipe, loaded.seed) == (level, WIDE, 7)
    expected = np.packbits(level.walls, axis=1, bitorder="little") if packed else level.walls
    assert np.array_equal(zarr.open_array("a.zarr")[:], expected)
    spec = {"driver": "zarr3", "kvstore": {"driver": "file", "path": os.path.abspath("a.zarr")}}
    assert np.array_equal(tensorstore.open(spec).result().read().result(), expected)


@pytest.mark.parametrize(
    ("name", "read"), [("a.npy", np.load), ("a.png", lambda name: ~np.array(Image.open(name))), ("a.zarr", load)]
)
def test_a_window_streams_in_bands(name, read):
    cave, window = EndlessCave(min_floor=9), (-4099, -37, 9001, 8300)
    generate_to(name, cave, seed="a", window=window)
    assert np.array_equal(read(name), cave.window(*window, seed="a"))


@pytest.mark.parametrize(("recipe", "count"), [(RoomDungeon(67, 30), 9000), (Cave(4200, 4100), 2), (Cave(9, 9), 0)])
def test_a_batch_in_a_store(recipe, count):
    generate_to("a.zarr", recipe, seeds=range(count))
    assert (load("a.zarr"), load("a.zarr").seeds) == (recipe.batch(range(count)), range(count))


def test_a_file_for_each_map(tmp_path):
    seeds = [7, "../x", "..", "", "a/b", "a%2Fb", "동굴", "x" * 999]
    generate_to("maps/{seed}.txt", Cave(20, 20), seeds=seeds)
    assert {drawn(file.read_text()) for file in tmp_path.glob("maps/*.txt")} == set(Cave(20, 20).batch(seeds))
    assert {"7.txt", "동굴.txt"} < set(os.listdir("maps"))
    assert os.listdir() == ["maps"]


def test_a_window_reads_only_its_chunks():
    generate_to("a.zarr", WIDE, seed=7)
    os.remove("a.zarr/c/0/0")
    part = load("a.zarr", window=(8101, 4000, 300, 200))
    assert part == part.recipe.window(*part.origin, 300, 200, seed=part.seed)
    assert part.origin == (8101, 4000)
    with pytest.raises(ValueError, match="c/0/0 is missing"):
        load("a.zarr")
    with pytest.raises(ValueError, match="within the 9001x4200"):
        load("a.zarr", window=(9000, 0, 2, 2))


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("place", [4, 1000, -1])
def test_a_flipped_bit_is_an_error_until_the_job_is_run_again(packed, place):
    generate_to("a.zarr", WIDE, seed=7, packed=packed)
    data = bytearray((file := Path("a.zarr/c/0/1")).read_bytes())
    data[place] ^= 4
    file.write_bytes(data)
    with pytest.raises(ValueError, match=r"a\.zarr: a chunk is damaged"):
        load("a.zarr")
    generate_to("a.zarr", WIDE, packed=packed)
    assert load("a.zarr") == WIDE.generate(7)


def test_a_changed_record_is_an_error():
    generate_to("a.zarr", Cave(9, 9), seed=7)
    (file := Path("a.zarr/zarr.json")).write_text(file.read_text().replace('"7"', '"6"'))
    with pytest.raises(ValueError, match="damaged"):
        load("a.zarr")


def test_another_job_replaces_a_store_only_on_request(monkeypatch):
    generate_to("a.zarr", WIDE, seed=7)
    Path("a.zarr/notes.txt").write_text("mine")
    with pytest.raises(ValueError, match=r"seeds differs.*overwrite"):
        generate_to("a.zarr", WIDE, seed=8)
    with pytest.raises(ValueError, match="another job"):
        save("a.zarr", noise(9001, 4200))
    with monkeypatch.context() as upgraded:
        upgraded.setattr(store, "GENERATOR_VERSION", 2)
        with pytest.raises(ValueError, match="generator_version differs"):
            generate_to("a.zarr", WIDE, seed=7)
    save("a.zarr", np.zeros((9, 70)), overwrite=True)
    assert (load("a.zarr"), len(chunks()), Path("a.zarr/notes.txt").read_text()) == (Map(np.zeros((9, 70))), 1, "mine")


def test_a_folder_of_someone_elses_is_never_touched():
    zarr.create_array("a.zarr", data=np.arange(5))
    assert "not a fastgen store" in cli("cave", "9x9", "-o", "a.zarr", "--overwrite").stderr
    assert zarr.open_array("a.zarr")[4] == 4


@posix_only
def test_a_killed_job_resumes():
    with subprocess.Popen([*SLOW_COMMAND, "-o", "a.zarr"]) as job:
        wait_for(lambda: len(chunks()) >= 2)
        job.kill()
    before = chunks()
    with pytest.raises(ValueError, match="unfinished"):
        load("a.zarr")
    seed = json.loads(Path("a.zarr/zarr.json").read_text())["attributes"]["fastgen"]["seeds"][0]
    again = subprocess.run([*SLOW_COMMAND, "-o", "a.zarr"], capture_output=True, text=True)
    assert f"seed: {seed}" in again.stderr
    assert before.items() < chunks().items()
    assert load("a.zarr") == SLOW.generate(seed)


@posix_only
@pytest.mark.parametrize("name", ["a.zarr", "a.png"])
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 1), (signal.SIGTERM, 143)])
def test_a_signal_ends_an_endless_job_cleanly(tmp_path, name, sent, status):
    command = [sys.executable, "-m", "fastgen", "cave", "100000x1000000", "--connect", "-o", name]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job:
        wait_for(lambda: any(file.is_file() and file.stat().st_size > 10**5 for file in tmp_path.rglob("*")))
        job.send_signal(sent)
        assert "Traceback" not in job.communicate(timeout=20)[1]
    assert job.returncode == status
    assert os.listdir() == ["a.zarr"] * (name == "a.zarr")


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
    assert (done.returncode, os.listdir()) == (2, [name])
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


@pytest.fixture
def cluster():
    with LocalCluster(
        host="127.0.0.1",
        protocol="tcp://",
        processes=True,
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    ) as running:
        yield running


@posix_only
def test_a_cluster_survives_a_killed_worker(cluster):
    with Client(cluster) as client:
        victim, seen = min(client.run(os.getpid).values()), []

        def kill_one():
            wait_for(lambda: len(chunks()) >= 2)
            os.kill(victim, signal.SIGKILL)
            seen.append(len(chunks()))

        (killer := threading.Thread(target=kill_one)).start()
        generate_to("a.zarr", SLOW, seed=7, executor=client.get_executor())
        killer.join()
    assert seen[0] < len(chunks())
    assert load("a.zarr") == SLOW.generate(7)
    assert (
        cli("cave", "9001x4200", "--seed", 7, "-o", "b.zarr", "--scheduler", cluster.scheduler_address).exit_code == 0
    )
    assert load("b.zarr") == WIDE.generate(7)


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
    assert "has no windows" in cli("rooms", "40x40", "--window", "0,0,5x5").stderr


@pytest.mark.parametrize(
    ("module", "extra", "arguments"), [("zarr", "zarr", []), ("distributed", "dask", ["--scheduler", "x"])]
)
def test_a_missing_extra_says_how_to_install_it(monkeypatch, module, extra, arguments):
    monkeypatch.setitem(sys.modules, module, None)
    assert f'pip install ".[{extra}]"' in cli("cave", "9x9", "-o", "a.zarr", *arguments).stderr
