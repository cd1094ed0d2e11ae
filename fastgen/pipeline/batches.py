"""Running a plan on many maps: in slices, on threads, and into a caller's array."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastgen.core.checks import brief
from fastgen.core.maps import Batch, wrap
from fastgen.core.marks import NO_MARKS, Marks, joined
from fastgen.core.packing import Bits, allocate, held_cells, unpack, word_count
from fastgen.core.provenance import Provenance
from fastgen.core.threads import run_all
from fastgen.pipeline.engines import cuda_engine
from fastgen.pipeline.patch import Patch
from fastgen.pipeline.pieces import batch_slices
from fastgen.pipeline.plan import Job, Plan
from fastgen.pipeline.repacking import unpack_into


class _DeferredBatch(Batch):
    """A batch that went into a device array. Its cells are made again for the host only if they are read."""

    __slots__ = ("_make", "_shape")

    def __init__(self, shape: tuple[int, ...], provenance: Provenance, make: Callable[[], Batch]) -> None:
        self._shape, self._make = shape, make
        self._width, self._provenance, self._marks = shape[-1], provenance, NO_MARKS
        self._walls = self._floor = self._links = None

    def __getattr__(self, name: str) -> Bits:
        if name != "_bits":
            raise AttributeError(name)
        self._bits = self._make().bits
        return self._bits

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape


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
    made = run_in_slices(plan, job, None, out)
    return wrap(made.bits, plan.world.width, provenance, made.marks)


def run_in_slices(plan: Plan, job: Job, given: Patch | None, out: Any = None) -> Patch:
    """The whole world for each seed. `out` gets a copy, unless it can be the result's own storage."""
    plan.check_memory(len(job.seeds), plan.world)
    is_storage = out is not None and out.dtype == np.uint64 and out.flags.c_contiguous and out.flags.aligned
    bits = out.view(np.ndarray) if is_storage else allocate(len(job.seeds), plan.world)
    slices = batch_slices(bits, plan.most_cells(job.backend), job.threads)
    threads_each = max(job.threads // max(len(slices), 1), 1)

    def make(chosen: slice) -> Marks:
        part = given and given.of(chosen)
        made = plan.run(plan.world, Job(job.seeds[chosen], job.backend, threads_each), part, bits[chosen])
        if out is not None and not is_storage:
            _copy_into(out[chosen], made.bits, job.backend)
        return made.marks

    return Patch(bits, plan.world, joined(run_all(make, slices, job.threads)))


def _copy_into(out: Any, bits: Bits, backend: str) -> None:
    if out.dtype == np.uint64:
        out[:] = bits
    elif out.flags.c_contiguous and backend != "scipy":
        unpack_into(out.view(np.ndarray), bits)
    else:
        out[:] = unpack(bits, out.shape[-1])


def _fill_device(plan: Plan, job: Job, out: Any) -> None:
    """A single step can write on the device. After any more, the maps come by way of the host."""
    device = cuda_engine()
    target, count = device.adopt(out), max(device.CALL_CELLS // held_cells(*plan.world[2:]), 1)
    for start in range(0, len(job.seeds), count):
        part, some = target[start : start + count], job._replace(seeds=job.seeds[start : start + count])
        made = plan.run_in_one_piece(some, part) if plan.is_one_step else run_in_slices(plan, some, None)
        if made.bits is not part:
            device.copy_into(part, made.bits)


def _check_out(out: Any, shape: tuple[int, int, int]) -> None:
    if not isinstance(out, np.ndarray) and not hasattr(out, "__cuda_array_interface__"):
        raise TypeError(f"out is {brief(out)}: should be a numpy array of bool, uint8 or uint64")
    is_host = isinstance(out, np.ndarray)
    interface = out.__array_interface__ if is_host else out.__cuda_array_interface__
    dtype, (_, is_read_only) = np.dtype(interface["typestr"]), interface["data"]
    is_packed = dtype == np.uint64 or (dtype == np.int64 and not is_host)  # PyTorch can do little with uint64
    if not is_packed and dtype not in (np.bool_, np.uint8):
        raise TypeError(f"out is of {dtype}: should be an array of bool, uint8 or uint64")
    wanted = (*shape[:2], word_count(shape[2])) if is_packed else shape
    if tuple(interface["shape"]) != wanted:
        raise ValueError(f"out has shape {tuple(interface['shape'])}: should be {wanted} for {dtype}")
    if is_read_only:
        raise ValueError("out is read-only: should be writable")
