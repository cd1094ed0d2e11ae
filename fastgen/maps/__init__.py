"""All that a map holds: its cells, the planes and marks that ride along with them, and what made it."""

from fastgen.core.exports import from_stub

__getattr__, __dir__, __all__ = from_stub(__name__, __file__)
