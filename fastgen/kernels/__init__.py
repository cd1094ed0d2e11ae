"""The engines. Canonical arrays go in, `out` is filled, and nothing is checked.

A module loads on first use as `kernels.<name>`, so that importing fastgen imports neither numba nor scipy.
"""

import importlib.util
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastgen.kernels import automaton as automaton
    from fastgen.kernels import convolution as convolution
    from fastgen.kernels import dotnet as dotnet
    from fastgen.kernels import partition as partition
    from fastgen.kernels import sweep as sweep
    from fastgen.kernels import walks as walks
else:

    def __getattr__(name):
        if not importlib.util.find_spec(f"{__name__}.{name}"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
