"""Maps in and out of files. The format follows the suffix."""

from fastgen.core.exports import from_stub

__getattr__, __dir__, __all__ = from_stub(__name__, __file__)
