"""The list of commands. Only the one that runs is built, since their options take longer than a small map."""

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any

import click

from fastgen.pipeline.declaration import summary
from fastgen.recipes.as_data import RECIPES


class _Listed(click.Command):
    """It stands for a command in `fastgen --help`, and hands over to the real one once it is picked."""

    def __init__(self, name: str, line: str, build: Callable[[], click.Command]) -> None:
        super().__init__(name, help=line)
        self.build = build

    def make_context(self, *arguments: Any, **settings: Any) -> click.Context:
        return self.build().make_context(*arguments, **settings)


def all_commands() -> list[click.Command]:
    return [
        *(_for_family(word, variants) for word, variants in _families().items()),
        _in_module("run", "generate:run_file", "Make what a recipe file describes."),
        _in_module("convert", "convert:convert", "Save a map in another format, changed if you wish."),
        _in_module("info", "info:info", "Describe a saved map."),
        _in_module("view", "view:view", "Tune a recipe, or look at a map, in a web page."),
        _in_module("warm", "warm:warm", "Compile every kernel now."),
    ]


def _in_module(name: str, place: str, line: str) -> click.Command:
    return _Listed(name, line, partial(resolve_name, f"fastgen.cli.{place}"))


def _for_family(word: str, variants: dict[str, Any]) -> click.Command:
    def build() -> click.Command:
        from fastgen.cli.generate import recipe_command

        return recipe_command(word, variants)

    return _Listed(word, summary(variants[""]), build)


def _families() -> dict[str, dict[str, Any]]:
    """The recipes that share a command, by its word and then by their variant.

    A recipe's `command` starts with the family's word. A variant adds what picks it: "endless" as the size, or a flag.
    """
    families: dict[str, dict[str, Any]] = {}
    for kind in RECIPES.values():
        word, _, variant = kind.command.partition(" ")
        families.setdefault(word, {})[variant] = kind
    return families
