"""A recipe and a seed as the page's controls hold them: as text, which may be wrong.

An error that leaves here has as its place the controls that could mend it, the likeliest first. The control "2.steps"
is that field of the second stage, "2" is the stage itself, and "0.width" is a field of the recipe.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, Field

from fastgen.core.checks import blame, place_of
from fastgen.core.seeds import seed_text
from fastgen.pipeline.declaration import Declaration, parameters
from fastgen.recipes.as_data import RECIPES, STAGES, from_dict
from fastgen.recipes.as_text import field_texts, typed
from fastgen.recipes.recipe import Recipe
from fastgen.recipes.request import Request
from fastgen.stages import Cull

MOST_STAGES = 24

_KINDS = RECIPES | STAGES
_FIRST_SIZE = {"width": "240", "height": "160"}
_FIRST_CULL = {"min_floor": "30", "min_wall": "30"}  # With its defaults, a Cull does nothing.
_MISTAKES = ValueError, TypeError


def first_texts(kind: type) -> dict[str, str]:
    """The text that a new recipe or stage starts with, for each field whose default will not do."""
    if kind is Cull:
        return _FIRST_CULL
    needed = ((name, schema) for name, schema in parameters(kind).items() if "default" not in schema)
    return {name: str(schema.get("examples", [_FIRST_SIZE.get(name, "")])[0]) for name, schema in needed}


class Part(BaseModel):
    """The recipe, or one of the stages after it."""

    kind: str
    fields: dict[str, str] = {}

    @staticmethod
    def of(made: Declaration) -> "Part":
        at_default = dict.fromkeys(first_texts(type(made)), "")  # The page would give a missing field its first text.
        return Part(kind=type(made).__name__, fields=at_default | field_texts(made))

    @property
    def schemas(self) -> dict[str, dict[str, Any]]:
        """Those of its fields. An unknown kind has none, and is refused when the recipe is made."""
        return parameters(_KINDS[self.kind]) if self.kind in _KINDS else {}

    def table(self, role: str) -> dict[str, Any]:
        """What a recipe file would hold for it."""
        texts = ((name, self.fields.get(name, ""), schema) for name, schema in self.schemas.items())
        values = {name: typed(text, schema) for name, text, schema in texts if not _is_unset(text, schema)}
        return {role: self.kind, **values}

    def undone(self) -> Iterator[tuple[str, "Part"]]:
        """Copies that each have one field as it started. Fields with a default come first, as the likelier to blame."""
        first = first_texts(_KINDS[self.kind]) if self.schemas else {}
        for name in sorted(self.fields, key=first.__contains__):
            yield name, Part(kind=self.kind, fields=self.fields | {name: first.get(name, "")})


class Settings(BaseModel):
    parts: list[Part] = Field(min_length=1, max_length=1 + MOST_STAGES)
    seed: str

    @staticmethod
    def of(request: Request) -> "Settings":
        return Settings(parts=[*map(Part.of, request.recipe.parts)], seed=seed_text(request.seeds[0]))

    def checked(self, check: Callable[[Recipe], None]) -> Recipe:
        """`recipe`, once it has passed `check`."""
        try:
            recipe = self.recipe()
            check(recipe)
        except _MISTAKES as error:
            raise blame(error, *self._suspects(error, check)) from None
        return recipe

    def make(self, request: Request) -> Any:
        """The map of a request that these settings led to. Some mistakes only show now, as when two stamps overlap."""
        try:
            return request.make()
        except _MISTAKES as error:
            raise blame(error, *self._named_by(error)[:1]) from None

    def recipe(self) -> Recipe:
        first, *stages = self.parts
        return from_dict(first.table("recipe") | {"stages": [stage.table("stage") for stage in stages]})

    def _suspects(self, error: Exception, check: Callable[[Recipe], None]) -> list[str]:
        """An error that names a field or a stage is believed. But a map may be too small only for some other value."""
        named = self._named_by(error)
        if named and not _FIRST_SIZE.keys() & place_of(error):
            return named[:1]
        return [*self._cures(check), *named]

    def _named_by(self, error: Exception) -> list[str]:
        match place_of(error):
            case ("stages", int(index), *names):
                stage = self.parts[index + 1]
                return [*(f"{index + 1}.{name}" for name in names if name in stage.schemas), str(index + 1)]
            case (name, *_) if name in self.parts[0].schemas:
                return [f"0.{name}"]
        return []

    def _cures(self, check: Callable[[Recipe], None]) -> Iterator[str]:
        for control, parts in self._undone():
            with suppress(*_MISTAKES):
                check(Settings(parts=parts, seed=self.seed).recipe())
                yield control

    def _undone(self) -> Iterator[tuple[str, list[Part]]]:
        """The parts with one field as it started, for each field, and then the parts without each stage."""
        for index, part in enumerate(self.parts):
            for name, undone in part.undone():
                yield f"{index}.{name}", [*self.parts[:index], undone, *self.parts[index + 1 :]]
        for index in range(1, len(self.parts)):
            yield str(index), self.parts[:index] + self.parts[index + 1 :]


def _is_unset(text: str, schema: dict[str, Any]) -> bool:
    is_automatic = schema.get("default", 0) is None and schema["type"] != "string"
    return text.strip().lower() in ("", "auto" * is_automatic)
