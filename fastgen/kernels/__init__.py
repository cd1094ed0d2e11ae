"""The engines. Canonical arrays go in, `out` is filled, and nothing is checked.

A module loads on first use as `kernels.<name>`, so that importing fastgen imports neither numba nor scipy.
"""

import importlib.util
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastgen.kernels import automaton as automaton
    from fastgen.kernels import bridges as bridges
    from fastgen.kernels import convolution as convolution
    from fastgen.kernels import corridors as corridors
    from fastgen.kernels import cuda as cuda
    from fastgen.kernels import dotnet as dotnet
    from fastgen.kernels import drunkard as drunkard
    from fastgen.kernels import partition as partition
    from fastgen.kernels import paths as paths
    from fastgen.kernels import regions as regions
    from fastgen.kernels import rooms as rooms
    from fastgen.kernels import survey as survey
    from fastgen.kernels import sweep as sweep
    from fastgen.kernels import tunnels as tunnels
    from fastgen.kernels import walks as walks
else:

    def __getattr__(name):
        if not importlib.util.find_spec(f"{__name__}.{name}"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
