"""The decorators for compiled code, and what happens when a kernel is first called."""

import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.core.errors import NumbaError
from numba.extending import register_jitable

from fastgen.core import random_streams
from fastgen.core.collector import without_collecting
from fastgen.core.threads import no_fork, undisturbed
from fastgen.kernels import bit_logic, cache, hashing
from fastgen.kernels.automaton import noise, rule_logic

Function = TypeVar("Function", bound=Callable[..., Any])

# `.ci/lowest` and `.ci/newest` test the shortcuts in compiler.py with these. Any other numba runs as it comes.
TESTED_NUMBAS = {(0, 62), (0, 68)}
TAKES_SHORTCUTS = numba.version_info.short in TESTED_NUMBAS

if TAKES_SHORTCUTS:
    from fastgen.kernels.compiler import DeferringCompiler, QuickCache

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}

_WAIT_ONCE = "This happens once, and `fastgen warm` does it ahead."
_WAIT_AGAIN = "They cannot be saved for the next run: set NUMBA_CACHE_DIR to a writable folder, and run `fastgen warm`."

_may_compile = ContextVar("may_compile", default=True)


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the machine code on disk. Each set of types compiles anew."""
    folder = cache.folder_for(function)
    # Kernels ignore NUMBA_DISABLE_JIT. They cannot run as plain Python, whose integers do not wrap round.
    with _configured(DISABLE_JIT=False, CACHE_LOCATOR_CLASSES=f"{cache.__name__}.Locator"):
        dispatcher = _dispatcher_for(function, folder)
    dispatcher.compile = partial(_load_or_compile, dispatcher, dispatcher.compile, folder)
    return dispatcher


def allocating(function: Function) -> Function:
    """Let kernels call `function`, which stays plain Python for everyone else."""
    return register_jitable(**_OPTIONS, _nrt=True)(function)


def helper(function: Function) -> Function:
    """`allocating` for a function that makes no array. It skips the atomic reference count of each slice."""
    return register_jitable(**_OPTIONS, _nrt=False)(function)


def inlined(function: Function) -> Function:
    """A helper for inner loops, which vectorise only if they make no calls."""
    return register_jitable(**_OPTIONS, _nrt=False, forceinline=True)(function)


def runs_without_compiling(job: Callable[[], object]) -> bool:
    """Run `job`, but give it up at the first kernel that is not in the cache."""
    token = _may_compile.set(False)
    try:
        job()
    except _NotCached:
        return False
    finally:
        _may_compile.reset(token)
    return True


def _dispatcher_for(function: Callable[..., Any], folder: Path | None) -> Any:
    jit = partial(numba.njit, function, nogil=True, **_OPTIONS)
    if TAKES_SHORTCUTS:
        dispatcher = jit(pipeline_class=DeferringCompiler)
        if folder:
            with _named(function, cache.SHORT_NAME):
                QuickCache.attach_to(dispatcher)
        return dispatcher
    # This numba may ask more of a locator than ours has, or ignore it and use a folder that nothing checks.
    with suppress(Exception), _named(function, cache.SHORT_NAME):
        if folder and (dispatcher := jit(cache=True)).stats.cache_path == str(folder):
            return dispatcher
    return jit()


def _load_or_compile(dispatcher: Any, usual: Callable[[Any], Any], folder: Path | None, signature: Any) -> Any:
    """Load the code for `signature`, or else compile and save it. `usual` is numba's own method for both.

    Loading takes no lock, so that workers on a warm cache never wait for each other. Compiling does. A process that
    has waited for that lock finds the code on disk.
    """

    def attempt(before_compiling: Callable[[], None]) -> Any:
        listener = _CompileListener(dispatcher, before_compiling)
        listening = event.install_listener("numba:compile", listener)
        with undisturbed(), _configured(DISABLE_JIT=False), without_collecting(), listening:
            return usual(signature)

    def announce() -> None:
        logging.getLogger("fastgen.compile").info("compiling %s", dispatcher.__name__)

    if folder and cache.is_intact(folder):
        with suppress(_NotCached, Exception):  # A failure that lasts is dealt with under the lock.
            return attempt(_refuse)
    if not _may_compile.get():
        raise _NotCached
    with no_fork:
        _explain_wait(_WAIT_ONCE if folder and cache.is_writable(folder) else _WAIT_AGAIN)
    with no_fork, cache.locked(folder):
        if folder and not cache.is_intact(folder):
            cache.empty(folder)
        try:
            return attempt(announce)
        except Exception as error:
            if isinstance(error, NumbaError) or not folder:
                raise
            # Either the code is compiled and could not be saved, or the saved code could not be loaded.
            if signature not in dispatcher.signatures:
                cache.empty(folder)
            return attempt(announce)
        finally:
            if folder:
                cache.seal(folder)


@lru_cache
def _explain_wait(outlook: str) -> None:
    """Say once why the call is slow. It is a warning, since logging shows nothing lower by default."""
    logging.getLogger("fastgen").warning("fastgen is compiling kernels, which takes some seconds. %s", outlook)


class _NotCached(BaseException):
    """A kernel would have to compile. It is no `Exception`, so that no `except` on its way catches it by mistake."""


def _refuse() -> None:
    raise _NotCached


class _CompileListener(event.Listener):  # type: ignore[misc]
    """Calls `action` when numba has found no cached code for this kernel, and is about to compile it."""

    def __init__(self, dispatcher: Any, action: Callable[[], None]) -> None:
        self.dispatcher = dispatcher
        self.action = action

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] is self.dispatcher:
            self.action()

    def on_end(self, ended: Any) -> None:
        pass


@contextmanager
def _configured(**settings: object) -> Iterator[None]:
    """Change numba's settings for the block."""
    with no_fork:  # It also keeps two threads from restoring each other's settings.
        usual = {name: getattr(numba.config, name, None) for name in settings}
        vars(numba.config).update(settings)
        try:
            yield
        finally:
            vars(numba.config).update(usual)


@contextmanager
def _named(function: Callable[..., Any], name: str) -> Iterator[None]:
    usual = function.__qualname__
    function.__qualname__ = name
    try:
        yield
    finally:
        function.__qualname__ = usual


# numba imports more when it first sees an array. That must happen now, while Ctrl-C and forks wait.
numba.typeof(np.empty(0))

# These are shared with code that must run without numba, so they cannot be decorated where they stand.
for _module in (random_streams, bit_logic, hashing, noise, rule_logic):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            inlined(_function)
