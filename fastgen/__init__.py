"""Fast 2D tile maps. Arrays are `[y, x]`, and True is wall.

>>> Cave(80, 50).generate(seed=7).walls.shape
(50, 80)
"""

from fastgen import directions, reference, unity
from fastgen.algorithms.autotile import autotile
from fastgen.algorithms.partition import binary_space_partition
from fastgen.algorithms.paths import distances
from fastgen.algorithms.regions import connect, cull, floor_regions
from fastgen.algorithms.smoothing import smooth
from fastgen.algorithms.survey import endpoints, metrics
from fastgen.algorithms.walks import random_walk, random_walk_corridor
from fastgen.formats import load, save
from fastgen.geometry import Point
from fastgen.jobs import generate_to, to_dask
from fastgen.maps import Batch, Map
from fastgen.recipes import Cave, CorridorDungeon, EndlessCave, RoomDungeon, UnityCave, WalkDungeon
from fastgen.rules import Rule
from fastgen.streams import Random

__all__ = [
    "Batch",
    "Cave",
    "CorridorDungeon",
    "EndlessCave",
    "Map",
    "Point",
    "Random",
    "RoomDungeon",
    "Rule",
    "UnityCave",
    "WalkDungeon",
    "autotile",
    "binary_space_partition",
    "connect",
    "cull",
    "directions",
    "distances",
    "endpoints",
    "floor_regions",
    "generate_to",
    "load",
    "metrics",
    "random_walk",
    "random_walk_corridor",
    "reference",
    "save",
    "smooth",
    "to_dask",
    "unity",
]
