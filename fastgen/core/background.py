"""One thread for work that nobody waits for yet. It gives way to the other threads, to a fork and to the exit."""

import atexit
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from queue import SimpleQueue
from weakref import WeakMethod

from fastgen.core.threads import stopped_by

# Python lets a thread keep the GIL for 5 ms while another wants it, and a game's frame may want it many times.
SWITCH_SECONDS = 0.0001

Chore = Callable[[], None]

_working = threading.RLock()
_exits = list[BaseException]()


def in_background(method: Chore) -> None:
    """Call a bound `method` after those that came before, unless its object has been dropped. It must not raise."""
    _queue().put(WeakMethod(method))


@cache
def _queue() -> SimpleQueue[WeakMethod[Chore]]:
    queue = SimpleQueue[WeakMethod[Chore]]()
    threading.Thread(target=_serve, args=(queue,), name="fastgen-background", daemon=True).start()
    return queue


def _serve(queue: SimpleQueue[WeakMethod[Chore]]) -> None:
    with stopped_by(_exits):
        while True:
            _run(queue.get()())


def _run(job: Chore | None) -> None:
    with _working:
        if job and not _exits:
            with _switching_often():
                job()


@contextmanager
def _switching_often() -> Iterator[None]:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(min(usual, SWITCH_SECONDS))
    ours = sys.getswitchinterval()
    try:
        yield
    finally:
        if sys.getswitchinterval() == ours:  # Otherwise the program has chosen its own since.
            sys.setswitchinterval(usual)


@atexit.register
def _stop() -> None:
    """End the job at its next step, and wait for that. Python must not shut down under a running kernel."""
    _exits.append(SystemExit())
    with _working:
        pass


if hasattr(os, "register_at_fork"):
    # A fork waits for the job, or the child would inherit the locks that it holds. This hook is registered after that
    # of `no_fork` and so runs before it, which leaves the job free to take that lock.
    os.register_at_fork(before=_working.acquire, after_in_parent=_working.release, after_in_child=_working.release)
    os.register_at_fork(after_in_child=_queue.cache_clear)
