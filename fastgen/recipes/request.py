"""A recipe with its seeds and window: all that it takes to make a map or a batch."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fastgen.core.checks import brief
from fastgen.core.geometry import Area
from fastgen.core.packing import held_cells
from fastgen.core.seeds import Seed, as_seeds, seed_or_fresh
from fastgen.maps import Batch, Map, from_patch, patch_of
from fastgen.maps.patch import stacked
from fastgen.maps.provenance import Provenance
from fastgen.recipes.recipe import Recipe

PART_CELLS = 2**26  # A streaming job holds about this many cells at most for each task.


class Request(NamedTuple):
    recipe: Any
    seeds: Sequence[Seed]  # There is just one, unless it is a batch.
    is_batch: bool = False
    window: Area | None = None

    @staticmethod
    def checked(recipe: object, seed: object = None, seeds: object = None, window: Any = None) -> "Request":
        """Make a request from a caller's arguments. With no seed at all, a fresh one is drawn."""
        if not isinstance(recipe, Recipe):
            raise TypeError(f"recipe={brief(recipe)}: should be a recipe, such as Cave(64, 64)")
        if seeds is not None and (seed is not None or window is not None):
            raise ValueError(f"give seeds or a {'window' if seed is None else 'seed'}, not both")
        if window is not None:
            window = recipe.plan.window_area(window)
        else:
            recipe.whole_area()
        if seeds is None:
            return Request(recipe, (seed_or_fresh(seed),), False, window)
        return Request(recipe, as_seeds(seeds), True)

    @staticmethod
    def behind(provenance: Provenance, shape: tuple[int, ...]) -> "Request | None":
        """The request that makes these cells again, or None if it is unknown or would now give other cells."""
        recipe, seeds, origin, *_ = provenance
        if not recipe or seeds is None or provenance.other_version:
            return None
        return Request(recipe, seeds, len(shape) == 3, origin and Area(*origin, shape[-1], shape[-2]))

    @property
    def area(self) -> Area:
        return self.window or self.recipe.plan.world

    @property
    def shape(self) -> tuple[int, ...]:
        size = self.area.height, self.area.width
        return (len(self.seeds), *size) if self.is_batch else size

    @property
    def provenance(self) -> Provenance:
        if self.is_batch:
            return self.recipe.provenance(self.seeds)
        return self.recipe.provenance(self.seeds, self.window and self.window[:2])

    @property
    def has_windows(self) -> bool:
        """Whether its parts are windows. A batch is cut between its maps, unless each is large."""
        is_small_batch = self.is_batch and held_cells(*self.area[2:]) <= PART_CELLS
        return self.recipe.plan.has_windows and not is_small_batch

    def part(self, corner: Sequence[int], steps: Sequence[int]) -> "Request":
        """The part that starts at `corner` and has the size `steps`, along those axes of `shape` that can be cut."""
        seeds = self.seeds[corner[0] : corner[0] + steps[0]] if self.is_batch else self.seeds
        tile = Area(self.area.x + corner[-1], self.area.y + corner[-2], steps[-1], steps[-2])
        return self._replace(seeds=seeds, window=tile.within(self.area) if self.has_windows else None)

    def parts(self, steps: Sequence[int]) -> "Iterator[tuple[tuple[int, ...], Request]]":
        """Yield the corner and the request of each part, in order."""
        whole = self.area.relative_to(self.area)
        for first in range(0, len(self.seeds), steps[0]):
            for tile in whole.tiles(steps[-1], steps[-2]) if self.has_windows else [whole]:
                corner = (first, tile.y, tile.x)[-len(self.shape) :]
                yield corner, self.part(corner, steps)

    def make(self, backend: str = "auto", threads: int | None = None) -> Map | Batch:
        if self.window:
            made = [
                self.recipe.window(*self.window, seed=seed, backend=backend, threads=threads) for seed in self.seeds
            ]
            if not self.is_batch:
                return made[0]
            area = self.window.relative_to(self.window)
            return from_patch(stacked(map(patch_of, made), len(made), area), is_batch=True)
        if self.is_batch:
            return self.recipe.batch(self.seeds, backend=backend, threads=threads)
        return self.recipe.generate(self.seeds[0], backend=backend, threads=threads)
