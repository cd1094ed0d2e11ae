"""The inner loops, in folders by subject. Each trusts the arrays that it is given, and writes its result to `out`.

A module loads on first use, as `kernels.<subject>.<name>`.
"""

from typing import TYPE_CHECKING

from fastgen.core import sources as sources  # It notes the state of each source file before any is imported.
from fastgen.kernels import automaton, dungeons, fields, paths, placing, regions, shapes
from fastgen.kernels.lazy import loader_for

if TYPE_CHECKING:
    from fastgen.kernels import byte_cells as byte_cells
else:
    __getattr__ = loader_for(__name__)

__all__ = ["automaton", "dungeons", "fields", "paths", "placing", "regions", "shapes"]
