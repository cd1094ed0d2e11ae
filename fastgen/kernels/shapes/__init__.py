"""The shape of a map's walls: tile masks, outlines and meshes."""

from typing import TYPE_CHECKING

from fastgen.kernels.lazy import loader_for

if TYPE_CHECKING:
    from fastgen.kernels.shapes import masks as masks
    from fastgen.kernels.shapes import meshing as meshing
    from fastgen.kernels.shapes import tracing as tracing
else:
    __getattr__ = loader_for(__name__)
