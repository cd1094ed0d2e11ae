"""How far each cell is from some others, for one who walks."""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import Annotated, NamedTuple

import numpy as np
import pydantic

from fastgen.analysis.costs import NO_COSTS, Costs
from fastgen.analysis.paths import COST_BYTES, SEARCH_BYTES, Steps, cells_within, steps_from
from fastgen.core.checks import bad_value, suggestion
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, crop, read_only
from fastgen.fields.algebra import MAX_NUMBER, Comparison, Field, Mask, Number, as_mask
from fastgen.fields.cells import Marked
from fastgen.fields.lattice import Lattice, Numbers, tiles
from fastgen.maps.given import layer_name
from fastgen.maps.patch import Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.declaration import unchecked

PLAIN_STEPS = unchecked(Number, value=1.0)


def _checked_cost(cost: Field) -> Field:
    """Refuse at once a cost that is wrong for any map. The search checks the others."""
    if isinstance(cost, Number) and cost.value <= 0:
        raise bad_value("cost", cost, "should be above 0")
    return cost


Cost = Annotated[
    Field,
    pydantic.AfterValidator(_checked_cost),
    pydantic.Field(description="Of entering each cell: above 0, or inf to close it."),
]


def _name_or_mask(given: object) -> str | Mask:
    return layer_name(given) if isinstance(given, str) else as_mask("source", given)


class _Search(NamedTuple):
    """A search that is kept for later stages."""

    steps: Steps
    inputs: tuple[Bits, Bits, Costs]  # It holds for as long as the sources, the walls and the costs stay like these.
    given: Patch | None  # They were last checked in this patch, as it was after the `earlier` steps.
    earlier: Chain


class Distance(Field):
    """Cardinal steps over the floor from the nearest of some cells. It is infinite where there is no way.

    Those cells are at 0, even if they are wall. All other walls are infinitely far, so no comparison holds there.

    >>> from fastgen.fields import X
    >>> print(fastgen.Sketch("#.....#..").then(fastgen.stages.Paint("wall", Distance(X < 1) > 3)).generate())
    #...###..
    """

    source: Annotated[
        str | Mask,
        pydantic.PlainValidator(_name_or_mask),
        pydantic.Field(description="A mask, or the name of places or of a layer."),
    ]
    _: KW_ONLY
    cost: Cost = PLAIN_STEPS

    reads_map = True
    reads_whole = True
    needs_size = True

    @property
    def infinities(self) -> set[float]:
        return {math.inf}

    @property
    def has_costs(self) -> bool:
        return self.cost != PLAIN_STEPS

    @property
    def working_bytes(self) -> int:
        return SEARCH_BYTES + COST_BYTES * self.has_costs

    @property
    def names(self) -> set[str]:
        return super().names | ({self.source} if isinstance(self.source, str) else set())

    @property
    def effort(self) -> int:
        return 16 + super().effort

    def at(self, context: Context, lattice: Lattice) -> Numbers:
        lengths = self._steps(context).lengths[:, *lattice.area.relative_to(context.world).slices()]
        return lengths.astype(np.float64, copy=False)  # Arithmetic on float32 would round differently.

    def scores(self, context: Context) -> Iterator[tuple[slice, Numbers]]:
        """The search's own numbers, which rank the same without being widened."""
        if self.is_kept_in(context):
            yield slice(None), self.kept_steps(context).lengths
        else:
            for maps, own, _ in tiles(context, context.world, 1, is_whole=True):
                yield maps, self._steps(own).lengths

    def compared(self, symbol: str, other: Field) -> Mask:
        if isinstance(other, Number) and not self.has_costs:
            return unchecked(_Reach, left=self, symbol=symbol, right=other).within_limits()
        return super().compared(symbol, other)

    def is_kept_in(self, context: Context) -> bool:
        return context.job.kept is not None and self in context.job.kept

    def kept_steps(self, context: Context) -> Steps:
        """Its numbers in the whole world. It searches all of a stage's maps at once, unless the last search holds."""
        if context.subset:
            lengths, reached = self.kept_steps(context.subset.context)
            return Steps(lengths[context.subset.maps], reached[context.subset.maps])
        assert context.job.kept is not None
        last: _Search | None = context.job.kept[self]
        if last and last.given is context.given and last.earlier is context.earlier:
            return last.steps
        sources, walls, width = self.search_in(context)
        costs = self._costs(context)
        inputs = sources.copy(), walls.copy(), costs  # A later stage may change those cells in place.
        if last and last.steps.lengths.shape[2] == width and all(map(np.array_equal, last.inputs, inputs)):
            steps = last.steps
        else:
            steps = Steps(*map(read_only, steps_from(sources, walls, width, costs, context.naming)))
        context.job.kept[self] = _Search(steps, inputs, context.given, context.earlier)
        return steps

    def _steps(self, context: Context) -> Steps:
        if self.is_kept_in(context):
            return self.kept_steps(context)
        return steps_from(*self.search_in(context), self._costs(context), context.naming)

    def _costs(self, context: Context) -> Costs:
        return self.cost._values(context, context.world) if self.has_costs else NO_COSTS

    def search_in(self, context: Context) -> tuple[Bits, Bits, int]:
        """The cells to start from, the walls and the width."""
        patch = context.given
        assert patch is not None  # `check` has refused any use without one.
        source = self.source
        if isinstance(source, str):
            names = [*patch.marks.places, *patch.layers]
            if source not in names:
                cure = suggestion(source, names) if names else f"put a stage such as Pick({source!r}) before it"
                raise ValueError(f"{context.naming(0)}{self!r} finds no places and no layer by that name: {cure}")
            source = unchecked(Marked, name=source)
        return source.bits(context, patch.area), patch.bits, patch.area.width


class _Reach(Comparison):
    """A distance compared with a number. Its searches keep a bit for each cell and no number, and can stop early."""

    def words(self, context: Context, area: Area) -> Bits:
        number = self.right.value
        limit = math.floor(number) if self.symbol in ("<=", ">") else math.ceil(number) - 1
        near = cells_within(limit, *self.left.search_in(context))
        found = near if "<" in self.symbol else self._reached(context) & ~near
        return found if area == context.world else crop(found, area.relative_to(context.world))

    def _reached(self, context: Context) -> Bits:
        if self.left.is_kept_in(context):
            return self.left.kept_steps(context).reached
        return cells_within(MAX_NUMBER, *self.left.search_in(context))
