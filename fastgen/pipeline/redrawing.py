"""Drawing a map again when a stage finds that it lacks something, such as a site for a vault.

Each seed gets the first of its tries that works, so the result does not depend on which maps are tried together.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import Place, blame, brief
from fastgen.core.geometry import Area
from fastgen.core.packing import held_cells
from fastgen.core.seeds import Seed
from fastgen.maps.marks import Rows
from fastgen.maps.patch import Patch, stacked

MOST_TRIES = 200
MOST_NAMED = 5  # An error names up to so many seeds.
_FEWEST_TRIES = 3
_CELLS_FOR_TRIES = 2**26  # A large map gets only as many tries as make about so many cells in all.
_CELLS_AT_ONCE = 2**22


class Failure(NamedTuple):
    """What one step found wrong with some of the maps that it was given."""

    blamed: Place
    failed: NDArray[np.bool_]  # This has an entry for each map.
    explain: Callable[[int], str]  # It takes the index of a map that failed.


class Drawn(NamedTuple):
    """One try at each of some maps."""

    patch: Patch
    failures: list[Failure]

    @property
    def failed(self) -> NDArray[np.bool_]:
        failed = np.zeros(len(self.patch.bits), np.bool_)
        for failure in self.failures:
            failed |= failure.failed
        return failed


class HopelessError(ValueError):
    """Every try at a map has failed."""


def most_tries(world: Area) -> int:
    return min(max(_CELLS_FOR_TRIES // (world.width * world.height), _FEWEST_TRIES), MOST_TRIES)


def redrawn(first: Drawn, seeds: Sequence[Seed], draw: Callable[[Rows, Rows], Drawn]) -> Patch:
    """The maps of the `first` try, with each one that failed replaced by a later try.

    `draw` takes the indices of some maps, which may repeat, and the number of a try for each.
    """
    world = first.patch.area
    limit = most_tries(world)
    at_once = max(_CELLS_AT_ONCE // held_cells(world.width, world.height), 1)
    parts = [first.patch]
    kept = len(seeds)
    order = np.arange(len(seeds))  # Each map's index among those of all the parts.
    tried = np.ones(len(seeds), np.int64)
    waiting = np.flatnonzero(first.failed)
    depth = 1
    while len(waiting):
        group = waiting[: at_once // depth]
        indices, tries = group.repeat(depth), (tried[group, None] + np.arange(depth)).ravel()
        indices, tries = indices[tries < limit], tries[tries < limit]
        drawn = draw(indices, tries)
        tried[group] += depth

        good = np.flatnonzero(~drawn.failed)
        mended, firsts = np.unique(indices[good], return_index=True)
        parts.append(drawn.patch.of(good[firsts]))
        order[mended] = kept + np.arange(len(mended))
        kept += len(mended)
        waiting = np.setdiff1d(waiting, mended, assume_unique=True)
        if len(hopeless := waiting[tried[waiting] >= limit]):
            raise _refusal(first, seeds, hopeless.tolist(), limit)
        # Where few tries work, fewer maps get more tries each, so a hopeless recipe soon runs out of them.
        if 2 * len(mended) < len(group):
            depth = min(4 * depth, limit, max(at_once // MOST_NAMED, 1))
    return stacked(parts, kept, world).of(order)


def _refusal(first: Drawn, seeds: Sequence[Seed], hopeless: list[int], limit: int) -> HopelessError:
    index = hopeless[0]
    failure = next(each for each in first.failures if each.failed[index])
    message = f"{failure.explain(index)}. All {limit} tries at that seed's map failed"
    if others := [brief(seeds[each]) for each in hopeless[1:MOST_NAMED]]:
        message += f", and so did all at {'seeds' if others[1:] else 'seed'} {', '.join(others)}"
    return blame(HopelessError(message), *failure.blamed)
