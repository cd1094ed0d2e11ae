"""The fast engine. It picks the kernel for each rule and order, and cuts long runs of passes into short calls."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, allocate, read_only
from fastgen.core.rules import BORDERS
from fastgen.core.seeds import Keys
from fastgen.core.threads import stop_if_failed
from fastgen.kernels.automaton import cellwise, sweep, tiles, weighted
from fastgen.kernels.automaton.engine import Passes
from fastgen.kernels.automaton.machine_code import Loops, loops_for
from fastgen.kernels.automaton.rule_logic import rule_words

CALL_CELLS = 2**25

_ROUND_HALO = 16  # A deeper halo would cost a tile more than storing and loading it again.
_DEFAULT_LOOPS = Loops(2, 0, 0, None)


def grow(out: Bits, area: Area, keys: Keys, fills: Bits, passes: Passes) -> None:
    setup, rest, _loops = _first_round(passes)
    held = rest.needed_for(area) if rest else area
    grown = allocate(len(out), held) if rest else out
    blocks = passes.needed_for(area) if fills.ndim == 3 else area
    tiles.grow(grown, (*held,), keys, fills, (*blocks,), setup)
    if rest:
        smooth(out, area, grown, held, rest, None)


def smooth(out: Bits, area: Area, source: Bits, held: Area, passes: Passes, locked: Bits | None) -> None:
    if passes.update != "synchronous":
        _in_place(out, source, locked, passes)
    elif locked is None:
        _in_tiles(out, area, source, held, passes)
    else:
        _around_locks(out, source, locked, passes)


def _in_tiles(out: Bits, area: Area, source: Bits, held: Area, passes: Passes) -> None:
    setup, rest, _loops = _first_round(passes)
    if rest and rest.steps == passes.steps:
        cellwise.smooth(out, area, source, held, passes, partial(weighted.one_pass, False))
        return
    while rest:
        stop_if_failed()
        needed = rest.needed_for(area)
        midway = allocate(len(out), needed)
        tiles.smooth(midway, (*needed,), read_only(source), (*held,), setup)
        source = midway
        held = needed
        setup, rest, _loops = _first_round(rest)
    tiles.smooth(out, (*area,), read_only(source), (*held,), setup)


def _around_locks(out: Bits, source: Bits, locked: Bits, passes: Passes) -> None:
    unlocked = ~locked
    walls = source & locked
    one_pass = passes._replace(steps=1)
    out[:] = source
    fresh = allocate(len(out), passes.world)
    for _ in range(passes.steps):
        stop_if_failed()
        _in_tiles(fresh, passes.world, out, passes.world, one_pass)
        fresh &= unlocked
        np.bitwise_or(fresh, walls, out=out)


@lru_cache
def _first_round(passes: Passes) -> tuple[Any, Passes | None, Loops | None]:
    """Split off as many passes as the tiles can run in one call.

    Returns the `tiles.Setup` for those, the passes that are left, and the rule's loops. The caller must keep the loops
    in a variable while the tiles run, or their machine code could be freed.
    """
    rule, steps, world, border, _ = passes
    loops = _DEFAULT_LOOPS if rule.is_majority or not steps else loops_for(rule)
    now = min(steps, max(_ROUND_HALO // rule.reach, 1)) if loops else 0
    is_floor, keeps, wraps = (int(border == name) for name in ("floor", "keep", "wrap"))
    planes, sum_rows, decide, _ = loops or _DEFAULT_LOOPS
    setup = tiles.Setup(now, rule.reach, planes, sum_rows, decide, is_floor, keeps, wraps, (*world,), (*passes.free,))
    return (*setup,), passes._replace(steps=steps - now) if now < steps else None, loops


def _in_place(out: Bits, source: Bits, locked: Bits | None, passes: Passes) -> None:
    rule, steps, world, border, update = passes
    # On a tiny map that wraps, a cell is its own neighbour.
    if not rule.is_on_neighbours or (border == "wrap" and min(world.width, world.height) < 3):
        cellwise.smooth(out, world, source, world, passes, partial(weighted.one_pass, True), locked)
        return
    at_once = max(2**23 // out.size, 1)
    locks = read_only(out[:0] if locked is None else locked)
    table = rule_words(rule)
    by_column = update == "sequential"
    for done in range(0, max(steps, 1), at_once):
        stop_if_failed()
        before = read_only(out if done else source)
        now = min(steps - done, at_once)
        sweep.sweep_maps(
            out, before, locks, world.width, table, rule.is_majority, now, BORDERS.index(border), by_column
        )
