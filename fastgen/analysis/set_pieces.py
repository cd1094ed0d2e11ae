"""Where a finished map's set pieces are. It has no locks any more, so their layers tell."""

from functools import reduce

import numpy as np

from fastgen.core.packing import Bits
from fastgen.maps.patch import Patch
from fastgen.maps.provenance import Provenance

VAULT_LAYER = "vault"  # This layer is a set piece even in a map whose recipe is not known.


def set_pieces(patch: Patch, provenance: Provenance) -> Bits | None:
    """The walls and floor of the set pieces, or None if the maps have no such layer."""
    if not patch.planes:
        return None
    slots = provenance.recipe.plan.chain.flattened if provenance.recipe else ()
    names = {VAULT_LAYER, *(name for slot in slots if slot.draws_set_pieces for name in slot.additions.layers)}
    planes = [plane for name, plane in patch.layers.items() if name in names]
    return reduce(np.bitwise_or, planes) if planes else None
