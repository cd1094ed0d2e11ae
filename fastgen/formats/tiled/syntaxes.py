"""Whether a file is XML or JSON."""

import codecs
from pathlib import Path

from fastgen.formats.tiled import as_json, as_xml
from fastgen.formats.tiled.document import Syntax


def syntax_of_map(path: Path) -> Syntax:
    return as_xml if path.suffix.lower() == ".tmx" else as_json


def syntax_of_contents(data: bytes) -> Syntax:
    """For tilesets and templates, which have many suffixes."""
    return as_json if data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{") else as_xml
