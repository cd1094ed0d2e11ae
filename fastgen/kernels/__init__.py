"""The engines, in folders by subject. Canonical arrays go in, `out` is filled, and nothing is checked.

A module loads on first use, as `kernels.<subject>.<name>`.
"""

from functools import partial
from typing import TYPE_CHECKING

from fastgen.core import sources as sources  # It must see the files before any of them is imported.
from fastgen.kernels import automaton, dungeons, fields, paths, placing, regions, shapes
from fastgen.kernels.lazy import submodule

if TYPE_CHECKING:
    from fastgen.kernels import byte_cells as byte_cells
else:
    __getattr__ = partial(submodule, __name__)

__all__ = ["automaton", "dungeons", "fields", "paths", "placing", "regions", "shapes"]
