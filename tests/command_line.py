"""A command that runs beside a test. The benchmarks use it too, so it imports neither fastgen nor the test tools."""

import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def running(*arguments, **options):
    """The command in a new process, which is killed at the end so that a failed test does not wait for it."""
    with subprocess.Popen([sys.executable, "-m", "fastgen", *arguments], **options) as process:
        try:
            yield process
        finally:
            process.kill()
