"""The map that the page asks about, from its settings or from the file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

from fastgen.core.checks import bad_value, whole
from fastgen.core.geometry import Area
from fastgen.core.seeds import as_seed
from fastgen.formats.reading import cut
from fastgen.formats.saved import Saved
from fastgen.maps import Map, provenance_of
from fastgen.recipes.request import Request
from fastgen.viewer.limits import check_size, check_whole, check_work, is_huge
from fastgen.viewer.settings import Settings


@dataclass(frozen=True, eq=False)
class Scene:
    bounds: Area  # This is in its world's coordinates.
    read: Callable[[Area], Any]  # It gives a Map.
    request: Request | None  # This makes all of it, if its recipe is known.
    automatic: Sequence[dict[str, Any]] = ()  # Each part of its settings chooses these values itself.

    @property
    def world(self) -> Area:
        """The whole map. For a saved window, that is more than `bounds`."""
        return self.request.recipe.plan.bounds if self.request else self.bounds

    @property
    def has_likeness(self) -> bool:
        return self.request is not None and self.request.recipe.plan.has_windows

    @cached_property
    def sample(self) -> Map:
        """Enough of the map to tell which layers and kinds of mark it has."""
        return self.cells(self.bounds._replace(width=1, height=1) if is_huge(self.bounds) else self.bounds)

    @property
    def layers(self) -> list[str]:
        return list(self.sample.layers)

    def check_holds(self, area: Area) -> None:
        if area.within(self.bounds) != area:
            raise bad_value("area", tuple(area), "should lie within the map")

    def cells(self, area: Area) -> Map:
        self.check_holds(area)
        check_size(area)
        return self.read(area)


@lru_cache(maxsize=4)
def from_settings(text: str) -> Scene:
    """A map that is not huge is made here, once."""
    settings = Settings.model_validate_json(text)
    recipe = settings.checked(check_whole)
    request = Request(recipe, (as_seed(settings.seed),))
    bounds = recipe.plan.bounds
    read = partial(_window, settings, request) if is_huge(bounds) else partial(_part_of, settings.make(request))
    return Scene(bounds, read, request, [part.automatic for part in recipe.parts])


@lru_cache(maxsize=4)
def from_file(saved: Saved, index: int) -> Scene:
    if len(saved.shape) == 3:
        level = _batch(saved)[whole("map", index, 0, saved.shape[0] - 1)]
        request = Request.behind(provenance_of(level), level.shape)
        return Scene(Area(0, 0, level.width, level.height), partial(_part_of, level), request)
    bounds = Area(*saved.provenance.origin or (0, 0), saved.shape[1], saved.shape[0])
    return Scene(bounds, lambda area: saved.read(None if area == bounds else area.relative_to(bounds)), saved.request)


def _window(settings: Settings, request: Request, area: Area) -> Any:
    # A map that is too small to hold the area is no cure, so its size is not blamed.
    settings.checked(lambda recipe: check_work(recipe.plan, recipe.plan.window_area(area)))
    return settings.make(request._replace(window=area))


def _part_of(level: Map, area: Area) -> Any:
    return cut(level, None if (area.height, area.width) == level.shape else area)


@lru_cache(maxsize=1)
def _batch(saved: Saved) -> Any:
    return saved.read(None)
