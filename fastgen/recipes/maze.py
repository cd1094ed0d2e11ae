"""Mazes of long, winding passages."""

from dataclasses import KW_ONLY
from typing import Annotated

from pydantic import Field

from fastgen import kernels
from fastgen.core.checks import MAX_SIDE, check_sides, fits_in_memory
from fastgen.core.geometry import Area
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import Share, count
from fastgen.pipeline.stage import Corridors
from fastgen.recipes.recipe import Generator


class Maze(Generator):
    """Long, winding passages between walls one cell thick.

    Without `loops` there is exactly one way between any two places. A side of `n * (corridor + 1) + 1` cells fits
    exactly; in any other, the ring of wall takes the cells that are left over.

    >>> print(Maze(15, 7).generate(seed=7))
    ###############
    #.#...#.......#
    #.#.#.###.###.#
    #...#.#...#...#
    #.#####.###.###
    #.......#.....#
    ###############
    """

    command = "maze"

    _: KW_ONLY
    corridor: Annotated[int, count("Width of the passages.", 1, MAX_SIDE, usual=8)] = 1
    loops: Annotated[Share, Field(description="Share of the dead ends that are opened.")] = 0.0

    @property
    def straight_ways(self) -> Corridors:
        return Corridors(self.corridor, pitch=self.corridor + 1)

    def check(self, world: Area) -> None:
        check_sides(world, self.corridor + 2, f"for corridor={self.corridor}")

    def make(self, wanted: Area, context: Context) -> Patch:
        bits = context.blank()
        pitch = self.corridor + 1
        nodes = (self.width // pitch + 2) * (self.height // pitch + 5)
        fits_in_memory(bits.nbytes + 2 * nodes + self.width, f"a {self.width}x{self.height} maze")
        kernels.dungeons.maze.mazes(bits, (self.width, self.height), context.keys, self.corridor, self.loops)
        return Patch(bits, wanted)
