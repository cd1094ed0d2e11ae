"""Fast 2D tile maps. Arrays are `[y, x]`, and True is wall.

>>> Cave(80, 50).generate(seed=7).walls.shape
(50, 80)
"""

from fastgen import directions, reference, unity
from fastgen.algorithms.partition import binary_space_partition
from fastgen.algorithms.smoothing import smooth
from fastgen.algorithms.walks import random_walk, random_walk_corridor
from fastgen.formats import save
from fastgen.maps import Batch, Map
from fastgen.recipes import Cave, UnityCave
from fastgen.rules import Rule
from fastgen.streams import Random

__all__ = [
    "Batch",
    "Cave",
    "Map",
    "Random",
    "Rule",
    "UnityCave",
    "binary_space_partition",
    "directions",
    "random_walk",
    "random_walk_corridor",
    "reference",
    "save",
    "smooth",
    "unity",
]
