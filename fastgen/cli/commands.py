"""The list of commands. Only the one that runs is built, since their options take longer than a small map."""

from pkgutil import resolve_name
from typing import Any

import click

from fastgen.pipeline.declaration import summary
from fastgen.recipes.as_data import RECIPES


class _Listed(click.Command):
    """It stands for a command in `fastgen --help`, and hands over to the real one once it is picked.

    `place` is that one's module and name. A recipe's command has none, since it is built from the recipe.
    """

    def __init__(self, name: str, line: str, place: str | None = None) -> None:
        super().__init__(name, help=line)
        self.place = place

    def make_context(self, *arguments: Any, **settings: Any) -> click.Context:
        if self.place:
            return resolve_name(f"fastgen.cli.{self.place}").make_context(*arguments, **settings)
        from fastgen.cli.generate import recipe_command

        return recipe_command(str(self.name)).make_context(*arguments, **settings)


COMMANDS = [
    *(_Listed(kind.command, summary(kind)) for kind in RECIPES.values() if " " not in kind.command),
    _Listed("run", "Make what a recipe file describes.", "generate:run_file"),
    _Listed("convert", "Save a map in another format, changed if you wish.", "convert:convert"),
    _Listed("info", "Describe a saved map.", "info:info"),
    _Listed("view", "Tune a recipe, or look at a map, in a web page.", "view:view"),
    _Listed("warm", "Compile every kernel now.", "warm:warm"),
]
