"""The record of how a map was made, as every format stores it."""

import json
import math
import warnings
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from zlib_ng import zlib_ng

from fastgen.core.checks import bad_value, brief, whole, wholes
from fastgen.core.geometry import Area
from fastgen.core.maps import Batch, Map, wrap
from fastgen.core.packing import Bits
from fastgen.core.provenance import Provenance
from fastgen.core.seeds import Seed, as_seed, as_seeds, seed_text
from fastgen.recipes.as_data import from_dict, is_portable, to_dict
from fastgen.recipes.recipe import Recipe
from fastgen.recipes.request import Request

FORMAT_VERSION = 2


def describe(provenance: Provenance) -> dict[str, Any]:
    """Plain data for JSON. Seeds are strings, since many readers round large numbers."""
    recipe, seeds, origin, _, other_version = provenance
    record: dict[str, Any] = {"format_version": FORMAT_VERSION}
    if recipe and is_portable(recipe):
        record["recipe"] = to_dict(recipe)
    if recipe:
        record["generator_version"] = other_version or version_of(recipe)
    if isinstance(seeds, range):
        record["seeds"] = {name: seed_text(getattr(seeds, name)) for name in ("start", "stop", "step")}
    elif seeds is not None:
        record["seeds"] = [seed_text(seed) for seed in seeds]
    if origin:
        record["origin"] = list(origin)
    return record


def version_of(recipe: Recipe) -> int:
    return recipe.parts[0].version  # type: ignore[attr-defined]  # the first part is a recipe


def verified(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise ValueError(f"its fastgen record is {brief(record)}, not a table")
    if whole("format_version", record.get("format_version"), 1) > FORMAT_VERSION:
        raise ValueError(f"has format version {record['format_version']}, which needs a newer fastgen")
    return record


def provenance_from(record: Any, shape: tuple[int, ...]) -> Provenance:
    """What made cells of this shape, according to `record`."""
    if "recipe" not in verified(record):
        return _seeds_alone(seeds_from(record), shape)
    seeds = seeds_from(record)
    try:
        recipe = _recipe_in(json.dumps(record["recipe"]))
    except (ValueError, TypeError):  # one that this version cannot make is no reason to refuse the cells
        return _seeds_alone(seeds, shape)
    if not seeds and len(shape) == 2:
        raise ValueError("its fastgen record has a recipe but no seed")
    origin: Any = tuple(wholes("origin", record["origin"], "(x, y)")) if "origin" in record else None
    if (version := whole("generator_version", record.get("generator_version", 1), 1)) != version_of(recipe):
        # Today's recipe cannot say what shapes and windows that version made.
        return _seeds_alone(seeds, shape)._replace(recipe=recipe, origin=origin, other_version=version)
    window = origin and (*origin, shape[-1], shape[-2])
    if len(shape) == 2:
        request = Request.checked(recipe, seeds[0], None, window)
    else:
        request = Request.checked(recipe, None, seeds, window)
    if request.shape != shape:
        raise ValueError(f"its recipe makes shape {request.shape}, but it holds shape {shape}")
    return request.provenance


@lru_cache(4)
def _recipe_in(text: str) -> Recipe:
    """The files of a job share one, and checking it takes longer than reading a small map."""
    return from_dict(json.loads(text))


def _seeds_alone(seeds: Sequence[Seed], shape: tuple[int, ...]) -> Provenance:
    """Without a recipe, seeds still name the maps."""
    return Provenance(seeds=seeds if seeds and len(seeds) == math.prod(shape[:-2]) else None)


def unless_edited(maps: Map | Batch, record: Any, warn_for: Path | None = None) -> Map | Batch:
    """`maps` with the provenance in `record`, if they are still the cells that it was saved with."""
    if verified(record) | seal(maps.shape, checksum(maps.bits)) != record:
        if warn_for:
            warn_of_edit(warn_for)
        return maps
    return wrap(maps.bits, maps.width, provenance_from(record, maps.shape), maps._marks)


def warn_of_edit(path: Path) -> None:
    warnings.warn(f"{path}: was edited or damaged after it was saved, so its recipe and seed are dropped", stacklevel=1)


def narrowed(provenance: Provenance, window: Area | None, shape: tuple[int, ...]) -> Provenance:
    """What makes just `window` of those cells, if anything can."""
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


def names_record(places: Collection[str]) -> dict[str, Any]:
    """JSON holds any name exactly, and also one that has no cells."""
    return {"place_names": list(places)} if places else {}


def place_names(record: dict[str, Any]) -> list[str]:
    names = record.get("place_names", [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names) or len({*names}) < len(names):
        raise bad_value("place_names", names, "should be a list of different strings")
    return names


def seal(shape: tuple[int, ...], crc32: int) -> dict[str, Any]:
    """Joins a record where other programs can change the cells and keep the record, which then no longer holds."""
    return {"shape": list(shape), "crc32": crc32}


def checksum(bits: Bits, so_far: int = 0) -> int:
    return zlib_ng.crc32(bits.ravel().data, so_far)
