"""`.tmj`: Tiled's JSON format."""

from functools import partial

from fastgen.formats import tiled
from fastgen.formats.tiled import as_json

write, read = partial(tiled.write, as_json), partial(tiled.read, as_json)
