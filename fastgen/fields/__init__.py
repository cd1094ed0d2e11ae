"""Fields give each cell a number, and masks say yes or no. An export in the stub is all that the text form needs.

>>> from fastgen.fields import Clouds, Wall, Y
>>> Wall & (Clouds(8) < 0.02 + 0.0001 * Y)
Wall & (Clouds(8) < 0.02 + 0.0001 * Y)
"""

from fastgen.core.exports import from_stub

__getattr__, __dir__, __all__ = from_stub(__name__, __file__)
