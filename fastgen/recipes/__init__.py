"""One module for each generator."""

from fastgen.recipes.base import Recipe
from fastgen.recipes.cave import Cave

__all__ = ["Cave", "Recipe"]
