"""One shared thread pool for kernels that release the GIL, and a guard for work that must not be interrupted.

numba's own `parallel=True` is avoided: it aborts under concurrent callers and in forked children.
"""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import takewhile
from typing import TypeVar

from fastgen.core.checks import whole

MAX_THREADS = 1024

Task = TypeVar("Task")
Result = TypeVar("Result")

# The failures of each `run_all` that this thread is working for.
_watched = ContextVar[tuple[list[BaseException], ...]]("watched", default=())

# A fork waits for this lock. The child has only the thread that forked, so it could not finish another thread's work.
no_fork = threading.RLock()


def thread_count(threads: int | None) -> int:
    """`threads`, or the number of cores that this process may use."""
    if threads is not None:
        return whole("threads", threads, 1, MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_all(work: Callable[[Task], Result], tasks: Sequence[Task], threads: int) -> list[Result]:
    """`work` on each task, on the caller's thread and `threads - 1` others. A failure or Ctrl-C stops all."""
    if threads == 1 or len(tasks) == 1:
        return [work(task) for task in tasks]
    waiting = iter(range(len(tasks)))  # The threads share it, so each task is taken once.
    results = dict[int, Result]()
    failures = list[BaseException]()
    watched = (*_watched.get(), failures)

    def drain() -> None:
        try:
            with stopped_by(*watched):
                for index in takewhile(lambda _: not failures, waiting):
                    results[index] = work(tasks[index])
        except BaseException as failure:
            failures.append(failure)

    helpers = [_pool().submit(drain) for _ in range(min(threads, len(tasks)) - 1)]
    drain()
    for helper in helpers:
        # A helper that never started has no work left, so it is cancelled.
        while not (helper.cancel() or helper.done()):
            try:
                helper.result()
            except BaseException as failure:  # Ctrl-C came during the wait.
                failures.append(failure)
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(tasks))]


@contextmanager
def stopped_by(*failures: list[BaseException]) -> Iterator[None]:
    """Within the block, `stop_if_failed` raises once there is something in any of these lists."""
    token = _watched.set(failures)
    try:
        yield
    finally:
        _watched.reset(token)


def stop_if_failed() -> None:
    """Raise if another task has failed. A long task calls this between its kernels.

    Only the main thread sees Ctrl-C, so the others learn of it here.
    """
    if any(_watched.get()):
        raise CancelledError


@contextmanager
def undisturbed() -> Iterator[None]:
    """Make Ctrl-C and forks wait for the block. numba never recovers from an import or a compile that is half done."""
    with no_fork:
        handler = signal.getsignal(signal.SIGINT)
        if threading.current_thread() is not threading.main_thread() or not callable(handler):
            yield  # Ctrl-C raises nothing here.
            return
        presses = []
        signal.signal(signal.SIGINT, lambda *press: presses.append(press))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, handler)
            if presses:
                handler(*presses[0])


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="fastgen")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=no_fork.acquire, after_in_parent=no_fork.release, after_in_child=no_fork.release)
    os.register_at_fork(after_in_child=_pool.cache_clear)  # A child inherits the pool, but not its threads.
