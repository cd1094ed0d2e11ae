"""`.json`: a `.tmj` by its older name, which recipe files and the record beside an `.npy` have too."""

from pathlib import Path

from fastgen.formats import tmj
from fastgen.formats.local_path import PathLike
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.tiled import as_json
from fastgen.formats.tiled.document import is_map

read = tmj.read


def write(
    path: Path, stream: Outgoing, tileset: PathLike | None = None, wall: str | None = None, floor: str | None = None
) -> None:
    if path.is_file() and path.stat().st_size and not _holds_map(path):
        raise ValueError(f"{path}: is not a Tiled map, and would be lost; remove it, or use another name")
    tmj.write(path, stream, tileset, wall, floor)


def _holds_map(path: Path) -> bool:
    try:
        return is_map(as_json.parse(path.read_bytes()))
    except ValueError:
        return False
