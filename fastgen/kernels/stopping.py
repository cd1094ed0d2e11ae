"""Letting Ctrl-C, or a failure on another thread, stop a kernel that may run for long."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastgen.core.packing import Bits
from fastgen.kernels.jit import Function, inlined, kernel

CELLS_BETWEEN_CHECKS = 2**20  # A check takes the GIL, so it should come only after about this much work.


def stoppable_kernel(function: Function) -> Function:
    """A kernel that may call `stop_if_failed`. It makes no array and counts no references, which raising would leak."""
    dispatcher: Any = kernel(function)
    dispatcher.targetoptions["_nrt"] = False
    return dispatcher


@inlined
def stop_if_failed() -> None:
    """Call the Python function of this name, and pass on what it raises. That takes the GIL, so call it seldom."""
    if is_stopping():
        _raise_pending()


@inlined
def is_large(bits: Bits) -> bool:
    """Whether the work on a map is long enough to need checks."""
    return 64 * bits.size > CELLS_BETWEEN_CHECKS


@intrinsic  # type: ignore[untyped-decorator]
def is_stopping(context: Any) -> Any:
    """Whether `stop_if_failed` would raise. Once this is true, it stays so.

    It is for an allocating function, which must return to free its arrays. Its kernel must then call `stop_if_failed`.
    """

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        python = context.get_python_api(builder)
        signature = ir.FunctionType(python.pyobj, [python.cstring])
        find_module = cgutils.get_or_insert_function(builder.module, signature, "PyImport_AddModule")
        gil = python.gil_ensure()
        with builder.if_then(cgutils.is_null(builder, python.err_occurred())):
            module = builder.call(find_module, [context.insert_const_string(builder.module, "fastgen.core.threads")])
            python.decref(python.call_method(module, "stop_if_failed"))
        has_raised = cgutils.is_not_null(builder, python.err_occurred())
        python.gil_release(gil)
        return has_raised

    return types.boolean(), emit


@intrinsic  # type: ignore[untyped-decorator]
def _raise_pending(context: Any) -> Any:
    def emit(context: Any, builder: Any, *_: Any) -> Any:
        with builder.if_then(cgutils.true_bit):  # numba goes on adding code after this, so it needs a block of its own.
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(), emit
