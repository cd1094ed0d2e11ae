"""`.tmx`: Tiled's XML format."""

from functools import partial

from fastgen.formats import tiled
from fastgen.formats.tiled import as_xml

write, read = partial(tiled.write, as_xml), partial(tiled.read, as_xml)
