"""All that a map holds: its cells, the planes and marks that ride along with them, and what made it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
