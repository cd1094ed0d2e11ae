"""Recipes as plain data, for files. Data names only fastgen's own recipes and stages, never code to import."""

from collections.abc import Mapping
from typing import Any

from fastgen import recipes, stages
from fastgen.core.checks import bad_type, bad_value, blame, place_of, suggestion
from fastgen.pipeline.declaration import Declaration, chosen_fields, field_values, model
from fastgen.pipeline.expression import expressions_in
from fastgen.recipes.recipe import MAX_TEXT, Recipe


def _exported(package: Any) -> dict[str, Any]:
    return {name: getattr(package, name) for name in dir(package)}


RECIPES = {name: kind for name, kind in _exported(recipes).items() if hasattr(kind, "command")}
STAGES = {name: kind for name, kind in _exported(stages).items() if kind.is_plain_data}

_KINDS = {"recipe": RECIPES, "stage": STAGES}  # A table names its class under one of these keys.


def is_portable(recipe: Recipe) -> bool:
    """Whether a recipe file can hold this recipe."""
    if any(type(part) not in (*RECIPES.values(), *STAGES.values()) for part in recipe.parts):
        return False
    if not all(is_portable(inner) and len(repr(inner)) <= MAX_TEXT for inner in recipe.inner_recipes):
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
    recipe: Recipe = from_table("recipe", fields)
    for index, table in enumerate(listed):  # Stages join one by one, to find the first that does not fit.
        try:
            recipe = recipe.then(from_table("stage", table))
        except (ValueError, TypeError) as error:
            raise blame(error, "stages", index, *place_of(error)[-1:]) from None
    return recipe


def kind_named(key: str, name: object) -> Any:
    """A recipe's or a stage's class, by its name or its command's, in any letter case."""
    given = str(name).lower()
    for known, kind in _KINDS[key].items():
        if given in (known.lower(), getattr(kind, "command", None)):
            return kind
    raise bad_value(key, name, suggestion(str(name).title(), _KINDS[key]))


def from_table(key: str, table: dict[str, Any]) -> Any:
    """Make whichever recipe or stage a table names under `key`."""
    fields = dict(table)
    return kind_named(key, fields.pop(key, None))(**fields)
