"""Cellular-automata caves."""

from dataclasses import KW_ONLY
from functools import cached_property
from typing import Annotated

from pydantic import Field, PlainValidator, WithJsonSchema

from fastgen.algorithms.engines import call_cells, engine_for, pieces_for
from fastgen.checks import MAX_STEPS
from fastgen.geometry import Area
from fastgen.kernels.passes import Passes
from fastgen.recipes.base import Part, Recipe
from fastgen.recipes.fields import Height, Share, Width, recipe
from fastgen.rules import DEFAULT_RULE, Rule, as_rule
from fastgen.seeds import keys_of
from fastgen.threads import run_all


def _one_spelling(given: object) -> str | Rule:
    rule = Rule(**given) if isinstance(given, dict) else as_rule(given)
    return rule if rule.kernel else str(rule)


Fill = Annotated[Share, Field(description="Share of walls in the noise.")]
Steps = Annotated[int, Field(ge=0, le=MAX_STEPS, description="Smoothing passes.")]
RuleField = Annotated[
    str | Rule,
    PlainValidator(_one_spelling),
    WithJsonSchema({"type": "string"}),
    Field(description="Counts of wall neighbours at which a wall is Born and Survives."),
]


@recipe
class Cave(Recipe):
    """A cave: noise, smoothed by a cellular automaton, inside a ring of wall."""

    command = "cave"

    width: Width
    height: Height
    _: KW_ONLY
    fill: Fill = 0.45
    steps: Steps = 5
    rule: RuleField = DEFAULT_RULE

    def _make(self, part: Part) -> None:
        area, passes, keys = self._area, self._passes, keys_of(part.seeds)
        engine = engine_for(part.backend, passes.rule)
        run_all(
            lambda piece: engine.grow(part.bits, area, piece, keys, self.fill, passes),
            pieces_for(area, engine, passes, part.threads),
            part.threads,
        )

    def _slice_cells(self, backend: str) -> int:
        return call_cells(engine_for(backend, self._passes.rule), self.steps)

    @cached_property
    def _area(self) -> Area:
        return Area(0, 0, self.width, self.height)

    @cached_property
    def _passes(self) -> Passes:
        return Passes(as_rule(self.rule), self.steps, self._area.grown(-1))
