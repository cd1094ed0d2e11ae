"""A document as XML. What is not known here is carried along as it stands."""

from fastgen.formats.tiled.as_xml.parsing import parse
from fastgen.formats.tiled.as_xml.vocabulary import NOT_XML, UNKNOWN, unknown_elements, without_unknown
from fastgen.formats.tiled.as_xml.writing import spell, spell_item

__all__ = [
    "BASE64_SIGNS",
    "BETWEEN_OBJECTS",
    "COMPRESSION",
    "NOT_XML",
    "UNKNOWN",
    "parse",
    "spell",
    "spell_item",
    "unknown_elements",
    "without_unknown",
]

COMPRESSION, BETWEEN_OBJECTS = "zlib", b"\n  "
BASE64_SIGNS = b'compression="zlib">', b"<", b"&"
