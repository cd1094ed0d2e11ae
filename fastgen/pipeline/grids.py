"""Running a plan on a caller's own grids."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, cast

import numpy as np

from fastgen.core.cells import as_cells
from fastgen.core.checks import bad_value, blame
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits
from fastgen.core.seeds import Seed
from fastgen.core.threads import thread_count
from fastgen.maps import Batch, Grid, Map, from_patch, patch_of, provenance_of
from fastgen.maps.marks import NO_MARKS, Marks
from fastgen.maps.patch import LOCKS, NO_PLANES, Patch
from fastgen.maps.provenance import Provenance
from fastgen.pipeline.batches import run_in_slices
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Job
from fastgen.pipeline.declaration import unchecked
from fastgen.pipeline.plan import Plan
from fastgen.pipeline.stage import Stage, Step
from fastgen.pipeline.user_arrays import packed, unpacked


def changed(
    grid: Grid | Batch, backend: str, threads: int | None, locked: Grid | Batch | None, kind: type, **fields: Any
) -> Any:
    """Run a step of this `kind`, which changes only cells, with `fields` that have been checked.

    A Map or a Batch comes back as one, with all else that it holds; other grids come back as bools.
    """
    threads = thread_count(threads)
    is_packed = isinstance(grid, (Map, Batch))  # A union would be built anew on each call.
    bits, width = _bits_of(grid, backend, threads)
    is_batch = bits.ndim == 3
    planes = NO_PLANES if locked is None else {LOCKS: _locks(locked, (*bits.shape[:-1], width), backend, threads)}
    plan = _plan(width, bits.shape[-2], locked is not None, kind, **fields)
    plan.check_backend(backend)
    given = Patch(bits if is_batch else bits[None], plan.world, NO_MARKS, planes)
    if is_batch:
        bits = run_in_slices(plan, Job(range(len(bits)), backend, threads), given).bits
    else:
        bits = plan.run(plan.world, Job((0,), backend, threads), given).bits
    if not is_packed:
        return unpacked(bits if is_batch else bits[0], width, backend, threads)
    maps = cast(Map | Batch, grid)
    return _like(maps, patch_of(maps, as_read=True).with_walls(bits))


def staged(maps: Map | Batch, stages: Sequence[Stage], seeds: Sequence[Seed] | None) -> Map | Batch:
    """`maps` after these `stages`, which draw on each map's seed, or on its index if there are no `seeds`."""
    given = patch_of(maps, as_read=True)
    given = given._replace(marks=Marks.in_any_order(given.marks.kinds))
    job = Job(seeds or range(len(given.bits)), "auto", thread_count(None))
    return _like(maps, run_in_slices(Plan(Chain(given.area)).then(stages), job, given))


@lru_cache
def _plan(width: int, height: int, has_locks: bool, kind: type[Step], **fields: Any) -> Plan:
    return Plan(Chain(Area(0, 0, width, height), has_locks).extended(unchecked(kind, **fields)))


def _like(maps: Map | Batch, patch: Patch) -> Any:
    """`patch` as a Map or a Batch, like `maps`. It has no recipe, but keeps a designer's file and a batch's seeds."""
    before = provenance_of(maps)
    if isinstance(maps, Batch):
        return from_patch(patch, before.edited()._replace(seeds=before.seeds), is_batch=True)
    is_resized = (patch.area.height, patch.area.width) != maps.shape
    return from_patch(patch, Provenance(document=before.document) if is_resized else before.edited())


def _bits_of(grid: Any, backend: str, threads: int) -> tuple[Bits, int]:
    """The packed cells of one grid or of several, and their width."""
    if isinstance(grid, (Map, Batch)):
        return grid.bits, grid.width
    cells = as_cells(grid, 3 if isinstance(grid, np.ndarray) and grid.ndim == 3 else 2)
    return packed(cells, backend, threads), cells.shape[-1]


def _locks(mask: Grid | Batch, shape: tuple[int, ...], backend: str, threads: int) -> Bits:
    """A new plane of locks for each map, from one mask for all or from a mask for each."""
    try:
        bits, width = _bits_of(mask if isinstance(mask, Map | Batch) else np.asarray(mask), backend, threads)
    except (TypeError, ValueError):
        raise bad_value("locked", mask, f"should be a mask of bools, or 0 and 1, of shape {shape}") from None
    if (found := (*bits.shape[:-1], width)) not in (shape, shape[-2:]):
        fitting = " or ".join(map(str, dict.fromkeys([shape[-2:], shape])))
        raise blame(ValueError(f"locked has shape {found}: should be shaped like the grid, {fitting}"), "locked")
    return np.broadcast_to(bits, (shape[0] if len(shape) == 3 else 1, *bits.shape[-2:])).copy()
