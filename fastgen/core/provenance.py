"""Where a map came from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fastgen.core.seeds import Seed


class Provenance(NamedTuple):
    """What makes a Map or a Batch again. A Map has one seed."""

    recipe: Any = None
    seeds: Sequence[Seed] | None = None
    origin: tuple[int, int] | None = None
    document: Any = None  # the rest of the file that it was loaded from, for that format's writer to keep
    other_version: int | None = None  # of the recipe, if the cells are from one that gave other maps than it does now

    @property
    def maker(self) -> str:
        recipe = text if len(text := repr(self.recipe)) < 300 else f"{text[:200]}..."
        return f"version {self.other_version} of {recipe}" if self.other_version else recipe
