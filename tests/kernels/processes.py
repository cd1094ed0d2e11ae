"""New processes that call one kernel, which is quick to compile, and say whether they compiled it."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import fastgen

FUTURE_NUMBA = {"PYTHONPATH": os.pathsep.join([str(Path(__file__).with_name("future_numba")), *sys.path])}

PRELUDE = """
import logging, sys, fastgen

log = logging.getLogger("fastgen.compile")
log.setLevel(logging.INFO)
log.addHandler(logging.StreamHandler(sys.stdout))
logging.getLogger("fastgen").setLevel(logging.ERROR)

def call():
    made, expected = (each.random_walk_corridor((0, 0), 3, seed=7) for each in (fastgen, fastgen.reference))
    assert (made == expected).all()
"""
COMPILED = "compiling corridor\n"

# Root ignores permissions unless it gives up this right.
OBEYING_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override"] if os.name == "posix" and os.geteuid() == 0 else []


def start(code="call()", cwd=None, launcher=(), **environment):
    return subprocess.Popen(
        [*launcher, sys.executable, "-c", PRELUDE + textwrap.dedent(code)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """What it printed."""
    try:
        printed, errors = process.communicate(timeout=240)
    finally:
        process.kill()
    assert (process.returncode, errors) == (0, ""), errors
    return printed


def run(*arguments, **options):
    return finish(start(*arguments, **options))


def install_in(folder):
    """A copy of the package with new time stamps. A process that starts in `folder` imports it."""
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(fastgen.__file__).parent, folder / "fastgen", ignore=ignored, copy_function=shutil.copy)


def flip_a_bit(file):
    """It is in a name, so the file can still be unpickled."""
    data = bytearray(file.read_bytes())
    data[data.rindex(b"corridor" if file.suffix == ".nbc" else b".nbc") + 1] ^= 1
    file.write_bytes(data)


def make_read_only(folder):
    for path in [folder, *folder.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)
