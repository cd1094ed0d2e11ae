"""One module for each generator."""

from fastgen.recipes.base import Recipe
from fastgen.recipes.cave import Cave, EndlessCave
from fastgen.recipes.corridor_dungeon import CorridorDungeon
from fastgen.recipes.room_dungeon import RoomDungeon
from fastgen.recipes.unity_cave import UnityCave
from fastgen.recipes.walk_dungeon import WalkDungeon

__all__ = ["Cave", "CorridorDungeon", "EndlessCave", "Recipe", "RoomDungeon", "UnityCave", "WalkDungeon"]
