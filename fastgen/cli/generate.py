"""The commands that make maps: one for each recipe, and `run` for a recipe file."""

import math
from pathlib import Path
from typing import Any

import click

from fastgen.cli.cluster import cluster_options
from fastgen.cli.options import FORMAT_OPTIONS, THEN, field_options, given, whole_numbers, window_option
from fastgen.cli.terminal import draw
from fastgen.core.checks import fits_in_memory
from fastgen.core.seeds import Seed
from fastgen.formats import recipe_file
from fastgen.formats.local_path import local_path
from fastgen.jobs import generate_to
from fastgen.jobs.to_disk import in_slices
from fastgen.pipeline.declaration import parameters, positional, summary
from fastgen.pipeline.engines import BACKENDS
from fastgen.recipes.as_data import RECIPES
from fastgen.recipes.as_text import flag, stages_from_text
from fastgen.recipes.request import Request


def _seed_range(text: str) -> range:
    start, stop = whole_numbers(text, "A:B", "0:1000")
    if stop <= start:
        raise click.UsageError(f"--seeds {start}:{stop} holds no seed: the second number should be the larger")
    return range(start, stop)


JOB_OPTIONS = [
    THEN,
    click.Option(["--seed"], help="An int or any text.  [default: a fresh one, printed]"),
    click.Option(
        ["--seeds"], type=_seed_range, metavar="A:B", help="Make a batch, from seed A up to but not including B."
    ),
    window_option("Make only this rectangle."),
    click.Option(["-o", "--output"], type=Path, metavar="FILE", help="Save here; {seed} gives a file a map."),
    *FORMAT_OPTIONS,
    click.Option(["--backend"], type=click.Choice(BACKENDS), default="auto", help="All give the same map."),
    click.Option(["--threads"], type=int, help="[default: all cores]"),
    click.Option(["--scheduler"], metavar="ADDRESS", help="Run on this Dask cluster."),
]


def recipe_command(word: str) -> click.Command:
    """The command for the family of recipes whose `command` starts with `word`.

    The usual one has just that word. A variant adds what picks it: "endless" as the size, or a flag.
    """
    variants = {kind.command.partition(" ")[2]: kind for kind in RECIPES.values() if kind.command.split()[0] == word}
    usual = variants[""]
    flags = [variant for variant in variants if variant.startswith("--")]

    def size_from(text: str) -> dict[str, int]:
        if "endless" in variants and text.lower() == "endless":
            return {}
        width, height = whole_numbers(text, "WIDTHxHEIGHT", "120x40")
        return {"width": width, "height": height}

    def run(**options: Any) -> None:
        options = given(options)
        size = options.pop("size", None)
        picked = [each for each in flags if options.pop(each[2:], False)]
        if picked and not size:
            raise ValueError(f"{picked[0]} needs a size: {variants[picked[0]].__name__} cannot be endless")
        if picked:
            kind = variants[picked[0]]
        elif size == {}:
            kind = variants["endless"]
        else:
            kind = usual
        fields = {name: options.pop(name) for name in parameters(usual) if name in options}
        if unknown := fields.keys() - parameters(kind).keys():
            raise ValueError(f"--{flag(min(unknown))} does not apply to {kind.__name__}")
        run_job(kind(**size or {}, **fields), options)

    if (names := positional(usual)) == ["width", "height"]:
        arguments = [click.Argument(["size"], type=size_from, metavar="SIZE")]
        or_endless = ", or endless with --window" if "endless" in variants else ""
        notes = [f"SIZE is WIDTHxHEIGHT{or_endless}."]
    else:
        arguments = [click.Argument([name]) for name in names]
        notes = [f"{name.upper()}: {parameters(usual)[name]['description']}" for name in names]
    switches = [click.Option([each], is_flag=True, help=summary(variants[each])) for each in flags]
    options = [*arguments, *field_options(usual), *switches, *JOB_OPTIONS]
    return click.Command(word, callback=run, params=options, help="\n\n".join([summary(usual), *notes]))


@click.command("run", params=[click.Argument(["file"], type=local_path), *JOB_OPTIONS])
def run_file(file: Path, **options: Any) -> None:
    """Make what a .toml or .json recipe file describes."""
    recipe, choices = recipe_file.read(file)
    options = given(options)
    # A typed option overrides those of the file's choices that cannot go with it.
    for typed, ruled_out in (("seed", ["seeds"]), ("seeds", ["seed", "window"]), ("window", ["seeds"])):
        if typed in options:
            choices = {name: value for name, value in choices.items() if name not in ruled_out}
    run_job(recipe, choices | options)


def run_job(recipe: Any, options: dict[str, Any]) -> None:
    """`options` are those of `JOB_OPTIONS` that were given."""
    recipe = recipe.then(*stages_from_text(options.pop("then", ())))
    wanted = {name: options.pop(name, None) for name in ("seed", "seeds", "window")}
    request = Request.checked(recipe, **wanted)
    if output := options.pop("output", None):
        with cluster_options(options.pop("scheduler", None)) as cluster:
            seed = generate_to(output, recipe, progress=True, **wanted, **options, **cluster)
    else:
        seed = _draw_all(request, options)
    if wanted["seed"] is None and not request.is_batch:
        click.echo(f"seed: {seed}", err=True)


def _draw_all(request: Request, options: dict[str, Any]) -> Seed:
    if idle := options.keys() - {"backend", "threads"}:
        raise ValueError(f"--{flag(min(idle))} needs a file: add -o FILE")
    fits_in_memory(math.prod(request.shape[-2:]), "drawing this map, not saving it with -o,")
    for part in in_slices(request):
        draw(part.make(**options))
    return request.seeds[0]
