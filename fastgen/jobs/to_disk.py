"""Making maps a part at a time, straight into a file."""

import math
import secrets
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any

from fastgen.core.checks import bad_type, brief, whole
from fastgen.core.packing import held_cells
from fastgen.core.seeds import Seed
from fastgen.core.threads import thread_count
from fastgen.formats import table
from fastgen.formats.local_path import PathLike, local_path
from fastgen.formats.metadata import describe
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.store.chunks import chunk_shape
from fastgen.formats.store.contents import Contents
from fastgen.formats.store.draft import drafting, stored_seed
from fastgen.formats.store.record import CODE
from fastgen.formats.table import Omissions
from fastgen.jobs.digests import digest_of, holds_code
from fastgen.jobs.naming import PLACEHOLDER, check_names, check_repeats, distinct, path_for
from fastgen.jobs.running import Runner, Task, progress_bar
from fastgen.maps import Map, patch_of
from fastgen.maps.marks import names_in
from fastgen.pipeline.engines import foresee
from fastgen.recipes.request import PART_CELLS, Request

_WIDEST_BAND_CELLS = 2**30
_FILES_PER_TASK = 64


def generate_to(
    path: PathLike,
    recipe: Any,
    *,
    seed: Seed | None = None,
    seeds: Iterable[Seed] | None = None,
    window: Iterable[int] | None = None,
    backend: str = "auto",
    threads: int | None = None,
    executor: Executor | None = None,
    in_flight: int = 32,
    progress: bool = False,
    job: str | None = None,
    **format_options: Any,
) -> Seed | None:
    """Write a map, a window or a batch without holding it in memory. Returns a single map's seed.

    Args:
        path: Its suffix picks the format, and `{seed}` in it gives a file for each map. A `.zarr` store resumes
            when the same job is run again.
        recipe: Any recipe. One without windows is made a whole map at a time.
        seed: For one map or window. With None, a fresh one is drawn.
        seeds: For a batch.
        window: `(x, y, width, height)`.
        backend, threads: As for `generate`.
        executor: Runs the tasks, such as a Dask client's.
        in_flight: The most tasks that wait on it.
        progress: Show a bar on stderr.
        job: A name for the code of your own in the recipe. A store of such a recipe resumes only under the same name,
            so change the name whenever the code changes. Without a name, each run makes every chunk.
        format_options: That format's own, such as `overwrite=True` to replace another job's store.

    >>> generate_to("cave.png", fastgen.Cave(800, 500), seed=7)
    7
    """
    path = local_path(path)
    thread_count(threads)
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(f"executor={brief(executor)}: should be a concurrent.futures.Executor")
    if job is not None and not isinstance(job, str):
        raise bad_type("job", job, 'should be a name, such as "mossy-1"')
    if table.is_store(path) and seed is None and seeds is None:
        seed = stored_seed(path, format_options.get("overwrite", False))
    request = Request.checked(recipe, seed, seeds, window)
    # The backend is checked before a store is begun or replaced. An executor's workers may have a GPU that this machine
    # lacks.
    request.recipe.plan.check_backend("numba" if executor and backend == "cuda" else backend)
    foresee(backend, math.prod(request.shape[:-1]), request.shape[-1])
    if PLACEHOLDER in str(path):
        request = request._replace(seeds=distinct(request.seeds))  # A repeated seed would give the same file again.
        check_names(path, request.seeds)
    with progress_bar(math.prod(request.shape), progress) as advance:
        runner = Runner(backend, threads, executor, whole("in_flight", in_flight, 1), advance)
        if PLACEHOLDER in str(path) and request.is_batch:
            left_out = _to_files(path, request, runner, format_options, job)
        else:
            left_out = _to_path(_prepared(path, request.seeds), request, runner, format_options, job)
    table.warn_of_omissions(path, left_out)
    return None if request.is_batch else request.seeds[0]


def in_slices(request: Request) -> Iterator[Request]:
    """Cut a request into slices of whole maps, each small enough to hold in memory."""
    height, width = request.shape[-2:]
    return (part for _, part in request.parts((max(PART_CELLS // held_cells(width, height), 1), height, width)))


def _in_bands(request: Request) -> Iterator[Request]:
    """Cut a request into bands of whole rows, each small enough to hold in memory."""
    width = request.shape[-1]
    shortest = request.recipe.plan.shortest_band
    bands = max(PART_CELLS // held_cells(width, shortest), 1)
    rows = min(bands * shortest, _WIDEST_BAND_CELLS // held_cells(width, 1))
    return (part for _, part in request.parts((1, max(rows, 1), width)))


def _to_path(path: Path, request: Request, runner: Runner, options: dict[str, Any], job: str | None) -> Omissions:
    """Write one file or store. Like the functions below, it returns what the format left out."""
    if table.is_store(path):
        _to_store(path, request, runner, options, job)
        return ()
    parts = runner.in_order(map(Task, _in_bands(request) if request.has_windows else in_slices(request)))
    return table.write(path, Outgoing(request.shape, request.provenance, parts, thread_count(runner.threads)), options)


def _to_store(path: Path, request: Request, runner: Runner, options: dict[str, Any], job: str | None) -> None:
    table.check(path, request.shape, options)

    def missing(draft: Contents) -> Iterator[Task]:
        for corner, part in request.parts(draft.walls.size):
            if draft.has(corner, part.shape):
                runner.advance(math.prod(part.shape))
            else:
                yield Task(part, partial(draft.write, corner))

    record = describe(request.provenance)
    parts = request.recipe.parts
    is_resumable = bool(job) or not holds_code(parts)
    if "recipe" not in record:
        known = [job, parts] if holds_code(parts) else parts
        record[CODE] = digest_of(known) if is_resumable else secrets.token_hex(16)  # No other run shares a random text.
        record["custom_recipe"] = _fingerprint(request, runner)
    with drafting(path, request.shape, record, resumable=is_resumable, **options) as draft:
        if draft:
            runner.complete(missing(draft), draft.walls.path)


def _fingerprint(request: Request, runner: Runner) -> str:
    """A digest that tells another job's store from this one's, without making all of it.

    It covers the recipe's data and, if the recipe runs a user's code, the first chunk that it makes.
    """
    parts = request.recipe.parts
    known: list[Any] = [digest_of(part) for part in parts if not holds_code(part)]
    if holds_code(parts):
        first = Task(request.part((0, 0, 0), chunk_shape(request.shape)))
        (made,) = runner._replace(advance=lambda _: None).in_order([first])
        known += [made.bits, *patch_of(made).layers.items()]
    return digest_of(known)


def _to_files(pattern: Path, request: Request, runner: Runner, options: dict[str, Any], job: str | None) -> Omissions:
    first = _prepared(pattern, request.seeds)
    table.check(first, request.shape[1:], options)
    if request.has_windows:
        singles = (Request(request.recipe, (seed,)) for seed in request.seeds)
        left_out = (_to_path(_prepared(pattern, each.seeds), each, runner, options, job) for each in singles)
        return tuple(names_in(left_out))
    count = min(max(PART_CELLS // 16 // math.prod(request.shape[1:]), 1), _FILES_PER_TASK)
    write = partial(_save_all, pattern.absolute(), table.anchored(options))
    parts = request.parts((count, *request.shape[1:]))
    tasks = (Task(part, partial(write, seeds=part.seeds)) for _, part in parts)
    return tuple(names_in(runner.complete(tasks, first.parent)))


def save_each(pattern: Path, options: dict[str, Any], maps: Iterable[Map], seeds: Sequence[Seed]) -> None:
    """Save a file for each map, named by its seed. If that would lose a map, nothing is written."""
    check_names(pattern, seeds)
    if len(distinct(seeds)) < len(seeds):
        maps = list(maps)
        check_repeats(pattern, maps, seeds)
    table.warn_of_omissions(pattern, _save_all(pattern, options, maps, seeds))


def _save_all(pattern: Path, options: dict[str, Any], maps: Iterable[Map], seeds: Iterable[Seed]) -> Omissions:
    left_out = [
        table.write(_prepared(pattern, [seed]), Outgoing.of(level), options)
        for level, seed in zip(maps, seeds, strict=True)
    ]
    return tuple(names_in(left_out))


def _prepared(pattern: Path, seeds: Any) -> Path:
    """The path for the first seed. If it comes from a pattern, its folder is made too."""
    if PLACEHOLDER not in str(pattern):
        return pattern
    path = path_for(pattern, seeds[0] if seeds else 0)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
