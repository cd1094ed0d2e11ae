"""The file that the viewer was started with."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from fastgen.core.geometry import Area
from fastgen.formats.saved import Saved, open_saved
from fastgen.maps import Batch, Map


class FileChangedError(ValueError):
    """Only a new run of the server can show the file."""


class Opened(NamedTuple):
    name: str
    saved: Saved


def open_file(path: Path, **load_options: Any) -> Opened:
    """A store is read as the view moves, so one that is written anew must not pass for the rest of the old one."""
    stamp = _store_stamp(path)
    saved = open_saved(path, **load_options)

    def read(part: Area | None) -> Map | Batch:
        try:
            return saved.read(part)
        finally:
            if _store_stamp(path) != stamp:
                raise FileChangedError(f"{path.name} has changed since it was opened")

    return Opened(path.name, replace(saved, read=read))


def _store_stamp(path: Path) -> list[int]:
    """When a store was written. The list is empty for any other file."""
    return [record.stat().st_mtime_ns for record in path.glob("zarr.json")]
