"""A kernel's first compile, in about half of numba's own time.

numba optimises each function that a kernel calls and makes machine code of it, and then does both again inside each
of its callers. Only the kernel's own code ever runs, so here the others stay as they are until they are part of it.
"""

import gc
import logging
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.targetconfig import ConfigStack


class KernelCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        """numba's lock is held, so nobody else's code is compiled meanwhile."""
        logging.getLogger("fastgen.compile").info("compiling %s", function.__name__)
        codegen, was_collecting = self.state.targetctx.codegen(), gc.isenabled()
        usual, codegen._library_class = codegen._library_class, _library
        gc.disable()  # little of what numba builds is garbage before the end
        try:
            return super().compile_extra(function)
        finally:
            codegen._library_class = usual
            if was_collecting:
                gc.enable()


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
