"""Running a plan on many maps: in slices, on threads, and into a caller's array."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from fastgen.core.checks import brief
from fastgen.core.packing import Bits, held_cells, unpack, word_count
from fastgen.core.threads import run_all
from fastgen.maps import Batch, from_patch, patch_of
from fastgen.maps.patch import Patch
from fastgen.maps.provenance import Provenance
from fastgen.pipeline.context import Job
from fastgen.pipeline.engines import cuda_engine, foresee
from fastgen.pipeline.memory import CheckedAssembly
from fastgen.pipeline.pieces import batch_slices
from fastgen.pipeline.plan import Plan
from fastgen.pipeline.redrawing import MOST_NAMED, HopelessError
from fastgen.pipeline.user_arrays import unpack_into

_LONG_BATCH = 1024


class _DeferredBatch(Batch):
    """A batch that went into a device array. It is made again for the host only if its contents are read."""

    def __init__(self, shape: tuple[int, ...], provenance: Provenance, make: Callable[[], Batch]) -> None:
        self._shape = shape
        self._provenance = provenance
        self._make = make

    @cached_property
    def _patch(self) -> Patch:  # type: ignore[override]
        return patch_of(self._make())

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def width(self) -> int:
        return self._shape[-1]

    @property
    def height(self) -> int:
        return self._shape[-2]


def make_batch(plan: Plan, job: Job, provenance: Provenance, out: Any) -> Batch:
    shape = len(job.seeds), plan.world.height, plan.world.width
    is_on_device = hasattr(out, "__cuda_array_interface__")
    if is_on_device and job.backend != "cuda":
        raise ValueError(f"out is a device array: it needs backend='cuda', not {job.backend!r}")
    if out is not None:
        _check_out(out, shape)
    if is_on_device:
        _fill_device(plan, job, out)
        return _DeferredBatch(shape, provenance, lambda: make_batch(plan, job, provenance, None))
    return from_patch(run_in_slices(plan, job, None, out), provenance, is_batch=True)


def run_in_slices(plan: Plan, job: Job, given: Patch | None, out: Any = None) -> Patch:
    """Make the whole world for each seed. `out` gets a copy, unless it can be the result's own storage."""
    is_storage = out is not None and out.dtype == np.uint64 and out.flags.c_contiguous and out.flags.aligned
    storage = out.view(np.ndarray) if is_storage else None
    plan.budget.check(len(job.seeds), plan.world, storage)
    whole = CheckedAssembly(plan.budget, len(job.seeds), plan.world, storage)
    foresee(job.backend, len(job.seeds) * plan.world.height, plan.world.width)
    slices = batch_slices(whole.bits, plan.most_cells(job.backend), job.threads)
    threads_each = max(job.threads // max(len(slices), 1), 1)
    if not plan.has_windows and len(job.seeds) > _LONG_BATCH and slices[0].stop > MOST_NAMED:
        # A hopeless recipe then fails after a few maps, and not after thousands.
        slices[:1] = slice(0, MOST_NAMED), slice(MOST_NAMED, slices[0].stop)
    finished = set[int]()

    def make(chosen: slice) -> None:
        own_job = Job(job.seeds[chosen], job.backend, threads_each)
        made = plan.run(plan.world, own_job, given and given.of(chosen), whole.bits[chosen])
        whole.add(made, chosen.start)
        if out is not None and not is_storage:
            _copy_into(out[chosen], made.bits, job.backend)
        finished.add(chosen.start)

    try:
        run_all(make, slices, job.threads)
    except HopelessError:
        if job.threads == 1 or len(slices) == 1:
            raise
    # If a map was hopeless, an earlier slice may have been stopped before it met one. The error names the first seeds.
    for chosen in slices:
        if chosen.start not in finished:
            make(chosen)
    return whole.finished()


def _copy_into(out: Any, bits: Bits, backend: str) -> None:
    if out.dtype == np.uint64:
        out[:] = bits
    elif out.flags.c_contiguous:
        unpack_into(out.view(np.ndarray), bits, backend)
    else:
        out[:] = unpack(bits, out.shape[-1])


def _fill_device(plan: Plan, job: Job, out: Any) -> None:
    """Fill an array on the GPU. A plan of one step writes there itself, and the maps of any other go by the host."""
    device = cuda_engine()
    target = device.adopt(out)
    count = max(device.CALL_CELLS // held_cells(plan.world.width, plan.world.height), 1)
    for start in range(0, len(job.seeds), count):
        part = target[start : start + count]
        some = job._replace(seeds=job.seeds[start : start + count])
        made = plan.run_in_one_piece(some, part) if len(plan.chain.slots) == 1 else run_in_slices(plan, some, None)
        if made.bits is not part:
            device.copy_into(part, made.bits)


def _check_out(out: Any, shape: tuple[int, int, int]) -> None:
    if not isinstance(out, np.ndarray) and not hasattr(out, "__cuda_array_interface__"):
        raise TypeError(f"out is {brief(out)}: should be a numpy array of bool, uint8 or uint64")
    is_host = isinstance(out, np.ndarray)
    interface = out.__array_interface__ if is_host else out.__cuda_array_interface__
    dtype = np.dtype(interface["typestr"])
    _, is_read_only = interface["data"]
    is_packed = dtype == np.uint64 or (dtype == np.int64 and not is_host)  # PyTorch can do little with uint64.
    if not is_packed and dtype not in (np.bool_, np.uint8):
        raise TypeError(f"out is of {dtype}: should be an array of bool, uint8 or uint64")
    wanted = (*shape[:2], word_count(shape[2])) if is_packed else shape
    if tuple(interface["shape"]) != wanted:
        raise ValueError(f"out has shape {tuple(interface['shape'])}: should be {wanted} for {dtype}")
    if is_read_only:
        raise ValueError("out is read-only: should be writable")
