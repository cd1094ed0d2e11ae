"""Fast 2D tile maps. Arrays are `[y, x]`, and True is wall.

>>> fastgen.Cave(80, 50).generate(seed=7).walls.shape
(50, 80)
"""

from fastgen.core.exports import from_stub

# The exports are listed in __init__.pyi, which type checkers read too. Each is imported when it is first used.
__getattr__, __dir__, __all__ = from_stub(__name__, __file__)
