"""Tiled maps: `.tmx`, and `.tmj` or `.json`.

`as_xml` and `as_json` turn a file into a `Document` and back, and the other modules work on that. `loading` finds a
document's `cells`, `masks` and `marks`. `saving` writes a `fresh` one, or changes one that a designer has worked on,
after `upgrading` it if it is old.

A gid is Tiled's number for a tile among all of a map's tilesets, with 0 for none. The record is the property in which
fastgen says how the map was made. A map's ways are its doors and links, and its ends are its start and exit.
"""

from fastgen.formats.tiled.loading import read
from fastgen.formats.tiled.saving import write

__all__ = ["read", "write"]
