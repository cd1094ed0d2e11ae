"""A document as JSON."""

import json
from typing import Any

import numpy as np

from fastgen.formats.tiled.document import Document, Members

COMPRESSION = ""  # Phaser skips a compressed layer.
BETWEEN_OBJECTS = b","


def parse(data: bytes) -> Document:
    document = json.loads(data)
    if isinstance(document, dict):
        _modernise(document)
    return document


def _modernise(part: Document) -> None:
    """Turn the tables by name, in which Tiled before 1.2 kept properties and tiles, into lists."""
    if isinstance(values := part.get("properties"), dict):
        types = part.pop("propertytypes", {})
        part["properties"] = [
            {"name": name, "type": types.get(name, "string"), "value": value} for name, value in values.items()
        ]
    if isinstance(part.get("tiles"), dict) or "tileproperties" in part:
        tiles, values, types = (part.pop(key, {}) for key in ("tiles", "tileproperties", "tilepropertytypes"))
        part["tiles"] = [
            {
                "id": int(key),
                **tiles.get(key, {}),
                "properties": values.get(key, {}),
                "propertytypes": types.get(key, {}),
            }
            for key in sorted(tiles | values, key=int)
        ]
    for key in ("tilesets", "tiles", "layers", "objects"):
        for each in part[key] if isinstance(part.get(key), list) else ():
            if isinstance(each, dict) and (key != "objects" or "propertytypes" in each):
                _modernise(each)


def spell(document: Document, /) -> bytes:
    return json.dumps(document, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain).encode()


spell_object = spell


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Members):
        return {member["name"]: member.get("value", {}) for member in value.properties}
    raise ValueError(f"JSON has no place for the map's {value}; save it as .tmx")
