"""The map properties that say how its cells were made."""

import json
from collections.abc import Sequence
from typing import Any

from fastgen.core.seeds import Seed, seed_text
from fastgen.formats.metadata import checksum, record_of, seeds_from
from fastgen.formats.tiled.as_xml import NOT_XML
from fastgen.formats.tiled.document import NAME, Document
from fastgen.maps import Map, patch_of

# What only a Tiled map's record has.
TERRAIN = "terrain"  # how the map was drawn with a user's tileset
SURROUNDINGS = "surroundings"  # what lies round a chunk of a larger world
CHOSEN_ENDS = "chosen_ends"  # the cells of the start and exit that fastgen chose by itself
OWN_WAYS = "own_ways"  # a fingerprint of each door and link that fastgen wrote
PLACE_CLASSES = "place_classes"  # true if the places have their names as their classes


def record_in(document: Document) -> Any:
    return next((json.loads(each["value"]) for each in document.get("properties", []) if each["name"] == NAME), None)


def others_properties(document: Document) -> list[Document]:
    """The properties that fastgen did not write. A `seed` that differs from the record's is someone else's."""
    seed = _seed_property(seeds_from(record_in(document) or {}))
    return [each for each in document.get("properties", []) if each["name"] != NAME and each not in seed]


def with_record(others: list[Document], level: Map, more: Document) -> list[Document]:
    """A map's properties: its record, which also gets `more`, its seed, and then the `others`."""
    layer_crc32s = {name: checksum(bits) for name, bits in patch_of(level).layers.items()}
    record = record_of(level._provenance, level.shape, checksum(level.bits), level.places, layer_crc32s)
    record |= {key: value for key, value in more.items() if value is not None}
    taken = any(each["name"] == "seed" for each in others)
    return [_text(NAME, json.dumps(record)), *_seed_property(None if taken else level._provenance.seeds), *others]


def _seed_property(seeds: Sequence[Seed] | None) -> list[Document]:
    """The seed as a property of its own, for the game to read. The record has it exactly, even where XML cannot."""
    return [_text("seed", NOT_XML.sub("\ufffd", seed_text(seeds[0])))] if seeds else []


def _text(name: str, value: str) -> Document:
    return {"name": name, "type": "string", "value": value}
