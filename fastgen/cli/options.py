"""The options that several commands share, and those for a recipe's fields."""

import re
from typing import Any

import click
from click.core import ParameterSource

from fastgen.analysis.shapes import STYLES
from fastgen.core.geometry import Area
from fastgen.formats.pictures import COLOURINGS
from fastgen.pipeline.declaration import parameters
from fastgen.recipes.as_data import STAGES
from fastgen.recipes.as_text import PYTHON_TYPES, flag, typed


def whole_numbers(text: str, form: str, example: str) -> list[int]:
    """The numbers in an argument, which has fixed marks between them in the manner of `example`."""
    pattern = re.sub(r"\d+", r"\\s*(-?[0-9](?:_?[0-9])*)\\s*", example)
    if not (match := re.fullmatch(pattern, text, re.IGNORECASE)):
        raise click.BadParameter(f"{text!r} should be {form}, such as {example}")
    return [int(number) for number in match.groups()]


def window_option(purpose: str) -> click.Option:
    form = "X,Y,WxH"
    return click.Option(
        ["--window"], type=lambda text: Area(*whole_numbers(text, form, "0,0,120x40")), metavar=form, help=purpose
    )


THEN = click.Option(
    ["--then"],
    multiple=True,
    metavar="STAGE[:KEY=VALUE,...]",
    help="Go on with a stage; repeat it for more. "
    + "; ".join(f"{name.lower()}: {', '.join(kind.__signature__.parameters)}" for name, kind in STAGES.items()),
)

LOAD_OPTIONS = [
    click.Option(["--threshold"], type=float, metavar="GREY", help="From .png: greys below this, of 255, are walls."),
    click.Option(["--layer"], metavar="NAME", help="From Tiled: the tile layer to read."),
    click.Option(
        ["--walls"],
        metavar="WHICH",
        help="From text: the wall symbols, such as '#+~'. From .csv: the values. "
        "From Tiled: tile ids, such as 3,4,9, a type or a property.",
    ),
    click.Option(
        ["--skip-rows"], type=int, metavar="N", help="From text or .csv: skip so many lines, and look for no header."
    ),
]

FORMAT_OPTIONS = [
    click.Option(["--scale"], default=1, help=".png, .svg: pixels along the side of a cell."),
    click.Option(["--shrink"], default=1, help=".png: cells along the side of a pixel, for an overview."),
    click.Option(
        ["--colour", "--color"], type=click.Choice(COLOURINGS), help=".png: colour the floor, or draw the layers."
    ),
    click.Option(["--marks"], is_flag=True, help=".png: mark the start, the exit, doors and places."),
    click.Option(["--tileset"], metavar="FILE", help=".tmx, .tmj: draw with the terrain set of this .tsx or .tsj."),
    click.Option(["--wall"], metavar="TERRAIN", help=".tmx, .tmj: that tileset's terrain for walls."),
    click.Option(["--floor"], metavar="TERRAIN", help=".tmx, .tmj: that tileset's terrain for floor."),
    click.Option(["--place-classes/--no-place-classes"], help=".tmx, .tmj: give each place its name as its class."),
    click.Option(["--scenarios"], type=int, metavar="N", help=".map: also write N problems to FILE.scen."),
    click.Option(["--scenario-seed"], default="0", help=".map: the seed of those problems."),
    click.Option(["--packed/--no-packed"], default=True, help=".zarr: eight cells a byte, not one."),
    click.Option(
        ["--overwrite"], is_flag=True, help=".zarr: replace a store that holds another job. convert: let OUT be IN."
    ),
    click.Option(["--style"], type=click.Choice(STYLES), default="square", help=".svg: how outlines turn corners."),
    click.Option(["--wall-height"], default=1.0, help=".glb: in cells."),
]


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed."""
    source = click.get_current_context().get_parameter_source
    return {name: value for name, value in options.items() if source(name) is not ParameterSource.DEFAULT}


def field_options(kind: type) -> list[click.Option]:
    """An option for each of a recipe's keywords. The recipe itself checks the values."""
    return [_option(name, schema) for name, schema in parameters(kind).items() if "default" in schema]


def _option(name: str, schema: dict[str, Any]) -> click.Option:
    switch = schema["type"] == "boolean"
    # A share may be a range or a field, which is left as text for the recipe to read.
    kind: Any = (lambda text: typed(text, schema)) if schema["type"] == "number" else PYTHON_TYPES[schema["type"]]
    return click.Option(
        [f"--{flag(name)}/--no-{flag(name)}" if switch else f"--{flag(name)}"],
        type=click.Choice(schema["enum"]) if "enum" in schema else kind,
        metavar="VALUE" if schema["type"] == "number" else None,
        default=schema["default"],
        help=schema["description"],
    )
