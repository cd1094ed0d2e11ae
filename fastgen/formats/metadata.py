"""The record of how a map was made, as every format stores it."""

from typing import Any

from fastgen.maps import Provenance
from fastgen.recipes.fields import to_dict
from fastgen.seeds import seed_text

FORMAT_VERSION = 1


def describe(provenance: Provenance) -> dict[str, Any]:
    """Plain data for JSON. Seeds are strings, since many readers round large numbers."""
    recipe, seeds, origin = provenance
    record: dict[str, Any] = {"format_version": FORMAT_VERSION}
    if recipe:
        record["recipe"] = to_dict(recipe)
    if isinstance(seeds, range):
        record["seeds"] = {name: seed_text(getattr(seeds, name)) for name in ("start", "stop", "step")}
    elif seeds is not None:
        record["seeds"] = [seed_text(seed) for seed in seeds]
    if origin:
        record["origin"] = list(origin)
    return record
