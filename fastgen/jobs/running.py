"""Running a job's tasks here or on an executor, a bounded number at a time."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple

from fastgen.recipes.request import Request
from fastgen.threads import run_all, thread_count


class Task(NamedTuple):
    """`finish`, if given, is called with the maps on the worker that made them."""

    request: Request
    finish: Callable[[Any], None] | None = None


class Runner(NamedTuple):
    backend: str
    threads: int | None
    executor: Executor | None
    in_flight: int
    advance: Callable[[int], object]  # is told of each finished number of cells

    def in_order(self, tasks: Iterable[Task]) -> Iterator[Any]:
        """Each task's result, in turn."""
        if not self.executor:
            for task in tasks:
                yield self._run_here(task, self.threads)
            return
        pending: deque[tuple[Task, Future[Any]]] = deque()
        tasks = iter(tasks)
        try:
            while True:
                for task in itertools.islice(tasks, self.in_flight - len(pending)):
                    pending.append((task, self.executor.submit(_run, task, self.backend, self.threads or 1)))
                if not pending:
                    return
                yield pending[0][1].result()
                self.advance(math.prod(pending.popleft()[0].request.shape))
        finally:
            for _, future in pending:
                future.cancel()

    def complete(self, tasks: Iterable[Task]) -> None:
        """Run tasks that write their own results, in any order."""
        if self.executor:
            deque(self.in_order(tasks), maxlen=0)
            return
        threads, tasks = thread_count(self.threads), iter(tasks)
        while group := list(itertools.islice(tasks, 64 * threads)):
            run_all(lambda task: self._run_here(task, max(threads // len(group), 1)), group, threads)

    def _run_here(self, task: Task, threads: int | None) -> Any:
        result = _run(task, self.backend, threads)
        self.advance(math.prod(task.request.shape))
        return result


def _run(task: Task, backend: str, threads: int | None) -> Any:
    maps = task.request.make(backend, threads)
    return task.finish(maps) if task.finish else maps
