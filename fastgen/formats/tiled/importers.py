"""The properties that make game engines' importers take fastgen's objects for what they are.

YATI, for Godot, and SuperTiled2Unity both make a solid body of a rectangle unless it says otherwise. YATI also skips a
point of the class `instance`, unless that names a scene. Its property takes the place of the class.
"""

from operator import itemgetter

from fastgen.formats.tiled.document import Document, type_of

_GODOT_AREA = {"name": "godot_node_type", "type": "string", "value": "area"}
_UNITY_TRIGGER = {"name": "unity:IsTrigger", "type": "bool", "value": True}


def importers_properties(item: Document) -> list[Document]:
    """The properties that a room, a door or a place needs. Objects share them, so they must not be changed."""
    kind = type_of(item)
    if kind in ("room", "door"):
        return [_GODOT_AREA, _UNITY_TRIGGER]
    return [_GODOT_AREA] if kind.lower() == "instance" else []


def add_importers_properties(item: Document) -> None:
    """Add those that an object lacks. A value that a designer chose stays."""
    held = item.get("properties", [])
    names = {each["name"] for each in held}
    if lacking := [each for each in importers_properties(item) if each["name"] not in names]:
        item["properties"] = sorted(held + lacking, key=itemgetter("name"))  # Tiled saves them in this order.
