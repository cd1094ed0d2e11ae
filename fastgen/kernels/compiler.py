"""A kernel's first compile, in half of numba's own time.

numba optimises each function that a kernel calls and makes machine code of it, and then does both again inside each
of its callers. Only the kernel's own code ever runs, so here the others wait until they are part of it. numba also
works out the types of each call many times over, so here they are remembered.
"""

import gc
import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import NopythonRewrites
from numba.core.types.functions import BaseFunction
from numba.core.untyped_passes import InlineClosureLikes

_resolve_call, _usual_passes = BaseFunction.get_call_type, Compiler.define_pipelines
_signatures: dict[tuple[Any, ...], Any] = {}


class KernelCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        """numba's lock is held, so nobody else's code is compiled meanwhile."""
        logging.getLogger("fastgen.compile").info("compiling %s", function.__name__)
        with (
            _swapped(self.state.targetctx.codegen(), "_library_class", _library),
            _swapped(BaseFunction, "get_call_type", _remembered_call),
            _swapped(Compiler, "define_pipelines", _fewer_passes),
            _without_collecting(),
        ):
            return super().compile_extra(function)


@contextmanager
def _swapped(owner: Any, name: str, value: Any) -> Iterator[None]:
    usual = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, usual)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Little of what numba builds is garbage before the end."""
    usual = gc.get_threshold()
    gc.set_threshold(0)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _remembered_call(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    """Not one that gives an array: numba picks its code anew, by whether the caller counts references."""
    if signature := _signatures.get(call := (function, *arguments, *dict(keywords).items())):
        return signature
    signature = _resolve_call(function, context, arguments, keywords)
    if signature and "array" not in str(signature.return_type):
        _signatures[call] = signature
    return signature


def _fewer_passes(compiler: Any) -> list[Any]:
    """Without two that find nothing in fastgen's code: it has no arithmetic on arrays, and few inner functions."""
    (pipeline,), function = _usual_passes(compiler), compiler.state.func_id
    if function.modname.startswith("fastgen."):
        has_inner = any(map(inspect.iscode, function.code.co_consts))
        idle = [NopythonRewrites] if has_inner else [NopythonRewrites, InlineClosureLikes]
        pipeline.passes = [each for each in pipeline.passes if each[0] not in idle]
    return [pipeline]


def _library(codegen: Any, name: str) -> Any:
    return (_Callee if ConfigStack().top().no_cpython_wrapper else JITCodeLibrary)(codegen, name)


class _Callee(JITCodeLibrary):  # type: ignore[misc]
    """The code of a function that Python cannot call. It is only ever linked into other code."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # it has no address to be set at

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0
