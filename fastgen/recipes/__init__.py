"""One module for each generator. An export in the stub is all that files, commands and the viewer need."""

from fastgen.core.exports import from_stub

__getattr__, __dir__, __all__ = from_stub(__name__, __file__)
