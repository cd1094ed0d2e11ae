"""Steps as `(dx, dy)`, in the order of the Unity script's `Direction2D`."""

from fastgen.seeds import Seed
from fastgen.streams import Stream, as_stream

CARDINAL = ((0, 1), (1, 0), (0, -1), (-1, 0))
DIAGONAL = ((1, 1), (1, -1), (-1, -1), (-1, 1))
EIGHT = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))


def random_cardinal(stream: Stream | Seed) -> tuple[int, int]:
    return CARDINAL[as_stream(stream).range(0, 4)]
