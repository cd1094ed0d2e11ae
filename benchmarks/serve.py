"""The inside of a worker: it answers each line of JSON on its input with one on its output."""

import json
import logging
import os
import queue
import sys
import time
import traceback
from contextlib import ExitStack, closing
from logging.handlers import QueueHandler

import fastgen
from benchmarks.case import all_cases, move_to_numba


class Server:
    """Each public method answers the request of that name."""

    def __init__(self, stack):
        self._stack = stack
        self._compiles = queue.SimpleQueue()
        log = logging.getLogger("fastgen.compile")
        log.setLevel(logging.INFO)
        log.addHandler(QueueHandler(self._compiles))
        self._compiles_seen = 0

    def package(self):
        return fastgen.__file__

    def build(self, name):
        self._stack.close()
        move_to_numba()
        case = all_cases()[name]
        self._clock = time.perf_counter if case.parallel else time.process_time
        self._job = self._stack.enter_context(closing(case.build()))

    def warm_up(self):
        self._result = self._job.run()

    def is_right(self):
        result = self._result
        del self._result  # It may be large.
        return bool(self._job.correct(result))

    def sample(self):
        return self._job.sample(self._clock)

    def has_compiled(self):
        """Whether fastgen has compiled a kernel since this was last asked."""
        before = self._compiles_seen
        self._compiles_seen = self._compiles.qsize()
        return self._compiles_seen > before


def main():
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a case prints is no reply.
    with ExitStack() as stack:
        server = Server(stack)
        for line in sys.stdin:
            request, *arguments = json.loads(line)
            try:
                reply = {"value": getattr(server, request)(*arguments)}
            except Exception:
                reply = {"error": traceback.format_exc().strip()}
            print(json.dumps(reply), file=replies, flush=True)


main()
