"""One command for each recipe."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from fastgen.algorithms.engines import BACKENDS
from fastgen.cli.options import SEEDS, SIZE, field_options, flag
from fastgen.cli.terminal import draw
from fastgen.formats import save
from fastgen.jobs import generate_to
from fastgen.recipes import Cave, UnityCave
from fastgen.recipes.fields import parameters
from fastgen.seeds import seed_or_fresh

# Up to this many cell updates, scipy is done before numba has loaded even a cached kernel.
_SMALL_JOB = 2**25


def recipe_command(kind: Any) -> click.Command:
    @click.command(kind.command, help=kind.__doc__, params=[*field_options(kind)])
    @click.argument("size", type=SIZE)
    @click.option("--seed", help="An int or any text.  [default: a fresh one, printed]")
    @click.option("--seeds", type=SEEDS, help="Make a batch, from seed A up to but not including B.")
    @click.option("-o", "--output", type=Path, metavar="FILE", help="Save here instead of drawing.")
    @click.option("--backend", type=click.Choice(BACKENDS), default="auto", help="All give the same map.")
    @click.option("--threads", type=int, help="[default: all cores]")
    def command(size: Any, seed: Any, seeds: Any, output: Any, backend: str, threads: Any, **fields: Any) -> None:
        recipe = _recipe(kind, size, fields)
        if seed is not None and seeds:
            raise ValueError("give --seed or --seeds, not both")
        if (
            backend == "auto"
            and isinstance(recipe, Cave)
            and len(seeds or [0]) * recipe.width * recipe.height * (recipe.steps + 1) <= _SMALL_JOB
        ):
            backend = "scipy"
        if seeds and output:
            return generate_to(output, recipe, seeds=seeds, backend=backend, threads=threads, progress=True)
        for each in seeds or [seed_or_fresh(seed)]:
            level = recipe.generate(each, backend=backend, threads=threads)
            save(output, level) if output else draw(level)
        if seed is None and not seeds:
            click.echo(f"seed: {level.seed}", err=True)

    if kind is Cave:
        command.params.insert(0, click.Option(["--unity"], is_flag=True, help=UnityCave.__doc__))
    return command


def _recipe(kind: Any, size: dict[str, int], options: dict[str, Any]) -> Any:
    kind = UnityCave if options.pop("unity", False) else kind
    source = click.get_current_context().get_parameter_source
    given = {name: value for name, value in options.items() if source(name) is not ParameterSource.DEFAULT}
    if unknown := given.keys() - parameters(kind).keys():
        raise ValueError(f"--{flag(min(unknown))} does not apply to {kind.__name__}")
    return kind(**size, **given)
