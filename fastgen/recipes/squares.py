"""The cache behind a `World`. Each square is made once, by the thread that asks for it or ahead in the background."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar
from weakref import WeakSet, WeakValueDictionary

from fastgen.core.background import in_background
from fastgen.maps.patch import Patch

MOST_WANTED = 9  # One request is for 3x3 squares, so a request for a new place pushes out all of an old one.

Kept = TypeVar("Kept", bound=Patch | None)


class Square(NamedTuple):
    column: int
    row: int


class Squares:
    """A cache of the `most` squares that were last used. `make` takes a square and a count of threads, or None."""

    def __init__(self, make: Callable[[Square, int | None], Patch], most: int) -> None:
        self._make = make
        self._most = most
        self._kept = OrderedDict[Square, Patch | None]()  # None stands for a square that failed in the background.
        self.forget_threads()
        _ALL.add(self)

    def forget_threads(self) -> None:
        """Start with no square being made or waiting to be, as a forked child must."""
        self._lock = threading.Lock()  # It guards the collections, and is never held while a square is made.
        self._claims = WeakValueDictionary[Square, threading.Lock]()  # The thread that makes a square holds its claim.
        self._wanted: list[Square] = []  # The background has one job for each of these.

    def get(self, square: Square) -> Patch:
        """Find or make a square. If another thread is making it, wait, and if that one fails, try again here."""
        if patch := self.ready(square):
            return patch
        with self._claim(square):
            return self.ready(square) or self._keep(square, self._make(square, None))

    def ready(self, square: Square) -> Patch | None:
        with self._lock:
            if patch := self._kept.get(square):
                self._kept.move_to_end(square)
            return patch

    def want(self, squares: Sequence[Square]) -> None:
        """Have these made in the background, in this order and before any that were wanted earlier."""
        missing = [square for square in squares if not self.ready(square) and square not in self._kept]
        with self._lock:
            wanted = list(dict.fromkeys(missing + self._wanted))[:MOST_WANTED]
            for _ in range(len(wanted) - len(self._wanted)):
                in_background(self._make_next)
            self._wanted = wanted

    def _make_next(self) -> None:
        with self._lock:
            if not self._wanted:
                return
            square = self._wanted.pop(0)
        claim = self._claim(square)
        if not claim.acquire(blocking=False):
            return
        try:
            if square not in self._kept:
                patch = None
                with suppress(BaseException):  # `get` will meet the same error, where it can be handled.
                    patch = self._make(square, 1)  # The other cores are the game's.
                self._keep(square, patch)
        finally:
            claim.release()

    def _claim(self, square: Square) -> threading.Lock:
        with self._lock:
            return self._claims.setdefault(square, threading.Lock())

    def _keep(self, square: Square, patch: Kept) -> Kept:
        with self._lock:
            self._kept[square] = patch
            self._kept.move_to_end(square)
            while len(self._kept) > self._most:
                self._kept.popitem(last=False)
        return patch


_ALL = WeakSet[Squares]()


def _after_fork() -> None:
    for squares in _ALL:
        squares.forget_threads()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
