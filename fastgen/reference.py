"""The specification: plain loops, one cell at a time, sharing no kernel with the fast code."""

import hashlib
import math
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fastgen.core.cells import as_cells
from fastgen.core.checks import MAX_SIDE, MAX_STEPS, one_of, whole
from fastgen.core.geometry import CARDINAL
from fastgen.core.packing import Cells
from fastgen.core.random_streams import Stream, as_stream
from fastgen.core.rules import BORDERS, DEFAULT_RULE, UPDATES, Kernel, Rule, as_rule, counts_of
from fastgen.core.seeds import Seed, as_seed, key_of, seed_or_fresh
from fastgen.core.walk_arguments import partition_arguments, walk_arguments
from fastgen.maps import Grid, Map

__all__ = ["binary_space_partition", "cave", "clouds", "random_walk", "random_walk_corridor", "smooth"]

Rows = list[list[bool]]

_WORD = 2**64


def cave(
    width: int,
    height: int,
    *,
    seed: Seed | None,
    fill: float | Callable[[int, int], float] = 0.45,
    steps: int = 5,
    rule: str | Rule = DEFAULT_RULE,
) -> Cells:
    """The walls of `Cave(width, height, fill=fill, steps=steps, rule=rule).generate(seed)`.

    In place of a field, `fill` is a function of a cell's x and y.

    >>> fastgen.Map(cave(20, 10, seed=7)) == fastgen.Cave(20, 10).generate(7)
    True
    """
    width, height = whole("width", width, 1, MAX_SIDE), whole("height", height, 1, MAX_SIDE)
    if not callable(fill) and not 0 <= fill <= 1:
        raise ValueError(f"fill={fill!r}: should be from 0 to 1")
    key = key_of(seed_or_fresh(seed))
    rule = as_rule(rule)
    rows = [[noise(key, x, y, _fill_at(fill, x, y)) for x in range(width)] for y in range(height)]
    return np.asarray(smooth(rows, steps, rule=rule, border="ring"))


def clouds(x: int, y: int, size: float, *, seed: Seed, octaves: int = 3, salt: int = 0) -> float:
    """The number that `Clouds(size, octaves=octaves, salt=salt)` gives the cell `(x, y)` with this `seed`.

    The fast code works in float32, so the two agree to about six decimal places.

    >>> round(clouds(3, 4, 50, seed=7) - fastgen.fields.Clouds(50).sample(3, 4, 1, 1, seed=7).item(), 4) == 0
    True
    """
    spacing = round(192 * size)  # This is the distance between knots, in 256ths of a cell.
    spacings = [spacing >> octave for octave in range(octaves) if octave == 0 or size / 2**octave >= 4]
    name = hashlib.blake2b(f"Clouds {spacing} 3 {salt}".encode(), digest_size=8).digest()  # It is 3 for any octaves.
    key = _hash(_hash(_mix(key_of(as_seed(seed)) % _WORD), 17), int.from_bytes(name, "little"))

    # The noise is worked out on a lattice, and runs straight between its points.
    step = max(step for step in (1, 2, 4, 8) if step == 1 or 3 * 256 * step <= min(spacing, 2 * spacings[-1]))
    total = 0.0
    for near_y in (y - y % step, y - y % step + step):
        for near_x in (x - x % step, x - x % step + step):
            weight = (1 - abs(near_x - x) / step) * (1 - abs(near_y - y) / step)
            total += weight * _share_below(_octaves_at(key, near_x, near_y, spacings))
    return total


def smooth(
    grid: Grid,
    steps: int = 5,
    *,
    rule: str | Rule = DEFAULT_RULE,
    update: str = "synchronous",
    border: str = "wall",
    locked: Grid | None = None,
    backend: str = "auto",
    threads: int | None = None,
) -> Map | Cells:
    """`fastgen.smooth(grid, steps, rule=rule, update=update, border=border, locked=locked)`.

    `backend` and `threads` are ignored.

    >>> smooth([[0, 0, 0], [0, 1, 0], [0, 0, 0]], steps=1).astype(int).tolist()
    [[1, 0, 1], [0, 0, 0], [1, 0, 1]]
    """
    one_of("update", update, UPDATES)
    one_of("border", border, BORDERS)
    rows = as_cells(grid).tolist()
    rule = as_rule(rule)
    width = len(rows[0])
    height = len(rows)
    ring = border in ("ring", "keep")
    locks = np.zeros((height, width), np.bool_) if locked is None else as_cells(locked)
    if locks.shape != (height, width):
        raise ValueError(f"locked has shape {locks.shape}: should be shaped like the grid, {(height, width)}")
    cells = []
    for y, x in np.argwhere(~locks).tolist():
        if not ring or (0 < x < width - 1 and 0 < y < height - 1):
            cells.append((x, y))
        elif border == "ring":
            rows[y][x] = True
    for _ in range(whole("steps", steps, 0, MAX_STEPS)):
        seen = [row.copy() for row in rows] if update == "synchronous" else rows
        for x, y in sorted(cells) if update == "sequential" else cells:
            rows[y][x] = _next_state(seen, x, y, rule, border)
    return Map(rows) if isinstance(grid, Map) else np.array(rows, np.bool_)


def random_walk(
    start: Iterable[int],
    length: int,
    *,
    seed: Seed | Stream | None,
    directions: Iterable[Iterable[int]] = CARDINAL,
) -> NDArray[np.int64]:
    """`fastgen.random_walk(start, length, seed=seed, directions=directions)`.

    >>> random_walk((0, 0), 1, seed=1, directions=[(1, 0)]).tolist()
    [[0, 0], [1, 0]]
    """
    x, y, length, steps = walk_arguments(start, length, directions)
    stream = as_stream(seed)
    visited = [(x, y)]
    for _ in range(length):
        dx, dy = steps[stream.range(0, len(steps))]
        x, y = x + dx, y + dy
        visited.append((x, y))
    return np.array(list(dict.fromkeys(visited)), np.int64)


def random_walk_corridor(start: Iterable[int], length: int, *, seed: Seed | Stream | None) -> NDArray[np.int64]:
    """`fastgen.random_walk_corridor(start, length, seed=seed)`.

    >>> len(random_walk_corridor((0, 0), 2, seed=1))
    3
    """
    x, y, length, steps = walk_arguments(start, length, CARDINAL)
    dx, dy = steps[as_stream(seed).range(0, 4)]
    return np.array([(x + i * dx, y + i * dy) for i in range(length + 1)], np.int64)


def binary_space_partition(
    space: Iterable[int], min_width: int, min_height: int, *, seed: Seed | Stream | None, cover: bool = False
) -> NDArray[np.int64]:
    """`fastgen.binary_space_partition(space, min_width, min_height, seed=seed, cover=cover)`.

    >>> binary_space_partition((0, 0, 9, 9), 8, 8, seed=1).tolist()
    [[0, 0, 9, 9]]
    """
    area, min_width, min_height = partition_arguments(space, min_width, min_height, cover)
    margin_x, margin_y = (min_width, min_height) if cover else (1, 1)
    stream = as_stream(seed)
    queue = deque([tuple(area)])
    rooms = []
    while queue:
        x, y, width, height = queue.popleft()
        if width < min_width or height < min_height:
            continue
        prefer_y = stream.value() < 0.5
        if height >= 2 * min_height and (prefer_y or width < 2 * min_width):
            cut = stream.range(margin_y, height - margin_y + 1)
            queue += [(x, y, width, cut), (x, y + cut, width, height - cut)]
        elif width >= 2 * min_width:
            cut = stream.range(margin_x, width - margin_x + 1)
            queue += [(x, y, cut, height), (x + cut, y, width - cut, height)]
        else:
            rooms.append((x, y, width, height))
    return np.array(rooms, np.int64).reshape(-1, 4)


def _next_state(rows: Rows, x: int, y: int, rule: Rule, border: str) -> bool:
    place = 0  # This is an index in the list of all combinations of counts.
    for kernel, possible in _with_counts(rule):
        count = 0
        for near_y, weights in enumerate(kernel, y - len(kernel) // 2):
            for near_x, weight in enumerate(weights, x - len(weights) // 2):
                if border == "wrap" or (0 <= near_y < len(rows) and 0 <= near_x < len(rows[0])):
                    count += weight * rows[near_y % len(rows)][near_x % len(rows[0])]
                elif border != "floor":
                    count += weight
        place = place * len(possible) + possible.index(count)
    return bisect_right(rule.flips, place) % 2 == 1


@lru_cache(maxsize=1)
def _with_counts(rule: Rule) -> list[tuple[Kernel, range]]:
    return [(kernel, counts_of(kernel)) for kernel in rule.kernels]


def _octaves_at(key: int, x: int, y: int, spacings: list[int]) -> float:
    """The sum of the octaves, each half as strong as the last, scaled to a variance of 1."""
    total = 0.0
    for octave, spacing in enumerate(spacings):
        for row, row_weight in _knots_around(y, spacing):
            for column, column_weight in _knots_around(x, spacing):
                word = _hash(_hash(_hash(key, octave), row), column)
                knot = sum(word >> shift & 0xFFFF for shift in (0, 16, 32, 48)) - 2 * 0xFFFF
                total += row_weight * column_weight * knot / 2**octave
    return total / math.sqrt(sum(2**32 / 3 / 4**octave for octave in range(len(spacings))))


def _knots_around(cell: int, spacing: int) -> list[tuple[int, float]]:
    """Along one axis, the four nearest knots with the weights of a cubic B-spline, whose squares sum to 1."""
    before = 256 * cell // spacing
    knots = range(before - 1, before + 3)
    distances = [abs(256 * cell - knot * spacing) / spacing for knot in knots]
    weights = [(2 - distance) ** 3 - 4 * max(1 - distance, 0) ** 3 for distance in distances]
    return [(knot, weight / math.hypot(*weights)) for knot, weight in zip(knots, weights, strict=True)]


def _share_below(value: float) -> float:
    """Very nearly the share of a standard normal distribution that lies below `value`."""
    z = abs(value)
    tail = 0.5 / (1 + 0.196854 * z + 0.115194 * z**2 + 0.000344 * z**3 + 0.019527 * z**4) ** 4
    return tail if value < 0 else 1 - tail


def _fill_at(fill: float | Callable[[int, int], float], x: int, y: int) -> float:
    """A fill that varies is held over each square of 8x8 cells, at the mean of its four corners, in 256ths."""
    if not callable(fill):
        return fill
    mean = sum(fill(x - x % 8 + dx, y - y % 8 + dy) for dx in (0, 8) for dy in (0, 8)) / 4
    parts = math.floor(256 * mean + 0.5)
    return 1 if parts >= 255 else max(parts, 0) / 256


def noise(key: int, x: int, y: int, fill: float) -> bool:
    """Whether a cell starts as wall.

    It tosses up to eight coins, and takes the binary digit of `fill` at which one first shows 1.
    If none does, one more draw stands for all the remaining digits.
    """
    digits, remainder = divmod(min(int(fill * 2**62), 2**62 - 1), 2**54)
    last_draw, *coins = _draws(key, x // 64, y)
    for place in reversed(range(8)):
        if coins[place] >> x % 64 & 1:
            return bool(digits >> place & 1)
    return last_draw // 2 + remainder * 2**9 >= 2**63


@lru_cache(maxsize=1)
def _draws(key: int, word: int, y: int) -> list[int]:
    """Nine 64-bit numbers, shared by 64 cells in a row."""
    row = _line_keys(_hash(_mix(key % _WORD), 1), y)
    column = _line_keys(_hash(_mix(key % _WORD), 2), word)
    draws = [(row[0] + column[0]) % _WORD]
    for row_key, column_key in zip(row[1:], column[1:], strict=True):
        top, rest = divmod(draws[-1] ^ column_key, 2**41)
        draws.append((rest * 2**23 + top + row_key) % _WORD)
    return draws


def _line_keys(key: int, index: int) -> list[int]:
    product = _hash(key, index)
    keys = [product]
    for _ in range(8):
        product = product * 0xD1342543DE82EF95 % _WORD
        keys.append(product ^ product >> 32)
    return keys


def _hash(key: int, index: int) -> int:
    return _mix((key + index * 0x9E3779B97F4A7C15) % _WORD)


def _mix(value: int) -> int:
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        value = (value ^ value >> shift) * factor % _WORD
    return value
