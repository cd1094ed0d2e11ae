"""`.tmj`: Tiled's JSON format."""

import json
from pathlib import Path

from fastgen.formats.reading import cut
from fastgen.formats.stream import Stream
from fastgen.formats.tiled import document_of, map_of, save_beside_tileset
from fastgen.geometry import Area
from fastgen.maps import Batch, Map


def write(path: Path, stream: Stream) -> None:
    save_beside_tileset(path, json.dumps(document_of(stream)).encode())


def read(path: Path, window: Area | None) -> Map | Batch:
    return cut(map_of(json.loads(path.read_bytes())), window)
