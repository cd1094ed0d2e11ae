"""Problems for a pathfinder: pairs of cells, and the length of the shortest way between them."""

import math

import numpy as np
from numpy.typing import NDArray

from fastgen.analysis.paths import sample_pairs, shortest_path
from fastgen.core.seeds import Seed
from fastgen.core.threads import run_all, thread_count
from fastgen.maps import Map

MAX_SCENARIOS = 1_000_000


def draw_scenarios(level: Map, count: int, seed: Seed) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Draw `count` problems, as rows of a start and a goal, and find their lengths. A diagonal step counts √2."""
    ends = np.hstack(sample_pairs(level, count, seed=seed))

    def measure(first: int) -> NDArray[np.float64]:
        some = ends[first : first + at_once]
        ways = shortest_path(level, some[:, :2], some[:, 2:], metric="octile", threads=1)
        diagonals_so_far = np.append(0, np.cumsum(np.diff(ways.values, axis=0).all(axis=1)))
        diagonals = diagonals_so_far[ways.starts[1:] - 1] - diagonals_so_far[ways.starts[:-1]]
        return np.diff(ways.starts) - 1 + diagonals * (math.sqrt(2) - 1)

    at_once = max(2**24 // (level.width * level.height), 1)
    return ends, np.concatenate(run_all(measure, range(0, count, at_once), thread_count(None)))
