"""Cellular-automaton smoothing."""

from dataclasses import KW_ONLY
from typing import Annotated, Any

from pydantic import Field, PlainSerializer, PlainValidator, WithJsonSchema

from fastgen.core.checks import MAX_STEPS, one_of, whole
from fastgen.core.geometry import ENDLESS, Area
from fastgen.core.packing import Bits, allocate
from fastgen.core.rules import BORDERS, DEFAULT_RULE, TWO_RADIUS, UPDATES, Border, Rule, Update, as_rule
from fastgen.kernels.automaton.engine import Engine, Passes
from fastgen.kernels.bit_logic import select
from fastgen.maps import Batch, Grid
from fastgen.maps.patch import Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.engines import engine_for
from fastgen.pipeline.grids import changed
from fastgen.pipeline.parameters import count
from fastgen.pipeline.stage import Demands, Stage
from fastgen.stages.noise import Noise, smoothing_demands


def _one_spelling(given: object) -> str | Rule:
    rule = as_rule(given)
    return str(rule) if rule.is_on_neighbours or rule == TWO_RADIUS else rule


PassCount = Annotated[int, count("Smoothing passes.", 0, MAX_STEPS, usual=20)]
RuleField = Annotated[
    str | Rule,
    PlainValidator(_one_spelling),
    PlainSerializer(str),
    WithJsonSchema({"type": "string"}),
    Field(description="Counts of wall neighbours at which a wall is Born and Survives, or two-radius."),
]


class Smooth(Stage):
    """Apply a rule to every cell, several times.

    >>> print(fastgen.Sketch("......./......./......./...#.../......./......./.......").then(Smooth(1)).generate())
    #######
    ##...##
    #.....#
    #.....#
    #.....#
    ##...##
    #######
    """

    steps: PassCount = 5
    _: KW_ONLY
    rule: RuleField = DEFAULT_RULE
    update: Annotated[Update, Field(description="All cells at once, or in place by column or by row.")] = "synchronous"
    border: Annotated[Border, Field(description="What lies outside, or becomes of the outermost ring.")] = "ring"

    @property
    def halo(self) -> int:
        return self._passes(ENDLESS).halo

    @property
    def needs_whole(self) -> bool:
        return not self._passes(ENDLESS).is_local

    def added_to(self, earlier: Chain) -> Chain:
        """Plain smoothing straight after the noise is done by the noise's own kernel."""
        is_plain = type(self) is Smooth and self.update == "synchronous" and self.border == "ring"
        if is_plain and isinstance(noise := earlier.last, Noise) and not noise.passes.steps:
            return Chain(earlier.first_world).then(noise.smoothed(self._passes(earlier.world)))
        return earlier.then(self)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        passes = self._passes(context.world)
        engine = engine_for(context.backend)
        if patch.locked is not None and patch.locked.any():
            return Patch(_around_locks(patch, patch.locked, passes, engine), patch.area)
        bits = context.blank()
        engine.smooth(bits, wanted, patch.bits, patch.area, passes, None)
        return Patch(bits, wanted)

    def demands(self, backend: str) -> Demands:
        return smoothing_demands(backend, self._passes(ENDLESS))._replace(lock_slowdown=16)

    def _passes(self, world: Area) -> Passes:
        return Passes(as_rule(self.rule), self.steps, world, self.border, self.update)


def _around_locks(patch: Patch, locked: Bits, passes: Passes, engine: Engine) -> Bits:
    """The patch is smoothed as if it were the world. Where it is not, that spoils only cells of its halo."""
    bits = allocate(len(patch.bits), patch.area)
    source = patch.bits
    if passes.border == "ring":  # The ring is drawn first, and spares any locked floor on it.
        engine.smooth(bits, patch.area, source, patch.area, passes._replace(steps=0), None)
        source = select(locked, source, bits)
        passes = passes._replace(border="keep")
    world = patch.area.relative_to(patch.area)
    engine.smooth(bits, world, source, world, passes._replace(world=world), locked)
    return bits


def smooth(
    grid: Grid | Batch,
    steps: int = 5,
    *,
    rule: str | Rule = DEFAULT_RULE,
    update: str = "synchronous",
    border: str = "wall",
    locked: Grid | Batch | None = None,
    backend: str = "auto",
    threads: int | None = None,
) -> Any:
    """Apply a rule to every cell of a grid, or of each in a batch.

    Args:
        grid: A Map or a Batch, which gives the same, or an array, which gives bools.
        steps: The number of passes.
        rule: A `Rule`, or its text.
        update: "synchronous" changes all cells at once. "by-row" works in place, y outer and x inner, and
            "sequential" x outer and y inner.
        border: Outside is "wall" or "floor", or the map's other side with "wrap". With "ring" the outermost cells are
            wall throughout, and with "keep" they stay as they are; outside is then wall.
        locked: A mask of cells that must not change, shaped like the grid; for a batch, one for all or one each.
        backend: "auto", "numba", "scipy" or "cuda". All give the same cells.
        threads: None is all cores.

    >>> smooth([[0, 0, 0], [0, 1, 0], [0, 0, 0]], steps=1).astype(int).tolist()
    [[1, 0, 1], [0, 0, 0], [1, 0, 1]]
    """
    one_of("update", update, UPDATES)
    one_of("border", border, BORDERS)
    rule = rule if type(rule) is str else as_rule(rule)  # Text is quicker to look up than a Rule.
    steps = whole("steps", steps, 0, MAX_STEPS)
    return changed(grid, backend, threads, locked, Smooth, steps=steps, rule=rule, update=update, border=border)
