"""The CUDA engine, and all that knows of numba-cuda. The arithmetic is the CPU's own, from `noise` and `rule_logic`.

A block of threads takes one tile through the noise and the passes in shared memory. Each thread owns a short
column of words and walks down it, so that it adds up each row only once.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numba import cuda, uint64

from fastgen.core.geometry import Area, Rectangle, ceil_div
from fastgen.core.packing import Bits, word_count
from fastgen.core.seeds import Keys
from fastgen.core.threads import undisturbed
from fastgen.kernels.automaton.engine import Passes
from fastgen.kernels.automaton.noise import fill_words, line_keys, noise
from fastgen.kernels.automaton.rule_logic import any_rule, majority, row_sum, rule_words
from fastgen.kernels.bit_logic import ONE, ONES, Word
from fastgen.kernels.bitwise import span
from fastgen.kernels.hashing import NOISE_COLUMNS, NOISE_ROWS, stage_key

OnDevice = Any
# The tiles along one axis: their number, their size without the halo, and the halo. Sizes are in words or rows.
Axis = tuple[int, int, int]

CALL_CELLS = 2**32

_LAUNCH_STEPS = 64  # A halo of one word is enough for this many steps. More steps take more launches.
_TILE_WORDS = 3072  # Two copies fill the 48 KiB of shared memory that every GPU offers.
_THREADS = 256
_ROWS_PER_THREAD = 4  # A thread takes at least this many.

_lock = threading.Lock()


@cache
def is_available() -> bool:
    return bool(cuda.is_available())


@contextmanager
def _turn() -> Iterator[None]:
    """Let one job run at a time, which bounds the memory in use.

    The first job compiles, so it must not be interrupted. numba's warning that a small job leaves the GPU idle is
    hidden.
    """
    with _lock, undisturbed(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Grid size")
        yield


def grow(out: Bits | OnDevice, area: Area, keys: Keys, fills: Bits, passes: Passes) -> None:
    """`out` may be a caller's device array, packed or a byte a cell."""
    with _turn():
        is_usable = not isinstance(out, np.ndarray) and out.dtype == np.uint64
        made = out if is_usable else _allocate(len(keys), area)
        _run((made, area), None, (keys, fills[0]), passes)
        _deliver(out, made)


def smooth(out: Bits, area: Area, source: Bits, held: Area, passes: Passes, locked: Bits | None) -> None:
    assert locked is None  # The plan has refused a map with locks.
    with _turn():
        made, no_noise = _allocate(len(out), area), (np.zeros(len(out), np.int64), fill_words(0))
        _run((made, area), (cuda.to_device(source.copy()), held), no_noise, passes)
        _deliver(out, made)


def copy_into(out: OnDevice, bits: Bits) -> None:
    with _turn():
        _deliver(out, cuda.to_device(bits.copy()))


def adopt(array: Any) -> OnDevice:
    """Another library's array, seen as unsigned words or bytes, once the work queued on it is done."""
    interface = dict(array.__cuda_array_interface__)
    interface["typestr"] = "<u8" if np.dtype(interface["typestr"]).itemsize == 8 else "|u1"
    cuda.synchronize()
    return cuda.from_cuda_array_interface(interface, owner=array)


def _deliver(out: Bits | OnDevice, made: OnDevice) -> None:
    if isinstance(out, np.ndarray):
        made.copy_to_host(out)
    elif made is not out:
        rows = min(out.shape[0] * out.shape[1], 2**16)
        _spread[rows, min(32 * ceil_div(out.shape[2], 32), _THREADS)](out, made, bool(out.dtype == np.uint64))
    cuda.synchronize()  # The caller may read it on any stream.


def _allocate(count: int, area: Area) -> OnDevice:
    return cuda.device_array((count, area.height, word_count(area.width)), np.uint64)


def _needed(area: Area, steps: int, free: Area) -> Area:
    """The cells that `area` depends on over `steps` passes, as far as they can be floor."""
    near = area.grown(steps).within(free)
    return near.word_aligned() if near.width and near.height else area


def _run(
    target: tuple[OnDevice, Area], source: tuple[OnDevice, Area] | None, noise: tuple[Keys, Bits], passes: Passes
) -> None:
    """Fill `target` from `source`, or from noise if there is none. Each is an array and the area that it holds."""
    (out, area), (keys, fill) = target, noise
    if passes.steps > _LAUNCH_STEPS:
        earlier = _needed(area, _LAUNCH_STEPS, passes.free)
        midway = _allocate(len(keys), earlier), earlier
        _run(midway, source, noise, passes._replace(steps=passes.steps - _LAUNCH_STEPS))
        source, passes = midway, passes._replace(steps=_LAUNCH_STEPS)
    across, down = _tiling(area, passes)
    pitch, rows = across[1] + 2 * across[2], down[1] + 2 * down[2]
    threads = pitch, min(_THREADS // pitch, ceil_div(rows, _ROWS_PER_THREAD))
    cells, source_area = source or target
    rule, steps, free = passes.rule, passes.steps, passes.free
    _run_tiles[len(keys) * across[0] * down[0], threads, 0, 2 * 8 * pitch * rows](
        out,
        cells,
        cuda.to_device(keys),
        (source is None, (*fill,)),
        ((*rule_words(rule),), rule.is_majority, steps),
        (_int64s(area), _int64s(source_area), _int64s(free), _int64s(across), _int64s(down)),
    )


def _int64s(numbers: tuple[int, ...]) -> tuple[np.int64, ...]:
    return tuple(map(np.int64, numbers))  # The simulator's Python ints would not wrap round to uint64.


def _tiling(area: Area, passes: Passes) -> tuple[Axis, Axis]:
    free, steps = passes.free, passes.steps
    widest = 32 if steps <= 12 else 16 if steps <= 32 else 8  # A deep halo needs a tall tile.
    across = _axis(word_count(area.width), widest, min(steps, 1), area.x <= free.x and area.right >= free.right)
    tallest = _TILE_WORDS // (across[1] + 2 * across[2])
    return across, _axis(area.height, tallest, steps, area.y <= free.y and area.bottom >= free.bottom)


def _axis(total: int, most: int, halo: int, is_walled_in: bool) -> Axis:
    if is_walled_in and total <= most:
        return 1, total, 0
    count = ceil_div(total, most - 2 * halo)
    return count, ceil_div(total, count), halo


@cuda.jit  # type: ignore[untyped-decorator]
def _run_tiles(out: OnDevice, source: OnDevice, keys: OnDevice, start: Any, passes: Any, layout: Any) -> None:
    (from_noise, fill), (table, is_majority, steps), (area, source_area, free, across, down) = start, passes, layout
    cells = cuda.shared.array(0, uint64)  # This holds the tile twice. A pass reads one copy and writes the other.
    (tiles_across, core_words, halo_words), (tiles_down, core_rows, halo_rows) = across, down
    pitch, rows = core_words + 2 * halo_words, core_rows + 2 * halo_rows
    block, column, share = cuda.blockIdx.x, cuda.threadIdx.x, (rows + cuda.blockDim.y - 1) // cuda.blockDim.y
    first, last = cuda.threadIdx.y * share, min((cuda.threadIdx.y + 1) * share, rows)
    (x, y, width, _), (source_x, source_y, _, _), (free_x, free_y, free_width, free_height) = area, source_area, free
    index = block // (tiles_across * tiles_down)
    word = (x >> 6) + block % tiles_across * core_words - halo_words + column
    top = y + block // tiles_across % tiles_down * core_rows - halo_rows
    pinned, free_top = ~span(word, free_x, free_x + free_width), free_y - top

    rows_key = stage_key(keys[index], NOISE_ROWS)
    column_keys = line_keys(stage_key(keys[index], NOISE_COLUMNS), word)
    for row in range(first, last):
        value = ONES
        if from_noise:
            value = noise(line_keys(rows_key, top + row), column_keys, fill)
        elif _holds(source_area, word, top + row):
            value = source[index, top + row - source_y, word - (source_x >> 6)]
        cells[row * pitch + column] = value | pinned if 0 <= row - free_top < free_height else ONES

    old, new = 0, pitch * rows
    for _step in range(steps):
        cuda.syncthreads()
        tile = old, pitch, rows
        above, here = _row_sum(cells, tile, column, first - 1), _row_sum(cells, tile, column, first)
        for row in range(first, last):
            below, place = _row_sum(cells, tile, column, row + 1), row * pitch + column
            lows, highs = (above[0], here[0], below[0]), (above[1], here[1], below[1])
            value = majority(lows, highs) if is_majority else any_rule(lows, highs, cells[old + place], table)
            cells[new + place] = value | pinned if 0 <= row - free_top < free_height else ONES
            above, here = here, below
        old, new = new, old

    for row in range(max(first, halo_rows), min(last, rows - halo_rows)):
        if halo_words <= column < pitch - halo_words and _holds(area, word, top + row):
            out[index, top + row - y, word - (x >> 6)] = cells[old + row * pitch + column] & span(word, x, x + width)


@cuda.jit(device=True)  # type: ignore[untyped-decorator]
def _holds(area: Rectangle, word: int, y: int) -> bool:
    return area[0] <= 64 * word < area[0] + area[2] and area[1] <= y < area[1] + area[3]


@cuda.jit(device=True)  # type: ignore[untyped-decorator]
def _row_sum(cells: OnDevice, tile: tuple[int, int, int], column: int, row: int) -> tuple[Word, Word]:
    """Cells beyond the tile count as wall. That is true at the map's edge, and elsewhere it spoils only the halo."""
    start, pitch, rows = tile
    if not 0 <= row < rows:
        return ONES, ONES
    place = start + row * pitch + column
    before, after = cells[place - 1] if column > 0 else ONES, cells[place + 1] if column < pitch - 1 else ONES
    return row_sum(before, cells[place], after)


@cuda.jit  # type: ignore[untyped-decorator]
def _spread(out: OnDevice, bits: OnDevice, is_packed: bool) -> None:
    """Copy whole words, or give each cell a byte. A block takes a row at a time."""
    for line in range(cuda.blockIdx.x, out.shape[0] * out.shape[1], cuda.gridDim.x):
        index, y = line // out.shape[1], line % out.shape[1]
        for x in range(cuda.threadIdx.x, out.shape[2], cuda.blockDim.x):
            out[index, y, x] = bits[index, y, x] if is_packed else bits[index, y, x >> 6] >> np.uint64(x & 63) & ONE
