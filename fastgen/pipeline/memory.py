"""Refusing a job that cannot fit in memory, since the system would grant the memory and kill us later."""

from typing import NamedTuple

from fastgen.core.checks import check_whole_map, fits_in_memory
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, held_cells
from fastgen.maps.patch import Assembly, Patch
from fastgen.pipeline.chain import Chain, Slot

_ALWAYS_FITS = 2**24  # A job of up to this many bytes is never checked.
_STREAM = "fastgen.generate_to writes it to disk a part at a time"


class Budget(NamedTuple):
    """What the steps of a plan say that they need, taken together."""

    cell_bytes: float  # The layers and marks take this much for each cell of the result.
    large: list[Slot]  # Only steps that work in much memory are listed, so that a small map pays nothing for the check.
    has_source: bool
    has_windows: bool

    @staticmethod
    def of(chain: Chain) -> "Budget":
        mark_bytes = 0.0
        layers: set[str] = set()
        large = []
        for slot in chain.slots:
            demands = slot.demands("auto")
            mark_bytes = mark_bytes / slot.step.enlargement**2 + demands.mark_bytes
            layers.update(slot.additions.layers)
            if demands.working_bytes * slot.world.width * slot.world.height > _ALWAYS_FITS:
                large.append(slot)
        return Budget(mark_bytes + len(layers) / 8, large, chain.source is not None, chain.has_windows)

    def check(self, count: int, area: Area, out: Bits | None) -> None:
        """Refuse to make `area` of `count` maps if that cannot fit. Walls that go into `out` need no more memory."""
        for slot in self.large:
            check_whole_map(slot.world.width, slot.world.height, slot.demands("auto").working_bytes, repr(slot.stage))
        size = count * area.width * area.height * self.cell_bytes
        if out is None:
            size += count * held_cells(area.width, area.height) / 8
        self.check_result(int(size), count, area)

    def check_result(self, size: int, count: int, area: Area) -> None:
        if size > _ALWAYS_FITS:
            sides = f"{area.width}x{area.height}"
            maps = f"{count:,} maps of {sides}" if count > 1 else f"a {sides} map"
            can_stream = self.has_source and (self.has_windows or count > 1)
            fits_in_memory(size, f"{maps}, with any layers, places and rooms,", _STREAM if can_stream else "")


class CheckedAssembly(Assembly):
    """An assembly that stops before it outgrows memory.

    No estimate can foresee how many places a mask allows, or what a user's stage adds, so this counts what arrives.
    """

    def __init__(self, budget: Budget, maps: int, area: Area, bits: Bits | None) -> None:
        super().__init__(maps, area, bits)
        self._budget = budget
        self._wall_bytes = self.bits.nbytes if bits is None else 0
        self._mark_bytes = 0

    def add(self, part: Patch, first: int = 0) -> None:
        if part.marks or part.planes:
            arrived = sum(rows.values.nbytes for rows in part.marks.kinds.values())
            self._mark_bytes += 2 * arrived  # Joining the parts copies their marks.
            size = self._wall_bytes + len(part.planes) * self.bits.nbytes + self._mark_bytes
            self._budget.check_result(size, len(self.bits), self.area)
        super().add(part, first)
