"""Recipes as plain data, for files. Data names only fastgen's own recipes and stages, never code to import."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any, Union

from pydantic import AfterValidator, BeforeValidator, Discriminator, Tag, TypeAdapter, ValidationError

from fastgen import recipes, stages
from fastgen.core.checks import bad_type, bad_value, blame, place_of, suggestion
from fastgen.pipeline.declaration import Declaration, chosen_fields, explain, field_values, model
from fastgen.pipeline.expression import expressions_in
from fastgen.pipeline.stage import Stage
from fastgen.recipes.recipe import Recipe


def _exported(package: Any) -> dict[str, Any]:
    return {name: getattr(package, name) for name in dir(package)}


RECIPES = {name: kind for name, kind in _exported(recipes).items() if hasattr(kind, "command")}
STAGES = {name: kind for name, kind in _exported(stages).items() if kind.is_plain_data}

_KINDS = {"recipe": RECIPES, "stage": STAGES}  # A table names its class under one of these keys.


def is_portable(recipe: Recipe) -> bool:
    """Whether a recipe file can hold this recipe."""
    if any(type(part) not in (*RECIPES.values(), *STAGES.values()) for part in recipe.parts):
        return False
    return all(each.is_plain_data for part in recipe.parts for each in (part, *expressions_in(part)))


def to_dict(recipe: Recipe, defaults: bool = True) -> dict[str, Any]:
    base, *added = recipe.parts
    data = {"recipe": type(base).__name__} | plain_fields(base, defaults)
    listed = [{"stage": type(stage).__name__} | plain_fields(stage, defaults) for stage in added]
    return data | {"stages": listed} if listed else data


def plain_fields(part: Declaration, defaults: bool) -> dict[str, Any]:
    chosen = None if defaults else set(chosen_fields(part))
    return model(type(part)).model_construct(**field_values(part)).model_dump(mode="json", include=chosen)


def from_dict(data: Mapping[str, Any]) -> Recipe:
    fields = dict(data)
    listed = fields.pop("stages", [])
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise bad_type("stages", listed, 'should be a list of tables, such as [[stages]] with stage = "Connect"')
    return _read("recipe", fields).then(*stages_from(listed))


def stages_from(tables: Iterable[dict[str, Any]]) -> list[Stage]:
    made: list[Stage] = []
    try:
        for table in tables:
            made.append(_read("stage", table))
    except (ValueError, TypeError) as error:
        raise blame(error, "stages", len(made), *place_of(error)) from None
    return made


def kind_named(key: str, name: object) -> Any:
    """A recipe's or a stage's class, by its name or its command's, in any letter case."""
    if found := _tag(key, {key: name}):
        return _KINDS[key][found]
    raise bad_value(key, name, suggestion(str(name).title(), _KINDS[key]))


def _read(key: str, table: dict[str, Any]) -> Any:
    try:
        return _union(key).validate_python(table)
    except ValidationError as failure:
        error = failure.errors()[0]
        raise explain(kind_named(key, table.get(key)), error | {"loc": error["loc"][1:]}) from None


@cache
def _union(key: str) -> TypeAdapter[Any]:
    """A validator that builds whichever recipe or stage a table names under `key`."""

    def member(name: str, kind: Any) -> Any:
        without_key = BeforeValidator(lambda table: {name: table[name] for name in table if name != key})
        return Annotated[model(kind), without_key, AfterValidator(lambda fields: kind(**vars(fields))), Tag(name)]

    def tag(table: dict[str, Any]) -> str | None:
        return _tag(key, table)

    members = tuple(member(name, kind) for name, kind in _KINDS[key].items())
    union: Any = Annotated[Union[members], Discriminator(tag)]  # noqa: UP007
    return TypeAdapter(union)


def _tag(key: str, table: dict[str, Any]) -> str | None:
    """The name of the class that a table asks for under `key`, or None if there is no such class."""
    given = str(table.get(key)).lower()
    return next(
        (name for name, kind in _KINDS[key].items() if given in (name.lower(), getattr(kind, "command", 0))), None
    )
