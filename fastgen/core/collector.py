"""Pausing the garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collecting() -> Iterator[None]:
    """For work that makes a great many objects and drops few, which the collector would search again and again."""
    if not gc.isenabled():  # Another thread may have paused it, and may be about to resume it.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
