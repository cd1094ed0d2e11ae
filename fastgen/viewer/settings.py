"""A recipe and a seed as the page's controls hold them: as text, which may be wrong."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, Field

from fastgen.core.checks import blame, place_of
from fastgen.core.seeds import seed_text
from fastgen.pipeline.declaration import parameters
from fastgen.recipes.as_data import kind_named
from fastgen.recipes.as_text import field_texts, typed
from fastgen.recipes.recipe import Recipe
from fastgen.recipes.request import Request

MOST_STAGES = 24

_FIRST_SIZE = {"width": 240, "height": 160}
_MISTAKES = ValueError, TypeError


def first_texts(kind: type) -> dict[str, str]:
    """One to start with, for each field that has no default."""
    needed = ((name, schema) for name, schema in parameters(kind).items() if "default" not in schema)
    return {name: str(schema.get("examples", [_FIRST_SIZE.get(name, "")])[0]) for name, schema in needed}


class Part(BaseModel):
    """The recipe, or one of the stages after it."""

    kind: str
    fields: dict[str, str] = {}

    def made(self, role: str) -> Any:
        schemas = parameters(kind := kind_named(role, self.kind))
        texts = ((name, self.fields.get(name, ""), schema) for name, schema in schemas.items())
        return kind(**{name: typed(text, schema) for name, text, schema in texts if not _is_unset(text, schema)})

    def undone(self, role: str) -> Iterator[tuple[str, "Part"]]:
        """With each field as it started. Those that have a default come first, as the likelier to blame."""
        for name in sorted(self.fields, key=(first := first_texts(kind_named(role, self.kind))).__contains__):
            yield name, Part(kind=self.kind, fields=self.fields | {name: first.get(name, "")})


class Settings(BaseModel):
    parts: list[Part] = Field(min_length=1, max_length=1 + MOST_STAGES)
    seed: str
    upto: int | None = Field(default=None, ge=0)  # the last part to run, if not all of them

    @staticmethod
    def of(request: Request) -> "Settings":
        parts = [Part(kind=type(part).__name__, fields=field_texts(part)) for part in request.recipe.parts]
        return Settings(parts=parts, seed=seed_text(request.seeds[0]))

    def recipes(self) -> tuple[Recipe, Recipe]:
        """The recipe as far as `upto`, and all of it."""
        made = []
        for index, part in enumerate(self.parts):
            try:
                made.append(part.made(_role(index)))
            except _MISTAKES as error:
                raise blame(error, index, *place_of(error)) from None
        base, *added = made
        return base.then(*added[: self.upto]), base.then(*added)

    def checked(self, check: Callable[[Recipe], None]) -> tuple[Recipe, Recipe]:
        """`recipes`, if the first passes `check`. Otherwise the error's place lists the controls that could mend it."""
        try:
            shown, whole = self.recipes()
            check(shown)
        except _MISTAKES as error:
            raise blame(error, *self._cures(check), *_named_by(error)) from None
        return shown, whole

    def _cures(self, check: Callable[[Recipe], None]) -> Iterator[str]:
        for control, trial in self._undone():
            with suppress(*_MISTAKES):
                check(trial.recipes()[0])
                yield control

    def _undone(self) -> Iterator[tuple[str, "Settings"]]:
        """With each field as it started, and then without each stage."""
        for index, part in enumerate(self.parts):
            for name, undone in part.undone(_role(index)) if part.fields else ():
                parts = [*self.parts[:index], undone, *self.parts[index + 1 :]]
                yield f"{index}.{name}", self.model_copy(update={"parts": parts})
        for index in range(1, len(self.parts)):
            parts, upto = self.parts[:index] + self.parts[index + 1 :], self.upto and self.upto - (index <= self.upto)
            yield str(index), self.model_copy(update={"parts": parts, "upto": upto})


def _role(index: int) -> str:
    return "stage" if index else "recipe"


def _is_unset(text: str, schema: dict[str, Any]) -> bool:
    is_automatic = schema.get("default", 0) is None and schema["type"] != "string"
    return text.strip().lower() in ("", "auto" * is_automatic)


def _named_by(error: Exception) -> list[str]:
    match place_of(error):
        case (int(index), name, *_) if name not in ("recipe", "stage"):
            return [f"{index}.{name}", str(index)]
        case (int(index), *_):
            return [str(index)]
        case (name, *_):  # by the plan, which knows no parts
            return [f"0.{name}"]
    return []
