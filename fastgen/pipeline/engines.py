"""The backends: which engine smooths for each, and what each refuses.

"auto" works in numpy for as long as numba would take to load, and then moves to numba for good. It moves sooner if a
job would overrun that time, or if numba is loaded anyway and has the kernel in its cache.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import thread_time

from fastgen import kernels
from fastgen.core.extras import import_extra
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits
from fastgen.core.rules import Rule
from fastgen.core.seeds import Keys
from fastgen.core.threads import undisturbed
from fastgen.kernels.automaton import shifting
from fastgen.kernels.automaton.array_engine import ArrayEngine
from fastgen.kernels.automaton.engine import DeviceEngine, Engine, Passes

BACKENDS = ("auto", "numba", "scipy", "cuda")

_LOADING_NUMBA = 0.25  # Importing numba and loading one cached kernel take about this many seconds.

# These are numpy's rough times, in seconds.
_CELL = 1e-9  # This makes or unpacks a cell, and packs it again.
_CELL_PASS = 0.5e-9
_ROW_IN_PLACE = 50e-6
_ROW_CELLS = 64  # Starting on a row takes as long as this many more cells, which counts in a batch of small maps.

_USUAL_STEPS = 5

# What "auto" may still spend in numpy. Threads share it without a lock: a lost update only delays the move.
_seconds_left = _LOADING_NUMBA


def move_to_numba() -> None:
    """From now on, "auto" means numba in this process."""
    global _seconds_left
    _seconds_left = 0


def foresee(backend: str, rows: int, width: int) -> None:
    """Tell "auto" of a job that will reach it in pieces, so that it does not begin in numpy what numba must finish."""
    if backend == "auto" and rows * (width + _ROW_CELLS) * (_CELL + _USUAL_STEPS * _CELL_PASS) > _seconds_left:
        move_to_numba()


def in_numba_or_numpy(backend: str, in_numba: Callable[[], None], in_numpy: Callable[[], None]) -> None:
    """Do some work in the one of two ways that suits the backend."""
    if backend == "scipy":
        in_numpy()
    elif backend == "auto" and _seconds_left > 0:
        _run_sooner(in_numba, in_numpy)
    else:
        in_numba()


def engine_for(backend: str) -> Engine:
    if backend == "cuda":
        return cuda_engine()
    if backend == "scipy":
        return ArrayEngine(kernels.automaton.convolution.weighted_sums)
    if backend == "auto" and _seconds_left > 0:
        return _UndecidedEngine()
    move_to_numba()  # If a caller has named numba, "auto" has no wait left to avoid.
    return kernels.automaton.numba_engine


def check_engine(backend: str, rule: Rule, border: str = "ring", update: str = "synchronous") -> None:
    """Refuse a pass that the backend's engine cannot make. Only the CUDA engine has limits."""
    if backend == "cuda":
        if not rule.is_on_neighbours:
            raise ValueError("backend='cuda' cannot run a custom kernel: use 'auto'")
        if update != "synchronous" or border not in ("wall", "ring"):
            raise ValueError(f"backend='cuda' cannot make a {update} pass with border={border!r}: use 'auto'")
        cuda_engine()


def cuda_engine() -> DeviceEngine:
    import_extra("numba_cuda", "cuda")
    if not kernels.automaton.cuda.is_available():
        raise ValueError("backend='cuda' found no NVIDIA GPU with a working driver: 'auto' gives the same maps")
    return kernels.automaton.cuda


def numba_only(backend: str, job: str) -> None:
    if backend not in ("auto", "numba"):
        raise ValueError(f"backend={backend!r} cannot make {job}: use 'auto' or 'numba'")


def call_cells(backend: str, rule: Rule, steps: int) -> int:
    """About how many cells one call to the engine should smooth. It is fewer for many steps or a costly rule."""
    return max(engine_for(backend).CALL_CELLS // (1 + steps * rule.cost // 16), 2**12)


class _UndecidedEngine:
    """The engine of "auto" until it has moved to numba. It chooses for each call."""

    CALL_CELLS = ArrayEngine.CALL_CELLS

    def grow(self, out: Bits, area: Area, keys: Keys, fills: Bits, passes: Passes) -> None:
        _smooth_sooner(lambda engine: engine.grow(out, area, keys, fills, passes), len(out), area, passes)

    def smooth(self, out: Bits, area: Area, source: Bits, held: Area, passes: Passes, locked: Bits | None) -> None:
        _smooth_sooner(lambda engine: engine.smooth(out, area, source, held, passes, locked), len(out), area, passes)


class _OutOfTimeError(Exception):
    """numpy is taking longer than was foreseen. In place, some rules need a guess for each cell of a row."""


def _smooth_sooner(call: Callable[[Engine], None], maps: int, area: Area, passes: Passes) -> None:
    def in_numpy() -> None:
        call(ArrayEngine(shifting.weighted_sums, partial(_check_time, thread_time() + _seconds_left)))

    if _numpy_seconds(maps, passes.needed_for(area), passes) > _seconds_left:
        move_to_numba()
    _run_sooner(lambda: call(kernels.automaton.numba_engine), in_numpy)


def _check_time(deadline: float) -> None:
    if thread_time() > deadline:
        raise _OutOfTimeError


def _numpy_seconds(maps: int, area: Area, passes: Passes) -> float:
    cells = maps * area.height * (area.width + _ROW_CELLS)
    rows_in_place = {"synchronous": 0, "by-row": area.height, "sequential": area.width}[passes.update]
    return cells * _CELL + passes.steps * (cells * passes.rule.cost * _CELL_PASS + rows_in_place * _ROW_IN_PLACE)


def _run_sooner(in_numba: Callable[[], None], in_numpy: Callable[[], None]) -> None:
    """Run whichever is likely to finish sooner. Both fill the same output, so numba can take over from numpy."""
    global _seconds_left
    if _seconds_left > 0:
        if "numba" in sys.modules and _runs_without_compiling(in_numba):
            move_to_numba()
            return
        started = thread_time()
        with suppress(_OutOfTimeError):
            in_numpy()
            _seconds_left -= thread_time() - started
            return
    move_to_numba()
    in_numba()


def _runs_without_compiling(job: Callable[[], None]) -> bool:
    with undisturbed():
        from fastgen.kernels import jit

    return jit.runs_without_compiling(job)
