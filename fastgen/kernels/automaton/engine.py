"""What every smoothing engine offers, and what it is told."""

from typing import Any, NamedTuple, Protocol

from fastgen.core.geometry import Area
from fastgen.core.packing import Bits
from fastgen.core.rules import Rule
from fastgen.core.seeds import Keys

# The halo of `doubling`, in coarse cells. That is six fine cells: one for each of its two passes and four moves.
DOUBLING_HALO = 3


class Passes(NamedTuple):
    rule: Rule
    steps: int
    world: Area
    border: str = "ring"
    update: str = "synchronous"

    @property
    def halo(self) -> int:
        """How far away a cell can still change the result, in synchronous passes that do not wrap."""
        return self.steps * self.rule.reach

    @property
    def free(self) -> Area:
        """The cells that a pass may change."""
        return self.world.grown(-1) if self.border in ("ring", "keep") else self.world

    @property
    def is_local(self) -> bool:
        """Whether a part of the world can be smoothed alone. If not, an engine is always given all of it."""
        return self.update == "synchronous" and self.border != "wrap"

    def needed_for(self, area: Area) -> Area:
        return area.grown(self.halo).within(self.world).word_aligned() if self.is_local else self.world


class Engine(Protocol):
    """Arrays are `(maps, height, words)`, and each holds the area that follows it."""

    CALL_CELLS: int  # The most cells to give one call of a few passes, so that Ctrl-C is prompt.

    def grow(self, out: Bits, area: Area, keys: Keys, fills: Bits, passes: Passes) -> None:
        """Make noise for each key, and smooth it.

        `fills` has rows from `fill_words`: one for all maps, or one for each. A fill that varies within a map has
        three axes instead, and a byte for each block that touches `passes.needed_for(area)`.
        """

    def smooth(self, out: Bits, area: Area, source: Bits, held: Area, passes: Passes, locked: Bits | None) -> None:
        """Smooth `source` into `out`. `held` covers `area` and its halo, as far as those lie in the world.

        Cells that are `locked` stay as they are. With those, both areas are the world, and the border is not "ring".
        """


class DeviceEngine(Engine, Protocol):
    """An engine on a GPU. `adopt` wraps another library's device array, so that `grow` can take it as `out`."""

    def adopt(self, array: Any) -> Any: ...
    def copy_into(self, out: Any, bits: Bits) -> None: ...
