"""Finding, culling, connecting and widening regions."""

from typing import TYPE_CHECKING

from fastgen.kernels.lazy import loader_for

if TYPE_CHECKING:
    from fastgen.kernels.regions import anchors as anchors
    from fastgen.kernels.regions import culling as culling
    from fastgen.kernels.regions import detours as detours
    from fastgen.kernels.regions import hollowing as hollowing
    from fastgen.kernels.regions import lakes as lakes
    from fastgen.kernels.regions import pockets as pockets
    from fastgen.kernels.regions import runs as runs
    from fastgen.kernels.regions import tally as tally
    from fastgen.kernels.regions import tunnels as tunnels
    from fastgen.kernels.regions import widening as widening
else:
    __getattr__ = loader_for(__name__)
