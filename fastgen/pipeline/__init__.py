"""What a stage is made of, and the plan that runs a list of them."""

from fastgen.core.exports import from_stub

__getattr__, __dir__, __all__ = from_stub(__name__, __file__)
