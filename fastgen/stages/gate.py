"""A gate that bars the way to the exit, and its key."""

from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np
import pydantic

from fastgen import kernels
from fastgen.analysis.arguments import Maps
from fastgen.analysis.costs import NO_COSTS
from fastgen.analysis.ends import find_ends, with_ends
from fastgen.analysis.paths import check_searchable, space_for, ways_between
from fastgen.core.checks import bad_value
from fastgen.core.geometry import Area
from fastgen.core.packing import read_only
from fastgen.core.ragged import Ragged
from fastgen.fields.cells import cells_of, places_in
from fastgen.maps.marks import EXIT, ROOMS, START, Rows, no_rows
from fastgen.maps.patch import LOCKS, Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import PlaceName
from fastgen.pipeline.stage import Additions, Demands, Stage


class Gate(Stage):
    """Bar every way from the start to the exit with a row of up to three places, and put a key before it.

    It prefers a room's door, and a site with a fair share of the floor before it. The start and exit become places if
    they are not. Several gates can always be opened in turn. No later stage may change cells.

    >>> level = fastgen.Sketch("...#.../......./...#.../...#...").then(Gate()).generate()
    >>> level.places["gate"].tolist()
    [[3, 1]]
    """

    changes_cells = False
    needs_whole = "it must see every way from the start to the exit"

    name: Annotated[PlaceName, pydantic.Field(description="What the gate's places are called.")] = "gate"
    _: KW_ONLY
    key: Annotated[PlaceName, pydantic.Field(description="What the key's place is called.")] = "key"

    def __post_init__(self) -> None:
        for parameter, name in (("name", self.name), ("key", self.key)):
            if name in (START, EXIT):
                raise bad_value(parameter, name, "is an end of the way that the gate bars: choose another name")
        if self.key == self.name:
            raise bad_value("key", self.key, "is the gate's name too: choose another")

    @property
    def additions(self) -> Additions:
        return Additions(places=(START, EXIT, self.name, self.key), is_final=True)

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        maps = Maps(read_only(patch.bits), wanted.width, is_batch=True)
        check_searchable(maps, self.demands(context.backend).working_bytes, "placing a gate")
        ends = find_ends(patch, patch.locked, threads=1)
        patch = with_ends(patch, ends)
        taken = places_in(patch, wanted) | patch.planes.get(LOCKS, np.uint64(0))
        stages = [self, *(slot.stage for slot in context.earlier.slots if isinstance(slot.stage, Gate))]
        rooms = cells_of([ROOMS], patch, wanted)
        gates = cells_of({stage.name for stage in stages}, patch, wanted)
        earlier_keys = [rows for name, rows in patch.marks.places.items() if name in {stage.key for stage in stages}]
        keys = Ragged.merged([no_rows(self.key, len(maps.bits)), *earlier_keys])
        ways = ways_between(maps, np.hstack(ends), np.arange(len(maps.bits)), 0.0, NO_COSTS)

        lengths = np.empty(len(maps.bits), np.int64)
        cells = np.empty((len(lengths), 1 + kernels.placing.gate_sites.MAX_LENGTH, 2), np.int64)
        levels = maps.bits, maps.width, taken, rooms, gates, keys.values, keys.starts
        kernels.placing.gates.place_gates(lengths, cells, levels, ways.values, ways.starts, space_for(maps))
        context.fail(lengths <= 0, lambda index: self._lack(int(lengths[index])))

        marks = patch.marks.with_rows(self.name, _firsts(cells[:, 1:], lengths))
        return Patch(patch.bits, wanted, marks.with_rows(self.key, _firsts(cells[:, :1], lengths)))

    def demands(self, backend: str) -> Demands:
        return Demands(cost=256, most_cells=2**22, working_bytes=12)

    def _lack(self, outcome: int) -> str:
        gates = kernels.placing.gates
        return {
            gates.NO_WAY: f"found no way from the start to the exit for {self.name!r} to bar: connect the floor first",
            gates.NO_SITE: (
                f"found no site for {self.name!r}, which must be a row of up to three free cells that every way from "
                "the start to the exit crosses: make a map with more wall or fewer loops, or ask for fewer gates"
            ),
            gates.NO_KEY: (
                f"found no free cell for {self.key!r} before the gate and off the way to it: "
                "make a larger map, or put fewer places before this stage"
            ),
        }[outcome]


def _firsts(cells: Rows, counts: Rows) -> Ragged:
    """Up to so many of each map's `cells`."""
    is_used = np.arange(cells.shape[1]) < counts[:, None]
    return Ragged.counted(cells[is_used], is_used.sum(axis=1))
