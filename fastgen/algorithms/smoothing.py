"""Cellular-automaton smoothing of a caller's own grid.

>>> noisy = Map([[0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 0, 0]])
>>> print(smooth(noisy, steps=1))
#...#
.....
.....
#...#
"""

import numpy as np

from fastgen.algorithms.engines import engine_for, pieces_for
from fastgen.checks import MAX_STEPS, one_of, whole
from fastgen.geometry import Area
from fastgen.kernels.passes import Passes
from fastgen.maps import Grid, Map, as_map, same_kind
from fastgen.packing import Cells
from fastgen.rules import DEFAULT_RULE, Rule, as_rule
from fastgen.threads import run_all, thread_count


def smooth(
    grid: Grid,
    steps: int = 5,
    *,
    rule: str | Rule = DEFAULT_RULE,
    update: str = "synchronous",
    backend: str = "auto",
    threads: int | None = None,
) -> Map | Cells:
    """Apply `rule` to every cell, `steps` times. Cells outside the grid count as walls."""
    steps, rule, threads = whole("steps", steps, 0, MAX_STEPS), as_rule(rule), thread_count(threads)
    one_of("update", update, ("synchronous",))
    source = as_map(grid)
    engine = engine_for(backend, rule)
    passes = Passes(rule, steps, Area(0, 0, source.width, source.height))
    out = np.empty_like(source.bits)
    pieces = pieces_for(passes.free, engine, passes, threads)
    run_all(lambda piece: engine.smooth(out, piece, source.bits, passes), pieces, threads)
    return same_kind(grid, out, source.width)
