"""The record of how a map was made, as every format stores it."""

import math
import warnings
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from zlib_ng import zlib_ng

from fastgen.core.checks import bad_value, brief, whole, wholes
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits
from fastgen.core.seeds import Seed, as_seed, as_seeds, seed_text
from fastgen.maps import Batch, Map, from_patch, patch_of
from fastgen.maps.provenance import Provenance, Versions
from fastgen.recipes.as_data import from_dict, is_portable, to_dict
from fastgen.recipes.request import Request

FORMAT_VERSION = 4

MARKS_CHECKSUM = "marks_crc32"  # of the marks that fastgen wrote, since another program's can look just like them


def describe(provenance: Provenance) -> dict[str, Any]:
    """The record of a provenance, as plain data for JSON. Seeds are strings, since many readers round large numbers."""
    recipe, seeds, origin, *_ = provenance
    record: dict[str, Any] = {"format_version": FORMAT_VERSION}
    if recipe and is_portable(recipe):
        record["recipe"] = to_dict(recipe)
    if recipe:
        versions = provenance.other_version or recipe.versions
        record["generator_version"] = versions.generator
        if versions.stages:
            record["stage_versions"] = versions.stages
        if provenance.is_partial:
            record["partial"] = True
    if isinstance(seeds, range):
        record["seeds"] = {name: seed_text(getattr(seeds, name)) for name in ("start", "stop", "step")}
    elif seeds is not None:
        record["seeds"] = [seed_text(seed) for seed in seeds]
    if origin:
        record["origin"] = list(origin)
    return record


def _versions_in(record: dict[str, Any]) -> Versions:
    stages = record.get("stage_versions", {})
    if not isinstance(stages, dict):
        raise bad_value("stage_versions", stages, "should be a table of names and versions")
    generator = whole("generator_version", record.get("generator_version", 1), 1)
    return Versions(generator, {name: whole("stage_versions", version, 2) for name, version in stages.items()})


def verified(record: Any) -> dict[str, Any]:
    """Check that `record` is one that this version can read, and return it."""
    if not isinstance(record, dict):
        raise ValueError(f"its fastgen record is {brief(record)}, not a table")
    if whole("format_version", record.get("format_version"), 1) > FORMAT_VERSION:
        raise ValueError(f"has format version {record['format_version']}, which needs a newer fastgen")
    return record


def provenance_from(record: Any, shape: tuple[int, ...]) -> Provenance:
    """What made cells of this shape, according to `record`."""
    provenance = _maker_in(record, shape)
    if record["format_version"] < 4:  # Such a file does not say whether its map had lost anything, there or before.
        return of_walls_alone(provenance)
    return provenance._replace(is_partial="partial" in record)


def of_walls_alone(provenance: Provenance) -> Provenance:
    """The provenance of a map of which only the walls are sure to be kept."""
    if provenance.recipe and any(any(slot.additions) for slot in provenance.recipe.plan.chain.slots):
        return provenance._replace(is_partial=True)
    return provenance


def _maker_in(record: Any, shape: tuple[int, ...]) -> Provenance:
    seeds = seeds_from(verified(record))
    try:
        recipe = from_dict(record.get("recipe", {}))
    except (ValueError, TypeError):  # The cells are good without a recipe, or with one that this version cannot make.
        return _seeds_alone(seeds, shape)
    if not seeds and len(shape) == 2:
        raise ValueError("its fastgen record has a recipe but no seed")
    origin: Any = tuple(wholes("origin", record["origin"], "(x, y)")) if "origin" in record else None
    if (versions := _versions_in(record)) != recipe.versions:
        # Today's recipe cannot say what shapes and windows that version made.
        return _seeds_alone(seeds, shape)._replace(recipe=recipe, origin=origin, other_version=versions)
    window = origin and (*origin, shape[-1], shape[-2])
    if len(shape) == 2:
        request = Request.checked(recipe, seeds[0], None, window)
    else:
        request = Request.checked(recipe, None, seeds, window)
    if request.shape != shape:
        raise ValueError(f"its recipe makes shape {request.shape}, but it holds shape {shape}")
    return request.provenance


def _seeds_alone(seeds: Sequence[Seed], shape: tuple[int, ...]) -> Provenance:
    """A provenance without a recipe. The seeds still name the maps, if there is one for each."""
    return Provenance(seeds=seeds if seeds and len(seeds) == math.prod(shape[:-2]) else None)


def unless_edited(
    maps: Map | Batch, record: Any, warn_for: Path | None = None, *, has_other_marks: bool = False
) -> Map | Batch:
    """Give `maps` the provenance in `record`, if they still have the cells and layers that it was saved with.

    For a format that is not meant for editing, `warn_for` names the file, and an edit gives a warning. Such an edit
    leaves the saved doors and links out of date, so they are worked out again. Other marks make the map partial.
    """
    patch = patch_of(maps)
    is_batch = isinstance(maps, Batch)
    has_same_cells = is_sealed(verified(record), maps.shape, checksum(maps.bits))
    if has_same_cells and record.get("layers", {}) == {name: checksum(bits) for name, bits in patch.layers.items()}:
        made = provenance_from(record, maps.shape)
        return from_patch(patch, made._replace(is_partial=True) if has_other_marks and made.recipe else made, is_batch)
    if not warn_for:
        return maps
    warn_of_edit(warn_for)
    return maps if has_same_cells else from_patch(patch.without_ways(), is_batch=is_batch)


def warn_of_edit(path: Path) -> None:
    warnings.warn(f"{path}: was edited or damaged after it was saved, so its recipe and seed are dropped", stacklevel=1)


def narrowed(provenance: Provenance, window: Area | None, shape: tuple[int, ...]) -> Provenance:
    """The provenance of `window` of those cells. It keeps the recipe only if that can make the window alone."""
    if window is None:
        return provenance
    if len(shape) == 3 or provenance.other_version or not (provenance.recipe and provenance.recipe.plan.has_windows):
        return Provenance(seeds=provenance.seeds)
    x, y = provenance.origin or (0, 0)
    return provenance._replace(origin=(x + window.x, y + window.y))


def seeds_from(record: dict[str, Any]) -> Sequence[Seed]:
    seeds = record.get("seeds", ())
    if isinstance(seeds, dict):
        ends: list[Any] = [as_seed(seeds.get(name)) for name in ("start", "stop", "step")]
        seeds = range(*ends)
    return as_seeds(seeds)


def record_of(
    provenance: Provenance, shape: tuple[int, ...], crc32: int, places: Collection[str], layer_crc32s: dict[str, int]
) -> dict[str, Any]:
    """The record of maps with places and layers. It names the layers in their order, each with its checksum.

    JSON holds any name exactly, even one that has no cells.
    """
    contents = {"place_names": list(places), "layers": layer_crc32s}
    return describe(provenance) | seal(shape, crc32) | {key: value for key, value in contents.items() if value}


def place_names(record: dict[str, Any]) -> list[str]:
    names = record.get("place_names", [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names) or len({*names}) < len(names):
        raise bad_value("place_names", names, "should be a list of different strings")
    return names


def seal(shape: tuple[int, ...], crc32: int) -> dict[str, Any]:
    """The part of a record that shows whether it still describes the cells, which another program may have changed."""
    return {"shape": list(shape), "crc32": crc32}


def is_sealed(record: dict[str, Any], shape: tuple[int, ...], crc32: int) -> bool:
    """Whether the record was written for cells of this shape and checksum."""
    return seal(shape, crc32).items() <= record.items()


def checksum(bits: Bits, so_far: int = 0) -> int:
    return zlib_ng.crc32(bits.ravel().data, so_far)
