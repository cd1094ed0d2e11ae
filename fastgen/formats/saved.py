"""A saved map, opened to be looked at. A store's cells stay on disk until they are asked for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastgen.core.geometry import Area
from fastgen.formats import table
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import blaming, cut
from fastgen.formats.store.finished import Finished
from fastgen.maps import Batch, Map, patch_of
from fastgen.maps.provenance import Provenance
from fastgen.recipes.request import Request


@dataclass(frozen=True, eq=False)
class Saved:
    shape: tuple[int, ...]
    provenance: Provenance
    read: Callable[[Area | None], Map | Batch]
    _parts: Callable[[bool], Iterable[Map | Batch]]

    def outgoing(self, with_marks: bool = True) -> Outgoing:
        """Without marks, a store gives only the names of its places, and is faster."""
        return Outgoing(self.shape, self.provenance, self._parts(with_marks))

    @property
    def request(self) -> Request | None:
        return Request.behind(self.provenance, self.shape)

    @property
    def caveat(self) -> str | None:
        """A sentence to show beside `request`, if the file may hold marks that the request does not make."""
        if not (self.provenance.is_partial and self.request):
            return None
        corner = self.read(Area(0, 0, 1, 1))  # Any part knows all the kinds of mark.
        if not patch_of(corner).marks.kinds:
            return None
        made = {name for slot in self.request.recipe.plan.chain.slots for name in slot.additions.places}
        added = [name for name in corner.places if name not in made and name.isprintable()]
        examples = f", such as {', '.join(added)}" if added else ""
        return f"The recipe makes these cells, but no places or rooms that were added or moved by hand{examples}."


def open_saved(path: Path, window: Area | None = None, **options: Any) -> Saved:
    if table.is_store(path) and path.exists() and not (window or options):
        with blaming(path):
            store = Finished(path)
            provenance = store.provenance_of(store.whole)
        return Saved(store.shape, provenance, lambda part: table.load(path, window=part), store.parts)
    maps = table.load(path, window=window, **options)
    return Saved(maps.shape, maps._provenance, lambda part: cut(maps, part), lambda _: [maps])
