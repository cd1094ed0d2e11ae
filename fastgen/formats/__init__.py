"""Maps in and out of files. The format follows the suffix."""

from fastgen.formats.table import save

__all__ = ["save"]
