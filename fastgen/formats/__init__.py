"""Maps in and out of files. The format follows the suffix."""

from fastgen.formats.table import load, save

__all__ = ["load", "save"]
