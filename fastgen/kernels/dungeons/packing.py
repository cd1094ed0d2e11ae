"""`repacking.pack` for kernels that draw a byte a cell. The kernel itself takes only read-only cells."""

from fastgen.kernels import repacking
from fastgen.kernels.jit import helper

pack = helper(repacking.pack.py_func)  # type: ignore[attr-defined]
