"""`fastgen convert`: a map in another format, perhaps smoothed and cleaned on the way."""

import os
from pathlib import Path
from typing import Any

import click

from fastgen import connect, cull, save, smooth
from fastgen.cli.options import FORMAT_OPTIONS, LOAD_OPTIONS, THEN, field_options, given, window_option
from fastgen.core.rules import BORDERS, UPDATES
from fastgen.formats.local_path import local_path
from fastgen.formats.saved import Saved, open_saved
from fastgen.formats.table import format_of, is_store, warn_of_omissions, write
from fastgen.jobs.naming import PLACEHOLDER, path_for
from fastgen.jobs.to_disk import save_each
from fastgen.maps import Batch, Map
from fastgen.pipeline.grids import staged
from fastgen.recipes import Cave
from fastgen.recipes.as_text import stages_from_text

_SMOOTHING = "steps", "rule", "update", "border"
_CULLING = "min_floor", "min_wall"
_CONNECTING = "connect", "passage"

_OPTIONS = [
    click.Argument(["source"], type=local_path, metavar="IN"),
    click.Argument(["target"], type=local_path, metavar="OUT"),
    window_option("Read only this rectangle."),
    *LOAD_OPTIONS,
    click.Option(
        ["--steps"], type=int, help="Smoothing passes.  [default: none, or 5 with --rule, --update or --border]"
    ),
    click.Option(["--update"], type=click.Choice(UPDATES), help="How a pass updates cells."),
    click.Option(["--border"], type=click.Choice(BORDERS), help="What a pass does at the edge.  [default: wall]"),
    *(option for option in field_options(Cave) if option.name in ("rule", *_CULLING, *_CONNECTING)),
    THEN,
    *FORMAT_OPTIONS,
]


@click.command(params=_OPTIONS)
def convert(source: Path, target: Path, window: Any, **options: Any) -> None:
    """Save a map in another format, and on request smooth, cull or connect it, and then run stages.

    {seed} in OUT gives a file for each map of a batch. OUT may be IN with --overwrite. A whole Tiled map needs no such
    option, since it keeps the rest of its file.
    """
    options = given(options)
    changes = {name: options.pop(name) for name in (*_SMOOTHING, *_CULLING, *_CONNECTING) if name in options}
    if "passage" in changes and not changes.get("connect"):
        raise ValueError("--passage needs --connect")
    changes = {name: value for name, value in changes.items() if value is not False}
    stages = stages_from_text(options.pop("then", ()))
    format_of(target)
    load_options = {each.name: options.pop(each.name) for each in LOAD_OPTIONS if each.name in options}
    saved = open_saved(source, window, **load_options)
    may_overwrite = options.get("overwrite") if is_store(target) else options.pop("overwrite", False)
    if not may_overwrite and (path := _over_source(source, target, saved)) and not _keeps_rest(source, target, window):
        raise ValueError(
            f"{path}: saving over the source may lose some of what it holds; use another name, or add --overwrite"
        )
    if not (changes or stages or PLACEHOLDER in str(target)):
        # A store need not fit in memory. A picture needs its marks only to draw them, or to measure from the start.
        with_marks = format_of(target).holds_marks or bool(options.get("marks") or options.get("colour") == "distance")
        warn_of_omissions(target, write(target, saved.outgoing(with_marks), options))
        return
    maps = saved.read(None)
    seeds = saved.provenance.seeds
    maps = _changed(maps, changes)
    if stages:
        maps = staged(maps, stages, seeds)
    if PLACEHOLDER in str(target):
        levels = maps if isinstance(maps, Batch) else [maps]
        save_each(target, options, levels, seeds or _unused_numbers(source, target, len(levels)))
    else:
        save(target, maps, **options)


def _over_source(source: Path, target: Path, saved: Saved) -> Path | None:
    """The name under which the source would be replaced, if any. Maps without seeds never take a name in use."""
    paths = [target]
    if PLACEHOLDER in str(target):
        paths = [path_for(target, seed) for seed in saved.provenance.seeds or ()]
    for path in paths:
        real = os.path.realpath(path)  # It may lead to the source through a link, or a folder that is not yet made.
        if os.path.exists(real) and source.samefile(real):
            return path
    return None


def _keeps_rest(source: Path, target: Path, window: Any) -> bool:
    """Whether a whole Tiled map is saved as it was loaded. Its writer keeps the rest of the file, or refuses."""
    is_same_format = target.suffix.lower() == source.suffix.lower()  # A link may have another suffix than its file.
    return format_of(source).module == "tiled" and is_same_format and not window


def _unused_numbers(source: Path, pattern: Path, count: int) -> range:
    """Numbers to name maps whose seeds are unknown. They replace no file, since it may be a real seed's map."""
    for number in range(count):
        if (path := path_for(pattern, number)).exists():
            raise ValueError(
                f"{source} has no seeds, and numbering its maps from 0 would replace {path}; use another name or folder"
            )
    return range(count)


def _changed(maps: Map | Batch, changes: dict[str, Any]) -> Map | Batch:
    """Smooth, cull and connect as the options ask, in the order in which a cave does."""
    if smoothing := {name: changes[name] for name in _SMOOTHING if name in changes}:
        maps = smooth(maps, **smoothing)
    if culling := {name: changes[name] for name in _CULLING if name in changes}:
        maps = cull(maps, **culling)
    return connect(maps, passage=changes.get("passage", 1)) if changes.get("connect") else maps
