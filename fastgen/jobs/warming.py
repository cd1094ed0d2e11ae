"""Compiling every kernel ahead of time, by running a tiny job of each kind."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from queue import SimpleQueue

import numpy as np

import fastgen
from fastgen.analysis.streamed import region_figures, square_means
from fastgen.core.checks import switch, whole
from fastgen.core.threads import MAX_THREADS, thread_count, undisturbed
from fastgen.fields import Chance, Clouds, Distance, Near, Room, Wall
from fastgen.pipeline import Stage
from fastgen.pipeline.engines import move_to_numba
from fastgen.stages import (
    Connect,
    Gate,
    Obstacle,
    Overlay,
    Paint,
    Pick,
    Roads,
    Scatter,
    Shortcuts,
    Stamp,
    Vaults,
    Widen,
    Zoom,
)

# The longest job takes an eighth of the time of all, so more processes would only use more memory.
_USEFUL_PROCESSES = 8

# A solid map with a hall and a pocket, which need joining.
_WALLS = np.ones((16, 16), bool)
_WALLS[1:7, 1:7] = False
_WALLS[10:14, 10:14] = False


def _through(*stages: Stage) -> "fastgen.Map":
    return fastgen.Sketch(_WALLS).then(*stages).generate(0, threads=1)


def _unity_script() -> None:
    script = fastgen.unity.MapGenerator(width=9, height=9, seed="a", random_fill_percent=45)
    script.generate_map()
    script.smooth_map()
    fastgen.unity.SystemRandom(0).next()
    fastgen.UnityCave(9, 9).generate(0)


def _searches() -> None:
    for metric in ("cardinal", "octile"):
        fastgen.distances(_WALLS, (1, 1), metric=metric)
        fastgen.shortest_path(_WALLS, (1, 1), (2, 2), metric=metric)
    fastgen.distances(_WALLS, (1, 1), dtype=int)
    fastgen.distances(_WALLS, (1, 1), metric="chebyshev", dtype=int)


def _wide_rules() -> None:
    """Sums take 16 bits or 32, as the weights require."""
    for weight in (1, 2**15):
        fastgen.smooth(_WALLS, rule=fastgen.Rule([1], [1], [[weight, 0, 0, 0, 1]]), update="by-row")


def _streamed_figures() -> None:
    """These are what `fastgen info` and a shrunken picture use."""
    bands = [fastgen.Map(_WALLS).bits]
    region_figures(bands, 16, 16)
    list(square_means([(bands, [[1]])], 16, 16, 2))


def _fields() -> None:
    fastgen.Cave(99, 99, fill=0.4 + 0.1 * Clouds(64)).generate(0)
    fastgen.Terrain(8, 8, walls=np.eye(2, dtype=bool)).generate(0)  # type: ignore[arg-type]
    Clouds(64).sample(0, 0, 99, 99, seed=0)
    _through(Paint("layer", (Clouds(64) < 0.5) & Chance(0.5) & Chance(Clouds(64))))  # type: ignore[arg-type]


def _vaults() -> None:
    fastgen.Cave(40, 30).then(Pick("place"), Vaults("#.#")).generate(0)
    fastgen.EndlessCave().then(Vaults("#.#", spacing=40)).window(0, 0, 99, 99, seed=0)


def _level() -> None:
    steps = Distance("start")
    fastgen.RoomDungeon(40, 30).then(
        Pick("start", where=Room & ~Near(Wall, 1)),
        Pick("exit", best=steps),
        Pick("chest", best=-steps),
        Scatter("monster", spacing=3, where=(steps > 2) & Chance(0.1 * steps)),
    ).generate(7)


# Between them, these call each kernel with each set of types that it is given. Tests find a kernel that they miss,
# and a set of types that the docs' examples need. The slowest come first, so that the processes end together.
JOBS: list[Callable[[], object]] = [
    _vaults,
    lambda: fastgen.RoomDungeon(40, 30).then(Gate(), Gate()).generate(0),
    lambda: _through(Scatter("town", spacing=3), Roads("town")),
    lambda: _through(Obstacle("lava", Room)),
    lambda: _through(Shortcuts()),
    lambda: fastgen.EndlessCave().then(Widen(2)).window(0, 0, 9, 9, seed=0, threads=1),
    _searches,
    lambda: (fastgen.connect(_WALLS), _through(Widen(2))),
    lambda: (_through(Stamp("#", at=(8, 8)), Connect()), _through(Stamp("#"))),
    lambda: fastgen.Cave(9, 9, connect=True).generate(0),
    lambda: fastgen.Sketch(np.ones((9, 9), bool)).then(Connect()).generate(0),  # It must be hollowed out.
    lambda: (fastgen.metrics(_WALLS), fastgen.endpoints(_WALLS, start=(1, 1)), fastgen.sample_pairs(_WALLS, seed=0)),
    lambda: fastgen.RoomDungeon(40, 40).then(Paint("wall", Room & Near(Wall, 1))).generate(0).doors,
    _fields,
    _level,
    lambda: _through(Overlay(fastgen.Sketch(_WALLS), Wall)),
    lambda: fastgen.Maze(9, 9).generate(0),
    _unity_script,
    lambda: (fastgen.WalkDungeon(40, 40).generate(0), fastgen.CorridorDungeon(40, 40).generate(0)),
    lambda: _through(Zoom(1)),
    lambda: fastgen.smooth(_WALLS, update="by-row"),
    lambda: fastgen.smooth(np.ones((600, 600), bool), threads=1),  # Only a large array is packed by a kernel.
    _wide_rules,
    lambda: (fastgen.outlines(_WALLS), fastgen.mesh(_WALLS), fastgen.autotile(_WALLS)),
    lambda: _through(Scatter("place", spacing=3)),
    lambda: (fastgen.floor_regions(_WALLS), fastgen.cull(_WALLS, min_floor=2)),
    _streamed_figures,
    lambda: (fastgen.random_walk((0, 0), 9, seed=0), fastgen.random_walk_corridor((0, 0), 9, seed=0)),
    lambda: fastgen.binary_space_partition((0, 0, 9, 9), 3, 3, seed=0),
]


def warm(*, processes: int | None = None, progress: bool = True) -> None:
    """Compile every kernel that is not in the cache yet, so that no later call waits for one.

    The cache is the folder that NUMBA_CACHE_DIR names, if it is set. It raises OSError if the code cannot be saved.

    Args:
        processes: How many compile at once. None is one for each core, up to 8.
        progress: Show a bar on stderr while there is anything to compile.

    >>> warm()
    """
    if processes is None:
        processes = min(thread_count(None), _USEFUL_PROCESSES)
    processes = whole("processes", processes, 1, MAX_THREADS)
    progress = switch("progress", progress) and sys.stderr is not None

    # A frozen program has no Python to start: its executable is the program itself.
    is_frozen = getattr(sys, "frozen", False)
    find_missing = _missing_here if is_frozen else _missing_in_new_process
    if not (waiting := find_missing()):
        return
    with undisturbed():
        from fastgen.kernels import cache
    cache.check_writable()
    from tqdm import tqdm

    finished = _run_here(waiting) if is_frozen else _run_in_workers(waiting, processes)
    for _ in tqdm(finished, "Compiling kernels", total=len(waiting), unit="job", disable=not progress):
        pass
    if find_missing():
        raise OSError("the kernels were compiled, but not all could be saved: is the cache's disk full?")


def _missing_here() -> list[int]:
    """The numbers of the jobs that need a kernel which is not in the cache."""
    with undisturbed():
        from fastgen.kernels import jit

    move_to_numba()  # The jobs are so small that numpy would do some of them.
    return [number for number, job in enumerate(JOBS) if not jit.runs_without_compiling(job)]


def _missing_in_new_process() -> list[int]:
    """This process cannot judge the cache. It may hold kernels in memory, or have fixed numba's settings long ago."""
    with _start("print(*warming._missing_here())") as process:
        try:
            printed, _ = process.communicate()
        finally:
            process.kill()  # After Ctrl-C, it would still be running.
    if process.returncode:
        raise ChildProcessError(f"a process that was checking kernels ended with status {process.returncode}")
    return [int(number) for number in printed.splitlines()[-1].split()]


def _run_here(numbers: list[int]) -> Iterator[object]:
    return map(_run_quietly, numbers)


def _run_quietly(number: int) -> object:
    """Run a job without the notice that advises `fastgen warm`."""
    log = logging.getLogger("fastgen")
    usual = log.disabled
    log.disabled = True
    try:
        return JOBS[number]()
    finally:
        log.disabled = usual


def _run_in_workers(numbers: list[int], processes: int) -> Iterator[object]:
    """Yields as each job ends. numba compiles one function at a time in a process, so threads would not do."""
    idle = SimpleQueue[subprocess.Popen[bytes]]()

    def run(number: int) -> None:
        worker = idle.get()
        try:
            _ask(worker, number)
        finally:
            idle.put(worker)

    count = min(processes, len(numbers))
    with ExitStack() as stack:
        workers = [stack.enter_context(_start("warming._serve()")) for _ in range(count)]
        threads = stack.enter_context(ThreadPoolExecutor(count))
        for worker in workers:
            stack.callback(worker.kill)  # After a failure or Ctrl-C, this frees the threads that wait for them.
            idle.put(worker)
        for job in as_completed([threads.submit(run, number) for number in numbers]):
            yield job.result()


def _start(code: str) -> subprocess.Popen[bytes]:
    """Run `code` in a new Python. multiprocessing would run the caller's script again in it."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    ignore_ctrl_c = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"  # This process sees it too.
    command = [sys.executable, "-P", "-c", f"{ignore_ctrl_c}; import {__name__} as warming; {code}"]
    return subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


def _ask(worker: subprocess.Popen[bytes], number: int) -> None:
    assert worker.stdin
    assert worker.stdout
    worker.stdin.write(b"%d\n" % number)
    for line in worker.stdout:
        if line.strip() == b"done":  # numba's settings for debugging print other lines.
            return
    raise ChildProcessError(f"a process that was compiling kernels ended with status {worker.wait()}")


def _serve() -> None:
    """The inside of a worker: it runs the job whose number is on each line of its input."""
    move_to_numba()
    for line in sys.stdin:
        _run_quietly(int(line))
        print("done", flush=True)
