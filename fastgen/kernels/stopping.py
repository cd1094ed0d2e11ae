"""Letting Ctrl-C, or a failure on another thread, stop a kernel that may run for long."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastgen.kernels.jit import Function, kernel


def stoppable_kernel(function: Function) -> Function:
    """A kernel that may call `stop_if_failed`. It makes no array and counts no references, which raising would leak."""
    dispatcher: Any = kernel(function)
    dispatcher.targetoptions["_nrt"] = False
    return dispatcher


@intrinsic  # type: ignore[untyped-decorator]
def stop_if_failed(context: Any) -> Any:
    """Call the Python function of this name, and pass on what it raises. That takes the GIL, so call it seldom."""

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        python = context.get_python_api(builder)
        signature = ir.FunctionType(python.pyobj, [python.cstring])
        find_module = cgutils.get_or_insert_function(builder.module, signature, "PyImport_AddModule")
        gil = python.gil_ensure()
        module = builder.call(find_module, [context.insert_const_string(builder.module, "fastgen.core.threads")])
        result = python.call_method(module, "stop_if_failed")
        python.decref(result)
        python.gil_release(gil)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(), emit
