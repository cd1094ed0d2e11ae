"""What `Pick` and `Scatter` share: where a new place may go, and how it joins the marks."""

from collections.abc import Iterator

import numpy as np

from fastgen import kernels
from fastgen.core.checks import fits_in_memory
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits
from fastgen.core.ragged import Ragged
from fastgen.fields.algebra import Comparison, Joined, Mask
from fastgen.fields.cells import Marked, Near
from fastgen.fields.distance import Distance
from fastgen.maps.marks import Marks
from fastgen.maps.patch import Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context


def barred_cells(where: Mask, patch: Patch, area: Area, context: Context) -> Bits | np.uint64:
    """The cells of set pieces that a place must keep off: all but those that `where` asks for by name."""
    if patch.locked is None:
        return np.uint64(0)
    barred = patch.cropped(patch.locked, area)
    for request in _requests(where, _names_of_set_pieces(context.earlier)):
        barred = np.bitwise_and(barred, ~request.bits(context, area))
    return barred


def listed(name: str, cells: Bits, area: Area) -> Ragged:
    """A place for each set bit of `cells`, which hold `area`, in reading order."""
    total = int(np.bitwise_count(cells).sum())
    fits_in_memory(16 * total, f"the places called {name!r}")
    rows, starts = np.empty((total, 2), np.int64), np.zeros(len(cells) + 1, np.int64)
    kernels.placing.marking.list_places(rows, starts, cells, area.x, area.y)
    return Ragged(rows, starts)


def with_places(patch: Patch, name: str, places: Ragged) -> Patch:
    """A stage's result that adds these `listed` places. They need sorting only if the name has some already."""
    marks = patch.marks.with_rows(name, places) if name in patch.marks.kinds else Marks({name: places})
    return Patch(patch.bits, patch.area, marks)


def _names_of_set_pieces(earlier: Chain) -> set[str]:
    """The layers and places of the steps that draw set pieces, and of later steps that ask for those."""
    names: set[str] = set()
    for slot in earlier.flattened:
        requests = [request for each in slot.expressions for request in _requests(each, names)]
        if slot.draws_set_pieces or requests:
            names.update(slot.additions.layers, slot.additions.places)
    return names


def _requests(mask: object, names: set[str]) -> Iterator[Mask]:
    """The parts of `mask` that ask to be on or near one of the `names`. To keep away from one is not to ask for it."""
    match mask:
        case Joined(left=left, right=right):
            yield from _requests(left, names)
            yield from _requests(right, names)
        case Marked(name=name) if name in names:
            yield mask
        case Near(mask=inner) if list(_requests(inner, names)):
            yield mask
        case Comparison(left=Distance(source=source), symbol="<" | "<="):
            if source in names or list(_requests(source, names)):
                yield mask
