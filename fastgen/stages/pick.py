"""A given number of places, for a start, an exit or a boss."""

import zlib
from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np
import pydantic

from fastgen import kernels
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, read_only
from fastgen.fields.algebra import Field, Mask
from fastgen.fields.cells import Floor, places_in
from fastgen.maps.patch import PICKS, Patch
from fastgen.pipeline import parameters
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.stage import Additions, Demands, Stage
from fastgen.stages.new_places import barred_cells, listed, with_places

MAX_COUNT = 1_000_000


class Pick(Stage):
    """Choose some floor cells as named places: evenly, or those that are best.

    It never takes a cell that is a place already, nor one of a set piece unless `where` asks for that by name.

    >>> from fastgen.fields import Distance, X
    >>> level = fastgen.Sketch(".....#.").then(Pick("start", where=X < 1), Pick("exit", best=Distance("start")))
    >>> level.generate().places["exit"].tolist()
    [[4, 0]]
    """

    changes_cells = False
    needs_whole = "it chooses among all the cells of a map, where Scatter does not"

    name: Annotated[parameters.PlaceName, pydantic.Field(description="What the places are called.", examples=["start"])]
    _: KW_ONLY
    count: Annotated[int, parameters.count("How many to choose.", 1, MAX_COUNT, usual=20)] = 1
    where: Annotated[Mask, pydantic.Field(description="The cells to choose from.")] = Floor
    best: Annotated[
        Field | None,
        pydantic.Field(description="A field: the cells with its highest finite numbers win. The seed breaks ties."),
    ] = None

    @property
    def additions(self) -> Additions:
        return Additions(places=(self.name,), picks=True)

    def added_to(self, earlier: Chain) -> Chain:
        return earlier.then(self, version=2 if earlier.has_locks else 1)  # Version 1 could pick in a set piece.

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        chosen = self._choose(patch, wanted, context)
        places = listed(self.name, chosen, wanted)
        found = places.starts[1:] - places.starts[:-1]
        context.fail(found < self.count, lambda index: self._shortage(int(found[index]), patch.locked is not None))
        made = with_places(patch, self.name, places)
        return made._replace(planes={PICKS: chosen | patch.planes.get(PICKS, np.uint64(0))})

    def demands(self, backend: str) -> Demands:
        if self.best is None:
            return Demands(cost=1, most_cells=2**24)
        return Demands(cost=16 * self.best.effort, most_cells=2**24, working_bytes=24)

    def _choose(self, patch: Patch, wanted: Area, context: Context) -> Bits:
        """Choose among all the free cells, then replace the places that are barred. The others stay as they are."""
        free = np.bitwise_and(self.where.bits(context, wanted), Floor.bits(context, wanted), order="C")
        free &= ~places_in(patch, wanted)
        barred = barred_cells(self.where, patch, wanted, context)
        pools = [free] if patch.locked is None else [free, free & ~barred]
        best = self._take_best(pools, context)
        name = zlib.crc32(self.name.encode())
        kernels.placing.picking.draw(best[0], free, self.count, context.keys, name)
        if patch.locked is None:
            return best[0]
        chosen = best[1] | (best[0] & ~barred)
        kernels.placing.picking.draw(chosen, pools[1] & ~chosen, self.count, context.keys, ~name)
        return chosen

    def _take_best(self, pools: list[Bits], context: Context) -> list[Bits]:
        """For each pool of cells, those that win by their score alone. The pool keeps those that tie for the rest."""
        winners = [np.zeros_like(pool) for pool in pools]
        if self.best is not None:
            count = min(self.count, context.world.width * context.world.height)
            for maps, scores in self.best.scores(context):
                for chosen, pool in zip(winners, pools, strict=True):
                    kernels.placing.picking.take_best(chosen[maps], pool[maps], read_only(scores), count)
        return winners

    def _shortage(self, found: int, has_locks: bool) -> str:
        cures = ["lower count"] if found else []
        if self.where != Floor:
            cures.append("widen where")
        if self.best is not None and self.best.can_be_infinite:
            cures.append("connect the floor first")
        amount = f"only {found:,} of {self.count:,} free cells" if found else "no free cell"
        outside = " outside the set pieces" if has_locks else ""
        return f"found {amount} for {self.name!r}{outside}: {', or '.join(cures) or 'make a map with more floor'}"
