"""What a store says of the job that wrote it."""

import hashlib
import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from fastgen.formats.metadata import provenance_from
from fastgen.formats.store.chunks import Chunks
from fastgen.formats.store.contents import Contents
from fastgen.maps.given import layer_name
from fastgen.recipes.as_data import from_dict, to_dict

Record = dict[str, Any]

_JOB = ("recipe", "custom_recipe", "seeds", "origin", "generator_version", "stage_versions", "crc32", "shape", "packed")
_DIFFERENCES = {"seeds": "its seeds differ", "crc32": "its cells, layers or marks may differ"}

# A recipe that no file can hold has a digest under this key: of its data and, if it runs a user's code, the job's name.
# With another value the job may still give the same cells, but only making them again can show that.
CODE = "code"

_LAYER_NAMES = "layer_names"
_HAS_MARKS = "has_marks"

_FIRST_WITH_MARKS = 4  # From this format version on, a store holds marks, and is a group if it has more than walls.


def job_record(made: Record, shape: tuple[int, ...], packed: bool) -> Record:
    record = {"generator_version": 1} | made | {"shape": shape, "packed": packed}
    return json.loads(json.dumps(record))


def with_contents(record: Record, contents: Contents) -> Record:
    """Add what a store holds to a record. That does not tell two jobs apart, since a job learns it only as it runs."""
    found = {_LAYER_NAMES: list(contents.layers), _HAS_MARKS: contents.has_marks}
    record = record | {key: value for key, value in found.items() if value}
    return record | {"record_crc32": record_checksum(record)}


def contents_in(record: Record, walls: Chunks) -> Contents:
    return Contents(walls, tuple(map(layer_name, record.get(_LAYER_NAMES, ()))), _HAS_MARKS in record)


def is_group(record: Record) -> bool:
    """Whether the finished store with this record is a Zarr group, rather than an array."""
    return record["format_version"] >= _FIRST_WITH_MARKS and (_LAYER_NAMES in record or _HAS_MARKS in record)


def may_lack_marks(record: Record) -> bool:
    """Whether the chunks were written before stores held marks, by a job that may make some."""
    if record.get("format_version", _FIRST_WITH_MARKS) >= _FIRST_WITH_MARKS or "crc32" in record:
        return False  # The checksum of a saved map covers its marks, so a map that has some is another job.
    return "recipe" not in record or provenance_from(record, tuple(record["shape"])).is_partial


def record_checksum(record: Record) -> int:
    fields = {key: value for key, value in record.items() if key != "record_crc32"}
    return zlib.crc32(json.dumps(fields, sort_keys=True).encode())


def attributes_at(path: Path) -> dict[str, Any]:
    """The attributes of the fastgen store at `path`. They are empty if anything else is there."""
    with suppress(FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        attributes = json.loads((path / "zarr.json").read_bytes())["attributes"]
        return attributes | {"fastgen": dict(attributes["fastgen"])}
    return {}


def difference(record: Record, other: Record) -> str | None:
    """The first thing in which two jobs differ, in words."""
    ours = _job(record)
    theirs = _job(other)
    return next((_DIFFERENCES.get(key, f"its {key} differs") for key in _JOB if ours[key] != theirs[key]), None)


def job_name(record: Record) -> str:
    """The name of a job's draft folder. It must stay the same in later versions, so that they can resume the job."""
    job = _job(record)
    if not job["stage_versions"]:  # The names from version 0.2 were made without this key.
        del job["stage_versions"]
    return hashlib.sha256((repr(job) + record.get(CODE, "")).encode()).hexdigest()[:16]


def _job(record: Record) -> Record:
    """What identifies a job.

    The recipe's defaults are left out, so a job stays the same if its recipe gains a keyword.
    """
    job = {key: record.get(key) for key in _JOB}
    with suppress(ValueError, TypeError):
        job["recipe"] = to_dict(from_dict(record.get("recipe", {})), defaults=False)
    return job
