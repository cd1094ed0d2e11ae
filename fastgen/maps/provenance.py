"""Where a map came from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fastgen.core.seeds import Seed


class Versions(NamedTuple):
    """A version goes up whenever the same recipe or stage gives other maps from the same seeds."""

    generator: int
    stages: dict[str, int]  # The names of the stages that are past version 1, with their versions.

    @property
    def revisions(self) -> int:
        """What a recipe with these versions adds to the version of a stage that holds it."""
        return sum(version - 1 for version in (self.generator, *self.stages.values()))


class VersionChange(NamedTuple):
    name: str  # of a recipe or a stage
    then: int
    now: int


class Provenance(NamedTuple):
    """What makes a Map or a Batch again.

    Args:
        recipe: What made it.
        seeds: One for each map.
        origin: The corner of a window in its recipe's world.
        document: The rest of the file that it was loaded from, for that format's writer to keep.
        other_version: Set if the cells come from a fastgen in which this recipe gave other maps than it does now.
        is_partial: The walls are the recipe's, but a file may have lost layers or marks that go with them.
        former: For a window that has been edited, what made it. That still tells what lies round it.
    """

    recipe: Any = None
    seeds: Sequence[Seed] | None = None
    origin: tuple[int, int] | None = None
    document: Any = None
    other_version: Versions | None = None
    is_partial: bool = False
    former: "Provenance | None" = None

    @property
    def unedited(self) -> "Provenance":
        return self.former or self

    def edited(self) -> "Provenance":
        """What an edit that keeps the size leaves. The recipe no longer makes the map, but a window stays one."""
        return Provenance(document=self.document, former=self if self.origin else self.former)

    @property
    def maker(self) -> str:
        recipe = repr(self.recipe)
        if len(recipe) >= 300:
            recipe = f"{recipe[:200]}..."
        if not self.other_version:
            return recipe
        name, then, _ = self.changed_part()
        return f"version {then} of {recipe}" if recipe.startswith(name) else f"{recipe} with version {then} of {name}"

    def changed_part(self) -> VersionChange:
        """For cells from another version: the recipe or stage that differs."""
        assert self.other_version
        then = self.other_version
        now = self.recipe.versions
        if then.generator != now.generator:
            return VersionChange(type(self.recipe.parts[0]).__name__, then.generator, now.generator)
        name, _ = min(then.stages.items() ^ now.stages.items())
        return VersionChange(name, then.stages.get(name, 1), now.stages.get(name, 1))
