"""A drop-in for the Unity scripts `MapGenerator` and `ProceduralGenerationAlgorithms`.

Here alone, arrays are `[x, y]`, as in C#.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen import kernels
from fastgen.core.cells import as_cells
from fastgen.core.checks import INT32, MAX_SIDE, fits_in_memory, switch, whole
from fastgen.core.packing import Cells, unpack
from fastgen.core.random_streams import UnityRandom as Random
from fastgen.core.seeds import Seed, as_seed, seed_or_fresh
from fastgen.recipes.unity_cave import string_hashes
from fastgen.stages.smooth import smooth

__all__ = ["MapGenerator", "Random", "SystemRandom", "string_hash"]


@dataclass(slots=True, eq=False)
class MapGenerator:
    """The cave script. Its fields can be set at any time, and are checked when they are used.

    Args:
        width, height: Of the map, in cells.
        seed: The script's seed string.
        random_fill_percent: Share of walls in the noise, from 0 to 100.
        use_random_seed: Draw a fresh seed for each map, and keep it in `seed`.

    >>> cave = MapGenerator(width=128, height=72, seed="abc", random_fill_percent=45)
    >>> cave.generate_map()
    >>> cave.map.shape, cave.get_surrounding_wall_count(0, 0) >= 7
    ((128, 72), True)
    """

    width: int = 128
    height: int = 72
    seed: Seed = ""
    random_fill_percent: int = 45
    use_random_seed: bool = False
    map: Any = field(default=None, init=False, repr=False)  # int32, [x, y], 1 for wall

    def generate_map(self) -> None:
        """A new `map`: the fill, and five passes."""
        self.map = self._cave(kernels.automaton.dotnet.SCRIPT_STEPS).astype(np.int32)

    def random_fill_map(self) -> None:
        """Fill `map` with noise, making it first if there is none of the right size."""
        noise = self._cave(0)
        if isinstance(self.map, np.ndarray) and self.map.shape == noise.shape:
            self.map[...] = noise
        else:
            self.map = noise.astype(np.int32)

    def smooth_map(self) -> None:
        """One pass over `map`, in place."""
        cells = self._made_map()
        # The script goes column by column, and its columns are this array's rows.
        cells[...] = smooth(as_cells(cells), 1, update="by-row", backend="numba")

    def get_surrounding_wall_count(self, x: int, y: int) -> int:
        """Walls among the eight neighbours. Those outside the map count."""
        cells = self._made_map()
        x = whole("x", x, *INT32)
        y = whole("y", y, *INT32)
        width, height = cells.shape
        near = [(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
        return sum(int(cells[i, j]) if 0 <= i < width and 0 <= j < height else 1 for i, j in near)

    def _cave(self, steps: int) -> Cells:
        width, height = whole("width", self.width, 1, MAX_SIDE), whole("height", self.height, 1, MAX_SIDE)
        percent = whole("random_fill_percent", self.random_fill_percent, 0, 100)
        fits_in_memory(width * (5 * height + 48), "this map")
        if switch("use_random_seed", self.use_random_seed):
            self.seed = str(seed_or_fresh(None))
        (hashed,) = string_hashes([as_seed(self.seed)])
        lines = kernels.automaton.dotnet.script_lines(width, height, hashed, percent, steps)
        return unpack(np.ascontiguousarray(lines[1:-1, 1:-1]), height)

    def _made_map(self) -> NDArray[np.int32]:
        if self.map is None:
            raise ValueError("there is no map yet: call generate_map() or random_fill_map() first")
        self.map = np.asarray(self.map)
        return self.map


def string_hash(text: str) -> int:
    """`text.GetHashCode()`, as Unity computes it.

    >>> string_hash("abc")
    1099313834
    """
    return int(string_hashes([as_seed(text)])[0])


class SystemRandom:
    """`new System.Random(seed)`.

    >>> SystemRandom(42).next(100)
    66
    """

    def __init__(self, seed: int) -> None:
        self._draws = np.empty(1024, np.int32)
        self._used = len(self._draws)
        kernels.automaton.dotnet.seed_draws(
            self._draws[-kernels.automaton.dotnet.LAG :], np.int32(whole("seed", seed, *INT32))
        )

    def next(self, *bounds: int) -> int:
        """`Next()`, `Next(stop)` or `Next(start, stop)`, for spans up to 2**31 - 1."""
        if len(bounds) > 2:
            raise TypeError(f"next takes at most a start and a stop, not {len(bounds)} numbers")
        lag = kernels.automaton.dotnet.LAG
        largest = kernels.automaton.dotnet.LARGEST
        start, stop = (0, *bounds) if len(bounds) == 1 else bounds or (0, largest)
        start = whole("start", start, *INT32)
        span = whole("stop", stop, start, min(start + largest, largest)) - start
        if self._used == len(self._draws):
            self._draws[:lag] = self._draws[-lag:]
            self._used = lag
            kernels.automaton.dotnet.extend_draws(self._draws)
        self._used += 1
        drawn = int(self._draws[self._used - 1])
        return start + int(drawn * (1 / largest) * span) if bounds else drawn
