"""Which cells of set pieces a new place must keep off: all but those that its mask asks for by name."""

from collections.abc import Iterator

import numpy as np

from fastgen.core.geometry import Area
from fastgen.core.packing import Bits
from fastgen.fields.algebra import Comparison, Joined, Mask
from fastgen.fields.cells import Marked, Near
from fastgen.fields.distance import Distance
from fastgen.maps.patch import Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context


def barred_cells(where: Mask, patch: Patch, area: Area, context: Context) -> Bits | None:
    """The locked cells of `area` that `where` does not ask for, or None if nothing is locked."""
    if patch.locked is None:
        return None
    barred = patch.cropped(patch.locked, area)
    for request in _requests(where, _names_of_set_pieces(context.earlier)):
        barred = np.bitwise_and(barred, ~request.bits(context, area))
    return barred


def _names_of_set_pieces(earlier: Chain) -> set[str]:
    """The layers and places of the steps that lock cells, and of later steps that ask for those."""
    names: set[str] = set()
    for slot in earlier.flattened:
        requests = [request for each in slot.expressions for request in _requests(each, names)]
        if slot.additions.locks or requests:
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
