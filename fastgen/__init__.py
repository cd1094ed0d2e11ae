"""Fast 2D tile maps. Arrays are `[y, x]`, and True is wall.

>>> Cave(80, 50).generate(seed=7).walls.shape
(50, 80)
"""

from fastgen import reference
from fastgen.algorithms.smoothing import smooth
from fastgen.formats import save
from fastgen.maps import Batch, Map
from fastgen.recipes import Cave
from fastgen.rules import Rule

__all__ = ["Batch", "Cave", "Map", "Rule", "reference", "save", "smooth"]
