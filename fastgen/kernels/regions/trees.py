"""A map's tree of bridges, by the faster of the two searches. `is_open` says that one region has most floor."""

import numpy as np

from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table
from fastgen.kernels.jit import allocating
from fastgen.kernels.regions.blocks import LONGEST_BRIDGE
from fastgen.kernels.regions.bridges import Zones, cast_bridges, find_bridges
from fastgen.kernels.regions.outreach import reach_out
from fastgen.kernels.regions.runs import FLOOR, find_runs


@allocating
def all_bridges(bits: Bits, width: int, zones: Zones, is_open: bool) -> Table:
    if is_open:
        bridges, is_whole = reach_out(bits, width, LONGEST_BRIDGE - 1)
        if is_whole:
            return bridges
    runs = find_runs(bits, width, FLOOR)
    return find_bridges(runs, width, zones, 32) if runs.regions > 1 else np.empty((0, 7), np.int64)


@allocating
def bridges_in_view(view: Bits, width: int, zones: Zones, is_open: bool) -> Table:
    """Of a block and its margin. Those of `LONGEST_BRIDGE` steps or more may be left out."""
    if is_open:
        return reach_out(view, width, LONGEST_BRIDGE - 1)[0]
    runs = find_runs(view, width, FLOOR)
    # A view has fewer than 2**18 runs and no distance over 2**11, so its zones fit in 31 bits.
    return cast_bridges(runs, width, zones, 19) if runs.regions > 1 else np.empty((0, 7), np.int64)
