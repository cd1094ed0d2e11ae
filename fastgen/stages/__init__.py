"""The stages that `recipe.then` takes. An export in the stub is all that files, commands and the viewer need."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
