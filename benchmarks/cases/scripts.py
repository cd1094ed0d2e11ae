"""Whole scripts that smooth one grid, imports included. fastgen's start with no compiled kernels."""

from functools import partial
from pathlib import Path

from benchmarks.case import Race, Size, race, run_python

NUMPY_NOISE = """
import numpy as np
walls = np.random.default_rng(7).random(({size.height}, {size.width})) < 0.45
"""
PYTHON_NOISE = """
import random
random.seed(7)
width, height = {size.width}, {size.height}
walls = [[random.random() < 0.45 for _ in range(width)] for _ in range(height)]
"""

WITH_FASTGEN = """
import sys, fastgen
walls = fastgen.smooth(walls)
assert "numba" not in sys.modules
"""
WITH_SCIPY = """
from scipy import ndimage
for _ in range(5):
    walls = ndimage.convolve(walls.view(np.uint8), np.ones((3, 3), np.uint8), mode="constant", cval=1) >= 5
"""
WITH_A_LOOP = """
def one_pass(walls):
    framed = [[True] * (width + 2), *([True, *row, True] for row in walls), [True] * (width + 2)]
    return [
        [sum(above[x : x + 3]) + sum(row[x : x + 3]) + sum(below[x : x + 3]) >= 5 for x in range(width)]
        for above, row, below in zip(framed, framed[1:], framed[2:])
    ]
for _ in range(5):
    walls = one_pass(walls)
"""

# Each script prints a checksum of its cells.
PRINT_ARRAY = "import numpy, zlib; print(zlib.crc32(numpy.packbits(walls)))"
PRINT_ROWS = "import zlib; print(zlib.crc32(b''.join(map(bytes, walls))))"


def scripts(noise, theirs, printing):
    peer = partial(run_python, noise + theirs + printing)
    ours = partial(run_python, noise + WITH_FASTGEN + printing, NUMBA_CACHE_DIR=str(Path("no kernels").absolute()))
    return Race(ours, [peer], lambda printed: printed == peer())


@race(
    "a script that smooths an array {size}",
    "scipy script",
    parallel=True,
    size=[Size(200, 100), Size(2000, 2000), Size(4096, 4096)],
)
def beside_scipy(size):
    return scripts(NUMPY_NOISE.format(size=size), WITH_SCIPY, PRINT_ARRAY)


@race(
    "a script that smooths lists {size}",
    "Python loop",
    parallel=True,
    gated=False,
    size=[Size(200, 100), Size(300, 300), Size(1000, 1000)],
)
def beside_a_loop(size):
    return scripts(PYTHON_NOISE.format(size=size), WITH_A_LOOP, PRINT_ROWS)
