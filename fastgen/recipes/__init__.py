"""One module for each generator."""

from fastgen.recipes.base import Recipe
from fastgen.recipes.cave import Cave
from fastgen.recipes.unity_cave import UnityCave

__all__ = ["Cave", "Recipe", "UnityCave"]
