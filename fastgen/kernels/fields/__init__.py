"""The numbers of fields and the bits of masks."""

from typing import TYPE_CHECKING

from fastgen.kernels.lazy import loader_for

if TYPE_CHECKING:
    from fastgen.kernels.fields import clouds as clouds
    from fastgen.kernels.fields import lattice as lattice
    from fastgen.kernels.fields import planes as planes
else:
    __getattr__ = loader_for(__name__)
