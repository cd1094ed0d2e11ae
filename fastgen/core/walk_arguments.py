"""Checks on the arguments of walks and partitions, which the kernels and the reference share."""

from collections.abc import Iterable
from typing import Any

from fastgen.core.checks import MAX_COORDINATE, brief, rectangle, switch, whole, wholes
from fastgen.core.geometry import CARDINAL, DIAGONAL, EIGHT, Area

MAX_LENGTH = 2**31 - 2

Directions = tuple[tuple[int, ...], ...]


def walk_arguments(start: Any, length: int, directions: Any) -> tuple[int, int, int, Directions]:
    """Return the start's x and y, the length and the directions."""
    x, y = wholes("start", start, "(x, y)")
    length = whole("length", length, 0, MAX_LENGTH)
    stride = 1
    if not (directions is CARDINAL or directions is EIGHT or directions is DIAGONAL):
        if not isinstance(directions, Iterable) or not 0 < len(directions := tuple(directions)) <= 2**16:
            raise ValueError(f"directions={brief(directions)}: should be 1 to 65536 (dx, dy) pairs")
        directions = tuple(wholes("direction", step, "(dx, dy)") for step in directions)
        stride = max(abs(part) for step in directions for part in step)
    if max(abs(x), abs(y)) + length * stride > MAX_COORDINATE:
        raise ValueError(f"start={(x, y)} with length={length} could overflow: coordinates end at ±2**61")
    return x, y, length, directions


def partition_arguments(space: Any, min_width: int, min_height: int, cover: bool) -> tuple[Area, int, int]:
    area = rectangle("space", space, 0)
    switch("cover", cover)
    return area, whole("min_width", min_width, 1), whole("min_height", min_height, 1)
