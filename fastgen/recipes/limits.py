"""Amounts of work that dungeons refuse, and what their walks cost."""

from fastgen.core.geometry import Area
from fastgen.core.packing import held_cells


def walking_cost(world: Area, steps: int) -> int:
    """The `cost` of each cell of a dungeon whose walks take `steps` steps in all."""
    return 64 + 96 * steps // held_cells(world.width, world.height)


def check_steps(world: Area, steps: int, cause: str) -> None:
    """Refuse walks that would go on long after they had covered the map."""
    if steps > (most := max(2**30, 64 * world.width * world.height)):
        raise ValueError(f"{cause} make {steps:,} steps: should be at most {most:,} for this size")
