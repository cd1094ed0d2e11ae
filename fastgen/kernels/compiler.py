"""Two shortcuts through numba's private names. `jit.py` takes them only on the versions that they are tested with.

numba optimises each function that a kernel calls and makes machine code of it, and then does both again inside each
of its callers. Only the kernel's own code ever runs, so here the others wait until they are part of it. numba also
imports its whole compiler before it loads cached code, which would double the time of a short command.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys
from numba.core.targetconfig import ConfigStack


class DeferringCompiler(Compiler):  # type: ignore[misc]
    """Makes machine code for a kernel, but not for each of its callees."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        # numba's lock is held, so nobody else's code is compiled meanwhile.
        with _making_libraries(self.state.targetctx, _library):
            return super().compile_extra(function)


class QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads a kernel without importing the compiler."""

    @classmethod
    def attach_to(cls, dispatcher: Any) -> None:
        dispatcher._cache = cls(dispatcher.py_func)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The kernel may be wanted by another that is being compiled.
        with _making_libraries(context, JITCodeLibrary):
            rtsys.initialize(context)
            try:
                found = self._load_overload(signature, context)
            except Exception:  # The code is sound, but it may name something that another library has since moved.
                with suppress(OSError):
                    self.flush()  # An empty index lets the new code be saved.
                return None
        # Where locks do not work, two processes can leave the code for one set of types under another's name.
        return found if found and found.signature.args == signature else None

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """What cached code is filed under. numba's own key would also tie it to one release of macOS.

        The CPU's features come from `codegen`, since numba fixes them once, whatever its settings say later.
        """
        _triple, _cpu, features = codegen.magic_tuple()
        return signature, features


@contextmanager
def _making_libraries(context: Any, make: Callable[[Any, str], Any]) -> Iterator[None]:
    codegen = context.codegen()
    usual = codegen._library_class
    codegen._library_class = make
    try:
        yield
    finally:
        codegen._library_class = usual


def _library(codegen: Any, name: str) -> Any:
    return (_Callee if ConfigStack().top().no_cpython_wrapper else JITCodeLibrary)(codegen, name)


class _Callee(JITCodeLibrary):  # type: ignore[misc]
    """The code of a function that Python cannot call. It is only ever linked into other code."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # It has no address to be set at.

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0
