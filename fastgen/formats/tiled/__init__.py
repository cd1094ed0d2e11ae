"""Tiled maps: `.tmx`, and `.tmj` or `.json`.

`as_xml` and `as_json` spell one `Document`, and the other modules work on that.
"""

from fastgen.formats.tiled.loading import read
from fastgen.formats.tiled.saving import write

__all__ = ["read", "write"]
