"""Reading a recipe from the text that `repr` gives. As with a field, Python parses the text, but none of it is run.

>>> read_recipe("recipe", "Cave(80, 50, fill=(0.4, 0.5)).then(Paint('moss', Floor))")
Cave(80, 50, fill=(0.4, 0.5)).then(Paint('moss', Floor))
"""

import ast
from typing import Any

from fastgen.core.rules import Rule
from fastgen.fields.text import Reader
from fastgen.pipeline.expression import MAX_DEPTH
from fastgen.recipes.as_data import RECIPES, STAGES
from fastgen.recipes.recipe import MAX_NESTING, MAX_TEXT, Recipe


def read_recipe(parameter: str, text: str) -> Any:
    """What `text` stands for. A mistake raises a ValueError that has a `span_of`."""
    return _RecipeReader(parameter, text).read()


class _RecipeReader(Reader):
    max_length = MAX_TEXT
    max_depth = MAX_DEPTH + 2 * MAX_NESTING  # Each recipe adds a `then` and a stage around its deepest field.

    def __init__(self, parameter: str, text: str) -> None:
        super().__init__(parameter, text)
        self.names |= RECIPES | STAGES | {"Rule": Rule}

    def _function(self, node: ast.expr, depth: int) -> Any:
        match node:
            case ast.Attribute(ast.Name("Rule"), "parse"):
                return Rule.parse
            case ast.Attribute(recipe, "then") if isinstance(owner := self._value(recipe, depth), Recipe):
                return owner.then
        return super()._function(node, depth)

    def _argument(self, node: ast.expr, depth: int) -> Any:
        match node:
            case ast.Constant(None | bool() as value):
                return value
            case ast.Tuple(items):
                return tuple(self._argument(item, depth + 1) for item in items)
            case ast.List(items):
                return [self._argument(item, depth + 1) for item in items]
        return super()._argument(node, depth)
