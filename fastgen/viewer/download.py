"""The map as a file."""

import io
import tempfile
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from fastgen.core.checks import one_of
from fastgen.core.geometry import Area
from fastgen.formats import table
from fastgen.formats.outgoing import Outgoing
from fastgen.jobs.naming import path_for
from fastgen.maps import Map, provenance_of
from fastgen.viewer.query import Query


class Download(NamedTuple):
    name: str
    data: bytes


def download(query: Query) -> Download:
    """The map in the chosen `format`. A format that takes several files comes as a zip."""
    suffix = query.values.get("format", "")
    one_of("format", suffix, table.FORMATS)
    scene = query.scene()
    focus = query.focus(scene)
    level = scene.cells(focus)
    name = _file_name(level, None if focus == scene.world else focus, suffix)
    with tempfile.TemporaryDirectory() as folder:
        # A designer's layers are left out, since they may need other files.
        alone = Outgoing.of(level)._replace(provenance=provenance_of(level)._replace(document=None))
        table.write(path := Path(folder, name), alone, {})
        files = [each for each in Path(folder).rglob("*") if each.is_file()]
        if files == [path]:
            return Download(name, path.read_bytes())
        with ZipFile(zipped := io.BytesIO(), "w") as archive:
            for each in files:
                archive.write(each, each.relative_to(folder))
        return Download(f"{name}.zip", zipped.getvalue())


def _file_name(level: Map, window: Area | None, suffix: str) -> str:
    """It tells the generator, the seed, the last stage and the window, as in `cave-7-after-2-smooth.png`."""
    stem = "map"
    if level.recipe:
        generator, *stages = level.recipe.parts
        stem = f"{generator.command.split()[0]}-{{seed}}"
        if stages:
            stem += f"-after-{len(stages)}-{type(stages[-1]).__name__.lower()}"
    if window:
        stem += "-at-{},{},{}x{}".format(*window)
    return path_for(Path(stem + suffix), "" if level.seed is None else level.seed).name
