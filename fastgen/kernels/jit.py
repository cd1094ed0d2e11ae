"""How fastgen's code is compiled and cached."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core.caching import FunctionCache
from numba.core.codegen import get_host_cpu_features
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from fastgen.core import random_streams
from fastgen.kernels import bit_logic, hashing
from fastgen.kernels.automaton import noise, rule_logic
from fastgen.kernels.compiler import KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the machine code on disk. Each set of types compiles anew."""
    # numba names its cache files after the function, and notices neither a changed callee in another file
    # nor bounds checks. The fingerprint in the name covers both, and parts unlike CPUs that share a disk.
    function.__qualname__ += f"_{_FINGERPRINT}"
    compiled = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _Cache(function)
    return compiled


def allocating(function: Function) -> Function:
    """Let kernels call `function`, which stays plain Python for everyone else."""
    return register_jitable(**_OPTIONS, _nrt=True)(function)


def helper(function: Function) -> Function:
    """The same for a function that makes no array. It skips reference counting, an atomic step a slice."""
    return register_jitable(**_OPTIONS, _nrt=False)(function)


def inlined(function: Function) -> Function:
    """A helper for inner loops, which vectorise only if they make no calls."""
    return register_jitable(**_OPTIONS, _nrt=False, forceinline=True)(function)


def _fingerprint() -> str:
    package = Path(__file__).parent.parent
    target = numba.config.BOUNDSCHECK, numba.config.CPU_NAME or get_host_cpu_name(), get_host_cpu_features()
    digest = hashlib.sha256(repr(target).encode())
    for source in sorted([*package.glob("core/*.py"), *package.glob("kernels/**/*.py")]):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's own ends the run if one of its files is damaged, or its disk is full.

    It also imports the whole compiler before it loads anything, which doubles the time of a short command.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        try:
            found = self._load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()  # an empty index, so that the new code can be saved
            return None
        # Processes that compile two versions of a kernel at once can leave one's code under the other's name.
        return found if found and found.signature.args == signature else None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


_FINGERPRINT = _fingerprint()

# These are shared with code that must run without numba, so they cannot be decorated where they stand.
for _module in (random_streams, bit_logic, hashing, noise, rule_logic):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            inlined(_function)
