"""Noise and smoothing."""

from typing import TYPE_CHECKING

from fastgen.kernels.lazy import loader_for

if TYPE_CHECKING:
    from fastgen.kernels.automaton import convolution as convolution
    from fastgen.kernels.automaton import cuda as cuda
    from fastgen.kernels.automaton import dotnet as dotnet
    from fastgen.kernels.automaton import doubling as doubling
    from fastgen.kernels.automaton import numba_engine as numba_engine
    from fastgen.kernels.automaton import sweep as sweep
else:
    __getattr__ = loader_for(__name__)
