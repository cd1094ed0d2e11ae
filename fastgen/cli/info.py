"""`fastgen info`: what a saved map is like, and how to make it again."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

from fastgen import metrics
from fastgen.analysis.streamed import region_figures
from fastgen.cli.options import LOAD_OPTIONS, given, window_option
from fastgen.core.geometry import Area
from fastgen.core.packing import held_cells
from fastgen.core.seeds import seed_text
from fastgen.formats.local_path import local_path
from fastgen.formats.metadata import describe
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.saved import Saved, open_saved
from fastgen.maps import Batch, Map, patch_of
from fastgen.maps.provenance import Provenance
from fastgen.recipes.as_code import command_line, python_line

# A map of more cells gets only the figures that can be worked out band by band.
_MOST_MEASURED = 2**28


@click.command(params=[*LOAD_OPTIONS, window_option("Describe only this rectangle.")])
@click.argument("file", type=local_path)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the figures of every map of a batch.")
def info(file: Path, window: Area | None, as_json: bool, **options: Any) -> None:
    """Show a saved map's size, metrics and layers, and the command that makes it again."""
    facts = _facts(open_saved(file, window, **given(options)))
    click.echo(json.dumps(facts) if as_json else "\n".join(f"{name:<14} {text}" for name, text in _summary(facts)))


def _facts(saved: Saved) -> dict[str, Any]:
    request = saved.request
    record = describe(saved.provenance)
    facts: dict[str, Any] = {"width": saved.shape[-1], "height": saved.shape[-2], "recipe": record.get("recipe")}
    if len(saved.shape) == 3:
        facts |= {"maps": saved.shape[0], "seeds": record.get("seeds")}
    else:
        seeds = saved.provenance.seeds
        facts |= {"seed": seed_text(seeds[0]) if seeds else None, "origin": record.get("origin")}
    layer_cells = Counter[str]()
    is_too_large = held_cells(saved.shape[-1], saved.shape[-2]) > _MOST_MEASURED
    # Only a path's length needs the start and exit.
    outgoing = saved.outgoing(with_marks=not is_too_large)
    figures = _figures(outgoing._replace(parts=_counting_layers(outgoing.parts, layer_cells)), is_too_large)
    return facts | {
        "metrics": figures,
        "layers": {name: cells / max(math.prod(saved.shape), 1) for name, cells in layer_cells.items()},
        "command": request and command_line(request),
        "python": request and python_line(request),
        "note": saved.caveat or _why_no_command(saved.provenance),
    }


def _why_no_command(provenance: Provenance) -> str | None:
    if not provenance.other_version:
        return None
    name, then, now = provenance.changed_part()
    return f"made by version {then} of {name}; this fastgen has version {now}, which gives other maps, so keep the file"


def _counting_layers(parts: Iterable[Map | Batch], layer_cells: Counter[str]) -> Iterator[Map | Batch]:
    """The same parts, whose layers are counted as they pass, so that a store is read only once."""
    for part in parts:
        for name, plane in patch_of(part).layers.items():
            layer_cells[name] += int(np.bitwise_count(plane).sum())
        yield part


def _figures(outgoing: Outgoing, is_too_large: bool) -> dict[str, Any]:
    if is_too_large:
        found = [region_figures(rows, outgoing.width, outgoing.height) for rows in outgoing.rows_of_each()]
    else:
        found = [metrics(maps) for maps in outgoing.parts]
    found = found or [metrics(np.empty((0, 1, 1), bool))]
    figures = {name: np.concatenate([np.ravel(each[name]) for each in found]).tolist() for name in found[0]}
    # A digest is given as text, since many JSON readers round large numbers.
    if "digest" in figures:
        figures["digest"] = [f"{each:016x}" for each in figures["digest"]]
    return figures if outgoing.is_batch else {name: each for name, (each,) in figures.items()}


def _summary(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "size", f"{facts['width']}x{facts['height']}"
    if "maps" in facts:
        yield "maps", f"{facts['maps']:,}"
    if recipe := facts["recipe"]:
        yield "recipe", ", then ".join([recipe["recipe"], *(each["stage"] for each in recipe.get("stages", []))])
    if (seed := facts.get("seed")) is not None:
        yield "seed", seed if seed.isprintable() else repr(seed)
    for name, value in facts["metrics"].items():
        if not isinstance(value, list):
            yield name, f"{value:.4f}" if isinstance(value, float) else str(value)
        elif name == "digest":
            yield "distinct", f"{len(set(value)):,}"
        elif value:
            yield name, f"mean {np.mean(value):.4g}, from {min(value):.4g} to {max(value):.4g}"
    for name, share in facts["layers"].items():
        yield "layer", f"{name}, on {100 * share:.3g}% of the cells"
    yield from ((name, facts[name]) for name in ("command", "python", "note") if facts[name])
